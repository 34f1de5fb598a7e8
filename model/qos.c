// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Priorities and PFC. Scheduling settings are stored, but the emulated link has no queue. */

#include "command.h"
#include "keys.h"

enum {
	SET_DSCP_PMT = 0x1000,
	GET_DSCP_PMT,
	SET_TRUST_MODE,
	GET_TRUST_MODE,
	SET_PCP_PMT,
	GET_PCP_PMT,
	SET_DEFAULT_PRI,
	GET_DEFAULT_PRI,
	SET_PFC,
	GET_PFC,
	SET_SP = 0x100c,
	GET_SP,
	SET_WEIGHT,
	GET_WEIGHT,
	SET_WATCHDOG_EN = 0x1014,
	GET_WATCHDOG_EN,
	SET_WATCHDOG_PERIOD,
	GET_WATCHDOG_PERIOD,
	SET_WATCHDOG_WARN_PERIOD = 0x101f,
	GET_WATCHDOG_WARN_PERIOD,
	SET_PFC_NEW_V1,
};

#define STATUS_PFC_REFUSED	8
#define STATUS_PFC_BUSY		11
#define STATUS_PFC_STARTED	115
#define DEFAULT_WEIGHT		10
#define MAX_WATCHDOG_PERIOD	4000000

static void reset_dscp_map(struct qos *qos)
{
	for (u32 dscp = 0; dscp < ARRAY_SIZE(qos->dscp_map); dscp++)
		qos->dscp_map[dscp] = dscp / 8;
}

void qos_power_on(struct port *port)
{
	port->qos = (struct qos) {
		.watchdog = true, .storm_us = 1000000, .storm_warning_us = 100000,
	};
	reset_dscp_map(&port->qos);
	for (u32 i = 0; i < PRIORITIES; i++) {
		port->qos.pcp_map[i] = i;
		port->qos.weight[i] = DEFAULT_WEIGHT;
	}
}

unsigned int qos_priority(const struct port *port, const struct packet *packet)
{
	const struct qos *qos = &port->qos;

	if (qos->trust_pcp)
		return packet->tagged ? qos->pcp_map[packet->tci >> 13] : qos->default_priority;
	return packet->ip ? qos->dscp_map[packet->traffic_class >> 2] : qos->default_priority;
}

static u8 set_map(struct request *req, u8 *map, u32 size, u32 index, u32 priority)
{
	if (index >= size || priority >= PRIORITIES)
		return reject(req, "entry %u cannot be priority %u", index, priority);
	map[index] = priority;
	return STATUS_OK;
}

static u8 set_period(struct request *req, u32 *period)
{
	u32 value = arg(req, 16, 4);

	if (!value || value > MAX_WATCHDOG_PERIOD)
		return reject(req, "a period of %u", value);
	*period = value;
	return STATUS_OK;
}

u8 set_qos(struct request *req)
{
	u32 first = arg(req, 16, 1), second = arg(req, 17, 1);
	struct qos *qos = &req->fn->port->qos;

	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	switch (req->opcode) {
	case SET_DSCP_PMT:
		if (!arg(req, 18, 1))
			return set_map(req, qos->dscp_map, sizeof(qos->dscp_map), first, second);
		reset_dscp_map(qos);
		break;
	case SET_PCP_PMT:
		return set_map(req, qos->pcp_map, PRIORITIES, first, second);
	case SET_DEFAULT_PRI:
		return set_map(req, &qos->default_priority, 1, 0, first);
	case SET_TRUST_MODE:
		if (first > 1)
			return reject(req, "is_pcp is neither 0 nor 1");
		qos->trust_pcp = first;
		break;
	case SET_SP:
		for (u32 i = 0; i < PRIORITIES; i++)
			if (req->in[16 + i] && req->in[16 + i] != i + 1)
				return reject(req, "priority %u is neither weighted nor strict", i);
		memcpy(qos->strict, req->in + 16, PRIORITIES);
		break;
	case SET_WEIGHT:
		memcpy(qos->weight, req->in + 16, PRIORITIES);
		break;
	case SET_WATCHDOG_EN:
		if (first > 1)
			return reject(req, "enable is neither 0 nor 1");
		qos->watchdog = first;
		break;
	case SET_WATCHDOG_PERIOD:
		return set_period(req, &qos->storm_us);
	case SET_WATCHDOG_WARN_PERIOD:
		return set_period(req, &qos->storm_warning_us);
	}
	return STATUS_OK;
}

static void reply_table(struct request *req, const u8 *table, u32 size)
{
	memcpy(req->out + 8, table, size);
	reply(req, 8 + size, 1, PRIORITIES - 1);
}

u8 get_qos(struct request *req)
{
	const struct qos *qos = &req->fn->port->qos;
	u8 pfc[PRIORITIES];

	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	switch (req->opcode) {
	case GET_DSCP_PMT:
		reply_table(req, qos->dscp_map, sizeof(qos->dscp_map));
		break;
	case GET_PCP_PMT:
		reply_table(req, qos->pcp_map, PRIORITIES);
		break;
	case GET_DEFAULT_PRI:
		reply(req, 8, 1, qos->default_priority);
		break;
	case GET_TRUST_MODE:
		reply(req, 8, 1, qos->trust_pcp);
		break;
	case GET_SP:
		reply_table(req, qos->strict, PRIORITIES);
		break;
	case GET_WEIGHT:
		reply_table(req, qos->weight, PRIORITIES);
		break;
	case GET_WATCHDOG_EN:
		reply(req, 8, 1, qos->watchdog);
		break;
	case GET_WATCHDOG_PERIOD:
		reply(req, 8, 4, qos->storm_us);
		break;
	case GET_WATCHDOG_WARN_PERIOD:
		reply(req, 8, 4, qos->storm_warning_us);
		break;
	case GET_PFC:
		for (u32 i = 0; i < PRIORITIES; i++)
			pfc[i] = qos->pfc >> i & 1;
		reply_table(req, pfc, PRIORITIES);
		break;
	}
	return STATUS_OK;
}

u8 set_pfc(struct request *req)
{
	const struct settings *set = req->fn->set;
	u32 limit = req->opcode == SET_PFC ? 1 : set->lossless_priorities;
	struct qos *qos = &req->fn->port->qos;
	u32 wanted = arg(req, 16, 1), priority = wanted;

	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	if (req->opcode != SET_PFC_NEW_V1) {
		if (priority >= PRIORITIES || arg(req, 17, 1) > 1 || arg(req, 18, 1) > 2)
			return reject(req, "bad priority, switch or operation");
		wanted = (qos->pfc & ~BIT(priority)) | arg(req, 17, 1) << priority;
		memcpy(req->out + 8, req->in + 16, 3);
		reply(req, 11, 1, qos->pfc);
		reply(req, 12, 1, limit);
	}
	if (qos->pfc_working)
		return STATUS_PFC_BUSY;
	if ((u32)__builtin_popcount(wanted) > limit)
		return STATUS_PFC_REFUSED;
	if (req->opcode == SET_PFC || wanted == qos->pfc) {
		qos->pfc = wanted;
		return STATUS_OK;
	}
	qos->pfc_wanted = wanted;
	qos->pfc_polls_left = set->pfc_polls;
	qos->pfc_working = true;
	return STATUS_PFC_STARTED;
}

u8 get_pfc_status(struct request *req)
{
	struct qos *qos = &req->fn->port->qos;

	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	if (qos->pfc_working && !qos->pfc_polls_left--) {
		qos->pfc = qos->pfc_wanted;
		qos->pfc_working = false;
	}
	reply(req, 8, 1, qos->pfc_working);
	return STATUS_OK;
}

static void print_table(FILE *out, const char *name, const u8 *table, u32 size)
{
	fputs(name, out);
	for (u32 i = 0; i < size; i++)
		fprintf(out, " %u", table[i]);
	fputc('\n', out);
}

void get_port_settings(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct qos *qos = &fn->port->qos;

	phy_print(fn->port, out);
	fprintf(out, "trust %s\ndefault_priority %u\npfc %#x\n", qos->trust_pcp ? "pcp" : "dscp",
		qos->default_priority, qos->pfc);
	print_table(out, "dscp_map", qos->dscp_map, sizeof(qos->dscp_map));
	print_table(out, "pcp_map", qos->pcp_map, PRIORITIES);
	print_table(out, "strict", qos->strict, PRIORITIES);
	print_table(out, "weight", qos->weight, PRIORITIES);
	fprintf(out, "port_kbps %llu\npriority_kbps", (unsigned long long)qos->port_rate.kilobits);
	for (u32 i = 0; i < PRIORITIES; i++)
		fprintf(out, " %llu", (unsigned long long)qos->rates[i].kilobits);
	fprintf(out, "\nwatchdog %s\nwatchdog_us %u\nwatchdog_warn_us %u\nlldp %s",
		on_off(qos->watchdog), qos->storm_us, qos->storm_warning_us,
		qos->host_lldp ? "host" : "firmware");
}
