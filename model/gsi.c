// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* QP1: a raw queue with a receive filter. */

#include "queues.h"

bool gsi_step(struct qp *qp)
{
	struct xsc_model *fn = qp->object.owner;
	struct packet packet;
	u8 frame[FRAME_MAX];
	struct wqe wqe;

	if (fn->set->mad_stall || qp->state != QP_RTS || qp->sq.completed == qp->sq.posted)
		return false;
	wqe_fetch(qp, qp->sq.completed, &wqe);
	if (!wqe.error && (wqe.length < ETH_HEADER || wqe.length > FRAME_MAX))
		wqe.error = ERR_LOCAL_LENGTH;
	/* Only the kernel writes this ring. */
	if (wqe.error && wqe.error != ERR_WQE_DMA)
		complain(fn, "QP1: malformed WQE, error %#x", fn->chip->errors[wqe.error]);
	if (!wqe.error && memory_access(qp, wqe.segments, 0, frame, wqe.length, ACCESS_LOCAL_READ))
		wqe.error = ERR_DATA_DMA;
	if (wqe.error) {
		wqe_complete(qp, &wqe, wqe.error);
		qp_enter(qp, QP_ERR);
		return false;
	}

	packet_parse(&packet, frame, wqe.length);
	if (!packet.is_roce || packet.malformed || packet.end != packet.length ||
	    !packet_icrc_ok(&packet) || (!packet.ipv6 && !ipv4_checksum_ok(&packet)))
		complain(fn, "QP1: the frame is not RoCEv2, or has a bad length, checksum or ICRC");
	switch_send_roce(fn, &packet, ROUTE_MAD);
	wqe_complete(qp, &wqe, WQE_OK);
	return true;
}

void gsi_resume(struct xsc_model *fn)
{
	for (u32 vport = 0; vport <= fn->port->enabled_vfs; vport++) {
		struct xsc_model *each = fn->port->functions[vport];

		if (each && each->mad_qp)
			qp_wake(each->mad_qp);
	}
}

void gsi_receive(struct xsc_model *fn, const struct packet *packet)
{
	u32 length = packet->length + (fn->set->mad_fcs ? FCS_SIZE : 0);
	u8 frame[FRAME_MAX + FCS_SIZE] = {};
	struct qp *qp = fn->mad_qp;
	struct receive_wqe wqe;
	enum wqe_error error;

	if (!qp || !qp_receives(qp) || qp->rq.posted == qp->rq.completed)
		return;
	memcpy(frame, packet->frame, packet->length);
	error = receive_wqe_fetch(qp, &wqe) ?: receive_wqe_fill(qp, &wqe, 0, frame, length);
	if (error == ERR_RECEIVE_LENGTH && !fn->set->long_mad_error)
		return;
	if (error == ERR_RECEIVE_KEY || error == ERR_RECEIVE_FORMAT)
		complain(fn, "QP1: a receive WQE is malformed or has a key that does not work");

	receive_wqe_complete(qp, (struct completion) {
		.operation = OP_MAD, .error = error, .length = length,
	});
	if (error)
		qp_enter(qp, QP_ERR);
}
