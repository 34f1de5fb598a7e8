// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What the provider asks of the kernel on the data path. Each method names its
 * object by a handle, so the core has checked that the caller owns it.
 */
#include <linux/nospec.h>
#include <rdma/uverbs_std_types.h>

#include "ud/ud.h"
#include "xsc_ib.h"

#define UVERBS_MODULE_NAME xsc_ib
#include <rdma/uverbs_named_ioctl.h>

static int UVERBS_HANDLER(XSC_IB_METHOD_QP_RING)(struct uverbs_attr_bundle *attrs)
{
	struct ib_qp *ibqp = uverbs_attr_get_obj(attrs, XSC_IB_ATTR_HANDLE);
	struct xsc_ib_doorbell db;
	int err = uverbs_copy_from(&db, attrs, XSC_IB_ATTR_DOORBELL);

	if (err)
		return err;
	if (db.kind != XSC_DB_SEND && db.kind != XSC_DB_RECV)
		return -EINVAL;

	if (ibqp->qp_type == IB_QPT_UD)
		xsc_ud_send(to_xsc_qp(ibqp)->ud);
	else
		xsc_ring_wq(xsc_card(ibqp->device), db.kind, ibqp->qp_num, db.index);
	return 0;
}

static int UVERBS_HANDLER(XSC_IB_METHOD_QP_FAIL)(struct uverbs_attr_bundle *attrs)
{
	struct ib_qp *ibqp = uverbs_attr_get_obj(attrs, XSC_IB_ATTR_HANDLE);

	xsc_ib_fail_qp(to_xsc_qp(ibqp), XSC_REPORT_NOTHING);
	return 0;
}

static int UVERBS_HANDLER(XSC_IB_METHOD_CQ_RING)(struct uverbs_attr_bundle *attrs)
{
	struct ib_cq *ibcq = uverbs_attr_get_obj(attrs, XSC_IB_ATTR_HANDLE);
	struct xsc_ib_doorbell db;
	int err = uverbs_copy_from(&db, attrs, XSC_IB_ATTR_DOORBELL);

	if (err)
		return err;
	if (db.kind >= XSC_ARM_COUNT)
		return -EINVAL;

	xsc_ib_ring_user_cq(to_xsc_cq(ibcq), db.index, array_index_nospec(db.kind, XSC_ARM_COUNT));
	return 0;
}

static int UVERBS_HANDLER(XSC_IB_METHOD_CQ_WAKE)(struct uverbs_attr_bundle *attrs)
{
	struct ib_cq *ibcq = uverbs_attr_get_obj(attrs, XSC_IB_ATTR_HANDLE);

	xsc_host_wake(&to_xsc_cq(ibcq)->completions.buffer);
	return 0;
}

static int UVERBS_HANDLER(XSC_IB_METHOD_SRQ_LIMIT)(struct uverbs_attr_bundle *attrs)
{
	struct ib_srq *ibsrq = uverbs_attr_get_obj(attrs, XSC_IB_ATTR_HANDLE);

	xsc_ib_raise_srq_limit(to_xsc_srq(ibsrq));
	return 0;
}

#define HANDLE_OF(object) \
	UVERBS_ATTR_IDR(XSC_IB_ATTR_HANDLE, object, UVERBS_ACCESS_READ, UA_MANDATORY)
#define DOORBELL \
	UVERBS_ATTR_PTR_IN(XSC_IB_ATTR_DOORBELL, UVERBS_ATTR_TYPE(struct xsc_ib_doorbell), \
			   UA_MANDATORY)

DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_QP_RING, HANDLE_OF(UVERBS_OBJECT_QP), DOORBELL);
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_QP_FAIL, HANDLE_OF(UVERBS_OBJECT_QP));
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_CQ_RING, HANDLE_OF(UVERBS_OBJECT_CQ), DOORBELL);
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_CQ_WAKE, HANDLE_OF(UVERBS_OBJECT_CQ));
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_SRQ_LIMIT, HANDLE_OF(UVERBS_OBJECT_SRQ));

ADD_UVERBS_METHODS(xsc_ib_qp_methods, UVERBS_OBJECT_QP, &UVERBS_METHOD(XSC_IB_METHOD_QP_RING),
		   &UVERBS_METHOD(XSC_IB_METHOD_QP_FAIL));
ADD_UVERBS_METHODS(xsc_ib_cq_methods, UVERBS_OBJECT_CQ, &UVERBS_METHOD(XSC_IB_METHOD_CQ_RING),
		   &UVERBS_METHOD(XSC_IB_METHOD_CQ_WAKE));
ADD_UVERBS_METHODS(xsc_ib_srq_methods, UVERBS_OBJECT_SRQ, &UVERBS_METHOD(XSC_IB_METHOD_SRQ_LIMIT));

const struct uapi_definition xsc_ib_methods[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_QP, &xsc_ib_qp_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_CQ, &xsc_ib_cq_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_SRQ, &xsc_ib_srq_methods),
	{}
};
