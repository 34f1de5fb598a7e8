// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port that QP1 and the UD QPs share: its link, and which QP a received datagram is for. */
#include <linux/if_vlan.h>
#include <net/ipv6.h>

#include "address/address.h"
#include "ud.h"

bool xsc_ud_test_netdev(struct xsc_ud_port *port, bool (*test)(const struct net_device *netdev))
{
	struct net_device *netdev = ib_device_get_netdev(&xsc_ud_dev(port)->ibdev, XSC_IB_PORT);
	bool result = netdev && test(netdev);

	dev_put(netdev);
	return result;
}

bool xsc_ud_has_link(struct xsc_ud_port *port)
{
	return xsc_ud_test_netdev(port, netif_running) &&
	       xsc_ud_test_netdev(port, netif_carrier_ok);
}

/* Tells the qp1 health reporter, unless the port has no link, which explains any failure. */
void xsc_ud_report_failure(struct xsc_ud_port *port, const char *what, int err)
{
	WRITE_ONCE(port->works, false);
	if (xsc_ud_has_link(port))
		xsc_qp1_has_failed(xsc_ud_dev(port)->xdev, what, err);
}

/*
 * The card takes whatever comes to one of its MAC addresses. If the datagram is for
 * one of the port's GIDs, this leaves it tagged or not as that GID's interface is.
 */
static bool match_port_gid(struct xsc_ib_dev *dev, struct xsc_datagram *parsed)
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
	if (!match_port_gid(xsc_ud_dev(port), &parsed)) {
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

void xsc_ud_resume_senders(struct xsc_ud_port *port)
{
	xsc_gsi_kick(port->gsi);
	queue_work(xsc_ud_dev(port)->wq, &port->backlog);
}
