/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The data path that xsc_ib and the user-space provider share. Each is a host:
 * it supplies a queue_host.h with its verbs types, its lock and its list, and
 * the xsc_host_*() functions.
 *
 * A work queue's poster is whoever holds its lock. A CQ's poller is whoever holds
 * the CQ's lock. An application may hold either lock across other verbs, so nothing
 * here waits for one while it holds the other. A CQ's doorbell_lock nests inside both.
 */
#ifndef XSC_QUEUE_H
#define XSC_QUEUE_H

#include <queue_host.h>
#include <linux/xsc/format.h>

#define XSC_MAX_MESSAGE		((u32)BIT(30))

/* The card chooses the size of a send WQE. This is the smallest. */
#define XSC_MIN_SEND_SEGS	4

/* The least by which a CQ's buffer is longer than its capacity */
#define XSC_MIN_INTERVAL	64

/* The least depth of the card's receive queue for a QP that has an SRQ */
#define XSC_SRQ_BUFFERS		32

/* What a send's completion needs that the card does not return. There is one for each WQE. */
struct xsc_request {
	u64 wr_id;
	u8 opcode;
	u8 ctrl_flags;		/* only where a drain's marker can overwrite the WQE */
	u32 length;
};

/* The length of a WQE that is a piece of a request, and not its last */
#define XSC_REQUEST_GOES_ON	U32_MAX

/* A CQE that has been taken out of the card's buffer, and is still to be polled. */
struct xsc_saved_cqe {
	struct xsc_list_node node;
	struct xsc_wq *wq;
	struct xsc_cqe cqe;
	u32 position;
};

/* A send or receive queue. Its indices count segments. */
struct xsc_wq {
	struct xsc_lock lock;
	struct xsc_ib_wq_status status;
	u32 stride;
	size_t mask;
	struct xsc_seg *segs;
	union {
		struct xsc_request *requests;	/* of a send queue */
		u64 *wr_ids;			/* of a receive queue */
	};
	struct xsc_wq_host host;
	struct xsc_queues *queues;
	struct xsc_completions *cq;

	/* The poller's */
	bool failure_reported;
	struct xsc_list_node flush_node;
	struct xsc_saved_cqe *saved;	/* one for each WQE, used in turn */
	u32 saved_head;
	u32 saved_tail;
};

#define XSC_SEND_OPS		(VERB(WR_ATOMIC_FETCH_AND_ADD) + 1)
#define XSC_SEND_FLAGS		(VERB(SEND_FENCE) | VERB(SEND_SIGNALED) | VERB(SEND_SOLICITED))

/* The two work queues of a QP. */
struct xsc_queues {
	struct xsc_wq sq;
	u32 ctrl_ops[XSC_SEND_OPS];	/* for a request with one data segment */
	u8 wc_opcodes[XSC_SEND_OPS];
	u8 max_sge[XSC_SEND_OPS];	/* 0 if the opcode is not supported */
	u8 ctrl_flags[XSC_SEND_FLAGS + 1];
	u32 used_segs;		/* the rest of every send WQE stays zero */
	u32 max_inline;
	u32 qpn;
	struct xsc_queues_host host;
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

/* What anyone may read of a CQ, with no lock. A position counts its entries, and runs freely. */
struct xsc_cq_buffer {
	void *cqes;
	u32 entries;
	size_t cqe_size;
	struct xsc_ib_cq_status *status;
};

/*
 * A CQ. The card is told how far it has been polled once per interval. The buffer
 * is that much longer than the capacity, so the delay never causes an overrun.
 */
struct xsc_completions {
	struct xsc_lock lock;
	struct xsc_ib_cq_status status;
	struct xsc_cq_buffer buffer;
	struct xsc_cq_host host;
	const struct xsc_format *format;
	u32 interval;
	bool shortcut_closed;		/* the host may have completions of its own */

	/* The card must never see the index go back. The poller holds this to start an interval. */
	struct xsc_lock doorbell_lock;

	/* The poller's */
	u32 interval_start;
	struct xsc_cqe *next;
	struct xsc_cqe *last;		/* of this interval */
	u8 owner;			/* of new entries in this interval */
	u32 last_info;			/* of the CQE that xsc_poll() last read */
	struct xsc_list saved;		/* by position */
	struct xsc_list flushing;	/* work queues, likewise */
};

static __always_inline bool xsc_is_before(u32 index, u32 other)
{
	return (int)(index - other) < 0;
}

static __always_inline struct xsc_seg *xsc_wqe(const struct xsc_wq *wq, u32 index)
{
	return wq->segs + (index & wq->mask);
}

/* A drain's marker may follow a full queue, so a host that has those keeps two laps. */
static __always_inline size_t xsc_request_index(const struct xsc_wq *wq, u32 index)
{
	return index & (wq->mask << XSC_DRAIN_MARKERS | XSC_DRAIN_MARKERS);
}

/* Spaced for the smallest WQE. Wider ones leave gaps, which costs less than a variable shift. */
static __always_inline struct xsc_request *xsc_send_request(const struct xsc_wq *sq, u32 index)
{
	return (void *)sq->requests + xsc_request_index(sq, index) *
				      (sizeof(struct xsc_request) / XSC_MIN_SEND_SEGS);
}

static inline bool xsc_request_goes_on(const struct xsc_wq *sq, u32 index)
{
	return xsc_send_request(sq, index)->length == XSC_REQUEST_GOES_ON;
}

/* A request completes once and whole, whichever of its pieces has failed or is flushed. */
static inline u32 xsc_last_piece(const struct xsc_wq *sq, u32 index)
{
	while (xsc_request_goes_on(sq, index))
		index += sq->stride;
	return index;
}

static __always_inline bool xsc_is_signalled(const struct xsc_wq *sq, u32 index)
{
	const struct xsc_ctrl_seg *ctrl = (struct xsc_ctrl_seg *)xsc_wqe(sq, index);

	return (XSC_DRAIN_MARKERS ? xsc_send_request(sq, index)->ctrl_flags :
				    le32_to_cpu(ctrl->flags)) & XSC_CTRL_SIGNALED;
}

static __always_inline u64 *xsc_recv_wr_id(const struct xsc_wq *rq, u32 index)
{
	return rq->wr_ids + xsc_request_index(rq, index);
}

static __always_inline void xsc_set_head(struct xsc_wq *wq, u32 head)
{
	/* A poller that sees the head sees the requests before it. */
	smp_store_release(&wq->status.head, head);
}

static __always_inline u32 xsc_read_head(const struct xsc_wq *wq)
{
	/* Pairs with xsc_set_head(). */
	return smp_load_acquire(&wq->status.head);
}

static __always_inline void xsc_set_tail(struct xsc_wq *wq, u16 tail)
{
	/* A poster that sees the tail may overwrite the requests before it. */
	smp_store_release(&wq->status.tail, tail);
}

static __always_inline u16 xsc_read_tail(const struct xsc_wq *wq)
{
	/* Pairs with xsc_set_tail(). */
	return smp_load_acquire(&wq->status.tail);
}

static inline u32 xsc_wq_outstanding(const struct xsc_wq *wq)
{
	u16 tail = xsc_read_tail(wq);

	return (u16)(xsc_read_head(wq) - tail) / wq->stride;
}

static __always_inline bool xsc_wq_is_stopped(const struct xsc_wq *wq)
{
	return READ_ONCE(wq->status.stopped);
}

static inline bool xsc_wq_is_recv(const struct xsc_wq *wq)
{
	return wq == &wq->queues->rq;
}

/* A work queue's name in a flush list: the bits that its CQEs have, and one to make it non-zero. */
#define XSC_WQ_NAMED		BIT(0)

static inline u32 xsc_wq_name(u32 qpn, bool recv)
{
	return FIELD_PREP(XSC_CQE_QPN, qpn) | (recv ? XSC_CQE_RECV : 0) | XSC_WQ_NAMED;
}

/* Takes a name, or a CQE's first word. Needs the CQ's lock. */
static inline struct xsc_wq *xsc_find_wq(struct xsc_completions *cq, u32 name)
{
	struct xsc_queues *queues = xsc_host_find(&cq->host, FIELD_GET(XSC_CQE_QPN, name));
	struct xsc_wq *wq;

	if (!queues)
		return NULL;
	wq = name & XSC_CQE_RECV ? &queues->rq : &queues->sq;
	return wq->cq == cq ? wq : NULL;
}

static inline struct xsc_cqe *xsc_cqe_at(const struct xsc_cq_buffer *cq, u32 position)
{
	return cq->cqes + (position & (cq->entries - 1)) * cq->cqe_size;
}

static inline bool xsc_cq_has_entry(const struct xsc_cq_buffer *cq, u32 position)
{
	return xsc_cqe_is_new(xsc_cqe_at(cq, position), xsc_cqe_owner(position, cq->entries));
}

static inline u32 xsc_cq_consumed(const struct xsc_cq_buffer *cq)
{
	/* Pairs with publish_position(). */
	return smp_load_acquire(&cq->status->consumed);
}

/* wq.c */
u32 xsc_max_send_sge(const struct xsc_ib_geometry *geometry);
u32 xsc_max_inline(const struct xsc_ib_geometry *geometry);
int xsc_fit_qp(const struct xsc_ib_geometry *geometry, struct verbs_qp_cap *cap,
	       bool has_srq, struct xsc_qp_shape *shape);
size_t xsc_qp_buffer_bytes(const struct xsc_qp_shape *shape);
size_t xsc_qp_record_bytes(const struct xsc_qp_shape *shape);
void xsc_queues_init(struct xsc_queues *queues, const struct xsc_ib_geometry *geometry,
		     const struct xsc_qp_shape *shape, const struct verbs_qp_cap *cap,
		     bool signal_all, void *buffer, void *records);
void xsc_wq_discard(struct xsc_wq *wq);
void xsc_wq_rewind(struct xsc_wq *wq);
void xsc_wq_reset(struct xsc_wq *wq);

/* cq.c */
u32 xsc_max_cqe(const struct xsc_ib_geometry *geometry);
u32 xsc_fit_cq(const struct xsc_ib_geometry *geometry, u32 wanted, u32 *entries);
void xsc_cq_init(struct xsc_completions *cq, const struct xsc_ib_geometry *geometry, void *cqes,
		 u32 entries, u32 capacity);
u32 xsc_cq_end(const struct xsc_cq_buffer *cq);
u32 xsc_cq_position(struct xsc_completions *cq);
void xsc_cq_publish_position(struct xsc_completions *cq);
void xsc_cq_consume(struct xsc_completions *cq);
int xsc_cq_arm(struct xsc_completions *cq, enum xsc_arm arm);
bool xsc_cq_may_have_completions(struct xsc_completions *cq);

/* poll.c */
int xsc_poll(struct xsc_completions *cq, int count, struct verbs_wc *wc);
void xsc_discard_completions(struct xsc_wq *wq);

/* flush.c */
bool xsc_needs_flush_request(const struct xsc_ib_wq_status *wq);
void xsc_request_flush(struct xsc_cq_buffer *cq, struct xsc_ib_wq_status *wq, u32 name);
void xsc_wq_request_flush(struct xsc_wq *wq);
void xsc_flush_posted(struct xsc_wq *wq);
bool xsc_take_flush_requests(struct xsc_completions *cq);
struct xsc_wq *xsc_next_to_flush(struct xsc_completions *cq);
void xsc_flush_one(struct xsc_wq *wq, struct verbs_wc *wc);
void xsc_retire_flush_requests(struct xsc_completions *cq);
void xsc_cq_close_shortcut(struct xsc_completions *cq);

/* status.c */
enum verbs_wc_status xsc_error_status(const struct xsc_format *format, u8 code);
u8 xsc_flush_code(const struct xsc_format *format);

/* What the host does for the shared code. None of it may sleep. */
void xsc_host_ring_wq(struct xsc_wq *wq);
int xsc_host_ring_cq(struct xsc_completions *cq, u32 consumed, enum xsc_arm arm);
void xsc_host_report_failure(struct xsc_queues *queues);
void xsc_host_wake(struct xsc_cq_buffer *cq);

#endif
