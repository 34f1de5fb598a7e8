// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the two halves of a reliable connection share. */

#include "queues.h"

void rc_send(struct qp *qp, u8 *frame, const u8 *payload_end)
{
	struct packet packet;

	packet_finish(&packet, frame, payload_end);
	qp_count_bytes(qp, &packet, true);
	congestion_sent(qp, packet.roce.payload_length);
	switch_send_roce(qp->object.owner, &packet, qp->loopback ? ROUTE_LOOPBACK : ROUTE_RC);
}

void rc_send_headers(struct qp *qp, const struct path *path, struct roce roce)
{
	u8 frame[128];

	roce.qpn = qp->remote_qpn;
	rc_send(qp, frame, packet_begin(frame, path, &roce));
}

static bool is_from_peer(const struct qp *qp, const struct packet *packet)
{
	u32 size = packet->address_size;

	return packet->ipv6 == qp->path.ipv6 && !memcmp(packet->source, qp->path.dip, size) &&
	       !memcmp(packet->source + size, qp->path.sip, size);
}

void rc_receive(struct xsc_model *fn, const struct packet *packet)
{
	const struct roce *roce = &packet->roce;
	struct qp *qp = object_find(fn, OBJ_QP, roce->qpn);

	if (qp && (qp->type != QP_RC || !qp_receives(qp) || !is_from_peer(qp, packet)))
		qp = NULL;
	if (roce->opcode == BTH_CNP) {
		congestion_notified(fn, qp);
		return;
	}
	if (!qp || roce->opcode > BTH_LAST_RC)
		return;

	qp_count_bytes(qp, packet, false);
	if ((packet->traffic_class & ECN_CE) == ECN_CE)
		congestion_marked(qp);
	if (bth_is_response(roce->opcode))
		requester_receive(qp, roce);
	else
		responder_receive(qp, roce);
}
