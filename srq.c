// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues. A process's is in the provider, and needs only events from here. */
#include "xsc_ib.h"

static int set_up(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct xsc_srq *srq = to_xsc_srq(ibsrq);
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	err = xsc_fit_srq(&to_xsc_dev(ibsrq->device)->geometry, &init->attr);
	if (err)
		return err;

	srq->max_wr = init->attr.max_wr;
	xsc_ib_init_srq_events(srq);
	if (udata)
		return ib_no_udata_io(udata);

	srq->memory = kvzalloc(xsc_srq_bytes(&init->attr), GFP_KERNEL);
	if (!srq->memory)
		return -ENOMEM;

	xsc_srq_init(&srq->shared, &init->attr, srq->memory);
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

	disable_work_sync(&to_xsc_srq(ibsrq)->event_work);
	kvfree(to_xsc_srq(ibsrq)->memory);
	atomic_dec(&to_xsc_dev(ibsrq->device)->srqs);
	return 0;
}

int xsc_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	struct xsc_srq *srq = to_xsc_srq(ibsrq);
	int err = ib_no_udata_io(udata) ?: xsc_srq_check_modify(srq->max_wr, attr, mask);

	if (err || !mask)
		return err;

	WRITE_ONCE(srq->armed, attr->srq_limit > 0);
	if (!ibsrq->uobject)
		xsc_srq_set_limit(&srq->shared, attr->srq_limit);
	return 0;
}

int xsc_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	if (ibsrq->uobject)
		return -EOPNOTSUPP;

	xsc_srq_query(&to_xsc_srq(ibsrq)->shared, attr);
	return 0;
}

int xsc_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	*bad_wr = wr;
	return xsc_srq_post(xsc_card(ibsrq->device)->format, &to_xsc_srq(ibsrq)->shared, bad_wr);
}
