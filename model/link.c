// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The state of a port's link, and firmware events. */

#include "command.h"

void firmware_event(struct xsc_model *fn, u8 events)
{
	struct mailbox *mb = &fn->mailbox;

	fn->events |= events;
	interrupt(fn, mb->vector_set ? mb->vector - msix_base(fn) + 1 : 2);
}

void port_announce(struct port *port, u8 events)
{
	for (u32 vport = 0; vport <= port->enabled_vfs; vport++)
		if (port->functions[vport])
			firmware_event(port->functions[vport], events);
}

void link_update(struct port *port)
{
	bool up = !phy_fault(port) && (port->admin_up || port->set.admin_refused);

	if (up == port->link_up)
		return;
	port->link_up = up;
	port->counters[up ? LINK_UP_COUNT : LINK_DOWN_COUNT]++;
	port_announce(port, EVENT_LINK);
}

bool vport_is_up(const struct xsc_model *fn)
{
	return fn->policy.vport_state == VPORT_AUTO ? fn->port->link_up : fn->policy.vport_state;
}

u8 query_event_type(struct request *req)
{
	reply(req, 8, 1, req->fn->events);
	req->fn->events = 0;
	return STATUS_OK;
}

u8 set_admin_status(struct request *req)
{
	struct port *port = req->fn->port;

	if (arg(req, 8, 2) > 1)
		return reject(req, "the status is neither up nor down");
	if (port->set.admin_refused)
		return STATUS_NOT_SUPPORTED;
	port->admin_up = arg(req, 8, 2);
	link_update(port);
	return STATUS_OK;
}

u8 query_vport_state(struct request *req)
{
	const struct xsc_model *fn = vport_named(req);

	if (!fn)
		return STATUS_BAD_PARAM;
	reply(req, 8, 1,
	      vport_is_up(fn) << 4 | (is_vf(fn) ? fn->policy.vport_state : fn->port->admin_up));
	return STATUS_OK;
}

u8 modify_vport_state(struct request *req)
{
	struct xsc_model *fn = vport_named(req);

	if (!fn)
		return STATUS_BAD_PARAM;
	if (arg(req, 12, 1) > VPORT_AUTO)
		return reject(req, "there is no such state");
	fn->policy.vport_state = arg(req, 12, 1);
	firmware_event(fn, EVENT_LINK);
	return STATUS_OK;
}

u8 query_port_present(struct request *req)
{
	reply(req, 8, 1, req->fn->set->module != MODULE_NONE);
	return vport_named(req) ? STATUS_OK : STATUS_BAD_PARAM;
}
