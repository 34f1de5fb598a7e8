// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating and destroying queue pairs, and their doorbells. */

#include "command.h"
#include "queues.h"

#define DESCRIPTION_SIZE	24
#define FIRST_RC_QPN		0x123
#define RAW_RQ_NUMBERS		0x400
/* What stands in log_sq_sz when there is no send queue. */
#define LOG_NO_SQ		7
#define ANY_OUT_PORT		0xff

static bool size_queue(struct request *req, struct work_queue *queue, u32 log_size, u32 segments)
{
	queue->segments = segments;
	queue->entries = log_size < 24 ? BIT(log_size) / segments : 0;
	if (!queue->entries || queue->entries > BIT(req->fn->set->log_queue_depth))
		return !reject(req, "a queue of 2^%u segments, %u to a WQE", log_size, segments);
	return true;
}

static u32 queue_bytes(const struct work_queue *queue)
{
	return queue->entries * queue->segments * SEGMENT_SIZE;
}

static bool size_queues(struct request *req, u32 at, struct qp *qp)
{
	struct xsc_model *fn = req->fn;
	u32 pages = arg(req, at + 2, 2), log_sq = arg(req, at + 5, 1), log_rq = arg(req, at + 6, 1);
	u32 rq_segments = fn->chip->diamond && qp->type != QP_RC ? 4 : fn->set->recv_segments;

	if (qp_is_raw(qp) && (qp->type == QP_RAW ? log_sq : log_rq))
		return !reject(req, "a raw QP works in one direction only");
	if (log_rq && !size_queue(req, &qp->rq, log_rq, rq_segments))
		return false;
	if (qp->rq.entries * rq_segments > BIT(fn->chip->receive.index_bits - 1))
		return !reject(req, "the receive queue is over half its doorbell's range");
	if (qp->type == QP_RC && log_rq && qp->rq.entries < send_segments(fn))
		return !reject(req, "an RC receive queue needs %u WQEs", send_segments(fn));

	qp->sq.offset = queue_bytes(&qp->rq);
	if (qp->type == QP_RAW || (log_sq == LOG_NO_SQ && pages * PAGE_SIZE == qp->sq.offset))
		qp->sq.entries = 0;
	else if (!size_queue(req, &qp->sq, log_sq, send_segments(fn)))
		return false;
	if (qp->sq.entries * qp->sq.segments > BIT(fn->chip->send.index_bits - 1))
		return !reject(req, "the send queue is over half its doorbell's range");
	if (pages * PAGE_SIZE < qp->sq.offset + queue_bytes(&qp->sq))
		return !reject(req, "%u pages do not hold the queues", pages);
	return page_list_ok(req, at + DESCRIPTION_SIZE, pages, PAGE_SIZE);
}

static u8 check_cq(struct request *req, const struct work_queue *queue)
{
	const struct cq *cq;

	if (!queue->entries)
		return STATUS_OK;
	cq = object_named(req->fn, OBJ_CQ, queue->cqn, req->name);
	if (!cq)
		return STATUS_INVAL_RES;
	if (cq->pages_missing)
		return reject(req, "CQ %#x still lacks pages", queue->cqn);
	return STATUS_OK;
}

/* Checks the description at offset @at, and fills in @qp from it. */
static u8 describe(struct request *req, u32 at, struct qp *qp)
{
	struct xsc_model *fn = req->fn;
	u32 page_shift = arg(req, at + 18, 1);

	*qp = (struct qp) {
		.type = arg(req, at + 4, 1),
		.pdn = arg(req, at + 8, 4),
		.sq.cqn = arg(req, at + 12, 2),
		.rq.cqn = arg(req, at + 14, 2),
	};
	if (qp->type > QP_RAW && qp->type != QP_RAW_TSO && qp->type != QP_RAW_TX)
		return reject(req, "qp_type %u is not for this driver", qp->type);
	if (!qp_is_raw(qp) && (!has_feature(fn, FEATURE_RDMA) ||
			       (qp->type == QP_MAD && !has_feature(fn, FEATURE_RDMA_CM))))
		return reject(req, "the capabilities do not offer qp_type %u", qp->type);
	if (!qp_is_raw(qp) && arg(req, at, 2) != (qp->type == QP_MAD ? 1 : 0))
		return reject(req, "input_qpn is 1 for QP1 and 0 for RC");
	if (arg(req, at + 7, 1) || arg(req, at + 19, 5) || (page_shift && page_shift != 12))
		return reject(req, "bad dma_direct, page_shift or reserved bytes");
	if (!own_function(req, at + 16) || !size_queues(req, at, qp))
		return STATUS_BAD_PARAM;
	if (!qp_is_raw(qp) && !object_named(fn, OBJ_PD, qp->pdn, req->name))
		return STATUS_INVAL_RES;
	return check_cq(req, &qp->sq) ?: check_cq(req, &qp->rq);
}

static void cq_use(struct xsc_model *fn, const struct work_queue *queue, int change)
{
	struct cq *cq = object_find(fn, OBJ_CQ, queue->cqn);

	if (cq && queue->entries && (change > 0 || cq->users))
		cq->users += change;
}

static void use_resources(struct qp *qp, int change)
{
	struct xsc_model *fn = qp->object.owner;

	cq_use(fn, &qp->sq, change);
	cq_use(fn, &qp->rq, change);
	if (!qp_is_raw(qp))
		pd_use(fn, qp->pdn, change);
}

/* The first of @run free numbers in the range of this type of QP. */
static u32 find_numbers(struct xsc_model *fn, enum qp_type type, u32 run)
{
	const struct settings *set = fn->set;
	u32 first = FIRST_RAW_QPN, end = MAX_OBJECTS;

	if (fn->live[OBJ_QP] + run > set->qp_limit || (type == QP_MAD && fn->mad_qp))
		return NO_NUMBER;
	if (type == QP_RC)
		return number_find(fn, OBJ_QP, 2, FIRST_RC_QPN, FIRST_RAW_QPN);
	if (type == QP_MAD) {
		first = set->mad_qpn;
	} else if (type == QP_RAW) {
		first = set->rss_base + !set->low_numbers * 3;
		end = set->rss_base + RAW_RQ_NUMBERS;
	}
	return bitmap_find(fn->card->numbers_used[OBJ_QP], first, end, run);
}

static void add_qp(struct request *req, u32 at, const struct qp *description, u32 number)
{
	struct xsc_model *fn = req->fn;
	struct qp *qp = object_add(fn, OBJ_QP, number, sizeof(*qp));
	struct object object = qp->object;

	*qp = *description;
	qp->object = object;
	qp->pages = page_list_copy(req, at + DESCRIPTION_SIZE, arg(req, at + 2, 2));
	qp_enter(qp, QP_RESET);
	qp->bytes = fn->set->qp_bytes_start;
	use_resources(qp, 1);
	if (qp->type == QP_MAD)
		fn->mad_qp = qp;
}

u8 create_qp(struct request *req)
{
	struct qp description;
	u8 status = describe(req, 8, &description);
	u32 number;

	if (status)
		return status;
	number = find_numbers(req->fn, description.type, 1);
	if (number == NO_NUMBER)
		return STATUS_NO_QPN;
	add_qp(req, 8, &description, number);
	reply(req, 8, 4, number);
	return STATUS_OK;
}

static u32 next_description(const struct request *req, u32 at)
{
	return at + DESCRIPTION_SIZE + 8 * arg(req, at + 2, 2);
}

u8 create_multi_qp(struct request *req)
{
	u32 count = arg(req, 8, 2), at = 16, first;
	struct qp description;

	if (!count || arg(req, 10, 1) != QP_RAW || arg(req, 12, 4) != req->in_length)
		return reject(req, "bad count, qp_type or length field");
	for (u32 i = 0; i < count; i++, at = next_description(req, at)) {
		u8 status = describe(req, at, &description);

		if (status)
			return status;
		if (description.type != QP_RAW)
			return reject(req, "description %u has another qp_type", i);
	}

	first = find_numbers(req->fn, QP_RAW, count);
	if (first == NO_NUMBER)
		return STATUS_NO_QPN;
	at = 16;
	for (u32 i = 0; i < count; i++, at = next_description(req, at)) {
		describe(req, at, &description);
		add_qp(req, at, &description, first + i);
	}
	reply(req, 8, 4, first);
	return STATUS_OK;
}

void qp_free(struct qp *qp)
{
	qp_enter(qp, QP_RESET);
	use_resources(qp, -1);
	if (qp->type == QP_MAD)
		qp->object.owner->mad_qp = NULL;
	free(qp->pages);
	object_free(&qp->object, OBJ_QP);
}

u8 destroy_qp(struct request *req)
{
	struct qp *qp = object_named(req->fn, OBJ_QP, arg(req, 8, 4), req->name);

	if (!qp)
		return STATUS_INVAL_RES;
	/* Only a finished 2RST stops its DMA. */
	if (qp->state != QP_RESET)
		complain_in_use(req->fn, "QP", qp->object.number);
	qp_free(qp);
	return STATUS_OK;
}

u8 modify_raw_qp(struct request *req)
{
	struct xsc_model *fn = req->fn;
	struct qp *qp = object_named(fn, OBJ_QP, arg(req, 16, 2), req->name);

	if (!qp)
		return STATUS_INVAL_RES;
	if (!qp_is_raw(qp) || !qp->sq.entries)
		return reject(req, "QP %#x is not a raw send queue", qp->object.number);
	if (arg(req, 8, 1) != fn->set->pcie_no ||
	    (arg(req, 24, 1) != fn->set->pf_id && arg(req, 24, 1) != ANY_OUT_PORT))
		return reject(req, "pcie_no or qp_out_port is not this function's");
	if (arg(req, 23, 1) >= PRIORITIES)
		return reject(req, "there is no such priority");
	if (!own_function(req, 20))
		return STATUS_BAD_PARAM;
	qp->attached = true;
	return STATUS_OK;
}

static bool takes_doorbell(const struct qp *qp, bool send)
{
	if (send)
		return qp->state == QP_RTS || qp->state == QP_SQD;
	return qp->state != QP_ERR && (qp->state != QP_RESET || qp_is_raw(qp));
}

void qp_doorbell(struct qp *qp, bool send, u32 index)
{
	struct xsc_model *fn = qp->object.owner;
	struct work_queue *queue = send ? &qp->sq : &qp->rq;
	u32 width = send ? fn->chip->send.index_bits : fn->chip->receive.index_bits;
	u32 advance = low_bits(index - queue->posted * queue->segments, width);
	const char *which = send ? "send" : "receive";

	if (send && qp_is_raw(qp) && qp->state != QP_ERR && (qp->state != QP_RTS || !qp->attached))
		complain(fn, "QP %#x: send doorbell before MODIFY_RAW_QP and RTR2RTS",
			 qp->object.number);
	if (!takes_doorbell(qp, send))
		return;
	if (!queue->entries || advance % queue->segments ||
	    advance / queue->segments > queue->entries - (queue->posted - queue->completed)) {
		complain(fn, "QP %#x: %s index %#x, with %u of %u WQEs done in a ring of %u",
			 qp->object.number, which, index, queue->completed, queue->posted,
			 queue->entries);
		qp_fail(qp, EQE_QP_FATAL);
		return;
	}
	queue->posted += advance / queue->segments;
	if (send)
		qp_rung(qp);
}
