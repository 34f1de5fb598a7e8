// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Rate limits. A frame always goes at once, and is charged to each limit on its way.
 * Its QP then rests until those limits have caught up.
 */

#include "command.h"

#define RATE_UNIT_KILOBITS	16
/* The time that a limit may make up for, since the host's timers are late. */
#define CREDIT			(10 * MS)

enum { LEVEL_PORT, LEVEL_PRIORITY };

void rate_charge(struct port *port, struct rate_limit *limit, u32 bytes)
{
	if (!limit->kilobits)
		return;
	if (limit->busy_until + CREDIT < port->now)
		limit->busy_until = port->now - CREDIT;
	limit->busy_until += 8 * bytes * MS / limit->kilobits;
	if (limit->busy_until > port->paced_until)
		port->paced_until = limit->busy_until;
}

static bool level_ok(struct request *req, u32 offset)
{
	if (arg(req, offset, 1) > LEVEL_PRIORITY || arg(req, offset + 1, 1) >= PRIORITIES)
		return !reject(req, "bad level or priority");
	return own_mac_port(req, 8, 1);
}

u8 set_rate_limit(struct request *req)
{
	struct port *port = req->fn->port;
	u32 id = arg(req, 20, 4), priority = arg(req, 25, 1);
	struct rate_limit *limit = &port->qos.port_rate;

	if (!level_ok(req, 24))
		return STATUS_BAD_PARAM;
	if (id >= PRIORITIES)
		return reject(req, "limit_id %u is above max_limit_id", id);
	if (port->set.rate_limit_by == RATE_BY_LIMIT_ID)
		priority = id;
	if (arg(req, 24, 1) == LEVEL_PRIORITY)
		limit = &port->qos.rates[priority];
	*limit = (struct rate_limit) { .kilobits = arg(req, 16, 4) * RATE_UNIT_KILOBITS };
	port_end_pacing(port);
	return STATUS_OK;
}

u8 get_rate_limit(struct request *req)
{
	bool by_priority = arg(req, 52, 1) == LEVEL_PRIORITY;
	const struct qos *qos = &req->fn->port->qos;
	const struct rate_limit *limits = by_priority ? qos->rates : &qos->port_rate;
	u32 count = by_priority ? PRIORITIES : 1;

	if (!level_ok(req, 52))
		return STATUS_BAD_PARAM;
	for (u32 i = 0; i < count; i++)
		reply(req, 8 + 4 * i, 4, limits[i].kilobits / RATE_UNIT_KILOBITS);
	reply(req, 40, 4, count - 1);
	reply(req, 44, 2, arg(req, 52, 2));
	return STATUS_OK;
}
