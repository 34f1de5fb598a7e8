// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues. The kernel's object only carries their events. */
#include "xsc.h"

struct ibv_srq *xsc_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init)
{
	struct ibv_srq_init_attr fitted = *init;
	struct ib_uverbs_create_srq_resp resp;
	struct ibv_create_srq cmd;
	struct xsc_srq *srq;
	int err;

	err = xsc_fit_srq(&to_xsc_context(pd->context)->geometry, &fitted.attr);
	if (err)
		return xsc_refuse(err);

	srq = calloc(1, sizeof(*srq) + xsc_srq_bytes(&fitted.attr));
	if (!srq)
		return NULL;
	/* Locked in a thread domain too, since whoever polls its QPs' CQs uses it. */
	xsc_srq_init(&srq->shared, &fitted.attr, srq->memory);

	err = ibv_cmd_create_srq(pd, &srq->vsrq.srq, &fitted, &cmd, sizeof(cmd), &resp,
				 sizeof(resp));
	if (err) {
		free(srq);
		return xsc_refuse(err);
	}
	*init = fitted;
	return &srq->vsrq.srq;
}

int xsc_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask)
{
	struct ibv_modify_srq cmd;
	int err = ibv_cmd_modify_srq(ibsrq, attr, mask, &cmd, sizeof(cmd));

	if (!err && mask & IBV_SRQ_LIMIT)
		xsc_srq_set_limit(&to_xsc_srq(ibsrq)->shared, attr->srq_limit);
	return err;
}

int xsc_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr)
{
	xsc_srq_query(&to_xsc_srq(ibsrq)->shared, attr);
	return 0;
}

int xsc_destroy_srq(struct ibv_srq *ibsrq)
{
	int err = ibv_cmd_destroy_srq(ibsrq);

	if (!err)
		free(to_xsc_srq(ibsrq));
	return err;
}

int xsc_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *first, struct ibv_recv_wr **bad_wr)
{
	enum xsc_generation generation = to_xsc_context(ibsrq->context)->geometry.generation;
	const struct ibv_recv_wr *wr = first;
	int err;

	err = xsc_srq_post(xsc_format_of(generation), &to_xsc_srq(ibsrq)->shared, &wr);
	if (err)
		*bad_wr = (struct ibv_recv_wr *)wr;
	return err;
}
