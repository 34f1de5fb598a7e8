/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The port's counters, and the bytes of QPs that are bound to a counter set. */
#ifndef XSC_IB_STATS_H
#define XSC_IB_STATS_H

#include <linux/xsc/stats.h>
#include <rdma/ib_verbs.h>

#include "fw/byte_counts.h"

struct xsc_ib_dev;
struct xsc_qp;

/* The port's counters in order: the device's, the port's own, the optional ones. */
struct xsc_ib_counters {
	struct rdma_stat_desc descs[XSC_COUNTERS];
	u8 ids[XSC_COUNTERS];
	unsigned int device_count;
	unsigned int qp_bytes;			/* its index, if there is one */
	unsigned int first_optional;
	unsigned int count;
	unsigned int enabled;			/* how many of the optional ones */
	struct rdma_hw_stats *port_stats;	/* for its lifespan */
};

/* All under the lock of xsc_usage.sets. The QP is sampled while it is running and has a set. */
struct xsc_qp_usage {
	struct list_head node;
	u64 bytes;
	u32 set;		/* the set's id, kept after an unbind until the next sample */
	bool running;		/* it is a QP of the card, and out of RESET */
	bool leaving;		/* it was unbound before the sample under way was asked for */
	bool has_reading;
	u32 reading;
	ktime_t asked_at;	/* no later than the card took that reading */
};

struct xsc_usage {
	bool supported;
	u32 pcie_speed;		/* Mb/s */
	struct delayed_work work;

	struct xarray sets;	/* its lock protects this group, the sets and each QP's usage */
	u32 next_set;
	struct list_head sampled;
	bool sample_now;		/* a manual binding has changed */

	struct mutex mutex;	/* protects the rest, and keeps each sampled QP on its list */
	struct xsc_qp *batch[XSC_BYTE_COUNTS];
	struct xsc_byte_counts query;
};

/* pma.c */
int xsc_ib_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *in_wc,
		       const struct ib_grh *in_grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index);

/* usage.c */
void xsc_ib_init_usage(struct xsc_ib_dev *dev);
void xsc_ib_exit_usage(struct xsc_ib_dev *dev);

/* With the QP's mutex: after the card's QP has left RESET, and before it goes back there. */
void xsc_ib_start_usage(struct xsc_qp *qp);
void xsc_ib_stop_usage(struct xsc_qp *qp);

void xsc_ib_count_datagram(struct xsc_qp *qp, u32 bytes);
int xsc_ib_put_qp_usage(struct sk_buff *msg, struct xsc_qp *qp);

#endif
