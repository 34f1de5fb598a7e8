/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* QP1's queues, which are software. */
#ifndef XSC_GSI_H
#define XSC_GSI_H

#include "ud.h"

#define XSC_GSI_INBOX		512

struct gsi_request {
	struct ib_wc wc;
	struct ib_sge sges[XSC_GSI_MAX_SGE];
	int sge_count;
	bool signaled;
	struct xsc_path path;
	struct xsc_transport transport;
};

/* The counts run freely: polled <= done <= posted. */
struct gsi_queue {
	struct gsi_request *requests;
	u32 depth;
	u32 size;	/* greater than @depth, so that a full queue can take a drain's marker */
	u32 posted;
	u32 done;
	u32 polled;
	struct xsc_cq *cq;
};

/* The coherent memory that the card copies MADs to and from. */
struct gsi_memory {
	u8 outgoing[IB_MGMT_MAD_SIZE];
	u8 trial[IB_MGMT_MAD_SIZE];
	/* MADs wait here and not in the card's ring, which users' datagrams share. */
	struct gsi_mad {
		struct xsc_datagram parsed;
		u8 message[sizeof(struct ib_grh) + IB_MGMT_MAD_SIZE];
	} inbox[XSC_GSI_INBOX];
};

struct xsc_gsi {
	struct xsc_qp *qp;
	struct xsc_ud_port *port;
	struct xsc_buffer *buffer;
	struct gsi_memory *memory;	/* in that buffer */
	struct xsc_copier *copier;
	struct work_struct work;
	u32 psn;
	u8 local_frame[XSC_FRAME_OVERHEAD + IB_MGMT_MAD_SIZE];

	spinlock_t lock;	/* the state and the counts; nests inside a CQ's */
	enum ib_qp_state state;
	struct gsi_queue sq;
	struct gsi_queue rq;
	u32 arrived;
	u32 delivered;
};

static inline struct gsi_request *gsi_request_at(const struct gsi_queue *queue, u32 count)
{
	return &queue->requests[count & (queue->size - 1)];
}

#endif
