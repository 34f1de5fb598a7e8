// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The parameters of congestion control, kept as GET_CC_CFG lays them out. */

#include "command.h"
#include "keys.h"

#define VALUE		12
#define SECTION		96
#define CARD_WIDE	0
#define SET_CC_ALG	0x3003

static const struct parameter {
	u16 opcode;
	const char *name;
	u8 offset;
	u8 section;			/* where the request names the port */
	u32 initial;
	u32 highest;			/* 0 if it is not known */
	/* The words that come with the value: where in the request, how many, and where to. */
	struct {
		u8 from, count, offset;
	} table;
} parameters[] = {
	{ 0x1030, "enable_rp", 12, 16, 1, 1 },
	{ 0x1031, "enable_np", 16, 16, 1, 1 },
	{ 0x1032, "init_alpha", 20, 16, 1023 },
	{ 0x1033, "g", 24, 16, 4 },
	{ 0x1034, "ai", 28, 16, 5, 0, { 20, 8, 116 } },
	{ 0x1035, "hai", 32, 16, 50, 0, { 20, 8, 148 } },
	{ 0x1036, "threshold", 36, 16, 3 },
	{ 0x1037, "bytecount", 40, 16, 32767 },
	{ 0x1038, "cnp_opcode", 44, CARD_WIDE, BTH_CNP, 255 },
	{ 0x1039, "cnp_bth_b", 48, CARD_WIDE, 1, 1 },
	{ 0x103a, "cnp_bth_f", 52, CARD_WIDE, 0, 1 },
	{ 0x103b, "cnp_ecn", 56, CARD_WIDE, 0, 3 },
	{ 0x103c, "data_ecn", 60, CARD_WIDE, ECN_CAPABLE, 3 },
	{ 0x103d, "cnp_tx_interval", 64, 16, 0 },
	{ 0x103e, "evt_period_rsttime", 68, CARD_WIDE, 300 },
	{ 0x103f, "cnp_dscp", 72, 16, 48, 63 },
	{ 0x1040, "cnp_pcp", 76, 16, 6, 7 },
	{ 0x1041, "evt_period_alpha", 80, CARD_WIDE, 55 },
	{ 0x1052, "clamp_tgt_rate", 84, 16, 0 },
	{ 0x1053, "max_hai_factor", 88, 16, 9 },
	{ 0x1054, "scale", 92, 16, 12, 0, { 20, 2, 100 } },
	{ 0x3000, "rate_rdc_period", 108, 16, 7 },
	{ 0x3001, "min_dec_factor", 112, 16, 40 },
	{ 0x3002, "rate_th", 180, 40, 1000, 0, { 16, 6, 184 } },
	{ 0x3003, "alg", 208, CARD_WIDE, 0 },
};

void notification_point_changed(struct xsc_model *fn)
{
	put_be(fn->port->dcqcn + CC_ENABLE_NP, 4, fn->set->notification_point);
}

void reaction_point_changed(struct xsc_model *fn)
{
	put_be(fn->port->dcqcn + CC_ENABLE_RP, 4, fn->set->reaction_point);
}

/* No table starts as zeros, so that a driver which does not read before it writes shows. */
void dcqcn_reset(struct port *port)
{
	for (const struct parameter *p = parameters; p < parameters + ARRAY_SIZE(parameters); p++) {
		put_be(port->dcqcn + p->offset, 4, p->initial);
		for (u32 i = 0; i < p->table.count; i++)
			put_be(port->dcqcn + p->table.offset + 4 * i, 4, (i + 2) * p->initial);
	}
	notification_point_changed(port_pf(port));
	reaction_point_changed(port_pf(port));
}

static void store(const struct request *req, const struct parameter *p, struct port *port)
{
	memcpy(port->dcqcn + p->offset, req->in + VALUE, 4);
	if (req->in_length >= p->table.from + 4U * p->table.count)
		memcpy(port->dcqcn + p->table.offset, req->in + p->table.from, 4 * p->table.count);
}

u8 set_cc_parameter(struct request *req)
{
	const struct parameter *p = parameters;
	struct xsc_model *fn = req->fn;
	u32 value = arg(req, VALUE, 4);

	while (p->opcode != req->opcode)
		p++;
	if (p->opcode == SET_CC_ALG && !fn->chip->diamond)
		return fn->set->unsupported_status;
	if (p->section != CARD_WIDE && !own_mac_port(req, p->section, 4))
		return STATUS_BAD_PARAM;
	if (p->highest && value > p->highest)
		return reject(req, "%u does not fit the field", value);
	for (u32 i = 0; i < MAX_PORTS; i++) {
		struct port *port = fn->card->ports[i];

		if (port == fn->port || (port && p->section == CARD_WIDE))
			store(req, p, port);
	}
	return STATUS_OK;
}

u8 get_cc_parameters(struct request *req)
{
	struct xsc_model *fn = req->fn;

	if (req->version > 1 && !fn->chip->diamond)
		return STATUS_NOT_SUPPORTED;
	if (!own_mac_port(req, SECTION, 4))
		return STATUS_BAD_PARAM;
	memcpy(req->out + VALUE, fn->port->dcqcn + VALUE, CC_SIZE - VALUE);
	reply(req, 8, 4, arg(req, 8, 4));
	reply(req, SECTION, 4, mac_port(fn));
	return STATUS_OK;
}

void get_congestion(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	for (const struct parameter *p = parameters; p < parameters + ARRAY_SIZE(parameters); p++) {
		fprintf(out, "%s%s %u", p == parameters ? "" : "\n", p->name,
			cc_value(fn->port, p->offset));
		for (u32 i = 0; i < p->table.count; i++)
			fprintf(out, " %u", cc_value(fn->port, p->table.offset + 4 * i));
	}
}
