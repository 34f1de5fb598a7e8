// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The memory of the module in the cage: SFF-8472, SFF-8636 or CMIS. */

#include "command.h"

#define REGISTER_MCIA		0x9014
#define MAX_READ		32
#define I2C_MAIN		0x50
#define I2C_DIAGNOSTICS		0x51
#define MAP_SIZE		256
#define UPPER_HALF		128
#define READ_FAILED		1

#define WAVELENGTH_NM		850
#define CONNECTOR_LC		0x07
#define CONNECTOR_MPO		0x0c
#define CONNECTOR_FIXED		0x23
/* The rate is too high for its first field, and 25.75 GBd in the second. */
#define RATE_ELSEWHERE		0xff
#define RATE_25G		103

enum sensor { TEMPERATURE, VOLTAGE, BIAS, TX_POWER, RX_POWER, SENSORS };

/* In 1/256 degree, 100 uV, 2 uA and 0.1 uW: the high and low alarm, then the warnings. */
static const int thresholds[SENSORS][4] = {
	[TEMPERATURE] = { 75 * 256, -5 * 256, 70 * 256, 0 },
	[VOLTAGE] = { 36300, 29700, 34650, 31350 },
	[BIAS] = { 6000, 1000, 5500, 1500 },
	[TX_POWER] = { 34674, 724, 17378, 1445 },
	[RX_POWER] = { 34674, 372, 17378, 933 },
};

static int reading(const struct settings *set, enum sensor sensor)
{
	const int readings[SENSORS] = {
		set->module_celsius * 256, 33000, 3500, 8000, set->module_rx_uw * 10,
	};

	return readings[sensor];
}

static void put_readings(u8 *field, const struct settings *set, enum sensor sensor, u32 lanes)
{
	for (u32 lane = 0; lane < lanes; lane++)
		put_be(field + 2 * lane, 2, reading(set, sensor));
}

/* @offsets says where each sensor's are. */
static void put_thresholds(u8 *map, const u8 *offsets)
{
	for (enum sensor sensor = 0; sensor < SENSORS; sensor++)
		for (u32 i = 0; i < 4; i++)
			put_be(map + offsets[sensor] + 2 * i, 2, thresholds[sensor][i]);
}

/* The thresholds that are crossed, with the first in bit 3. */
static u8 alarms(const struct settings *set, enum sensor sensor)
{
	const int *limits = thresholds[sensor];
	int value = reading(set, sensor);

	return (value > limits[0]) << 3 | (value < limits[1]) << 2 | (value > limits[2]) << 1 |
	       (value < limits[3]);
}

static void put_text(u8 *field, u32 size, const char *text)
{
	memcpy(memset(field, ' ', size), text, strlen(text));
}

/* In all three maps the revision follows the part number, and the date the serial number. */
static void put_label(u8 *vendor, u8 *part, u8 *serial, const char *name)
{
	put_text(vendor, 16, "XSC MODEL");
	put_text(part, 16, name);
	put_text(part + 16, 2, "A1");
	put_text(serial, 16, "M0000001");
	put_text(serial + 16, 8, "260101");
}

static void put_checksum(u8 *map, u32 first, u32 at)
{
	while (first < at)
		map[at] += map[first++];
}

static void sfp_identity(u8 *map)
{
	memcpy(map, (u8 []) { 0x03, 0x04, CONNECTOR_LC }, 3);
	map[11] = 0x06;				/* 64B/66B */
	map[12] = RATE_ELSEWHERE;
	map[36] = 0x02;				/* 25GBASE-SR */
	put_label(map + 20, map + 40, map + 68, "SFP28-SR");
	put_text(map + 58, 2, "");
	put_be(map + 60, 2, WAVELENGTH_NM);
	map[66] = RATE_25G;
	map[92] = 0x68;				/* calibrated diagnostics */
	map[93] = 0x80;				/* with alarms */
	map[94] = 0x08;				/* revision 12 of the standard */
	put_checksum(map, 0, 63);
	put_checksum(map, 64, 95);
}

static void sfp_diagnostics(u8 *map, const struct settings *set)
{
	put_thresholds(map, (u8 []) { 0, 8, 16, 24, 32 });
	put_checksum(map, 0, 95);
	for (enum sensor sensor = 0; sensor < SENSORS; sensor++) {
		u32 byte = sensor / 4, shift = 6 - 2 * (sensor % 4);

		put_readings(map + 96 + 2 * sensor, set, sensor, 1);
		map[112 + byte] |= alarms(set, sensor) >> 2 << shift;
		map[116 + byte] |= (alarms(set, sensor) & 3) << shift;
	}
}

static void qsfp_identity(u8 *map, bool copper)
{
	map[128] = map[0];
	map[130] = copper ? CONNECTOR_FIXED : CONNECTOR_MPO;
	map[131] = 0x80;			/* see byte 192 */
	map[139] = 0x05;			/* 64B/66B */
	map[140] = RATE_ELSEWHERE;
	map[146] = copper ? 2 : 50;		/* length */
	map[147] = copper ? 0xa0 : 0;		/* passive, or a VCSEL */
	put_label(map + 148, map + 168, map + 196, copper ? "QSFP28-CR4" : "QSFP28-SR4");
	put_be(map + 186, 2, copper ? 0 : WAVELENGTH_NM * 20);
	map[192] = copper ? 0x0b : 0x02;	/* 100GBASE-CR4 or -SR4 */
	map[220] = copper ? 0 : 0x3c;		/* the sensors that it has */
	map[222] = RATE_25G;
	put_checksum(map, 128, 191);
	put_checksum(map, 192, 223);
}

static bool qsfp_page(u8 *map, const struct settings *set, u32 page)
{
	bool copper = set->module == MODULE_COPPER;

	memcpy(map, (u8 []) { 0x11, 0x07, copper ? BIT(2) : 0 }, 3);	/* bit 2: no pages */
	if (!page)
		qsfp_identity(map, copper);
	if (copper)
		return !page;
	map[6] = alarms(set, TEMPERATURE) << 4;
	memset(map + 9, alarms(set, RX_POWER) * 0x11, 2);
	put_readings(map + 22, set, TEMPERATURE, 1);
	put_readings(map + 26, set, VOLTAGE, 1);
	put_readings(map + 34, set, RX_POWER, 4);
	put_readings(map + 42, set, BIAS, 4);
	put_readings(map + 50, set, TX_POWER, 4);
	if (page == 3)
		put_thresholds(map, (u8 []) { 128, 144, 184, 192, 176 });
	return page <= 3;
}

static bool cmis_page(u8 *map, const struct settings *set, u32 page)
{
	memcpy(map, (u8 []) { 0x18, 0x50, 0, 0x06 }, 4);		/* revision 5.0, ready */
	for (u32 i = 0; i < 4; i++)
		map[9] |= (alarms(set, TEMPERATURE) >> (3 - i) & 1) << i;
	put_readings(map + 14, set, TEMPERATURE, 1);
	put_readings(map + 16, set, VOLTAGE, 1);
	map[85] = 0x01;				/* multimode fibre */

	switch (page) {
	case 0x00:
		map[128] = map[0];
		put_label(map + 129, map + 148, map + 166, "QSFP-DD-SR8");
		map[203] = CONNECTOR_MPO;
		put_checksum(map, 128, 222);
		return true;
	case 0x01:
		put_be(map + 138, 2, WAVELENGTH_NM * 20);
		put_be(map + 159, 2, 0x0307);	/* the sensors that it has */
		put_checksum(map, 130, 255);
		return true;
	case 0x02:
		put_thresholds(map, (u8 []) { 128, 136, 184, 176, 192 });
		put_checksum(map, 128, 255);
		return true;
	case 0x11:
		for (u32 i = 0; i < 4; i++)
			map[149 + i] = alarms(set, RX_POWER) >> (3 - i) & 1 ? 0xff : 0;
		put_readings(map + 154, set, TX_POWER, 8);
		put_readings(map + 170, set, BIAS, 8);
		put_readings(map + 186, set, RX_POWER, 8);
		return true;
	default:
		return page == 0x10;
	}
}

/* Fills in both halves. False if the module has no such address or page. */
static bool module_map(u8 *map, const struct settings *set, u32 address, u32 page)
{
	if (set->module == MODULE_SFP) {
		if (address == I2C_MAIN)
			sfp_identity(map);
		else
			sfp_diagnostics(map, set);
		return !page;
	}
	if (set->module == MODULE_NONE || address != I2C_MAIN)
		return false;
	return (set->module == MODULE_CMIS ? cmis_page : qsfp_page)(map, set, page);
}

u8 access_register(struct request *req)
{
	u32 address = arg(req, 18, 1), offset = arg(req, 20, 1), count = arg(req, 21, 1);
	u32 page = offset + count > UPPER_HALF ? arg(req, 19, 1) : 0;
	u8 map[MAP_SIZE] = {};

	if (arg(req, 10, 2) != REGISTER_MCIA)
		return req->fn->set->unsupported_status;
	if (!own_mac_port(req, 16, 1))
		return STATUS_BAD_PARAM;
	if (count > MAX_READ || offset + count > MAP_SIZE)
		return reject(req, "a read of %u bytes at offset %u", count, offset);
	memcpy(req->out + 16, req->in + 16, 6);
	if ((address == I2C_MAIN || address == I2C_DIAGNOSTICS) &&
	    module_map(map, req->fn->set, address, page))
		memcpy(req->out + 22, map + offset, count);
	else
		reply(req, 17, 1, READ_FAILED);
	return STATUS_OK;
}
