// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating, arming and destroying completion queues. */
#include "assist/assist.h"

static int check_attr(const struct ibv_cq_init_attr_ex *attr, u32 flags)
{
	if (!check_comp_mask(attr->comp_mask,
			     IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
	    !check_comp_mask(attr->wc_flags, IBV_WC_STANDARD_FLAGS) ||
	    !check_comp_mask(flags, IBV_CREATE_CQ_ATTR_SINGLE_THREADED |
				    IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN))
		return EOPNOTSUPP;
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD &&
	    (!attr->parent_domain || !to_xsc_pd(attr->parent_domain)->base))
		return EINVAL;
	return 0;
}

static int create_in_kernel(struct ibv_context *context, struct xsc_cq *cq,
			    struct ibv_cq_init_attr_ex attr)
{
	struct xsc_create_cq_cmd_resp resp = {};
	struct xsc_create_cq_cmd cmd = {};
	int err;

	cmd.buffer = (uintptr_t)cq->buffer.memory;
	cmd.status = (uintptr_t)&cq->completions.status;
	cmd.entries = cq->completions.buffer.entries;
	attr.cqe = cmd.entries - cq->completions.interval;
	attr.comp_mask &= ~IBV_CQ_INIT_ATTR_MASK_PD;
	err = ibv_cmd_create_cq_ex(context, &attr, &cq->vcq, &cmd.ibv_cmd, sizeof(cmd),
				   &resp.ibv_resp, sizeof(resp), 0);
	cq->cqn = resp.cqn;
	return err;
}

struct ibv_cq_ex *xsc_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	struct ibv_pd *pd = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD ? attr->parent_domain : NULL;
	u32 flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
	struct xsc_context *ctx = to_xsc_context(context);
	u32 capacity, entries;
	struct xsc_cq *cq;
	int err;

	capacity = xsc_fit_cq(&ctx->geometry, min(attr->cqe, xsc_max_cqe(&ctx->geometry)),
			      &entries);
	err = capacity && attr->cqe <= XSC_MAX_CQE ? check_attr(attr, flags) : EINVAL;
	if (!err && !ctx->doorbells[XSC_DB_SEND])
		err = xsc_need_doorbell_file(ctx);
	if (err)
		return xsc_refuse(err);

	cq = xsc_alloc_object(sizeof(*cq));
	if (!cq)
		return NULL;

	err = xsc_alloc_buffer(&cq->buffer, pd, entries * ctx->geometry.cqe_size);
	if (err)
		goto err_free;

	xsc_cq_init(&cq->completions, &ctx->geometry, cq->buffer.memory, entries, capacity);
	list_head_init(&cq->sources);
	cq->completions.host.table = ctx->table;
	cq->completions.lock.unshared = flags & IBV_CREATE_CQ_ATTR_SINGLE_THREADED ||
					(pd && xsc_is_unshared(pd));

	err = create_in_kernel(context, cq, *attr);
	if (err)
		goto err_free_buffer;

	cq->vector = attr->comp_vector;
	/* An overrun that raises no event could bury the only sign of a QP's failure. */
	cq->rationed = attr->cqe > capacity || flags & IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN;
	cq->unclaimed = capacity;
	cq->vcq.cq.cqe = max(attr->cqe, capacity);
	xsc_set_poll_ex_ops(&cq->vcq.cq_ex, ctx->geometry.generation);
	return &cq->vcq.cq_ex;

err_free_buffer:
	xsc_free_buffer(&cq->buffer);
err_free:
	xsc_free_object(cq, sizeof(*cq));
	return xsc_refuse(err);
}

struct ibv_cq *xsc_create_cq(struct ibv_context *context, int cqe, struct ibv_comp_channel *channel,
			     int comp_vector)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = cqe,
		.channel = channel,
		.comp_vector = comp_vector,
	};

	return ibv_cq_ex_to_cq(xsc_create_cq_ex(context, &attr));
}

int xsc_destroy_cq(struct ibv_cq *ibcq)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	int err = xsc_dismiss_assistant(cq) ?: ibv_cmd_destroy_cq(ibcq);

	if (err)
		return err;

	xsc_free_buffer(&cq->buffer);
	xsc_free_object(cq, sizeof(*cq));
	return 0;
}

/* A device that goes gives its sleepers a moment to wake. */
void xsc_cq_event(struct ibv_cq *ibcq)
{
	__atomic_fetch_add(&to_xsc_cq(ibcq)->completions.status.events_read, 1, __ATOMIC_RELAXED);
}

int xsc_req_notify_cq(struct ibv_cq *ibcq, int solicited_only)
{
	enum xsc_arm arm = solicited_only ? XSC_ARM_SOLICITED : XSC_ARM_ANY;
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	int err = xsc_cq_arm(&cq->completions, arm);

	if (READ_ONCE(cq->completions.shortcut_closed))
		xsc_arm_sources(cq, arm);
	return err;
}
