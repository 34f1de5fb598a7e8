// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Raw send queues, with checksum and segmentation offload. */

#include "queues.h"

#define CHECKSUM_OUTER		2
#define MAX_TSO			(0x10000 + 256)
#define TCP_FIN			0x01
#define TCP_PSH			0x08
#define TCP_CWR			0x80

static void fill_checksums(const struct packet *packet, u8 *frame)
{
	bool tcp = packet->protocol == PROTOCOL_TCP;
	u8 *field = frame + packet->transport + (tcp ? 16 : 6);
	u16 sum;

	if (!packet->ipv6)
		ipv4_set_checksum(frame + packet->ip);
	put_be(field, 2, 0);
	sum = transport_checksum(packet);
	put_be(field, 2, sum || tcp ? sum : 0xffff);
}

/* @frame has room for the padding. */
static void send_frame(struct xsc_model *fn, u8 *frame, u32 length, bool checksums)
{
	struct packet packet;

	if (length < ETH_MIN_FRAME) {
		memset(frame + length, 0, ETH_MIN_FRAME - length);
		length = ETH_MIN_FRAME;
	}
	packet_parse(&packet, frame, length);
	if (checksums && packet.transport)
		fill_checksums(&packet, frame);
	else if (checksums)
		complain(fn, "Ethernet: checksum offload for a frame that is not plain TCP or UDP");
	switch_send(fn, &packet, ROUTE_ETHERNET);
}

static enum wqe_error send_tso(struct qp *qp, const struct wqe *wqe, const u8 *data)
{
	u32 mss = bits(wqe->imm, 15, 2), headers = bits(wqe->imm, 31, 24);
	u8 frame[FRAME_MAX], *ip, *tcp;
	struct packet whole;

	packet_parse(&whole, data, wqe->length);
	if (qp->type != QP_RAW_TSO || wqe->checksums != CHECKSUM_OUTER || !whole.transport ||
	    whole.protocol != PROTOCOL_TCP || !mss || headers + mss > FRAME_MAX ||
	    headers != whole.transport + (data[whole.transport + 12] >> 4) * 4 ||
	    headers < whole.transport + 20 || headers >= wqe->length)
		return ERR_FORMAT;
	ip = frame + whole.ip;
	tcp = frame + whole.transport;

	for (u32 done = 0, left = wqe->length - headers; left; done += mss) {
		u32 length = min(mss, left), ip_length = headers - whole.ip + length;

		left -= length;
		memcpy(mempcpy(frame, data, headers), data + headers + done, length);
		if (whole.ipv6) {
			put_be(ip + 4, 2, ip_length - (whole.transport - whole.ip));
		} else {
			put_be(ip + 2, 2, ip_length);
			put_be(ip + 4, 2, get_be(ip + 4, 2) + done / mss);
		}
		put_be(tcp + 4, 4, get_be(tcp + 4, 4) + done);
		tcp[13] &= ~((left ? TCP_FIN | TCP_PSH : 0) | (done ? TCP_CWR : 0));
		send_frame(qp->object.owner, frame, headers + length, true);
	}
	return WQE_OK;
}

static enum wqe_error transmit(struct qp *qp, const struct wqe *wqe)
{
	bool tso = wqe->imm & BIT(1);
	u8 data[MAX_TSO];

	if (!wqe->length || wqe->length > (tso ? MAX_TSO : FRAME_MAX))
		return ERR_LOCAL_LENGTH;
	if (tso ? bits(wqe->imm, 23, 16) : wqe->imm)
		return ERR_FORMAT;
	if (memory_scatter(qp, wqe->segments, wqe->segment_count, 0, data, wqe->length,
			   ACCESS_LOCAL_READ))
		return ERR_DATA_DMA;
	if (tso)
		return send_tso(qp, wqe, data);
	send_frame(qp->object.owner, data, wqe->length, wqe->checksums & CHECKSUM_OUTER);
	return WQE_OK;
}

static void repeat_completion(struct qp *qp)
{
	cq_complete(qp, &(struct completion) {
		.operation = OP_RAW, .wqe_id = (qp->sq.completed - 1) * qp->sq.segments,
	});
}

bool ethernet_step(struct qp *qp)
{
	struct xsc_model *fn = qp->object.owner;
	enum wqe_error error;
	struct wqe wqe;

	if (qp->state != QP_RTS || !qp->attached || qp->sq.completed == qp->sq.posted)
		return false;
	qp->stalled |= take_raw_fault(fn, RAW_TX_STALL);
	if (qp->stalled)
		return false;
	if (qp->sq.completed && take_raw_fault(fn, RAW_TX_STALE)) {
		repeat_completion(qp);
		return false;
	}
	wqe_fetch(qp, qp->sq.completed, &wqe);
	error = take_raw_fault(fn, RAW_TX_ERROR) ? ERR_DATA_DMA : wqe.error ?: transmit(qp, &wqe);
	/* Only the kernel writes this ring. */
	if (error && error != ERR_WQE_DMA && error != ERR_DATA_DMA)
		complain(fn, "Ethernet: malformed WQE on QP %#x, error %#x", qp->object.number,
			 fn->chip->errors[error]);
	wqe_complete(qp, &wqe, error);

	if (take_raw_fault(fn, RAW_TX_EXTRA))
		repeat_completion(qp);
	if (take_raw_fault(fn, RAW_CQ_ERROR))
		eq_post(fn->async_eq, EQE_CQ_ERROR, qp->sq.cqn);
	return true;
}
