/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Work queues that ask for more than the card has. Such a queue keeps its requests
 * in software, and feeds them to the card's queue as they are, in pieces, or through
 * a staging buffer. The card completes them on a ring, a CQ that only we poll.
 *
 * An application's CQ has one assistant for all its assisted queues. It polls the
 * rings and makes the application's completions, inside that CQ's poll and, when
 * none comes, in the context's helper thread.
 *
 * Locks nest in this order: the helper's mutex, or what an application may hold across
 * verbs; the CQ's mutex; an SRQ's; and last an assistant's ready_lock or the regions'.
 */
#ifndef XSC_ASSIST_H
#define XSC_ASSIST_H

#include "staging.h"

enum xsc_route {
	XSC_DIRECT,
	XSC_IN_PIECES,
	XSC_STAGED,
};

/* A request, from its posting until its completion is polled. */
struct xsc_entry {
	struct xsc_assisted *wq;
	struct list_node node;		/* in the assistant's ready list, or a list of the SRQ */
	struct list_node wq_node;	/* in its queue's, while it is ready */
	struct ibv_wc wc;
	u64 wr_id;
	bool solicited;
	bool signaled;
	enum xsc_route route;
	u32 sequence;
	u32 length;
	struct xsc_stage stage;
	struct ibv_send_wr wr;		/* as the card gets it; a receive has only SGEs */
	struct ibv_sge sges[];		/* none is empty; inline data follows the first */
};

/* Each runs under the CQ's mutex. */
struct xsc_assisted_ops {
	/* Gives the card what it has room for. */
	void (*feed)(struct xsc_assisted *wq);
	/* Takes the card's completion for the oldest entry that it has. */
	void (*complete)(struct xsc_assisted *wq, struct xsc_entry *entry);
	/* Empties the queue, which the card has let go of. */
	void (*reset)(struct xsc_assisted *wq);
};

struct xsc_assisted {
	const struct xsc_assisted_ops *ops;
	struct xsc_assistant *assistant;
	struct xsc_ring *ring;
	u32 ring_share;
	struct xsc_wq *card;
	struct xsc_srq *srq;
	void *entries;
	size_t entry_bytes;
	u32 depth;
	u32 max_sge;
	u32 max_inline;
	bool signal_all;

	/* The poster's. An ibv_wr_*() batch holds it across calls. */
	struct xsc_lock lock;
	u32 appended;
	struct ibv_send_wr batch_wr;
	int batch_error;

	/*
	 * Under the CQ's mutex, or the SRQ's if there is one. The counts run freely:
	 * retired <= completed <= fed <= posted <= appended.
	 */
	u32 retired;
	u32 completed;
	u32 fed;
	u32 posted;
	bool failed;
	bool backlogged;		/* the card lacks some that are posted */
	bool paused;			/* the kernel is resetting the card's queue */
	struct xsc_staging staging;
	u64 staged_bytes;		/* that the entries not yet completed need */
	struct list_node srq_node;
	u32 most_buffers;		/* for a member; grows up to its depth */

	struct list_node feed_node;	/* under the CQ's mutex */
	struct list_head ready;		/* under the assistant's ready_lock */
};

struct xsc_ring {
	struct list_node node;
	struct xsc_cq *cq;
	struct xsc_assistant *assistant;
	u32 unclaimed;			/* of its capacity */
	atomic_bool armed;
};

struct xsc_assistant {
	struct xsc_source source;
	struct xsc_cq *cq;
	struct list_head rings;
	struct list_head to_feed;
	u32 claimed;
	atomic_uint impatient;		/* queues that cannot wait for the next poll */
	u32 taken;			/* CQEs from the rings, ever */

	/* Since the helper last looked */
	atomic_bool polled;
	atomic_bool was_impatient;
	atomic_bool dozing;		/* it will look again only after a long time */

	struct xsc_lock ready_lock;
	struct list_head ready;
	u32 ready_urgent;		/* solicited, or failed */
	bool woken;			/* since the CQ was last armed */

	/* Under the helper's mutex */
	struct list_node helper_node;
	u32 taken_before;		/* its last look */
	bool leaving;
};

struct xsc_srq {
	struct verbs_srq vsrq;
	struct xsc_mutex mutex;
	u32 depth;
	u32 max_sge;
	u32 limit;
	size_t entry_bytes;
	u32 entries_used;		/* ever; the rest have not been touched */
	struct list_head unused;
	struct list_head requests;
	u32 request_count;
	struct list_head messages;	/* that have come before their requests */
	struct list_head members;
	u32 member_count;
	u32 deep_members;		/* QPs that have room for more buffers */
	u32 buffer_bytes;		/* the longest request so far */
	struct xsc_assisted *outgrown;	/* the member that held buffers when that last grew */
	bool has_had_request;
	u64 entries[];
};

#define to_xsc_srq(ptr)		container_of(ptr, struct xsc_srq, vsrq.srq)

static inline struct xsc_entry *xsc_entry_at(const struct xsc_assisted *wq, u32 count)
{
	return wq->entries + (count & (wq->depth - 1)) * wq->entry_bytes;
}

static inline size_t xsc_entry_bytes(u32 max_sge, u32 max_inline)
{
	return sizeof(struct xsc_entry) +
	       max_t(size_t, max_sge * sizeof(struct ibv_sge),
		     sizeof(struct ibv_sge) + align(max_inline, sizeof(u64)));
}

static inline bool xsc_has_halted(const struct xsc_assisted *wq)
{
	return wq->failed || xsc_wq_is_stopped(wq->card);
}

static inline void *xsc_staged(const struct xsc_entry *entry)
{
	return (void *)(uintptr_t)entry->stage.sge.addr;
}

/* Far outside any region, so that the card is sure to refuse it. */
static inline struct ibv_sge xsc_forbidden_sge(struct ibv_sge sge)
{
	sge.addr ^= 1ULL << 63;
	return sge;
}

/* Returns the length of them all. */
static inline u64 xsc_drop_empty_sges(struct ibv_sge *kept, u32 *kept_count,
				      const struct ibv_sge *sges, u32 count)
{
	u64 length = 0;

	*kept_count = 0;
	for (u32 i = 0; i < count; i++) {
		kept[*kept_count] = sges[i];
		*kept_count += sges[i].length != 0;
		length += sges[i].length;
	}
	return length;
}

static __always_inline void xsc_copy_sges(struct xsc_entry *entry, const struct ibv_sge *sges,
					  u32 count)
{
	u32 kept;
	u64 length = xsc_drop_empty_sges(entry->sges, &kept, sges, count);

	entry->wr.sg_list = entry->sges;
	entry->wr.num_sge = kept;
	entry->length = min_t(u64, length, XSC_MAX_MESSAGE);
}

/*
 * A poster holds the queue's lock, and the CQ's mutex for each step. It fills the next entry,
 * and either gives it to the card at once, or appends it and in the end commits or retracts.
 */
static __always_inline int xsc_next_entry(struct xsc_assisted *wq, struct xsc_entry **entry)
{
	if (unlikely(!xsc_wq_capacity(wq->card)))
		return EINVAL;
	if (unlikely(wq->appended - wq->retired == wq->depth))
		return ENOMEM;

	*entry = xsc_entry_at(wq, wq->appended);
	(*entry)->wq = wq;
	(*entry)->sequence = wq->appended;
	return 0;
}

/* Whether a new request may go to the card at once, if that has room. */
static __always_inline bool xsc_is_clear(const struct xsc_assisted *wq)
{
	return wq->fed == wq->appended && !wq->failed && !wq->paused;
}

static __always_inline bool xsc_card_takes_a_buffer(const struct xsc_assisted *wq)
{
	return !wq->failed && !wq->paused && xsc_wq_has_room(wq->card, wq->card->status.head);
}

/* The caller announces them. */
static __always_inline void xsc_give_buffer(struct xsc_assisted *wq, struct xsc_entry *entry,
					    const struct ibv_sge *sges, u32 count)
{
	xsc_write_recv(wq->card->queues->format, wq->card, (uintptr_t)entry, sges, count);
	wq->fed++;
}

/* assistant.c */
int xsc_join_ring(struct xsc_assisted *wq, struct xsc_cq *cq, u32 wqes);
void xsc_leave_ring(struct xsc_assisted *wq);
int xsc_dismiss_assistant(struct xsc_cq *cq);
void xsc_make_progress(struct xsc_assistant *assistant);
void xsc_arm_rings(struct xsc_assistant *assistant);
void xsc_arm_rings_for_solicited(struct xsc_assistant *assistant);
void xsc_make_ready(struct xsc_assisted *wq, struct xsc_entry *entry);
struct xsc_entry *xsc_take_back_newest(struct xsc_assisted *wq);

/* helper.c */
bool xsc_helper_is_inherited(const struct xsc_context *ctx);
int xsc_hold_helper(struct xsc_context *ctx);
void xsc_release_helper(struct xsc_context *ctx);
void xsc_stop_helper(struct xsc_context *ctx);
void xsc_count_impatient(struct xsc_assistant *assistant, bool impatient);
void xsc_helper_forget(struct xsc_context *ctx, struct xsc_assistant *assistant);

/* plan.c */
int xsc_plan_assistance(struct xsc_assistance *plan, struct ibv_qp_init_attr_ex *attr,
			struct xsc_qp_shape *shape);
void xsc_begin_assistance(struct xsc_qp *qp);
void xsc_end_assistance(struct xsc_assistance *plan);

/* queue.c */
struct xsc_assisted *xsc_create_assisted(const struct xsc_assisted_ops *ops, struct ibv_pd *pd,
					 u32 depth, u32 max_sge, u32 max_inline);
void xsc_destroy_assisted(struct xsc_assisted *wq);
void xsc_pause_assisted(struct xsc_assisted *wq, bool paused);
void xsc_catch_up(struct xsc_assisted *wq);
void xsc_reset_assisted(struct xsc_assisted *wq);
int xsc_append(struct xsc_assisted *wq, struct xsc_entry *entry, u64 most_staged);
void xsc_retract(struct xsc_assisted *wq);
void xsc_commit(struct xsc_assisted *wq);
void xsc_set_software_status(struct xsc_assisted *wq, struct xsc_entry *entry,
			     enum ibv_wc_status status);
void xsc_unstage(struct xsc_assisted *wq, struct xsc_entry *entry);
void xsc_finish(struct xsc_assisted *wq, struct xsc_entry *entry);
void xsc_end_feeding(struct xsc_assisted *wq);
void xsc_empty_assisted(struct xsc_assisted *wq);

/* recv.c */
extern const struct xsc_assisted_ops xsc_recv_ops;
xsc_post_recv_fn xsc_post_assisted_recv;
void xsc_deliver(struct xsc_assisted *wq, struct ibv_pd *pd, struct xsc_entry *request,
		 const struct xsc_entry *message);

/* regions.c */
void xsc_add_region(struct xsc_mr *mr);
void xsc_remove_region(struct xsc_mr *mr);
bool xsc_find_dmabuf(struct ibv_pd *pd, const struct ibv_sge *sges, u32 count);
bool xsc_keys_allow(struct ibv_pd *pd, const struct ibv_sge *sges, u32 count, bool write);
bool xsc_gather(struct ibv_pd *pd, const struct ibv_sge *sges, void *to, u32 length);
bool xsc_scatter(struct ibv_pd *pd, const struct ibv_sge *sges, const void *from, u32 length);

static inline bool xsc_names_dmabuf(struct ibv_pd *pd, const struct ibv_sge *sges, u32 count)
{
	return unlikely(to_xsc_context(pd->context)->regions.dmabufs) &&
	       xsc_find_dmabuf(pd, sges, count);
}

/* send.c */
extern const struct xsc_assisted_ops xsc_send_ops;
xsc_post_send_fn xsc_post_assisted_send;
int xsc_append_send(struct xsc_assisted *wq, const struct ibv_send_wr *wr);

/* shared.c */
struct xsc_assisted *xsc_create_member(struct xsc_srq *srq, struct ibv_pd *pd, u32 least_depth);
void xsc_forget_member(struct xsc_assisted *wq);
int xsc_attach_member(struct xsc_assisted *wq);
int xsc_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
bool xsc_deliver_at_once(struct xsc_assisted *wq, struct xsc_entry *buffer, struct ibv_wc *wc);
void xsc_retire_request(struct xsc_srq *srq, struct xsc_entry *request);

/* wr.c */
extern const struct ibv_qp_ex xsc_assisted_wr_ops;

#endif
