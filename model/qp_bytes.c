// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The one figure that the card keeps for each QP. */

#include "command.h"
#include "keys.h"
#include "queues.h"

#define MAX_QPS		128
#define NUMBERS		12
#define COUNTS		524
#define TIME_STAMP	1036
#define CLOCK_TICK_NS	10

void qp_count_bytes(struct qp *qp, const struct packet *packet, bool sent)
{
	u32 counted = qp->object.owner->set->qp_bytes_of;

	if (sent || counted == QP_BYTES_BOTH)
		qp->bytes += counted == QP_BYTES_FRAMES ? packet->length :
							  packet->roce.payload_length;
}

u8 query_qp_bytes(struct request *req)
{
	u32 count = arg(req, 8, 4);

	if (count > MAX_QPS)
		return reject(req, "%u QPs are more than %u", count, MAX_QPS);
	memcpy(req->out + 8, req->in + 8, COUNTS - 8);
	for (u32 i = 0; i < count; i++) {
		const struct qp *qp = object_named(req->fn, OBJ_QP, arg(req, NUMBERS + 4 * i, 4),
						   req->name);

		if (!qp)
			return STATUS_INVAL_RES;
		reply(req, COUNTS + 4 * i, 4, qp->bytes);
	}
	reply(req, TIME_STAMP, 4, req->fn->port->now / CLOCK_TICK_NS);
	return STATUS_OK;
}

static struct qp *find_rc_qp(const struct xsc_model *fn, u32 number)
{
	struct qp *qp = object_find(fn, OBJ_QP, number);

	return qp && qp->type == QP_RC ? qp : NULL;
}

bool set_qp_bytes(struct xsc_model *fn, const struct model_key *key, char *text,
		  struct xsc_model_error *err)
{
	char *which = trim(strsep(&text, ":="));
	u64 first = 0, last = MAX_OBJECTS - 1;
	bool found = false;

	if (!text)
		return refuse(err, "give QP:VALUE or QP:+RISE, where QP is a number or \"all\"");
	if (strcmp(which, "all")) {
		if (!parse_number(which, 0, last, &first, err))
			return false;
		last = first;
	}
	for (u32 number = first; number <= last; number++) {
		struct qp *qp = find_rc_qp(fn, number);
		u64 bytes;

		if (!qp)
			continue;
		bytes = qp->bytes;
		if (!parse_preset(text, UINT32_MAX, &bytes, err))
			return false;
		qp->bytes = bytes;
		found = true;
	}
	return found || refuse(err, "the function has no such RC QP");
}

void get_qp_bytes(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const char *separator = "";

	for (u32 number = 0; number < MAX_OBJECTS; number++) {
		const struct qp *qp = find_rc_qp(fn, number);

		if (!qp)
			continue;
		fprintf(out, "%s%u %u", separator, number, qp->bytes);
		separator = "\n";
	}
}
