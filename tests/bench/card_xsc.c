// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The three generations of our own card, with the doorbell pages mapped. */
#include "dialect.h"
#include <linux/xsc/format.h>

#include "stand_in.h"

static const struct xsc_format *format;
static unsigned int send_segs;

static void open_context(const struct card *card, void *response)
{
	format = xsc_format_of(card->variant);
	send_segs = card->variant == XSC_ANDES ? 4 : 8;
	*(struct xsc_ib_alloc_ucontext_resp *)response = (struct xsc_ib_alloc_ucontext_resp){
		.geometry = { card->variant, send_segs, 1, sizeof(struct xsc_cqe), 1024, 32768 },
		.flags = XSC_IB_CONTEXT_DOORBELLS,
		.doorbells = { 0x1000, 0x2000, 0x3000, 0x4000 },
	};
}

static void create_cq(struct ring *cq, unsigned int depth, const void *request, void *response)
{
	const struct xsc_ib_create_cq *cmd = request;

	*cq = (struct ring){ pointer_to(cmd->buffer), cmd->entries };
}

static void create_qp(struct card_qp *qp, const struct ibv_qp_cap *cap, const void *request,
		      void *response)
{
	const struct xsc_ib_create_qp *cmd = request;
	struct xsc_seg *segs = pointer_to(cmd->buffer);
	struct xsc_ib_wq_status *rq = pointer_to(cmd->rq_status), *sq = pointer_to(cmd->sq_status);

	/* The kernel opens the queues later, as the QP's state advances. */
	rq->capacity = cmd->rq_wqes;
	sq->capacity = cmd->sq_wqes * send_segs;
	qp->status = sq;
	qp->rq = (struct ring){ segs, cmd->rq_wqes };
	qp->sq = (struct ring){ segs + cmd->rq_wqes, cmd->sq_wqes };
}

static void complete(struct card_qp *qp, u32 side, u8 opcode, u32 id, u32 length)
{
	struct ring *cq = side ? qp->recv_cq : qp->cq;

	*(struct xsc_cqe *)next_slot(cq, sizeof(struct xsc_cqe)) = (struct xsc_cqe){
		.info = htole32(side | FIELD_PREP(XSC_CQE_QPN, qp->number) |
				(format->diamond_cqe ? 0 : opcode)),
		.length = htole32(length),
		.id = htole16(id),
		.diamond_info = htole32(opcode | FIELD_PREP(XSC_CQE_WIDE_ID, id)),
		.owner = on_odd_lap(cq) ? XSC_CQE_OWNER : 0,
	};
	cq->count++;
}

/* Returns whether it was signalled. */
static bool take_wqe(struct card_qp *qp)
{
	struct xsc_ctrl_seg *ctrl = next_slot(&qp->sq, send_segs * sizeof(struct xsc_seg));
	u32 op = le32toh(ctrl->op), flags = le32toh(ctrl->flags);
	u32 id = format->wide_id ? FIELD_GET(XSC_CTRL_WIDE_ID, flags) : FIELD_GET(XSC_CTRL_ID, op);

	require((u16)id == (u16)(qp->sq.count * send_segs));
	qp->sq.count++;
	if (flags & XSC_CTRL_SIGNALED)
		complete(qp, 0, FIELD_GET(XSC_CTRL_OPCODE, op), id, 0);
	return flags & XSC_CTRL_SIGNALED;
}

/* The pieces of a request are not signalled, but for the last. So all may go in the first calls. */
static void take_send(struct card_qp *qp)
{
	const struct xsc_ib_wq_status *status = qp->status;

	while (qp->sq.count * send_segs != status->head && !take_wqe(qp))
		continue;
}

static void take_receive(struct card_qp *qp)
{
	struct xsc_seg *seg = next_slot(&qp->rq, sizeof(*seg));

	complete(qp, XSC_CQE_RECV, format->send_opcode, qp->rq.count++,
		 le32toh(seg->length) >> format->length_shift);
}

#define CHIP(name, generation) \
	{ name, "xsc", generation, open_context, create_cq, create_qp, NULL, \
	  take_send, take_receive }

const struct card andes_card = CHIP("andes", XSC_ANDES);
const struct card diamond_card = CHIP("diamond", XSC_DIAMOND);
const struct card diamond_next_card = CHIP("diamond-next", XSC_DIAMOND_NEXT);
