// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A ConnectX in its usual set-up: 64-byte completions that name the QP by a user index. */
#include <infiniband/mlx5dv.h>
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

#include "stand_in.h"

#define PAGE_SHIFT	12

static void open_context(const struct card *card, void *response)
{
	struct mlx5_ib_alloc_ucontext_resp *context = response;

	context->num_ports = 1;
	context->cqe_version = 1;
	context->cache_line_size = 64;
	context->qp_tab_size = 1 << 18;
	context->max_send_wqebb = 1 << 15;
	context->max_recv_wr = 1 << 15;
	context->max_srq_recv_wr = 1 << 15;
	context->max_sq_desc_sz = 1024;
	context->max_rq_desc_sz = 512;
	context->bf_reg_size = 512;
	context->log_uar_size = PAGE_SHIFT;
	context->num_uars_per_page = 1;
}

/* Each QP gets a doorbell page of its own, and so needs no second lock. */
static bool allocate_page(struct ib_uverbs_ioctl_hdr *command)
{
	static uint64_t pages;
	uint32_t *length, *id;
	uint64_t *offset;

	if (command->object_id != MLX5_IB_OBJECT_UAR ||
	    command->method_id != MLX5_IB_METHOD_UAR_OBJ_ALLOC)
		return false;

	id = result(command, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID);
	offset = result(command, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET);
	length = result(command, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH);
	*id = ++pages;
	*offset = pages << PAGE_SHIFT;
	*length = 1 << PAGE_SHIFT;
	return true;
}

static void create_cq(struct ring *cq, unsigned int depth, const void *request, void *response)
{
	const struct mlx5_ib_create_cq *cmd = request;

	*cq = (struct ring){ pointer_to(cmd->buf_addr), depth + 1 };
}

static void create_qp(struct card_qp *qp, const struct ibv_qp_cap *cap, const void *request,
		      void *response)
{
	const struct mlx5_ib_create_qp *cmd = request;
	size_t rq_bytes = cmd->rq_wqe_count << cmd->rq_wqe_shift;

	qp->tag = cmd->uidx;
	qp->rq_wqe_bytes = 1 << cmd->rq_wqe_shift;
	qp->rq = (struct ring){ pointer_to(cmd->buf_addr), cmd->rq_wqe_count };
	qp->sq = (struct ring){ qp->rq.base + rq_bytes, cmd->sq_wqe_count };
}

static void complete(struct card_qp *qp, struct mlx5_cqe64 cqe)
{
	cqe.srqn_uidx = htobe32(qp->tag);
	cqe.sop_drop_qpn |= htobe32(qp->number);
	cqe.op_own |= on_odd_lap(qp->cq);
	*(struct mlx5_cqe64 *)next_slot(qp->cq, sizeof(cqe)) = cqe;
	qp->cq->count++;
}

static void take_send(struct card_qp *qp)
{
	struct mlx5_wqe_ctrl_seg *ctrl = next_slot(&qp->sq, MLX5_SEND_WQE_BB);
	uint32_t header = be32toh(ctrl->opmod_idx_opcode);
	uint16_t index = header >> 8;
	unsigned int bytes = 16 * (be32toh(ctrl->qpn_ds) & 63);

	require(index == (uint16_t)qp->sq.count);
	qp->sq.count += (bytes + MLX5_SEND_WQE_BB - 1) / MLX5_SEND_WQE_BB;
	if (ctrl->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
		complete(qp, (struct mlx5_cqe64){
			.op_own = MLX5_CQE_REQ << 4,
			.sop_drop_qpn = htobe32(header << 24),
			.wqe_counter = htobe16(index),
		});
}

static void create_srq(struct ring *srq, const void *request)
{
	srq->base = pointer_to(((const struct mlx5_ib_create_srq *)request)->buf_addr);
}

/* Its WQEs have one SGE, and form a list. The ring's count is the next one's index. */
static void take_shared_receive(struct card_qp *qp)
{
	struct {
		struct mlx5_wqe_srq_next_seg link;
		struct mlx5_wqe_data_seg seg;
	} *wqes = qp->srq->base, *wqe = &wqes[qp->srq->count];

	complete(qp, (struct mlx5_cqe64){
		.op_own = MLX5_CQE_RESP_SEND << 4,
		.byte_cnt = wqe->seg.byte_count,
		.wqe_counter = htobe16(qp->srq->count),
	});
	qp->srq->count = be16toh(wqe->link.next_wqe_index);
}

static void take_receive(struct card_qp *qp)
{
	struct mlx5_wqe_data_seg *seg;

	if (qp->srq)
		return take_shared_receive(qp);
	seg = next_slot(&qp->rq, qp->rq_wqe_bytes);
	complete(qp, (struct mlx5_cqe64){
		.op_own = MLX5_CQE_RESP_SEND << 4,
		.byte_cnt = seg->byte_count,
		.wqe_counter = htobe16(qp->rq.count++),
	});
}

const struct card mlx5_card = {
	"mlx5", "mlx5", 0, open_context, create_cq, create_qp, allocate_page,
	take_send, take_receive, create_srq
};
