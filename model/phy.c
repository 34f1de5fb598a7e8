// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Link modes, FEC and the LED. The link partner is made of settings. */

#include "command.h"

#define CONNECTOR_FIBRE		3
#define CONNECTOR_DIRECT	5
#define CONNECTOR_NONE		0xef
#define MODE_AUTONEG		6
#define MODE_FIBRE		10
#define SUPPORTED_SPEEDS	48
#define ADVERTISED_SPEEDS	64
#define CODE_25G		2
#define LED_STOP		0xff

enum { FEC_NONE = 1, FEC_AUTO = 2, FEC_OFF = 4, FEC_RS = 8, FEC_BASE_R = 16 };

enum {
	REASON_MODULE = 1,
	REASON_NO_COMMON_MODE = 8,
	REASON_BASE_R_UNLOCKED = 21,
	REASON_RS_UNLOCKED = 22,
	REASON_NO_BLOCK_LOCK = 25,
	REASON_RATE = 27,
};

/* By speed code. The modes are ethtool's. */
static const struct {
	u32 megabits;
	u8 copper, optical;
} speeds[] = {
	[1] = { 10000, 42, 43 }, { 25000, 31, 33 }, { 40000, 24, 25 }, { 50000, 54, 53 },
	{ 50000, 34, 40 }, { 100000, 59, 58 }, { 100000, 38, 37 }, { 200000, 66, 63 },
	{ 200000, 66, 63 }, { 400000, 73, 70 }, { 400000, 89, 86 },
};

static bool is_known_speed(u32 code)
{
	return code && code < ARRAY_SIZE(speeds);
}

static u32 top_code(const struct port *port)
{
	return port->set.link_speed == SPEED_OF_CHIP ? chips[port->set.chip].link_speed :
						       port->set.link_speed;
}

/* A set of speeds has a bit for each code. */
static u32 supported_speeds(const struct port *port)
{
	return is_known_speed(top_code(port)) ? BIT(top_code(port) + 1) - 2 : 0;
}

static u32 speeds_of(u32 megabits)
{
	u32 codes = 0;

	for (u32 code = 1; code < ARRAY_SIZE(speeds); code++)
		codes |= (speeds[code].megabits == megabits) << code;
	return codes;
}

static u32 common_speeds(const struct port *port)
{
	const struct phy *phy = &port->phy;
	u32 own = phy->forced_megabits ? speeds_of(phy->forced_megabits) : ~phy->withheld;
	u32 partner = port->set.partner_megabits;

	return supported_speeds(port) & own & (partner ? speeds_of(partner) : UINT32_MAX);
}

static u32 speed_code(const struct port *port)
{
	if (!supported_speeds(port))
		return top_code(port);
	return common_speeds(port) ? 31 - __builtin_clz(common_speeds(port)) : 0;
}

u32 link_megabits(const struct port *port)
{
	return speeds[is_known_speed(speed_code(port)) ? speed_code(port) : CODE_25G].megabits;
}

/* 0 if it follows this port. */
static u32 partner_fec(const struct port *port)
{
	return port->set.partner_fec ? FEC_AUTO << port->set.partner_fec : 0;
}

static u32 own_fec(const struct port *port)
{
	u32 fec = port->phy.fec ?: FEC_AUTO;

	if (fec == FEC_AUTO)
		return partner_fec(port) ?: FEC_RS;
	return fec == FEC_NONE ? FEC_OFF : fec;
}

u32 phy_fault(const struct port *port)
{
	u32 fec = own_fec(port);

	if (port->set.module == MODULE_NONE)
		return REASON_MODULE;
	if (!port->set.link)
		return port->set.link_down_reason;
	if (supported_speeds(port) && !common_speeds(port))
		return port->phy.forced_megabits ? REASON_RATE : REASON_NO_COMMON_MODE;
	if (!partner_fec(port) || partner_fec(port) == fec)
		return 0;
	return fec == FEC_RS ? REASON_RS_UNLOCKED :
	       fec == FEC_BASE_R ? REASON_BASE_R_UNLOCKED : REASON_NO_BLOCK_LOCK;
}

static void phy_change(struct port *port, struct phy phy)
{
	u32 code = speed_code(port);
	bool was_up = port->link_up;

	port->phy = phy;
	link_update(port);
	if (was_up && port->link_up && code != speed_code(port))
		port_announce(port, EVENT_LINK);
}

void phy_reset(struct port *port)
{
	phy_change(port, (struct phy) {});
}

void phy_print(const struct port *port, FILE *out)
{
	const struct phy *phy = &port->phy;

	fprintf(out, "autoneg %s\nspeed %u\nadvertised %#x\nfec %u\nled %s\n",
		on_off(!phy->forced_megabits), link_megabits(port),
		supported_speeds(port) & ~phy->withheld, phy->fec ?: FEC_AUTO,
		on_off(phy->led_blinks));
}

static u32 mode_of(const struct port *port, u32 code)
{
	return port->set.module > MODULE_COPPER ? speeds[code].optical : speeds[code].copper;
}

/* The byte that holds a mode's bit, in a pair of big-endian words. */
static u32 mode_byte(u32 mode)
{
	return mode / 64 * 8 + 7 - mode % 64 / 8;
}

static void put_modes(struct request *req, u32 offset, u32 codes)
{
	for (u32 code = 1; code < ARRAY_SIZE(speeds); code++) {
		u32 mode = mode_of(req->fn->port, code);

		if (codes & BIT(code))
			req->out[offset + mode_byte(mode)] |= BIT(mode % 8);
	}
}

static u32 take_modes(const struct request *req, u32 offset)
{
	u32 codes = 0;

	for (u32 code = 1; code < ARRAY_SIZE(speeds); code++) {
		u32 mode = mode_of(req->fn->port, code);

		if (req->in[offset + mode_byte(mode)] & BIT(mode % 8))
			codes |= BIT(code);
	}
	return codes;
}

u8 query_link_info(struct request *req)
{
	const struct port *port = req->fn->port;
	bool autoneg = !port->phy.forced_megabits;
	u32 module = port->set.module;

	reply(req, 8, 1, vport_is_up(req->fn));
	reply(req, 9, 1, module == MODULE_NONE ? CONNECTOR_NONE :
			 module == MODULE_COPPER ? CONNECTOR_DIRECT : CONNECTOR_FIBRE);
	reply(req, 10, 1, 1);
	reply(req, 11, 1, autoneg);
	reply(req, 12, 4, speed_code(port));
	reply(req, 16, 8, BIT(MODE_AUTONEG) | BIT(MODE_FIBRE));
	reply(req, 24, 8, autoneg << MODE_AUTONEG | BIT(MODE_FIBRE));
	put_modes(req, SUPPORTED_SPEEDS, supported_speeds(port));
	put_modes(req, ADVERTISED_SPEEDS, supported_speeds(port) & ~port->phy.withheld);
	return STATUS_OK;
}

/* A user can ask for a speed that the port lacks, so that is no complaint. */
u8 modify_link_info(struct request *req)
{
	u32 autoneg = arg(req, 11, 1), megabits = arg(req, 12, 4);
	struct port *port = req->fn->port;
	struct phy phy = port->phy;
	u32 wanted;

	if (autoneg > 1)
		return reject(req, "autoneg is neither 0 nor 1");
	if (!autoneg && is_known_speed(megabits) && megabits != 10)
		return reject(req, "linkspeed %u is a code, not Mb/s", megabits);
	if ((arg(req, 16, 8) || arg(req, 24, 8) || arg(req, 32, 8) || arg(req, 40, 8)) &&
	    unheard_of(req, "other bitmaps than the two of speeds"))
		return STATUS_BAD_PARAM;
	wanted = autoneg ? take_modes(req, ADVERTISED_SPEEDS) : speeds_of(megabits);
	if (!(wanted & supported_speeds(port)))
		return STATUS_BAD_PARAM;
	phy.forced_megabits = autoneg ? 0 : megabits;
	if (autoneg)
		phy.withheld = supported_speeds(port) & ~wanted;
	phy_change(port, phy);
	return STATUS_OK;
}

u8 query_link_reason(struct request *req)
{
	reply(req, 8, 4, phy_fault(req->fn->port));
	return STATUS_OK;
}

u8 query_fec(struct request *req)
{
	const struct port *port = req->fn->port;

	reply(req, 8, 4, port->link_up ? own_fec(port) : FEC_NONE);
	reply(req, 12, 4, port->phy.fec ?: FEC_AUTO);
	return STATUS_OK;
}

u8 modify_fec(struct request *req)
{
	struct phy phy = req->fn->port->phy;

	phy.fec = arg(req, 8, 4);
	if (__builtin_popcount(phy.fec) != 1 || phy.fec > FEC_BASE_R)
		return STATUS_BAD_PARAM;
	phy_change(req->fn->port, phy);
	return STATUS_OK;
}

u8 set_led(struct request *req)
{
	u32 number = arg(req, 8, 1);

	if (number != LED_STOP && number != req->fn->set->pf_id)
		return reject(req, "port %u is not this PF's number", number);
	req->fn->port->phy.led_blinks = number != LED_STOP;
	return STATUS_OK;
}
