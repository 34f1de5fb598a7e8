/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counters and the identity files of the RDMA device. */
#ifndef XSC_IB_COUNTERS_H
#define XSC_IB_COUNTERS_H

#include <linux/xsc/stats.h>
#include <rdma/ib_verbs.h>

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

extern const struct attribute_group xsc_ib_device_group;

struct rdma_hw_stats *xsc_ib_alloc_hw_device_stats(struct ib_device *ibdev);
struct rdma_hw_stats *xsc_ib_alloc_hw_port_stats(struct ib_device *ibdev, u32 port);
int xsc_ib_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index);
int xsc_ib_modify_hw_stat(struct ib_device *ibdev, u32 port, unsigned int index, bool enable);
int xsc_ib_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *in_wc,
		       const struct ib_grh *in_grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index);

#endif
