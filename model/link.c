// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The state of a port's link, and firmware events. */

#include "command.h"

#define CONNECTOR_DIRECT	5
#define FEC_AUTO		2
#define FEC_RS			8
#define MODE_AUTONEG		6
#define MODE_FIBRE		10

/* By speed code. The modes are ethtool's, for a copper cable. */
static const struct {
	u32 megabits;
	u8 mode;
} speeds[] = {
	[1] = { 10000, 42 }, { 25000, 31 }, { 40000, 24 }, { 50000, 54 }, { 50000, 34 },
	{ 100000, 59 }, { 100000, 38 }, { 200000, 66 }, { 200000, 66 }, { 400000, 73 },
	{ 400000, 89 },
};

static u32 speed_code(const struct port *port)
{
	return port->set.link_speed == SPEED_OF_CHIP ? chips[port->set.chip].link_speed :
						       port->set.link_speed;
}

static bool is_known_speed(u32 code)
{
	return code && code < ARRAY_SIZE(speeds);
}

u32 link_megabits(const struct port *port)
{
	return speeds[is_known_speed(speed_code(port)) ? speed_code(port) : 2].megabits;
}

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
	bool up = port->set.link && (port->admin_up || port->set.admin_refused);

	if (up == port->link_up)
		return;
	port->link_up = up;
	port->counters[up ? LINK_UP_COUNT : LINK_DOWN_COUNT]++;
	port_announce(port, EVENT_LINK);
}

static bool vport_is_up(const struct xsc_model *fn)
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
	reply(req, 8, 1, 1);
	return vport_named(req) ? STATUS_OK : STATUS_BAD_PARAM;
}

u8 query_link_info(struct request *req)
{
	u32 code = speed_code(req->fn->port);

	reply(req, 8, 1, vport_is_up(req->fn));
	reply(req, 9, 1, CONNECTOR_DIRECT);
	reply(req, 10, 1, 1);
	reply(req, 11, 1, 1);
	reply(req, 12, 4, code);
	/* What is supported, then what is advertised. */
	for (u32 i = 0; i < 2; i++) {
		u32 mode = is_known_speed(code) ? speeds[code].mode : MODE_FIBRE;

		reply(req, 16 + 8 * i, 8, BIT(MODE_AUTONEG) | BIT(MODE_FIBRE));
		reply(req, 48 + 16 * i + mode / 64 * 8, 8, BIT(mode % 64));
	}
	return STATUS_OK;
}

u8 query_fec(struct request *req)
{
	u32 configured = req->fn->port->fec ?: FEC_AUTO;

	reply(req, 8, 4, configured == FEC_AUTO ? FEC_RS : configured);
	reply(req, 12, 4, configured);
	return STATUS_OK;
}

u8 modify_fec(struct request *req)
{
	req->fn->port->fec = arg(req, 8, 4);
	return STATUS_OK;
}
