/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_H
#define XSC_H

#include <pthread.h>
#include <stdlib.h>
#include <infiniband/driver.h>
#include <kernel-abi/xsc-abi.h>
#include <util/mmio.h>

#include "mutex.h"
#include "queue/post.h"

DECLARE_DRV_CMD(xsc_alloc_context, IB_USER_VERBS_CMD_GET_CONTEXT, empty,
		xsc_ib_alloc_ucontext_resp);
DECLARE_DRV_CMD(xsc_create_cq_cmd, IB_USER_VERBS_EX_CMD_CREATE_CQ, xsc_ib_create_cq,
		xsc_ib_create_cq_resp);
DECLARE_DRV_CMD(xsc_create_qp_cmd, IB_USER_VERBS_CMD_CREATE_QP, xsc_ib_create_qp, empty);

/* What applications may ask for. Beyond the card's own limits, assist/ supplies it. */
#define XSC_MAX_SGE		16
#define XSC_MAX_INLINE		256
#define XSC_MAX_WR		16384
#define XSC_MAX_SRQ_WR		32768
#define XSC_MAX_CQE		(1 << 22)

#define XSC_REGION_HASH_BITS	12

/* Beyond 64 threads that ring, some share a doorbell file. */
#define XSC_SEATS		(1 + 64)

struct xsc_regions {
	atomic_uint readers;		/* and XSC_REGIONS_CHANGING */
	struct xsc_mutex writer;
	atomic_uint dmabufs;
	struct xsc_mr *buckets[1 << XSC_REGION_HASH_BITS];
};

struct xsc_helper {
	pthread_mutex_t life_mutex;		/* to start and stop it */
	u32 users;
	struct ibv_comp_channel *channel;	/* NULL while there is no thread */
	int stop_fd;
	pid_t process;
	pthread_t thread;
	pthread_mutex_t mutex;
	struct list_head due;			/* assistants with a ring that is not armed */
};

struct xsc_context {
	struct verbs_context vctx;
	struct xsc_ib_geometry geometry;
	void *doorbells[XSC_DB_COUNT];	/* NULL if the kernel rings them */
	int doorbell_files[XSC_SEATS];	/* -1 until opened */
	struct xsc_helper helper;
	struct xsc_regions regions;
	/* A QP is here only while the kernel keeps its number for it, so this needs no lock. */
	struct xsc_queues *table[XSC_MAX_QUEUES];
};

struct xsc_td {
	struct ibv_td ibtd;
	atomic_uint users;
};

/* The application's own, from a parent domain. All NULL if it gave none. */
struct xsc_allocator {
	void *(*alloc)(struct ibv_pd *pd, void *context, size_t size, size_t alignment,
		       uint64_t resource_type);
	void (*free)(struct ibv_pd *pd, void *context, void *memory, uint64_t resource_type);
	struct ibv_pd *pd;
	void *context;
};

struct xsc_pd {
	struct ibv_pd ibpd;
	atomic_uint users;		/* parent domains */
	struct xsc_pd *base;		/* of a parent domain */
	struct xsc_td *td;
	struct xsc_allocator allocator;
};

struct xsc_mr {
	struct verbs_mr vmr;
	struct xsc_mr *next;		/* in its bucket */
	u32 pd_handle;
	bool writable;
	bool is_dmabuf;
	void *memory;
	u64 iova;
	u64 length;
};

/* Memory that the card reads or writes. */
struct xsc_buffer {
	void *memory;
	size_t bytes;
	struct xsc_allocator allocator;
};

/* Something else than the card's buffer that has completions for a CQ. */
struct xsc_source {
	struct list_node node;
	/* Both run under the CQ's mutex. */
	int (*poll)(struct xsc_source *source, int count, struct ibv_wc *wc);
	/* Returns whether a completion waits that is due an event. */
	bool (*arm)(struct xsc_source *source, enum xsc_arm arm);
};

struct xsc_cq {
	struct verbs_cq vcq;
	struct xsc_completions completions;
	struct ibv_wc current;		/* of the extended interface */
	struct xsc_buffer buffer;
	u32 cqn;
	u32 vector;
	bool rationed;			/* its buffer takes only queues that cannot overrun it */

	/* Nests inside the lock of the CQ or of a work queue, and is never held across verbs. */
	struct xsc_mutex mutex;
	struct list_head sources;
	struct xsc_assistant *assistant;
	u32 unclaimed;			/* of a rationed CQ's buffer */
	bool sources_first;		/* the poller's */
};

typedef int xsc_post_send_fn(struct ibv_qp *qp, struct ibv_send_wr *wr,
			     struct ibv_send_wr **bad_wr);
typedef int xsc_post_recv_fn(struct ibv_qp *qp, struct ibv_recv_wr *wr,
			     struct ibv_recv_wr **bad_wr);

/* A QP as the application sees it. A queue that the card serves alone is NULL here. */
struct xsc_assistance {
	struct ibv_qp_cap cap;
	struct ibv_cq *send_cq;
	struct ibv_cq *recv_cq;
	struct xsc_assisted *sq;
	struct xsc_assisted *rq;
	u32 sq_claimed;			/* of a rationed CQ's buffer */
	u32 rq_claimed;
};

/* How many of a send queue's segments from @tail to @head are in WQEs whose request goes on */
struct xsc_extra_segs {
	u32 count;
	u32 tail;
	u32 head;
};

struct xsc_qp {
	struct verbs_qp vqp;
	struct xsc_queues queues;

	/* The ibv_wr_*() batch in progress. */
	struct xsc_send_wqe batch_wqe;
	u32 batch_head;
	u32 batch_end;
	int batch_error;

	bool has_split;			/* a READ, since the last reset */
	struct xsc_extra_segs extra;

	/* Take the place of the ordinary verbs; see xsc_divert_sends(). */
	xsc_post_send_fn *post_send;
	xsc_post_recv_fn *post_recv;
	struct xsc_assistance assistance;

	struct xsc_buffer buffer;
	size_t bytes;			/* of this object */
	u64 records[];
};

struct xsc_ah {
	struct ibv_ah ibah;
	u32 number;
};

#define to_xsc_context(ptr)	container_of(ptr, struct xsc_context, vctx.context)
#define to_xsc_pd(ptr)		container_of(ptr, struct xsc_pd, ibpd)
#define to_xsc_cq(ptr)		container_of(ptr, struct xsc_cq, vcq.cq)
#define to_xsc_qp(ptr)		container_of(ptr, struct xsc_qp, vqp.qp)

static inline void *xsc_refuse(int err)
{
	errno = err;
	return NULL;
}

static inline bool xsc_is_unshared(struct ibv_pd *pd)
{
	return to_xsc_pd(pd)->td;
}

static __always_inline void xsc_write_doorbell(const struct xsc_format *format, void *doorbell,
					       u64 word)
{
	udma_to_device_barrier();
	if (format->wide_doorbells)
		mmio_write64_le(doorbell, htole64(word));
	else
		mmio_write32_le(doorbell, htole32(word));
#if !defined(__x86_64__) && !defined(__aarch64__)
	/* Elsewhere an unlock does not order this write before the next holder's. */
	mmio_flush_writes();
#endif
}

/* ah.c */
struct ibv_ah *xsc_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int xsc_destroy_ah(struct ibv_ah *ibah);

/* doorbell.c */
int xsc_map_doorbells(struct xsc_context *ctx, const __u64 *offsets);
void xsc_unmap_doorbells(struct xsc_context *ctx);
void xsc_ring_ud_qp(struct ibv_qp *qp);
int xsc_flush_and_unlock(struct xsc_wq *wq, int err);
int xsc_ring_and_unlock(struct xsc_wq *wq, int err);
void xsc_raise_srq_limit(struct ibv_srq *srq);

static __always_inline void xsc_ring_mapped(const struct xsc_format *format, struct xsc_wq *wq,
					    enum xsc_doorbell db, u32 head)
{
	xsc_write_doorbell(format, wq->host.doorbell,
			   wq->host.word | xsc_doorbell_word(format, db, 0, head));
}

/* Ends a post that has moved the head: rings, releases the queue's lock, and returns @err. */
static __always_inline int xsc_end_post(const struct xsc_format *format, struct xsc_wq *wq,
					enum xsc_doorbell db, u32 head, int err)
{
	if (unlikely(xsc_wq_is_stopped(wq)))
		return xsc_flush_and_unlock(wq, err);
	if (!wq->host.doorbell)
		return xsc_ring_and_unlock(wq, err);

	xsc_ring_mapped(format, wq, db, head);
	xsc_unlock(&wq->lock);
	return err;
}

/* doorbell_file.c */
extern __thread unsigned int xsc_seat __attribute__((visibility("hidden")));
void xsc_init_doorbell_files(struct xsc_context *ctx);
int xsc_need_doorbell_file(struct xsc_context *ctx);
int xsc_find_doorbell_file(struct xsc_context *ctx);
void xsc_close_doorbell_files(struct xsc_context *ctx);

/* cq.c */
struct ibv_cq *xsc_create_cq(struct ibv_context *context, int cqe, struct ibv_comp_channel *channel,
			     int comp_vector);
struct ibv_cq_ex *xsc_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr);
int xsc_destroy_cq(struct ibv_cq *ibcq);
void xsc_cq_event(struct ibv_cq *ibcq);
int xsc_req_notify_cq(struct ibv_cq *ibcq, int solicited_only);

/* memory.c */
void *xsc_alloc_object(size_t bytes);
void xsc_free_object(void *object, size_t bytes);
int xsc_alloc_buffer(struct xsc_buffer *buffer, struct ibv_pd *pd, size_t bytes);
void xsc_free_buffer(struct xsc_buffer *buffer);
bool xsc_collapse(void *addr, size_t length);

/* pd.c */
struct ibv_pd *xsc_alloc_pd(struct ibv_context *context);
struct ibv_pd *xsc_alloc_parent_domain(struct ibv_context *context,
				       struct ibv_parent_domain_init_attr *attr);
int xsc_dealloc_pd(struct ibv_pd *ibpd);
struct ibv_td *xsc_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr);
int xsc_dealloc_td(struct ibv_td *ibtd);
struct ibv_mr *xsc_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, int access);
struct ibv_mr *xsc_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				 int fd, int access);
int xsc_dereg_mr(struct verbs_mr *vmr);

/* pieces.c */
u32 xsc_write_pieces(struct xsc_qp *qp, struct xsc_send_wqe wqe, u32 head,
		     const struct ibv_sge *sges, u32 count);
int xsc_split_read(struct xsc_qp *qp, const struct xsc_send_wqe *wqe, u32 *head,
		   const struct ibv_sge *sges, size_t count);
u32 xsc_end_among_pieces(struct xsc_qp *qp);
int xsc_post_sends_in_pieces(struct xsc_qp *qp, const struct ibv_send_wr **wr);

/* poll.c */
extern const struct verbs_context_ops xsc_poll_ops[XSC_GENERATIONS];
void xsc_set_poll_ex_ops(struct ibv_cq_ex *cq, enum xsc_generation generation);

/* post.c */
void xsc_set_post_ops(struct xsc_context *ctx);
void xsc_divert_sends(struct xsc_qp *qp, xsc_post_send_fn *post);
void xsc_divert_recvs(struct xsc_qp *qp, xsc_post_recv_fn *post);

/* qp.c */
struct ibv_qp *xsc_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
struct ibv_qp *xsc_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);
int xsc_create_qp_in_kernel(struct xsc_qp *qp, struct ibv_qp_init_attr_ex *attr, void *rq_status,
			    void *sq_status, u32 rq_wqes, u32 sq_wqes);
int xsc_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask);
int xsc_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		 struct ibv_qp_init_attr *init);
int xsc_destroy_qp(struct ibv_qp *ibqp);

/* Whoever has filled the caller's array goes last, so that it cannot starve those behind it. */
static __always_inline void xsc_take_turns(struct list_head *list, struct list_node *node)
{
	if (node->next != &list->n) {
		list_del(node);
		list_add_tail(list, node);
	}
}

/* source.c */
void xsc_add_source(struct xsc_cq *cq, struct xsc_source *source);
void xsc_remove_source(struct xsc_source *source);
void xsc_reopen_shortcut(struct xsc_cq *cq);
void xsc_arm_sources(struct xsc_cq *cq, enum xsc_arm arm);

/* srq.c */
struct ibv_srq *xsc_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
int xsc_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask);
int xsc_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr);
int xsc_destroy_srq(struct ibv_srq *ibsrq);

/* ud.c */
struct xsc_qp *xsc_create_ud_qp(struct ibv_qp_init_attr_ex *attr);
void xsc_reset_ud_qp(struct ibv_qp *ibqp);
int xsc_destroy_ud_qp(struct ibv_qp *ibqp);

/* wr.c */
extern const struct ibv_qp_ex xsc_wr_ops[XSC_GENERATIONS];

#endif
