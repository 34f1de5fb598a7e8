// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ports/1/counters, which the core fills by asking us for performance-management MADs. */
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "xsc_ib.h"

/* Where the attribute starts in ib_mad.data */
#define XSC_PMA_DATA	(offsetof(struct ib_pma_mad, data) - offsetof(struct ib_mad, data))

enum { TX_PACKETS, TX_BYTES, RX_PACKETS, RX_BYTES, FCS_ERRORS, DISCARDS, LINK_DOWNS, SOURCES };

static const u8 xsc_pf_sources[SOURCES] = {
	[TX_PACKETS]	= XSC_COUNTER_rdma_tx_pkts,
	[TX_BYTES]	= XSC_COUNTER_rdma_tx_bytes,
	[RX_PACKETS]	= XSC_COUNTER_rdma_rx_pkts,
	[RX_BYTES]	= XSC_COUNTER_rdma_rx_bytes,
	[FCS_ERRORS]	= XSC_COUNTER_rx_fcs_errors,
	[DISCARDS]	= XSC_COUNTER_rx_discards,
	[LINK_DOWNS]	= XSC_COUNTER_link_down_cnt,
};

/* A VF gets its own traffic, headers included, only from the Ethernet query. */
static const u8 xsc_vf_sources[] = {
	[TX_PACKETS]	= XSC_COUNTER_tx_roce_packets,
	[TX_BYTES]	= XSC_COUNTER_tx_roce_bytes,
	[RX_PACKETS]	= XSC_COUNTER_rx_roce_packets,
	[RX_BYTES]	= XSC_COUNTER_rx_roce_bytes,
};

static void xsc_pma_read(struct xsc_ib_dev *dev, u64 *values)
{
	struct rdma_hw_stats *port_stats = dev->counters.port_stats;
	bool is_vf = dev->xdev->caps.is_vf;

	guard(mutex)(&port_stats->lock);
	xsc_stats_read(dev->xdev, XSC_SNAPSHOT_RDMA, port_stats->lifespan,
		       is_vf ? xsc_vf_sources : xsc_pf_sources,
		       is_vf ? ARRAY_SIZE(xsc_vf_sources) : SOURCES, values);
}

/* These fields stop at all ones. Data is counted in units of four bytes. */
static void xsc_pma_counters(struct xsc_ib_dev *dev, struct ib_pma_portcounters *out)
{
	u64 values[SOURCES] = {};
	u64 rx_errors;

	xsc_pma_read(dev, values);
	/* InfiniBand counts packets that found no buffer among the receive errors. */
	rx_errors = min(values[FCS_ERRORS], U16_MAX) + min(values[DISCARDS], U16_MAX);
	out->port_rcv_errors = cpu_to_be16(min(rx_errors, U16_MAX));
	out->link_downed_counter = min(values[LINK_DOWNS], U8_MAX);
	out->port_xmit_data = cpu_to_be32(min(values[TX_BYTES] / 4, U32_MAX));
	out->port_rcv_data = cpu_to_be32(min(values[RX_BYTES] / 4, U32_MAX));
	out->port_xmit_packets = cpu_to_be32(min(values[TX_PACKETS], U32_MAX));
	out->port_rcv_packets = cpu_to_be32(min(values[RX_PACKETS], U32_MAX));
}

static void xsc_pma_counters_ext(struct xsc_ib_dev *dev, struct ib_pma_portcounters_ext *out)
{
	u64 values[SOURCES] = {};

	xsc_pma_read(dev, values);
	out->port_xmit_data = cpu_to_be64(values[TX_BYTES] / 4);
	out->port_rcv_data = cpu_to_be64(values[RX_BYTES] / 4);
	out->port_xmit_packets = cpu_to_be64(values[TX_PACKETS]);
	out->port_rcv_packets = cpu_to_be64(values[RX_PACKETS]);
	/* There is no RoCE multicast. */
	out->port_unicast_xmit_packets = out->port_xmit_packets;
	out->port_unicast_rcv_packets = out->port_rcv_packets;
}

int xsc_ib_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *in_wc,
		       const struct ib_grh *in_grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	void *data = out->data + XSC_PMA_DATA;

	/*
	 * Only sysfs comes without a completion. The wire is told nothing: it has
	 * no right to the counters, nor to make connection management wait for them.
	 */
	if (in_wc || in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT ||
	    in->mad_hdr.method != IB_MGMT_METHOD_GET)
		return IB_MAD_RESULT_SUCCESS;

	if (in->mad_hdr.attr_id == IB_PMA_CLASS_PORT_INFO)
		((struct ib_class_port_info *)data)->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	else if (in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS)
		xsc_pma_counters(to_xsc_dev(ibdev), data);
	else if (in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS_EXT)
		xsc_pma_counters_ext(to_xsc_dev(ibdev), data);
	else
		return IB_MAD_RESULT_SUCCESS;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
