// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues. A process's pool is in the provider, and needs only events from here. */
#include "xsc_ib.h"

static int set_up(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct xsc_srq *srq = to_xsc_srq(ibsrq);
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	err = xsc_fit_srq(&to_xsc_dev(ibsrq->device)->geometry, &init->attr);
	if (err || udata)
		return err ?: ib_no_udata_io(udata);

	srq->memory = kvzalloc(xsc_pool_bytes(&init->attr), GFP_KERNEL);
	if (!srq->memory)
		return -ENOMEM;

	xsc_pool_init(&srq->pool, &init->attr, srq->memory);
	return 0;
}

int xsc_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibsrq->device);
	int err;

	if (!atomic_add_unless(&dev->srqs, 1, dev->ibdev.attrs.max_srq))
		return -ENOMEM;
	err = set_up(ibsrq, init, udata);
	if (err)
		atomic_dec(&dev->srqs);
	return err;
}

int xsc_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	kvfree(to_xsc_srq(ibsrq)->memory);
	atomic_dec(&to_xsc_dev(ibsrq->device)->srqs);
	return 0;
}

int xsc_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	if (ibsrq->uobject)
		return -EOPNOTSUPP;
	return xsc_pool_modify(&to_xsc_srq(ibsrq)->pool, attr, mask);
}

int xsc_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	if (ibsrq->uobject)
		return -EOPNOTSUPP;

	xsc_pool_query(&to_xsc_srq(ibsrq)->pool, attr);
	return 0;
}

int xsc_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	*bad_wr = wr;
	return xsc_pool_post(xsc_card(ibsrq->device)->format, &to_xsc_srq(ibsrq)->pool, bad_wr);
}

void xsc_host_srq_limit(struct xsc_pool *pool)
{
	struct ib_srq *ibsrq = &container_of(pool, struct xsc_srq, pool)->ibsrq;
	struct ib_event event = {
		.device = ibsrq->device,
		.element.srq = ibsrq,
		.event = IB_EVENT_SRQ_LIMIT_REACHED,
	};

	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}
