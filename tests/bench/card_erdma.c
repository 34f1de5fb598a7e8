// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Alibaba's erdma, whose provider is the leanest in rdma-core. */
#include <endian.h>
#include <linux/types.h>
#include <util/util.h>
#include <providers/erdma/erdma_hw.h>
#include <rdma/erdma-abi.h>

#include "stand_in.h"

static void open_context(const struct card *card, void *response)
{
	struct erdma_uresp_alloc_ctx *context = response;

	context->rdb = 0x1000;
	context->cdb = 0x2000;
}

static void create_cq(struct ring *cq, unsigned int depth, const void *request, void *response)
{
	const struct erdma_ureq_create_cq *cmd = request;
	struct erdma_uresp_create_cq *created = response;

	*cq = (struct ring){ pointer_to(cmd->qbuf_va), depth };
	created->num_cqe = depth;
}

static void create_qp(struct card_qp *qp, const struct ibv_qp_cap *cap, const void *request,
		      void *response)
{
	const struct erdma_ureq_create_qp *cmd = request;
	struct erdma_uresp_create_qp *created = response;

	created->qp_id = qp->number;
	created->num_sqe = cap->max_send_wr * MAX_WQEBB_PER_SQE;
	created->num_rqe = cap->max_recv_wr;
	created->rq_offset = created->num_sqe * SQEBB_SIZE;
	qp->sq = (struct ring){ pointer_to(cmd->qbuf_va), created->num_sqe };
	qp->rq = (struct ring){ qp->sq.base + created->rq_offset, created->num_rqe };
}

static void complete(struct card_qp *qp, struct ring *wq, unsigned int opcode, uint32_t length)
{
	unsigned int side = wq == &qp->sq ? ERDMA_CQE_QTYPE_SQ : ERDMA_CQE_QTYPE_RQ;
	struct erdma_cqe *cqe = next_slot(qp->cq, sizeof(*cqe));

	cqe->qpn = htobe32(qp->number);
	cqe->qe_idx = htobe32((uint16_t)wq->count);
	cqe->size = htobe32(length);
	cqe->hdr = htobe32(FIELD_PREP(ERDMA_CQE_HDR_QTYPE_MASK, side) |
			   FIELD_PREP(ERDMA_CQE_HDR_OPCODE_MASK, opcode) |
			   (on_odd_lap(qp->cq) ? 0 : ERDMA_CQE_HDR_OWNER_MASK));
	qp->cq->count++;
}

static void take_send(struct card_qp *qp)
{
	uint64_t header = le64toh(*(__le64 *)next_slot(&qp->sq, SQEBB_SIZE));

	if (header & ERDMA_SQE_HDR_CE_MASK)
		complete(qp, &qp->sq, FIELD_GET(ERDMA_SQE_HDR_OPCODE_MASK, header), 0);
	qp->sq.count += 1 + FIELD_GET(ERDMA_SQE_HDR_WQEBB_CNT_MASK, header);
	require(FIELD_GET(ERDMA_SQE_HDR_WQEBB_INDEX_MASK, header) == (uint16_t)qp->sq.count);
}

static void take_receive(struct card_qp *qp)
{
	struct erdma_rqe *wqe = next_slot(&qp->rq, sizeof(*wqe));

	complete(qp, &qp->rq, ERDMA_OP_RECEIVE, le32toh(wqe->length));
	qp->rq.count++;
}

const struct card erdma_card = {
	"erdma", "erdma", 0, open_context, create_cq, create_qp, NULL, take_send, take_receive
};
