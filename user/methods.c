// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What the provider asks of the kernel besides the verbs. Each method names its
 * object by a handle, so the core has checked that the caller owns it.
 */
#include <rdma/uverbs_std_types.h>

#include "xsc_ib.h"

#define UVERBS_MODULE_NAME xsc_ib
#include <rdma/uverbs_named_ioctl.h>

static const struct file_operations doorbell_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = xsc_doorbell_ioctl,
	.compat_ioctl = xsc_doorbell_ioctl,
	.release = uverbs_uobject_fd_release,
};

static int UVERBS_HANDLER(XSC_IB_METHOD_DOORBELL_OPEN)(struct uverbs_attr_bundle *attrs)
{
	struct ib_uobject *uobject = uverbs_attr_get_uobject(attrs, XSC_IB_ATTR_HANDLE);

	xsc_open_doorbell_file(container_of(uobject, struct xsc_doorbell_file, uobject),
			       &to_xsc_ucontext(uobject->context)->db_table);
	uverbs_finalize_uobj_create(attrs, XSC_IB_ATTR_HANDLE);
	return 0;
}

static int UVERBS_HANDLER(XSC_IB_METHOD_QP_FAIL)(struct uverbs_attr_bundle *attrs)
{
	struct ib_qp *ibqp = uverbs_attr_get_obj(attrs, XSC_IB_ATTR_HANDLE);

	xsc_ib_fail_qp(to_xsc_qp(ibqp), XSC_REPORT_NOTHING);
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

DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_DOORBELL_OPEN,
			    UVERBS_ATTR_FD(XSC_IB_ATTR_HANDLE, XSC_IB_OBJECT_DOORBELL,
					   UVERBS_ACCESS_NEW, UA_MANDATORY));
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_QP_FAIL, HANDLE_OF(UVERBS_OBJECT_QP));
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_CQ_WAKE, HANDLE_OF(UVERBS_OBJECT_CQ));
DECLARE_UVERBS_NAMED_METHOD(XSC_IB_METHOD_SRQ_LIMIT, HANDLE_OF(UVERBS_OBJECT_SRQ));

DECLARE_UVERBS_NAMED_OBJECT(XSC_IB_OBJECT_DOORBELL,
			    UVERBS_TYPE_ALLOC_FD(sizeof(struct xsc_doorbell_file),
						 xsc_revoke_doorbell_file, &doorbell_fops,
						 "[xsc_doorbell]", O_WRONLY),
			    &UVERBS_METHOD(XSC_IB_METHOD_DOORBELL_OPEN));
ADD_UVERBS_METHODS(xsc_ib_qp_methods, UVERBS_OBJECT_QP, &UVERBS_METHOD(XSC_IB_METHOD_QP_FAIL));
ADD_UVERBS_METHODS(xsc_ib_cq_methods, UVERBS_OBJECT_CQ, &UVERBS_METHOD(XSC_IB_METHOD_CQ_WAKE));
ADD_UVERBS_METHODS(xsc_ib_srq_methods, UVERBS_OBJECT_SRQ, &UVERBS_METHOD(XSC_IB_METHOD_SRQ_LIMIT));

const struct uapi_definition xsc_ib_methods[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(XSC_IB_OBJECT_DOORBELL),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_QP, &xsc_ib_qp_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_CQ, &xsc_ib_cq_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_SRQ, &xsc_ib_srq_methods),
	{}
};
