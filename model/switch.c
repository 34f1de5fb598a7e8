// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The switch between a port's functions and its cable. */

#include "queues.h"

static bool owns_address(const struct xsc_model *fn, const u8 *mac)
{
	return same_mac(mac, fn->nic.mac) || has_extra_address(fn, mac);
}

/* Whether the RDMA engine takes a RoCE packet that the function receives. */
static bool takes_roce(const struct xsc_model *fn, const struct packet *packet)
{
	return packet->is_roce && (owns_address(fn, packet->frame) ||
				   (is_promiscuous(fn) && fn->set->promiscuous_roce));
}

static bool is_open(const struct xsc_model *fn)
{
	return fn && fn->nic.enabled && fn->policy.vport_state != VPORT_DOWN;
}

/* VLAN 0 only carries a priority. */
static bool takes_vlan(const struct xsc_model *fn, const struct packet *packet)
{
	u32 vlan = packet->tci % VLAN_IDS;

	if (!vlan || is_promiscuous(fn) || has_feature(fn, FEATURE_NO_OFFLOADS))
		return true;
	if (!fn->set->unicast_vlans && !is_group(packet->frame) &&
	    !same_mac(packet->frame, fn->nic.mac))
		return false;
	return fn->nic.vlans[vlan / 64] & BIT(vlan % 64);
}

static bool takes_group(const struct xsc_model *fn, const u8 *mac)
{
	return get_be(mac, MAC_SIZE) == BIT(8 * MAC_SIZE) - 1 || fn->nic.all_multicast ||
	       (!is_vf(fn) && fn->set->pf_multicast) || nic_group(fn, mac);
}

/* The frame as the function would get it, or NULL if it does not want it. */
static const struct packet *admit(const struct xsc_model *fn, const struct packet *packet,
				  struct retagged *room)
{
	const u8 *mac = packet->frame;

	if (!is_open(fn) ||
	    !(is_promiscuous(fn) || (is_group(mac) ? takes_group(fn, mac) : owns_address(fn, mac))))
		return NULL;
	packet = port_vlan_pop(fn, packet, room);
	return packet && takes_vlan(fn, packet) ? packet : NULL;
}

static void receive_roce(struct xsc_model *fn, const struct packet *packet)
{
	if (packet->malformed || (!packet->ipv6 && !ipv4_checksum_ok(packet)))
		return;
	if (!packet_icrc_ok(packet)) {
		count(fn, CARD_BAD_ICRC, 1);
		count(fn, PORT_BAD_ICRC, 1);
		return;
	}
	count(fn, FN_RX_PKTS, 1);
	count(fn, FN_RX_BYTES, packet->length);
	count(fn, FN_RX_PAYLOAD, packet->roce.payload_length);
	if ((packet->traffic_class & ECN_CE) == ECN_CE)
		count(fn, NP_ECN_MARKED, 1);
	if (packet->roce.qpn == 1 ||
	    (fn->set->standard_datagrams && bth_is_datagram(packet->roce.opcode)))
		gsi_receive(fn, packet);
	else
		rc_receive(fn, packet);
}

void function_receive(struct xsc_model *fn, const struct packet *packet, bool looped)
{
	if ((packet->is_roce && looped) || takes_roce(fn, packet))
		receive_roce(fn, packet);
	else
		ethernet_receive(fn, packet);
}

bool switch_wants(const struct port *port, const struct packet *packet)
{
	struct retagged room;

	if (port->drop_rule && port->set.port_drop_rule)
		return false;
	for (u32 vport = 0; vport <= port->enabled_vfs; vport++)
		if (admit(port->functions[vport], packet, &room))
			return true;
	return false;
}

void switch_receive(struct port *port, const struct packet *packet)
{
	struct retagged room;
	bool counted = false;

	for (u32 vport = 0; vport <= port->enabled_vfs; vport++) {
		struct xsc_model *fn = port->functions[vport];
		const struct packet *seen = admit(fn, packet, &room);

		if (!seen)
			continue;
		if (!counted && takes_roce(fn, seen)) {
			count(fn, RDMA_RX_PKTS, 1);
			count(fn, RDMA_RX_BYTES, packet->length);
			counted = true;
		}
		function_receive(fn, seen, false);
	}
}

static void turn_round(struct xsc_model *to, const struct packet *packet, enum route route)
{
	if (route != ROUTE_ETHERNET) {
		count(to, LOOPBACK_PKTS, 1);
		count(to, LOOPBACK_BYTES, packet->length);
	}
	port_enqueue(to->port, to, packet->frame, packet->length, route == ROUTE_LOOPBACK);
}

static bool returns_to_sender(const struct xsc_model *fn, enum route route)
{
	return route == ROUTE_MAD ? fn->set->mad_loopback :
				    route == ROUTE_RC && !fn->set->strict_loopback;
}

/* Offers a frame to the port's functions. True if it was addressed to one of them. */
static bool send_inside(struct xsc_model *fn, const struct packet *packet, enum route route)
{
	struct retagged room;
	bool delivered = false;

	for (u32 vport = 0; vport <= fn->port->enabled_vfs; vport++) {
		struct xsc_model *to = fn->port->functions[vport];
		const struct packet *seen = admit(to, packet, &room);
		bool owner = seen && owns_address(to, packet->frame);

		if (!seen || (to == fn && !(owner && returns_to_sender(fn, route))))
			continue;
		turn_round(to, seen, owner ? route : ROUTE_ETHERNET);
		delivered |= owner;
	}
	return delivered;
}

void switch_send(struct xsc_model *fn, const struct packet *packet, enum route route)
{
	struct port *port = fn->port;
	struct retagged room;

	if (route == ROUTE_LOOPBACK) {
		if (fn->nic.enabled || !fn->set->loopback_needs_nic)
			turn_round(fn, packet, route);
		return;
	}
	if (!is_open(fn) ||
	    (fn->policy.spoof_check && !owns_address(fn, packet->frame + MAC_SIZE)))
		return;

	packet = port_vlan_push(fn, packet, &room);
	if (!packet)
		return;
	rate_charge(port, &fn->policy.rate, packet->length);
	if (send_inside(fn, packet, route) || !port->link_up)
		return;
	rate_charge(port, &port->qos.port_rate, packet->length);
	rate_charge(port, &port->qos.rates[qos_priority(port, packet)], packet->length);
	if (route != ROUTE_ETHERNET) {
		count(fn, RDMA_TX_PKTS, 1);
		count(fn, RDMA_TX_BYTES, packet->length);
	}
	cable_send(port, packet);
}

void switch_send_roce(struct xsc_model *fn, const struct packet *packet, enum route route)
{
	count(fn, FN_TX_PKTS, 1);
	count(fn, FN_TX_BYTES, packet->length);
	count(fn, FN_TX_PAYLOAD, packet->roce.payload_length);
	switch_send(fn, packet, route);
}
