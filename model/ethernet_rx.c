// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Raw receive queues: RSS, checksums and the parse header. */

#include "queues.h"

#define PARSE_HEADER		64
#define BAD_IP_CHECKSUM		BIT(3)
#define BAD_TRANSPORT_CHECKSUM	BIT(2)

enum { HASH_XOR, HASH_TOEPLITZ, HASH_SYMMETRIC };

static u32 toeplitz(const u8 *key, const u8 *input, u32 length)
{
	u32 hash = 0;

	for (u32 bit = 0; bit < 8 * length; bit++)
		if (input[bit / 8] & 0x80 >> bit % 8)
			hash ^= get_be(key + bit / 8, 5) >> (8 - bit % 8);
	return hash;
}

static u32 flow_hash(const struct nic *nic, const struct packet *packet)
{
	/* The bits of hash_tmpl for the source and destination address, then port. */
	static const u8 template_bits[2][4] = { { 0, 2, 3, 4 }, { 5, 6, 7, 8 } };
	const u8 *ports = packet->frame + packet->transport;
	u32 size = packet->address_size, hash = 0;
	u8 input[36], *end = input;
	bool swap;

	if (!packet->ip)
		return 0;
	swap = nic->hash_function == HASH_SYMMETRIC &&
	       memcmp(packet->source, packet->source + size, size) > 0;
	for (u32 i = 0; i < (packet->transport ? 4 : 2); i++) {
		u32 side = (i & 1) ^ swap;

		if (nic->hash_fields & BIT(template_bits[packet->ipv6][i]))
			end = i < 2 ? mempcpy(end, packet->source + side * size, size) :
				      mempcpy(end, ports + side * 2, 2);
	}
	if (nic->hash_function != HASH_XOR)
		return toeplitz(nic->hash_key, input, end - input);
	for (const u8 *word = input; word < end; word += 2)
		hash ^= get_be(word, 2);
	return hash;
}

static bool has_transport_checksum(const struct packet *packet)
{
	return packet->transport && (packet->protocol == PROTOCOL_TCP ||
				     get_be(packet->frame + packet->transport + 6, 2));
}

static u8 checksum_errors(const struct packet *packet)
{
	u8 errors = 0;

	if (packet->ip && !packet->ipv6 && !ipv4_checksum_ok(packet))
		errors |= BAD_IP_CHECKSUM;
	if (has_transport_checksum(packet) && transport_checksum(packet))
		errors |= BAD_TRANSPORT_CHECKSUM;
	return errors;
}

/* Returns the length of what the host gets. */
static u32 assemble(const struct xsc_model *fn, const struct packet *packet, u8 *buffer)
{
	bool recognised = fn->set->recognises_ip ? packet->ip : has_transport_checksum(packet);
	const struct nic *nic = &fn->nic;
	u32 tag = nic->parse_header && nic->strip_vlan && packet->tagged ? VLAN_TAG : 0;
	u8 *frame = buffer;

	if (nic->parse_header) {
		memset(buffer, 0, PARSE_HEADER);
		put_be(buffer, 2, packet->ethertype);
		put_be(buffer + 18, 2, tag ? packet->tci : 0);
		buffer[20] = recognised ? 0 : BIT(4);
		frame += PARSE_HEADER;
	}
	frame = mempcpy(frame, packet->frame, 2 * MAC_SIZE);
	frame = mempcpy(frame, packet->frame + 2 * MAC_SIZE + tag,
			packet->length - 2 * MAC_SIZE - tag);
	return frame - buffer;
}

void ethernet_receive(struct xsc_model *fn, const struct packet *packet)
{
	struct completion done = { .operation = OP_RAW };
	u8 buffer[PARSE_HEADER + FRAME_MAX];
	const struct nic *nic = &fn->nic;
	struct receive_wqe wqe;
	struct qp *qp;

	if (nic->dropping || !nic->rq_count)
		return;
	done.hash = flow_hash(nic, packet);
	qp = object_find(fn, OBJ_QP, nic->rq_base + done.hash % nic->rq_count);
	if (!qp || qp->type != QP_RAW || qp->state != QP_RTS)
		return;
	if (packet->length > nic->frame_limit + FCS_SIZE) {
		cable_count_discard(fn->port, packet);
		return;
	}
	if (qp->rq.posted == qp->rq.completed) {
		count(fn, ETH_OUT_OF_BUFFER, 1);
		return;
	}

	done.length = assemble(fn, packet, buffer);
	done.parse_header = nic->parse_header;
	done.checksum_errors = checksum_errors(packet);
	done.error = receive_wqe_fetch(qp, &wqe) ?:
		     receive_wqe_fill(qp, &wqe, 0, buffer, min(done.length, wqe.capacity));
	if (done.error == ERR_RECEIVE_FORMAT)
		complain(fn, "Ethernet: malformed receive WQE on QP %#x", qp->object.number);
	if (take_raw_fault(fn, RAW_RX_ERROR))
		done.error = ERR_DATA_DMA;
	if (take_raw_fault(fn, RAW_RX_LONG))
		done.length = INT32_MAX;
	if (take_raw_fault(fn, RAW_RX_SHORT))
		done.length = 3;
	receive_wqe_complete(qp, done);
}
