/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_IB_H
#define XSC_IB_H

#include <linux/xsc/device.h>
#include <linux/xsc/queues.h>
#include <linux/xsc/resources.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "fw/keys.h"
#include "fw/qp.h"
#include "memory/large_pages.h"
#include "queue/queue.h"
#include "stats/stats.h"
#include "user/doorbell.h"

#define XSC_IB_PORT		1

/* An address handle costs only kernel memory, which this limit bounds. */
#define XSC_MAX_AH		BIT(17)

/* The card's QP1, which only ud/wire.c creates. */
#define XSC_QPT_WIRE		IB_QPT_DRIVER

/* What QP1 and the UD QPs share. */
struct xsc_ud_port {
	/* Set while QP1 exists, which is from before any process's QP until after the last. */
	struct xsc_gsi *gsi;
	struct xsc_wire *wire;
	bool works;			/* a MAD was copied, and nothing failed since */

	struct xarray qps;		/* of struct xsc_ud, under RCU */
	u32 next_qpn;
	struct work_struct backlog;
	unsigned long next_turn;
	atomic_t ahs;
};

struct xsc_ib_dev {
	struct ib_device ibdev;
	struct xsc_device *xdev;
	struct xsc_ib_geometry geometry;
	struct xsc_keys keys;
	struct xarray qps;
	struct xarray cqs;
	struct xarray gids;
	struct mutex watch_mutex;	/* keeps a CQ in @cqs alive while it is scanned */
	struct delayed_work watch;
	atomic_t srqs;
	unsigned long refused_mtus;	/* bits of enum ib_mtu that the log has explained */
	struct xsc_ud_port ud;
	struct workqueue_struct *wq;
	struct work_struct fatal_work;
	struct xsc_ib_counters counters;
	struct xsc_usage usage;
	bool disassociating;
	bool doorbells_mapped;
};

struct xsc_ucontext {
	struct ib_ucontext ibucontext;
	struct rdma_user_mmap_entry *doorbells[XSC_DB_COUNT];
	struct xsc_db_table db_table;
};

struct xsc_pd {
	struct ib_pd ibpd;
	u32 pdn;
	bool abandoned;

	/* What UD requests can name. No entry is freed while the lock is held for reading. */
	rwlock_t lock;
	struct xarray regions;
	struct xarray ahs;
};

/* User memory that the card is given. */
struct xsc_pinned {
	struct ib_umem *umem;
	struct xsc_iova_map iova_map;
	struct xsc_dma_memory memory;
};

struct xsc_mr {
	struct ib_mr ibmr;
	struct xsc_key key;
	struct xsc_pinned *pinned;	/* NULL for a DMA MR, and for an empty one */
	struct xsc_cpu_region *cpu;	/* for UD's copies; also NULL for a dma-buf */
};

/* The card's buffer for a CQ or QP. A process's comes with the page that holds its status. */
struct xsc_queue_memory {
	struct xsc_pages pages;
	struct xsc_buffer *buffer;	/* a kernel queue has this, and a process's the rest */
	struct xsc_pinned *pinned;
	struct page *status_page;
	void *status;			/* the start of that page */
	void *mapped;			/* a CQ's entries, or a UD QP's rings */
};

struct xsc_cq {
	struct ib_cq ibcq;
	struct xsc_hw_cq hw;
	struct xsc_db_entry db_entry;
	struct xsc_queue_memory memory;
	struct xsc_completions completions;	/* of a user CQ, only the buffer and the host */
	struct xsc_gsi *gsi;			/* kept while either lock of @completions is held */

	struct list_head jobs;			/* of assisted QPs, under the doorbell_lock */
	bool jobs_first;			/* alternates, so that neither side starves */

	struct mutex scan_mutex;		/* protects @scanned */
	u32 scanned;
	u32 card_armed;				/* the last arming passed on for a process */

	struct work_struct wake_work;
	struct work_struct error_work;
	spinlock_t event_lock;			/* the consumer's handlers run one at a time */
	u32 events_raised;
	bool silenced;
	bool overrun;
};

/* How the kernel opens, stops and closes a work queue, whether a process has it or not. */
struct xsc_wq_control {
	struct xsc_ib_wq_status *status;
	struct xsc_cq *cq;
	u16 capacity;			/* for status->capacity, while the QP runs */
	u16 stopped;			/* for status->stopped, once the QP has failed */
};

enum xsc_qp_report {
	XSC_REPORT_FATAL,
	XSC_REPORT_REQUEST,
	XSC_REPORT_ACCESS,
	XSC_REPORT_LAST_WQE,
	XSC_QP_EVENTS,
	/* A failure that the consumer learns of in some other way */
	XSC_REPORT_NOTHING = XSC_QP_EVENTS,
};

/* How qp/state.c reaches queues that are software. Both are called with the QP's mutex. */
struct xsc_qp_ops {
	/* Called after each change of state */
	void (*enter)(struct xsc_qp *qp, enum ib_qp_state old, enum ib_qp_state state);
	/* UD only: whether a send has failed, which puts the QP in SQE */
	bool (*send_has_failed)(struct xsc_qp *qp);
};

struct xsc_qp {
	struct ib_qp ibqp;
	struct xsc_queues queues;	/* of a user QP, only the number and the host */
	struct xsc_wq_control sq;
	struct xsc_wq_control rq;
	struct xsc_queue_memory memory;
	void *records;
	struct xsc_assist *assist;	/* of a kernel QP that is beyond the card's limits */
	struct xsc_db_entry db_entry;
	struct xsc_gsi *gsi;		/* QP1 has this in place of all the above */
	struct xsc_ud *ud;		/* a UD QP has this in place of the card's queues */
	struct xsc_qp_usage usage;
	const struct xsc_qp_ops *ops;	/* of QP1, a UD QP or an assisted QP */

	struct mutex mutex;		/* protects the QP's state, down to @source_node */
	struct ib_qp_attr attr;
	struct xsc_qp_context context;
	bool signal_all;
	bool abandoned;
	bool internal;			/* the driver's own, so it outlives its source GID */
	struct hlist_node source_node;	/* see address/gids.c */

	unsigned long failures;		/* bits of enum xsc_qp_report, not yet acted on */
	struct work_struct failure_work;
	atomic_t events[XSC_QP_EVENTS];	/* not yet delivered */
	struct work_struct event_work;
};

struct xsc_srq {
	struct ib_srq ibsrq;
	u32 armed;
	struct work_struct event_work;
};

/* An address vector, resolved to what goes into a packet's headers. */
struct xsc_path {
	union ib_gid sgid;
	union ib_gid dgid;
	u8 smac[ETH_ALEN];
	u8 dmac[ETH_ALEN];
	u32 flow_label;
	u16 vlan_id;
	bool tagged;
	bool ipv6;
	bool local;		/* the destination is this PCI function */
	u8 sgid_index;
	u8 sl;
	u8 traffic_class;
	u8 hop_limit;
};

struct xsc_ah {
	struct ib_ah ibah;
	struct xsc_path path;
	u32 number;		/* in its PD, or 0 if it is the kernel's */
};

#define to_xsc_dev(ptr)		container_of(ptr, struct xsc_ib_dev, ibdev)
#define to_xsc_ucontext(ptr)	container_of(ptr, struct xsc_ucontext, ibucontext)
#define to_xsc_pd(ptr)		container_of(ptr, struct xsc_pd, ibpd)
#define to_xsc_mr(ptr)		container_of(ptr, struct xsc_mr, ibmr)
#define to_xsc_cq(ptr)		container_of(ptr, struct xsc_cq, ibcq)
#define to_xsc_qp(ptr)		container_of(ptr, struct xsc_qp, ibqp)
#define to_xsc_srq(ptr)		container_of(ptr, struct xsc_srq, ibsrq)
#define to_xsc_ah(ptr)		container_of(ptr, struct xsc_ah, ibah)

static inline struct xsc_device *xsc_card(struct ib_device *ibdev)
{
	return to_xsc_dev(ibdev)->xdev;
}

/* Removes an entry from one of @pd's tables, and waits for the readers that have found it. */
static inline void xsc_ib_pd_erase(struct xsc_pd *pd, struct xarray *table, unsigned long index)
{
	guard(write_lock)(&pd->lock);
	xa_erase(table, index);
}

/* events.c */
void xsc_ib_fail_qp(struct xsc_qp *qp, enum xsc_qp_report report);
void xsc_ib_fail_qps(struct xsc_ib_dev *dev, enum xsc_qp_report report,
		     bool (*selects)(const struct ib_qp *ibqp, const void *key), const void *key);
void xsc_ib_raise_completion_event(struct xsc_cq *cq);
void xsc_ib_init_cq_events(struct xsc_cq *cq);
int xsc_ib_pre_destroy_cq(struct ib_cq *ibcq);
void xsc_ib_init_qp_events(struct xsc_qp *qp);
void xsc_ib_init_srq_events(struct xsc_srq *srq);
void xsc_ib_raise_qp_event(struct xsc_qp *qp, enum xsc_qp_report event);
void xsc_ib_raise_srq_limit(struct xsc_srq *srq);

/* memory/pin.c */
struct xsc_pinned *xsc_ib_adopt_umem(struct ib_umem *umem);
void xsc_ib_unpin(struct xsc_pinned *pinned);
dma_addr_t *xsc_ib_list_pages(struct ib_umem *umem, unsigned long page_size);
bool xsc_ib_is_status_address(u64 addr, size_t bytes);
int xsc_ib_pin_queue(struct ib_device *ibdev, struct xsc_queue_memory *memory, u64 addr,
		     size_t bytes, u64 status_addr);
int xsc_ib_pin_qp(struct xsc_qp *qp, const struct xsc_ib_create_qp *req, size_t bytes,
		  size_t status_bytes);
void *xsc_ib_map_queue(struct xsc_queue_memory *memory);
int xsc_ib_alloc_queue(struct ib_device *ibdev, struct xsc_queue_memory *memory, size_t bytes);
void xsc_ib_release_queue(struct ib_device *ibdev, struct xsc_queue_memory *memory);

/* qp/abandon.c */
void xsc_ib_abandon_queue(struct xsc_queue_memory *memory);
void xsc_ib_abandon_qp(struct xsc_qp *qp);
void xsc_ib_qp_will_not_stop(struct xsc_qp *qp);
void xsc_ib_abandon_mr(struct xsc_mr *mr);

/* qp/failure.c */
void xsc_ib_scan_cq(struct xsc_cq *cq);
void xsc_ib_set_queue_status(struct xsc_qp *qp, enum ib_qp_state state);
int xsc_ib_watch_cq(struct xsc_cq *cq);
void xsc_ib_unwatch_cq(struct xsc_cq *cq);
void xsc_ib_start_watch(struct xsc_ib_dev *dev);

/* qp/state.c */
int xsc_ib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_udata *udata);
int xsc_ib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init);
int xsc_ib_start_wire_qp(struct xsc_qp *qp);
void xsc_ib_reset_qp(struct xsc_qp *qp);
void xsc_ib_failure_work(struct work_struct *work);

/* user/ucontext.c */
int xsc_ib_alloc_ucontext(struct ib_ucontext *ibucontext, struct ib_udata *udata);
void xsc_ib_dealloc_ucontext(struct ib_ucontext *ibucontext);
void xsc_ib_disassociate_ucontext(struct ib_ucontext *ibucontext);
int xsc_ib_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma);
void xsc_ib_mmap_free(struct rdma_user_mmap_entry *entry);

/* user/methods.c */
extern const struct uapi_definition xsc_ib_methods[];

/* ah.c */
int xsc_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int xsc_ib_create_user_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			  struct ib_udata *udata);
int xsc_ib_destroy_ah(struct ib_ah *ibah, u32 flags);

/* counters.c */
struct rdma_hw_stats *xsc_ib_alloc_hw_device_stats(struct ib_device *ibdev);
struct rdma_hw_stats *xsc_ib_alloc_hw_port_stats(struct ib_device *ibdev, u32 port);
int xsc_ib_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index);
int xsc_ib_modify_hw_stat(struct ib_device *ibdev, u32 port, unsigned int index, bool enable);

/* cq.c */
int xsc_ib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *attrs);
int xsc_ib_create_user_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			  struct uverbs_attr_bundle *attrs);
int xsc_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);
int xsc_ib_poll_cq(struct ib_cq *ibcq, int count, struct ib_wc *wc);
int xsc_ib_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

/* mr.c */
int xsc_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int xsc_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
struct ib_mr *xsc_ib_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *xsc_ib_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *xsc_ib_reg_user_mr_dmabuf(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					int fd, int access, struct ib_dmah *dmah,
					struct uverbs_attr_bundle *attrs);
int xsc_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

/* post.c */
int xsc_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);
int xsc_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);

/* qp.c */
int xsc_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int xsc_ib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);
int xsc_ib_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp);

/* srq.c */
int xsc_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int xsc_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);
int xsc_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata);

/* xsc_ib_sysfs.c */
extern const struct attribute_group xsc_ib_device_group;

/* device/query.c */
int xsc_ib_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata);
int xsc_ib_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify);
void xsc_ib_get_fw_str(struct ib_device *ibdev, char *str);
int xsc_ib_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
int xsc_ib_get_port_immutable(struct ib_device *ibdev, u32 port,
			      struct ib_port_immutable *immutable);
enum rdma_link_layer xsc_ib_get_link_layer(struct ib_device *ibdev, u32 port);
int xsc_ib_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey);

/* device/disassociate.c */
extern struct ib_client xsc_ib_disassociate_client;
int xsc_ib_enable(struct ib_device *ibdev);

/* device/device.c */
struct xsc_ib_dev *xsc_ib_alloc_device(struct xsc_device *xdev, struct net *net);
void xsc_ib_free_device(struct xsc_ib_dev *dev);

#endif
