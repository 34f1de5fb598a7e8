// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware's LLDP agent, which works until the host takes over. */

#include "command.h"

#define SET_LLDP_STATUS		0x1501
#define ETHERTYPE_LLDP		0x88cc
#define NEAREST_BRIDGE		0x0180c200000e
#define TIME_TO_LIVE		120

enum { SUBJECT_OWNER = 1, SUBJECT_DCBX };
enum { TLV_CHASSIS = 1, TLV_PORT, TLV_TIME_TO_LIVE };
enum { PORT_BY_MAC = 3, CHASSIS_BY_MAC };

u8 lldp_status(struct request *req)
{
	u32 value = arg(req, 8, 4), subject = arg(req, 12, 1);
	struct qos *qos = &req->fn->port->qos;

	if (subject == SUBJECT_DCBX)
		return STATUS_OK;
	if (subject != SUBJECT_OWNER || value > 1)
		return reject(req, "bad sub_type or os_handle_lldp");
	if (req->opcode == SET_LLDP_STATUS)
		qos->host_lldp = value;
	reply(req, 8, 4, qos->host_lldp);
	return STATUS_OK;
}

bool lldp_agent_takes(const struct port *port, const struct packet *packet)
{
	return !port->qos.host_lldp && packet->ethertype == ETHERTYPE_LLDP &&
	       get_be(packet->frame, MAC_SIZE) == NEAREST_BRIDGE;
}

static u8 *put_tlv(u8 *next, u32 type, u32 size, u64 value)
{
	put_be(next, 2, type << 9 | size);
	put_be(next + 2, size, value);
	return next + 2 + size;
}

static void advertise(struct port *port)
{
	u64 mac = get_be(port_pf(port)->factory_mac, MAC_SIZE);
	u8 frame[ETH_MIN_FRAME] = {}, *next = frame + ETH_HEADER;
	struct packet packet;

	put_be(frame, MAC_SIZE, NEAREST_BRIDGE);
	put_be(frame + MAC_SIZE, MAC_SIZE, mac);
	put_be(next - 2, 2, ETHERTYPE_LLDP);
	next = put_tlv(next, TLV_CHASSIS, 1 + MAC_SIZE, (u64)CHASSIS_BY_MAC << 48 | mac);
	next = put_tlv(next, TLV_PORT, 1 + MAC_SIZE, (u64)PORT_BY_MAC << 48 | mac);
	put_tlv(next, TLV_TIME_TO_LIVE, 2, TIME_TO_LIVE);
	packet_parse(&packet, frame, sizeof(frame));
	cable_send(port, &packet);
}

void lldp_run(struct port *port)
{
	u64 period = port->set.lldp_period_ms * MS;

	if (!period)
		return;
	if (port->now >= port->lldp_sent_at + period) {
		port->lldp_sent_at = port->now;
		if (port->link_up && !port->qos.host_lldp)
			advertise(port);
	}
	port_wake_at(port, port->lldp_sent_at + period);
}
