// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The CQs and QPs that the driver creates for itself. Among them are loopback connections:
 * two RC QPs over which the card copies memory. Only an application's loopback is known to
 * work on a card, so they take the same steps, with one of the port's GIDs.
 */
#include <linux/random.h>
#include <net/ipv6.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "address/address.h"
#include "internal.h"

#define XSC_PSN_LIMIT		BIT(24)
#define XSC_ACK_TIMEOUT_67_MS	14

int xsc_create_internal_cq(struct ib_device *ibdev, struct ib_cq **cq, ib_comp_handler handler,
			   void *context, u32 depth)
{
	struct ib_cq_init_attr attr = { .cqe = depth };
	struct ib_cq *created = ib_create_cq(ibdev, handler, NULL, context, &attr);

	if (IS_ERR(created))
		return PTR_ERR(created);
	*cq = created;
	return 0;
}

int xsc_create_internal_qp(struct ib_pd *pd, struct ib_qp **qp, enum ib_qp_type type,
			   struct ib_cq *send_cq, u32 send_depth, struct ib_cq *recv_cq,
			   u32 recv_depth)
{
	struct ib_qp_init_attr init = {
		.qp_type = type,
		.port_num = XSC_IB_PORT,
		.send_cq = send_cq,
		.recv_cq = recv_cq,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.cap = { .max_send_wr = send_depth, .max_recv_wr = recv_depth },
	};
	struct ib_qp *created = ib_create_qp(pd, &init);

	if (IS_ERR(created))
		return PTR_ERR(created);
	to_xsc_qp(created)->internal = true;
	*qp = created;
	return 0;
}

/* Polls the CQ, and leaves it armed if it is empty. */
int xsc_poll_or_arm(struct ib_cq *cq, int count, struct ib_wc *wc)
{
	int found = ib_poll_cq(cq, count, wc);

	if (found)
		return found;
	ib_req_notify_cq(cq, IB_CQ_NEXT_COMP);
	return ib_poll_cq(cq, count, wc);
}

/* Creates whichever of the two QPs is missing. Destroy them even after a failure. */
int xsc_loopback_create(struct xsc_loopback *loop, struct ib_pd *pd, struct ib_cq *cq, u32 depth)
{
	int err = 0;

	if (!loop->source)
		err = xsc_create_internal_qp(pd, &loop->source, IB_QPT_RC, cq, depth, cq, 0);
	if (!loop->sink && !err)
		err = xsc_create_internal_qp(pd, &loop->sink, IB_QPT_RC, cq, 0, cq, depth);
	return err;
}

void xsc_loopback_destroy(struct xsc_loopback *loop)
{
	if (loop->sink)
		ib_destroy_qp(loop->sink);
	if (loop->source)
		ib_destroy_qp(loop->source);
}

static bool gid_is_link_local(const union ib_gid *gid)
{
	return rdma_link_local_addr((struct in6_addr *)gid);
}

/* Prefers what is most used, and so best tested: a configured address, IPv4, and no VLAN. */
static int path_preference(const struct xsc_path *path)
{
	return 4 * !gid_is_link_local(&path->sgid) + 2 * !path->ipv6 + !path->tagged;
}

/* Fills in @ah and @path with the route from GID @index to itself. @ah holds a reference. */
static int resolve_loopback_path(struct ib_device *ibdev, int index, struct rdma_ah_attr *ah,
				 struct xsc_path *path)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(ibdev, XSC_IB_PORT, index);
	int err;

	if (IS_ERR(gid))
		return PTR_ERR(gid);

	*ah = (struct rdma_ah_attr){ .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = XSC_IB_PORT };
	rdma_move_grh_sgid_attr(ah, (union ib_gid *)&gid->gid, 0, IPV6_DEFAULT_HOPLIMIT, 0, gid);
	err = rdma_read_gid_l2_fields(gid, NULL, ah->roce.dmac) ?:
	      xsc_ib_resolve_path(ibdev, ah, path);
	if (err)
		rdma_destroy_ah_attr(ah);
	return err;
}

/* Returns the index of the best GID, and its path. */
static int choose_loopback_gid(struct ib_device *ibdev, struct xsc_path *best)
{
	int count = ibdev->port_data[XSC_IB_PORT].immutable.gid_tbl_len;
	int chosen = -EADDRNOTAVAIL;

	for (int index = 0; index < count; index++) {
		struct rdma_ah_attr ah;
		struct xsc_path path;

		if (resolve_loopback_path(ibdev, index, &ah, &path))
			continue;
		rdma_destroy_ah_attr(&ah);
		if (chosen < 0 || path_preference(&path) > path_preference(best)) {
			chosen = index;
			*best = path;
		}
	}
	return chosen;
}

/* Whether the port has been given an address, beyond those that it has by itself. */
bool xsc_loopback_has_address(struct ib_device *ibdev)
{
	struct xsc_path path;

	return choose_loopback_gid(ibdev, &path) >= 0 && !gid_is_link_local(&path.sgid);
}

/* Bypasses ib_modify_qp(), whose reference would keep the GID's index after its deletion. */
static int loopback_modify(struct ib_qp *qp, struct ib_qp_attr *attr, enum ib_qp_state state,
			   int mask)
{
	attr->qp_state = state;
	return xsc_ib_modify_qp(qp, attr, IB_QP_STATE | mask, NULL);
}

static int loopback_connect_qp(struct ib_qp *qp, struct ib_qp *peer, struct ib_qp_attr *attr)
{
	attr->dest_qp_num = peer->qp_num;
	return loopback_modify(qp, attr, IB_QPS_INIT,
			       IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS) ?:
	       loopback_modify(qp, attr, IB_QPS_RTR, IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN |
			       IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER) ?:
	       loopback_modify(qp, attr, IB_QPS_RTS,
			       IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC);
}

void xsc_loopback_disconnect(struct xsc_loopback *loop)
{
	xsc_ib_reset_qp(to_xsc_qp(loop->source));
	xsc_ib_reset_qp(to_xsc_qp(loop->sink));
	loop->connected = false;
}

static bool has_same_source(const struct xsc_path *a, const struct xsc_path *b)
{
	return !memcmp(&a->sgid, &b->sgid, sizeof(a->sgid)) && a->vlan_id == b->vlan_id &&
	       !memcmp(a->smac, b->smac, ETH_ALEN);
}

/* Connects the two QPs at the GID @index. After a failure, the caller must disconnect. */
int xsc_loopback_connect_at(struct xsc_loopback *loop, int index)
{
	/* Neither QP grants any remote right. */
	struct ib_qp_attr attr = {
		.port_num = XSC_IB_PORT,
		.path_mtu = IB_MTU_1024,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = IB_RNR_TIMER_000_64,
		.timeout = XSC_ACK_TIMEOUT_67_MS,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
	int err;

	xsc_loopback_disconnect(loop);
	err = resolve_loopback_path(loop->source->device, index, &attr.ah_attr, &loop->path);
	if (err)
		return err;

	/* Hard to guess, since the card may accept these QPs' packets from the wire too. */
	attr.sq_psn = get_random_u32_below(XSC_PSN_LIMIT);
	attr.rq_psn = attr.sq_psn;
	err = loopback_connect_qp(loop->sink, loop->source, &attr) ?:
	      loopback_connect_qp(loop->source, loop->sink, &attr);
	rdma_destroy_ah_attr(&attr.ah_attr);
	loop->connected = !err;
	return err;
}

/* Does nothing if the two are connected at the best address. */
int xsc_loopback_connect(struct xsc_loopback *loop)
{
	struct xsc_path path;
	int index;

	if (!atomic_xchg(&loop->addresses_changed, false) && loop->connected)
		return 0;
	index = choose_loopback_gid(loop->source->device, &path);
	if (index < 0)
		return index;
	if (loop->connected && has_same_source(&path, &loop->path))
		return 0;
	return xsc_loopback_connect_at(loop, index);
}
