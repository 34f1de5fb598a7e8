/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
#ifndef XSC_ABI_USER_H
#define XSC_ABI_USER_H

#include <linux/types.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>

/*
 * The provider takes this version and no other. Version 1 belongs to the
 * vendor's library, which must not take this device.
 */
#define XSC_UVERBS_ABI_VERSION	4

/* Far from the values that the kernel assigns, until it assigns one to this driver. */
#define RDMA_DRIVER_XSC		0x1f67

enum xsc_generation {
	XSC_ANDES,
	XSC_DIAMOND,
	XSC_DIAMOND_NEXT,
	XSC_GENERATIONS
};

enum xsc_doorbell {
	XSC_DB_SEND,
	XSC_DB_RECV,
	XSC_DB_CQ_INDEX,
	XSC_DB_CQ_ARM,
	XSC_DB_COUNT
};

/* In rising order of how many completions raise an event. */
enum xsc_arm {
	XSC_ARM_NONE,
	XSC_ARM_SOLICITED,
	XSC_ARM_ANY,
	XSC_ARM_COUNT
};

/* What decides the size and the layout of a queue. */
struct xsc_ib_geometry {
	__u32 generation;
	__u32 send_segs;
	__u32 recv_segs;
	__u32 cqe_size;
	__u32 max_qp_depth;
	__u32 max_cq_depth;
	__u32 flags;
	__u32 reserved;
};

#define XSC_IB_GEOMETRY_ATOMICS		(1 << 0)

/* Without this flag, doorbells are rung through a doorbell file. */
#define XSC_IB_CONTEXT_DOORBELLS	(1 << 0)

struct xsc_ib_alloc_ucontext_resp {
	struct xsc_ib_geometry geometry;
	__u32 flags;
	__u32 reserved;
	/* The file offset of the page to map, plus the register's offset in that page. */
	__aligned_u64 doorbells[XSC_DB_COUNT];
};

/*
 * The card does not flush a failed QP, so kernel and provider do, through a
 * status in the process's memory for each queue. queue/flush.c has the protocol.
 */
struct xsc_ib_wq_status {
	/* Counts of segments, which run freely. A CQE has only 16 bits of them. */
	__u32 head;		/* posted; written by the poster */
	__u16 tail;		/* completed; written by the poller */
	__u16 flush_head;	/* where a flush ends; see below */

	/* The most segments that may be outstanding. Written by the kernel; one at least is 0. */
	__u16 capacity;		/* while the QP runs */
	__u16 stopped;		/* once it has failed, and the card has let go of it */

	/* Whoever sets the first of these writes the flush's other fields. The poller clears it. */
	__u32 flush_requested;
	__u32 flush_position;	/* in the CQ */
	__u32 flush_next;	/* what the CQ's flush_list was before */
};

struct xsc_ib_cq_status {
	__u32 consumed;		/* entries, running freely; written by the poller */
	__u32 armed;		/* enum xsc_arm; the kernel clears it as it raises an event */
	__u32 flush_list;	/* the work queue that last requested a flush */
	__u32 events_read;	/* from the completion channel, by the process */
};

#define XSC_IB_HUGE_PAGE	(2UL << 20)

/* Refuse with ENOSPC if small pages would take much of the card's page table. */
#define XSC_IB_MR_CAN_COLLAPSE	(1 << 0)
/* All is in huge pages now but the two ends, which the kernel is to move. */
#define XSC_IB_MR_GATHER_ENDS	(1 << 1)

struct xsc_ib_reg_mr {
	__u32 flags;
	__u32 reserved;
};

/* A buffer starts on a page, and its queues' sizes are powers of two. A status is in one page. */
struct xsc_ib_create_cq {
	__aligned_u64 buffer;
	__aligned_u64 status;
	__u32 entries;
	__u32 reserved;
};

struct xsc_ib_create_cq_resp {
	__u32 cqn;
	__u32 reserved;
};

struct xsc_ib_create_qp {
	__aligned_u64 buffer;	/* the RQ, then the SQ */
	__aligned_u64 rq_status;
	__aligned_u64 sq_status;	/* in the same page */
	__u32 rq_wqes;
	__u32 sq_wqes;
};

/*
 * A UD QP is software. Its queues are rings in the process's memory, where the kernel
 * completes each request in place. queue/ud.h has the protocol.
 */
enum xsc_ib_ud_state {
	XSC_IB_UD_CLOSED,
	XSC_IB_UD_OPEN,
	XSC_IB_UD_STOPPED,	/* the poller flushes what the kernel has not done */
};

struct xsc_ib_ud_status {
	/* Counts of requests, which run freely */
	__u32 head;		/* posted; written by the poster */
	__u32 done;		/* written by the kernel, as is the state */
	__u32 state;
	__u32 reserved;
};

#define XSC_IB_UD_SIGNALED	(1 << 0)
#define XSC_IB_UD_SOLICITED	(1 << 1)
#define XSC_IB_UD_WITH_IMM	(1 << 2)
#define XSC_IB_UD_INLINE	(1 << 3)

/* An array of struct ib_uverbs_sge follows, or the inline bytes. */
struct xsc_ib_ud_wqe {
	__aligned_u64 wr_id;
	__u32 ah;		/* of a send, as is the Q_Key */
	__u32 qkey;

	/* The poster writes these for a send, and the kernel for a receive. */
	__u32 remote_qpn;
	__u32 length;
	__be32 imm;
	__u8 flags;

	__u8 sge_count;
	__u8 status;		/* written by the kernel */
	__u8 sl;		/* likewise, for a receive */
};

struct xsc_ib_create_ah_resp {
	__u32 ah;
	__u32 reserved;
};

enum xsc_ib_objects {
	XSC_IB_OBJECT_DOORBELL = (1U << UVERBS_ID_NS_SHIFT),	/* a file */
};

enum xsc_ib_doorbell_methods {
	XSC_IB_METHOD_DOORBELL_OPEN = (1U << UVERBS_ID_NS_SHIFT),
};

/* The provider has seen an error completion. */
enum xsc_ib_qp_methods {
	XSC_IB_METHOD_QP_FAIL = (1U << UVERBS_ID_NS_SHIFT),
};

/* The provider has completions of its own to report. */
enum xsc_ib_cq_methods {
	XSC_IB_METHOD_CQ_WAKE = (1U << UVERBS_ID_NS_SHIFT),
};

enum xsc_ib_srq_methods {
	XSC_IB_METHOD_SRQ_LIMIT = (1U << UVERBS_ID_NS_SHIFT),	/* raise the event, if armed */
};

enum xsc_ib_method_attrs {
	XSC_IB_ATTR_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
};

/*
 * The ioctls of a doorbell file. The argument is the number of a QP or CQ of the file's
 * context, and the index is the "head" or "consumed" of that queue's status. They fail
 * with ENOENT for any other number, and with EIO once the context or the device has gone.
 */
#define XSC_IB_RING_SEND	_IO(RDMA_IOCTL_MAGIC, 0xd0)
#define XSC_IB_RING_RECV	_IO(RDMA_IOCTL_MAGIC, 0xd1)
#define XSC_IB_RING_UD_SEND	_IO(RDMA_IOCTL_MAGIC, 0xd2)
#define XSC_IB_RING_CQ(arm)	_IO(RDMA_IOCTL_MAGIC, 0xd3 + (arm))

#endif
