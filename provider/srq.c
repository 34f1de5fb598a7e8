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

	srq = xsc_alloc_object(sizeof(*srq) + xsc_pool_bytes(&fitted.attr));
	if (!srq)
		return NULL;
	xsc_pool_init(&srq->pool, &fitted.attr, srq->memory);
	srq->pool.wq.lock.unshared = xsc_is_unshared(pd);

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
	return xsc_pool_modify(&to_xsc_srq(ibsrq)->pool, attr, mask);
}

int xsc_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr)
{
	xsc_pool_query(&to_xsc_srq(ibsrq)->pool, attr);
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

	err = xsc_pool_post(xsc_format_of(generation), &to_xsc_srq(ibsrq)->pool, &wr);
	if (err)
		*bad_wr = (struct ibv_recv_wr *)wr;
	return err;
}
