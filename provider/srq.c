// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues. The kernel's object only carries their events; see assist/shared.c. */
#include "assist/assist.h"

struct ibv_srq *xsc_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init)
{
	struct ibv_srq_init_attr fitted = *init;
	struct ib_uverbs_create_srq_resp resp;
	struct ibv_create_srq cmd;
	struct xsc_srq *srq;
	size_t entry_bytes;
	int err;

	if (!init->attr.max_wr || init->attr.max_wr > XSC_MAX_SRQ_WR ||
	    init->attr.max_sge > XSC_MAX_SGE)
		return xsc_refuse(EINVAL);

	fitted.attr.max_wr = roundup_pow_of_two(init->attr.max_wr);
	fitted.attr.max_sge = max(init->attr.max_sge, 1U);
	entry_bytes = xsc_entry_bytes(fitted.attr.max_sge, 0);
	srq = calloc(1, sizeof(*srq) + fitted.attr.max_wr * entry_bytes);
	if (!srq)
		return NULL;

	srq->depth = fitted.attr.max_wr;
	srq->max_sge = fitted.attr.max_sge;
	srq->entry_bytes = entry_bytes;
	list_head_init(&srq->unused);
	list_head_init(&srq->requests);
	list_head_init(&srq->messages);
	list_head_init(&srq->members);

	err = ibv_cmd_create_srq(pd, &srq->vsrq.srq, &fitted, &cmd, sizeof(cmd), &resp,
				 sizeof(resp));
	if (err) {
		free(srq);
		return xsc_refuse(err);
	}
	*init = fitted;
	return &srq->vsrq.srq;
}

/* Under the mutex, so that the last limit's event cannot use up the kernel's new arming. */
int xsc_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask)
{
	struct xsc_srq *srq = to_xsc_srq(ibsrq);
	struct ibv_modify_srq cmd;
	int err;

	if (mask & IBV_SRQ_LIMIT && attr->srq_limit > srq->depth)
		return EINVAL;

	xsc_mutex_lock(&srq->mutex);
	err = ibv_cmd_modify_srq(ibsrq, attr, mask, &cmd, sizeof(cmd));
	if (!err && mask & IBV_SRQ_LIMIT)
		srq->limit = attr->srq_limit;
	xsc_mutex_unlock(&srq->mutex);
	return err;
}

int xsc_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr)
{
	struct xsc_srq *srq = to_xsc_srq(ibsrq);

	xsc_mutex_lock(&srq->mutex);
	*attr = (struct ibv_srq_attr){ srq->depth, srq->max_sge, srq->limit };
	xsc_mutex_unlock(&srq->mutex);
	return 0;
}

int xsc_destroy_srq(struct ibv_srq *ibsrq)
{
	int err = ibv_cmd_destroy_srq(ibsrq);

	if (!err)
		free(to_xsc_srq(ibsrq));
	return err;
}
