// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Shared receive queues, which the card lacks. The provider makes one by copying each
 * message, and needs only its events from here. The CPU cannot reach a kernel
 * consumer's buffers, so those get none; every consumer can do without.
 */
#include "xsc_ib.h"

int xsc_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibsrq->device);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	if (!udata || init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	/* An SRQ is of no use without a QP, so max_qp is a fair limit on their number. */
	if (!atomic_add_unless(&dev->srqs, 1, dev->ibdev.attrs.max_qp))
		return -ENOMEM;

	xsc_ib_init_srq_events(to_xsc_srq(ibsrq));
	return 0;
}

int xsc_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	disable_work_sync(&to_xsc_srq(ibsrq)->event_work);
	atomic_dec(&to_xsc_dev(ibsrq->device)->srqs);
	return 0;
}

int xsc_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	if (mask & ~IB_SRQ_LIMIT)
		return -EOPNOTSUPP;

	if (mask)
		WRITE_ONCE(to_xsc_srq(ibsrq)->armed, attr->srq_limit > 0);
	return 0;
}
