// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What lies between the datagram QPs and the card: where each datagram goes. */
#include <linux/if_vlan.h>
#include <net/ipv6.h>

#include "gids.h"
#include "ud.h"

void xsc_ud_init_port(struct xsc_ud_port *port)
{
	xa_init_flags(&port->qps, XA_FLAGS_ALLOC);
	INIT_WORK(&port->backlog, xsc_ud_backlog_work);
}

int xsc_ud_open_port(struct xsc_ud_port *port, struct xsc_gsi *gsi, struct ib_pd *pd)
{
	struct xsc_wire *wire;

	if (cmpxchg(&port->gsi, NULL, gsi))
		return -EBUSY;

	port->works = false;
	xsc_qp1_is_sound(xsc_card(pd->device), false);
	wire = xsc_wire_create(port, pd);
	if (IS_ERR(wire)) {
		port->gsi = NULL;
		return PTR_ERR(wire);
	}
	port->wire = wire;
	return 0;
}

void xsc_ud_close_port(struct xsc_ud_port *port)
{
	xsc_wire_destroy(port->wire);
	cancel_work_sync(&port->backlog);
	xa_destroy(&port->qps);
	port->wire = NULL;
	port->gsi = NULL;
}

bool xsc_ud_interface_is(struct xsc_ud_port *port, bool (*test)(const struct net_device *netdev))
{
	struct net_device *netdev = ib_device_get_netdev(&xsc_ud_dev(port)->ibdev, XSC_IB_PORT);
	bool result = netdev && test(netdev);

	dev_put(netdev);
	return result;
}

bool xsc_ud_has_link(struct xsc_ud_port *port)
{
	return xsc_ud_interface_is(port, netif_running) &&
	       xsc_ud_interface_is(port, netif_carrier_ok);
}

/* That a port without a link carries nothing is no news. */
void xsc_ud_report(struct xsc_ud_port *port, const char *what, int err)
{
	WRITE_ONCE(port->works, false);
	if (xsc_ud_has_link(port))
		xsc_qp1_has_failed(xsc_ud_dev(port)->xdev, what, err);
}

/*
 * The card takes whatever comes to one of its MAC addresses. If the datagram is for
 * one of the port's GIDs, this leaves it tagged or not as that GID's interface is.
 */
static bool find_addressee(struct xsc_ib_dev *dev, struct xsc_datagram *parsed)
{
	u16 vlan_id = parsed->vlan_tci & VLAN_VID_MASK;
	union ib_gid gid;

	if (parsed->ipv6)
		memcpy(&gid, &parsed->grh.v6.daddr, sizeof(gid));
	else
		ipv6_addr_set_v4mapped(parsed->grh.v4.daddr, (struct in6_addr *)&gid);
	if (xsc_ib_has_gid(dev, &gid, parsed->tagged, vlan_id))
		return true;

	/* A tag with id 0 only carries a priority, and a switch may add or strip one. */
	parsed->tagged = !parsed->tagged;
	return !vlan_id && xsc_ib_has_gid(dev, &gid, parsed->tagged, 0);
}

/* May overwrite the frame's headers. Does not sleep. */
void xsc_ud_dispatch(struct xsc_ud_port *port, void *frame, u32 length)
{
	struct xsc_datagram parsed;
	void *message;

	if (!xsc_ud_parse(frame, length, &parsed)) {
		xsc_ud_count(port, XSC_COUNTER_ud_rx_malformed);
		return;
	}
	if (!find_addressee(xsc_ud_dev(port), &parsed)) {
		xsc_ud_count(port, XSC_COUNTER_ud_rx_no_qp);
		return;
	}

	message = frame + parsed.payload_offset - sizeof(parsed.grh);
	memcpy(message, &parsed.grh, sizeof(parsed.grh));
	if (parsed.transport.dest_qpn == 1)
		xsc_gsi_receive(port->gsi, &parsed, message);
	else
		xsc_ud_receive(port, &parsed, message);
}

/*
 * Returns 0, the error of @out's gather(), or -ENETDOWN if it had to be dropped. Or
 * returns -EAGAIN, and xsc_ud_resume_senders() will be called. Does not sleep.
 */
int xsc_ud_transmit(struct xsc_ud_port *port, const struct xsc_outgoing *out, void *local_frame)
{
	int length;

	if (!out->path.local)
		return xsc_wire_send(port->wire, out);

	/* Nothing promises that the card returns a frame sent to its own address. */
	length = xsc_ud_build(local_frame, out);
	if (length < 0)
		return length;
	xsc_ud_dispatch(port, local_frame, length);
	return 0;
}

void xsc_ud_resume_senders(struct xsc_ud_port *port)
{
	xsc_gsi_kick(port->gsi);
	queue_work(xsc_ud_dev(port)->wq, &port->backlog);
}

/* The rest is for the queues that the wire and the copier have on the card. */

int xsc_ud_create_own_cq(struct ib_device *ibdev, struct ib_cq **cq, ib_comp_handler handler,
			 void *context, u32 depth)
{
	struct ib_cq_init_attr attr = { .cqe = depth };
	struct ib_cq *created = ib_create_cq(ibdev, handler, NULL, context, &attr);

	if (IS_ERR(created))
		return PTR_ERR(created);
	*cq = created;
	return 0;
}

int xsc_ud_create_own_qp(struct ib_pd *pd, struct ib_qp **qp, enum ib_qp_type type,
			 struct ib_cq *send_cq, u32 send_depth, struct ib_cq *recv_cq,
			 u32 recv_depth)
{
	struct ib_qp_init_attr init = {
		.qp_type = type,
		.port_num = XSC_IB_PORT,
		.send_cq = send_cq,
		.recv_cq = recv_cq,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.cap = { .max_send_wr = send_depth, .max_recv_wr = recv_depth },
	};
	struct ib_qp *created = ib_create_qp(pd, &init);

	if (IS_ERR(created))
		return PTR_ERR(created);
	to_xsc_qp(created)->internal = true;
	*qp = created;
	return 0;
}

/* If it finds nothing, the CQ is left armed. */
int xsc_poll_or_arm(struct ib_cq *cq, int count, struct ib_wc *wc)
{
	int found = ib_poll_cq(cq, count, wc);

	if (found)
		return found;
	ib_req_notify_cq(cq, IB_CQ_NEXT_COMP);
	return ib_poll_cq(cq, count, wc);
}
