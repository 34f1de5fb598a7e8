/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The queue logic that xsc_ib and the user-space provider share. Each supplies
 * a queue_host.h with its verbs types, its lock and the xsc_host_*() functions.
 *
 * Locks nest in this order: a CQ's, a work queue's or a pool's, a CQ's
 * flush_lock. Posting never takes a CQ's lock, so it is safe while polling.
 */
#ifndef XSC_QUEUE_H
#define XSC_QUEUE_H

#include <queue_host.h>
#include <linux/xsc/format.h>

#define XSC_MAX_MESSAGE		((u32)BIT(30))

/* The size of a send WQE is the card's choice, within these bounds. */
#define XSC_MIN_SEND_SEGS	4
#define XSC_MAX_SEND_SEGS	32

/* The most requests of an SRQ that one QP holds. */
#define XSC_SRQ_RESERVE		8
#define XSC_MAX_SRQ_SEGS	32768

/* What a completion needs that the card does not return. */
struct xsc_request {
	u64 wr_id;
	u32 opcode;
	u32 length;
};

enum xsc_wq_state {
	XSC_WQ_CLOSED,		/* the QP's state does not allow posting yet */
	XSC_WQ_OPEN,
	XSC_WQ_STOPPED,		/* the card has let go, and software flushes what is left */
};

/* Indices count segments and run freely. They are compared in their low 16 bits. */
struct xsc_wq {
	struct xsc_lock lock;
	u32 head;
	u16 limit;		/* where head stands when the queue is full */
	u16 room;		/* from the oldest outstanding WQE to the limit */
	u32 mask;
	u32 stride;
	struct xsc_seg *segs;
	struct xsc_request *requests;
	struct xsc_pool *pool;	/* the SRQ that feeds this RQ */
	struct xsc_wq_host host;

	enum xsc_wq_state state;
	struct xsc_queues *queues;
	struct xsc_cq_ring *cq;
	struct hlist_node flush_node;

	/* Under the pool's lock */
	bool fed;
	struct hlist_node hungry_node;
	struct hlist_node ring_node;
};

#define XSC_AFTER_CTRL		(1 * sizeof(struct xsc_seg))
#define XSC_AFTER_REMOTE	(2 * sizeof(struct xsc_seg))

struct xsc_send_op {
	u32 data_offset;
	u32 wc_opcode;
};

#define XSC_SEND_OPS		(VERB(WR_ATOMIC_FETCH_AND_ADD) + 1)
#define XSC_SEND_FLAGS		(VERB(SEND_FENCE) | VERB(SEND_SIGNALED) | VERB(SEND_SOLICITED))

/* The two work queues of a QP. */
struct xsc_queues {
	struct xsc_wq sq;
	u32 ctrl_ops[XSC_SEND_OPS];	/* for a request with one data segment */
	u8 max_sge[XSC_SEND_OPS];	/* 0 if the opcode is not supported */
	u8 ctrl_flags[XSC_SEND_FLAGS + 1];
	u32 used_segs;		/* the rest of every send WQE stays zero */
	u32 max_inline;
	u32 qpn;
	struct xsc_queues_host host;
	bool failed;
	const struct xsc_format *format;
	struct xsc_wq rq;
};

/* The shape of a QP's buffer, which holds the RQ and then the SQ. */
struct xsc_qp_shape {
	u32 rq_wqes;
	u32 rq_stride;
	u32 sq_wqes;
	u32 sq_stride;
};

/*
 * The card learns the consumer index once per interval. The ring is that much
 * longer than the CQ's capacity, so the stale index never causes an overrun.
 */
struct xsc_cq_ring {
	struct xsc_lock lock;
	u8 owner;		/* of new entries in this lap */
	struct xsc_cqe *next;
	struct xsc_cqe *last;	/* of this interval */
	size_t cqe_size;
	struct xsc_ib_cq_notice *notice;
	struct hlist_head flushing;
	struct xsc_cq_host host;

	struct xsc_lock flush_lock;
	const struct xsc_format *format;
	void *cqes;
	u32 entries;
	u32 interval;
	u32 reported;
};

/* The requests of an SRQ. Those from the tail to @next are lent to QPs. */
struct xsc_pool {
	struct xsc_wq wq;
	u16 next;
	u32 limit;
	struct hlist_head hungry[XSC_SRQ_RESERVE];	/* RQs, by how many they hold */
};

/* Where an opcode's data starts in its WQE, and how it completes. */
static __always_inline const struct xsc_send_op *xsc_send_op(u32 opcode)
{
	static const struct xsc_send_op ops[XSC_SEND_OPS] = {
		[VERB(WR_SEND)] = { XSC_AFTER_CTRL, VERB(WC_SEND) },
		[VERB(WR_SEND_WITH_IMM)] = { XSC_AFTER_CTRL, VERB(WC_SEND) },
		[VERB(WR_RDMA_WRITE)] = { XSC_AFTER_REMOTE, VERB(WC_RDMA_WRITE) },
		[VERB(WR_RDMA_WRITE_WITH_IMM)] = { XSC_AFTER_REMOTE, VERB(WC_RDMA_WRITE) },
		[VERB(WR_RDMA_READ)] = { XSC_AFTER_REMOTE, VERB(WC_RDMA_READ) },
		[VERB(WR_ATOMIC_CMP_AND_SWP)] = { XSC_AFTER_REMOTE, VERB(WC_COMP_SWAP) },
		[VERB(WR_ATOMIC_FETCH_AND_ADD)] = { XSC_AFTER_REMOTE, VERB(WC_FETCH_ADD) },
	};

	return &ops[opcode];
}

static __always_inline struct xsc_seg *xsc_wqe(const struct xsc_wq *wq, u32 index)
{
	return wq->segs + (index & wq->mask);
}

/* A host that posts past a full ring once it has stopped keeps two laps of requests. */
static __always_inline size_t xsc_request_index(const struct xsc_wq *wq, u32 index)
{
	return index & (wq->mask << XSC_HOST_DRAINS | XSC_HOST_DRAINS);
}

/* Spaced for the smallest WQE. Wider ones leave gaps, which costs less than a variable shift. */
static __always_inline struct xsc_request *xsc_send_request(const struct xsc_wq *sq, u32 index)
{
	return (void *)sq->requests + xsc_request_index(sq, index) *
				      (sizeof(struct xsc_request) / XSC_MIN_SEND_SEGS);
}

static __always_inline struct xsc_request *xsc_recv_request(const struct xsc_wq *rq, u32 index)
{
	return rq->requests + xsc_request_index(rq, index);
}

static __always_inline bool xsc_wq_is_full(const struct xsc_wq *wq, u32 head)
{
	/* The poller has finished with a request by the time it moves the limit. */
	return (u16)head == smp_load_acquire(&wq->limit);
}

static __always_inline void xsc_wq_publish(struct xsc_wq *wq, u32 head)
{
	/* A poller that sees the index sees the requests before it. */
	smp_store_release(&wq->head, head);
}

/* The index of the oldest outstanding WQE. */
static __always_inline u16 xsc_wq_tail(const struct xsc_wq *wq)
{
	return wq->limit - wq->room;
}

/* Segments posted and not yet completed. */
static __always_inline u16 xsc_wq_used(const struct xsc_wq *wq)
{
	/* Pairs with xsc_wq_publish(). */
	return smp_load_acquire(&wq->head) - xsc_wq_tail(wq);
}

static __always_inline void xsc_wq_set_limit(struct xsc_wq *wq, u16 limit)
{
	/* Pairs with xsc_wq_is_full(). */
	smp_store_release(&wq->limit, limit);
}

static __always_inline void xsc_wq_retire_oldest(struct xsc_wq *wq)
{
	xsc_wq_set_limit(wq, wq->limit + wq->stride);
}

static inline size_t xsc_qp_bytes(const struct xsc_qp_shape *shape)
{
	return (shape->rq_wqes * shape->rq_stride + shape->sq_wqes * shape->sq_stride) *
	       sizeof(struct xsc_seg);
}

static inline size_t xsc_recv_request_count(u32 segs)
{
	return (size_t)segs << XSC_HOST_DRAINS;
}

static inline size_t xsc_request_count(const struct xsc_qp_shape *shape)
{
	return xsc_recv_request_count(shape->rq_wqes * shape->rq_stride +
				      shape->sq_wqes * shape->sq_stride / XSC_MIN_SEND_SEGS);
}

/* wq.c */
u32 xsc_max_send_sge(const struct xsc_ib_geometry *geometry);
int xsc_fit_qp(const struct xsc_ib_geometry *geometry, struct verbs_qp_cap *cap,
	       bool has_srq, struct xsc_qp_shape *shape);
void xsc_wq_init(struct xsc_wq *wq, struct xsc_seg *segs, struct xsc_request *requests, u32 wqes,
		 u32 stride);
void xsc_wq_open(struct xsc_wq *wq);
void xsc_queues_init(struct xsc_queues *queues, const struct xsc_ib_geometry *geometry,
		     const struct xsc_qp_shape *shape, const struct verbs_qp_cap *cap,
		     bool signal_all, void *buffer, struct xsc_request *requests);
void xsc_queues_enter(struct xsc_queues *queues, enum verbs_qp_state state);
void xsc_wq_stop(struct xsc_wq *wq);
void xsc_wq_flush_later(struct xsc_wq *wq);

/* completion.c */
u32 xsc_max_cqe(const struct xsc_ib_geometry *geometry);
u32 xsc_fit_cq(const struct xsc_ib_geometry *geometry, u32 wanted, u32 *entries);
void xsc_cq_init(struct xsc_cq_ring *cq, const struct xsc_ib_geometry *geometry, void *cqes,
		 u32 entries, u32 capacity);
int xsc_poll_general(struct xsc_cq_ring *cq, int count, struct verbs_wc *wc);
bool xsc_cq_arm(struct xsc_cq_ring *cq, enum xsc_arm arm);
void xsc_cq_purge(struct xsc_cq_ring *cq, u32 qpn);

/* status.c */
enum verbs_wc_status xsc_error_status(const struct xsc_format *format, u8 code);
u8 xsc_flush_code(const struct xsc_format *format);

/* pool.c */
u32 xsc_max_srq_wr(const struct xsc_ib_geometry *geometry);
int xsc_fit_srq(const struct xsc_ib_geometry *geometry, struct verbs_srq_attr *attr);
size_t xsc_pool_bytes(const struct verbs_srq_attr *attr);
void xsc_pool_init(struct xsc_pool *pool, const struct verbs_srq_attr *attr, void *memory);
int xsc_pool_post(const struct xsc_format *format, struct xsc_pool *pool,
		  const struct verbs_recv_wr **wr);
int xsc_pool_modify(struct xsc_pool *pool, const struct verbs_srq_attr *attr, int mask);
void xsc_pool_query(struct xsc_pool *pool, struct verbs_srq_attr *attr);
void xsc_pool_feed(struct xsc_wq *rq, bool fed);
void xsc_pool_consumed(struct xsc_wq *rq);
void xsc_pool_reclaim(struct xsc_wq *rq);

/* What the host does for the shared code. None of it may sleep. */
void xsc_host_ring_rq(struct xsc_wq *rq);
void xsc_host_ring_cq(struct xsc_cq_ring *cq, u32 consumed, enum xsc_arm arm);
void xsc_host_fail(struct xsc_queues *queues);
void xsc_host_wake(struct xsc_cq_ring *cq);
void xsc_host_srq_limit(struct xsc_pool *pool);

#endif
