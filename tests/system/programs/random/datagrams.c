// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What only UD QPs have: addresses, Q_Keys and the GRH. */
#include <netinet/ip.h>
#include <string.h>
#include <unistd.h>

#include "executor.h"

#define HOP_LIMIT 64
/* UDP, the BTH, the DETH and the ICRC. */
#define TRANSPORT_BYTES (8 + 12 + 8 + 4)

void create_ahs(struct executor *ex)
{
	for_each(from, ex->sides) {
		for (int to = 0; to < SIDES; to++) {
			struct ibv_ah_attr attr = { .port_num = 1, .is_global = 1 };

			attr.grh.dgid = ex->sides[to].device->gid.gid;
			attr.grh.sgid_index = from->device->gid.gid_index;
			attr.grh.hop_limit = HOP_LIMIT;
			from->ahs[to] = must(ibv_create_ah(from->device->pd, &attr));
		}
	}
}

/* A datagram may outlast its QP, and must not reach the next one that has the same number. */
u32 qkey_of(struct executor *ex, int life)
{
	return (getpid() % 4096 * 1024 + ex->runs % 1024) * MAX_LIVES + life;
}

void move_datagram_qp(struct end *end, enum ibv_qp_state state)
{
	int mask = IBV_QP_STATE;

	if (state == IBV_QPS_INIT)
		mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY;
	if (state == IBV_QPS_RTS)
		mask |= IBV_QP_SQ_PSN;
	end->attr.qp_state = state;
	check_equal(ibv_modify_qp(end->qp, &end->attr, mask), 0);
}

void address_datagram(struct executor *ex, const struct work *work, struct ibv_send_wr *wr)
{
	const struct live_qp *qp = qp_of(ex, work->life);

	wr->wr.ud.ah = ex->sides[plan_of(ex, work->life)->side].ahs[qp->peer_side];
	wr->wr.ud.remote_qpn = qp->peer_number;
	/* No Q_Key here has this bit, and the next would stand for the sender's own. */
	wr->wr.ud.remote_qkey = qp->peer_qkey | (work->loss == WRONG_QKEY) << 30;
}

/* Its addresses differ between devices, so it is cleared before the memories are compared. */
static void take_grh(struct executor *ex, const struct work *receive, u8 *grh)
{
	u32 left = GRH_SIZE;

	for (const struct range *piece = receive->pieces; left; piece++) {
		u32 length = smaller(left, piece->length);

		memcpy(grh + GRH_SIZE - left, ex->trace->memory + piece->offset, length);
		memset(ex->trace->memory + piece->offset, 0, length);
		left -= length;
	}
}

static bool is_address_of(struct executor *ex, const struct work *work, u32 address)
{
	const struct device *device = ex->sides[plan_of(ex, work->life)->side].device;

	return !memcmp(&address, device->gid.gid.raw + 12, sizeof(address));
}

static bool has_good_checksum(const u8 *header)
{
	u32 sum = 0;

	for (size_t i = 0; i < sizeof(struct iphdr); i += 2)
		sum += header[i] << 8 | header[i + 1];
	return sum % 0xffff == 0;
}

/* Over IPv4, the second half of the GRH is the IP header, and the first is undefined. */
void check_origin(struct executor *ex, int id)
{
	const struct work *receive = &ex->program->works[id], *send;
	const struct ibv_wc *wc = &ex->trace->outcomes[id].wc;
	u8 grh[GRH_SIZE], *header = grh + GRH_SIZE - sizeof(struct iphdr);
	struct iphdr ip;
	u32 payload;

	if (receive->partner == NONE)
		fail("#%d got a datagram that should have been dropped", id);
	send = &ex->program->works[receive->partner];
	payload = (send->length + 3) / 4 * 4 + (has_immediate(send->opcode) ? 4 : 0);
	take_grh(ex, receive, grh);
	memcpy(&ip, header, sizeof(ip));

	check_equal(wc->byte_len, GRH_SIZE + send->length);
	check_equal(wc->src_qp, ex->trace->outcomes[receive->partner].qp_num);
	check(wc->wc_flags & IBV_WC_GRH);
	check(ip.version == 4 && ip.ihl == 5 && ip.protocol == IPPROTO_UDP);
	check(is_address_of(ex, send, ip.saddr) && is_address_of(ex, receive, ip.daddr));
	if (!completes_ip_headers(ex->trace))
		return;
	check_equal(ntohs(ip.tot_len), sizeof(ip) + TRANSPORT_BYTES + payload);
	check(has_good_checksum(header));
}
