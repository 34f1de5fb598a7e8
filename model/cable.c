// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The MAC, and a cable that mistreats frames on request. */

#include "card.h"

#define PAUSE_GLOBAL		0x0001
#define PAUSE_PRIORITY		0x0101
#define PAUSE_QUANTA		0xffff
#define QUANTUM_BITS		512
/* How long a frame waits for another to overtake it. */
#define REORDER_WAIT		(2 * MS)

static const u8 pause_address[MAC_SIZE] = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x01 };

static bool is_kind(const struct packet *packet, enum frame_kind kind)
{
	u8 opcode = packet->roce.opcode;

	if (kind == KIND_ANY || !packet->is_roce)
		return kind == KIND_ANY || kind == KIND_ETHERNET;
	switch (kind) {
	case KIND_REQUEST:
		return opcode <= BTH_LAST_RC && !bth_is_response(opcode);
	case KIND_SEND:
		return opcode < BTH_WRITE;
	case KIND_WRITE:
		return opcode >= BTH_WRITE && opcode < BTH_READ;
	case KIND_READ:
		return opcode == BTH_READ;
	case KIND_ATOMIC:
		return bth_flags(opcode) & HAS_ATOMIC;
	case KIND_READ_RESPONSE:
		return opcode >= BTH_READ_FIRST && opcode <= BTH_READ_ONLY;
	case KIND_ACK:
		return opcode == BTH_ACK || opcode == BTH_ATOMIC_ACK;
	case KIND_MAD:
		return packet->roce.qpn == 1;
	case KIND_CNP:
		return opcode == BTH_CNP;
	default:
		return kind == KIND_ROCE;
	}
}

static enum frame_action apply(struct rule *rule, const struct packet *packet)
{
	return rule->action && is_kind(packet, rule->kind) ? rule_apply(rule) : FRAME_INTACT;
}

static bool happens(struct port *port, u64 fraction)
{
	return fraction && port_random(port) >> 32 < fraction;
}

static enum frame_action fate(struct port *port, const struct packet *packet)
{
	struct settings *set = &port->set;

	return apply(&set->tx_fault, packet) ?:
	       happens(port, set->loss) ? FRAME_DROP :
	       happens(port, set->corrupt) ? FRAME_CORRUPT :
	       happens(port, set->duplicate) ? FRAME_DUPLICATE :
	       happens(port, set->reorder) ? FRAME_REORDER :
	       happens(port, set->ecn) ? FRAME_ECN : FRAME_INTACT;
}

/* Returns the frame as it is after @action, in @copy if that changes it. */
static const u8 *alter(const struct packet *packet, enum frame_action action, u8 *copy)
{
	u8 *ip = copy + packet->ip;

	if (action != FRAME_CORRUPT && action != FRAME_ECN)
		return packet->frame;
	memcpy(copy, packet->frame, packet->length);
	if (action == FRAME_CORRUPT) {
		copy[(packet->ip ? packet->end : packet->length) - 1] ^= 0x10;
	} else if (packet->ip && packet->traffic_class & ECN_CE) {
		ip[1] |= packet->ipv6 ? ECN_CE << 4 : ECN_CE;
		if (!packet->ipv6)
			ipv4_set_checksum(ip);
	}
	return copy;
}

static void transmit(struct port *port, const u8 *frame, u32 length)
{
	struct xsc_model *pf = port_pf(port);

	pf->host->transmit(pf->ctx, frame, length);
}

static void release_overtaken(struct port *port)
{
	struct queued_frame *frame = port->overtaken;

	port->overtaken = NULL;
	if (frame)
		transmit(port, frame->data, frame->length);
	free(frame);
}

static void count_frame(struct port *port, const struct packet *packet, bool sent)
{
	unsigned int priority = qos_priority(port, packet);
	u64 *counters = port->counters;

	if (!is_group(packet->frame))
		counters[sent ? TX_UNICAST : RX_UNICAST]++;
	else if (get_be(packet->frame, MAC_SIZE) == BIT(48) - 1)
		counters[sent ? TX_BROADCAST : RX_BROADCAST]++;
	else
		counters[sent ? TX_MULTICAST : RX_MULTICAST]++;
	counters[(sent ? PRIO_TX_PKTS : PRIO_RX_PKTS) + priority]++;
	counters[(sent ? PRIO_TX_BYTES : PRIO_RX_BYTES) + priority] += packet->length;
}

static void capture(struct capture *log, const struct packet *packet)
{
	if (!log->on || log->count == ARRAY_SIZE(log->frames) || !is_kind(packet, log->kind))
		return;
	log->frames[log->count].length = min(packet->length, sizeof(log->frames->head));
	memcpy(log->frames[log->count].head, packet->frame, log->frames[log->count].length);
	log->count++;
}

void cable_send(struct port *port, const struct packet *packet)
{
	enum frame_action action = fate(port, packet);
	u8 copy[FRAME_MAX];

	count_frame(port, packet, true);
	capture(&port->capture, packet);
	if (action == FRAME_DROP)
		return;
	if (action == FRAME_REORDER && !port->overtaken) {
		port->overtaken = frame_copy(packet->frame, packet->length);
		port->overtaken_until = port->now + REORDER_WAIT;
		port_wake_at(port, port->overtaken_until);
		return;
	}
	transmit(port, alter(packet, action, copy), packet->length);
	if (action == FRAME_DUPLICATE)
		transmit(port, packet->frame, packet->length);
	release_overtaken(port);
}

void cable_run(struct port *port)
{
	if (port->overtaken && port->overtaken_until > port->now)
		port_wake_at(port, port->overtaken_until);
	else
		release_overtaken(port);
}

void cable_count_discard(struct port *port, const struct packet *packet)
{
	port->counters[RX_DISCARDS]++;
	port->counters[PRIO_RX_DISCARDS + qos_priority(port, packet)]++;
}

static void count_pause(struct port *port, const u8 *frame, bool sent)
{
	u32 opcode = get_be(frame + ETH_HEADER, 2), priorities = frame[ETH_HEADER + 3];

	if (opcode == PAUSE_GLOBAL)
		port->counters[sent ? TX_PAUSE : RX_PAUSE]++;
	for (u32 i = 0; opcode == PAUSE_PRIORITY && i < PRIORITIES; i++) {
		u64 quanta = get_be(frame + ETH_HEADER + 4 + 2 * i, 2);

		if (!(priorities & BIT(i)))
			continue;
		port->counters[(sent ? PRIO_TX_PAUSE : PRIO_RX_PAUSE) + i]++;
		port->counters[(sent ? PRIO_TX_PAUSE_US : PRIO_RX_PAUSE_US) + i] +=
			quanta * QUANTUM_BITS / link_megabits(port);
	}
}

static void send_pause(struct port *port, unsigned int priority)
{
	u8 frame[ETH_MIN_FRAME] = {}, *body = frame + ETH_HEADER;

	memcpy(mempcpy(frame, pause_address, MAC_SIZE), port_pf(port)->nic.mac, MAC_SIZE);
	put_be(body - 2, 2, ETHERTYPE_PAUSE);
	if (port->qos.pfc & BIT(priority)) {
		put_be(body, 2, PAUSE_PRIORITY);
		put_be(body + 2, 2, BIT(priority));
		put_be(body + 4 + 2 * priority, 2, PAUSE_QUANTA);
	} else {
		put_be(body, 2, PAUSE_GLOBAL);
		put_be(body + 2, 2, PAUSE_QUANTA);
	}
	count_pause(port, frame, true);
	transmit(port, frame, sizeof(frame));
}

static void watch_pause(struct port *port, u64 microseconds)
{
	if (!port->qos.watchdog)
		return;
	port->counters[STORM_WARNINGS] += microseconds >= port->qos.storm_warning_us;
	port->counters[STORMS] += microseconds >= port->qos.storm_us;
}

void cable_receive(struct port *port, const u8 *frame, u32 length)
{
	enum frame_action action;
	struct packet packet;
	u8 copy[FRAME_MAX];

	if (!port->link_up || length > FRAME_MAX || !packet_parse(&packet, frame, length))
		return;
	if (packet.ethertype == ETHERTYPE_PAUSE) {
		if (length >= ETH_MIN_FRAME && !packet.tagged)
			count_pause(port, frame, false);
		return;
	}
	/* A hub repeats frames that a switch would never have sent this way. */
	if (!switch_wants(port, &packet))
		return;

	action = apply(&port->set.rx_fault, &packet);
	if (action == FRAME_FCS) {
		port->counters[RX_FCS_ERRORS]++;
		return;
	}
	count_frame(port, &packet, false);
	if (action == FRAME_DROP) {
		cable_count_discard(port, &packet);
		return;
	}
	if (action >= FRAME_CONGEST)
		send_pause(port, qos_priority(port, &packet));
	if (action >= FRAME_STALL)
		watch_pause(port, action == FRAME_STORM ? UINT64_MAX : port->set.stall_us);
	if (lldp_agent_takes(port, &packet))
		return;
	if (action)
		packet_parse(&packet, alter(&packet, action, copy), length);
	switch_receive(port, &packet);
}
