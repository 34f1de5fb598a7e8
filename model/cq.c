// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues. */

#include "command.h"
#include "queues.h"

#define CQE_SIZE		32
#define FIRST_CQN		0x102
#define CREATE_CQ		0x400
#define CLOCK_PERIOD_NS		10

static void notify_if_due(struct cq *cq)
{
	u64 waiting = cq->produced - cq->consumed;
	bool solicited = cq->produced - cq->solicited_at < waiting;

	if ((cq->arm == CQ_ARM_ANY && waiting) || (cq->arm == CQ_ARM_SOLICITED && solicited)) {
		cq->arm = CQ_DISARMED;
		eq_post(object_find(cq->object.owner, OBJ_EQ, cq->eqn), EQE_COMPLETION,
			cq->object.number);
	}
}

static void encode(u8 *cqe, const struct qp *qp, const struct completion *done)
{
	const struct xsc_model *fn = qp->object.owner;
	const struct chip *chip = fn->chip;
	u8 opcode = chip->opcodes[done->operation], error = chip->errors[done->error];

	put_le(cqe, 4, qp->object.number << 8 | done->solicited << 24 | done->parse_header << 25 |
		       done->responder << 26 | done->with_imm << 27 |
		       (u32)done->checksum_errors << 28);
	put_le(cqe + 4, 4, done->imm);
	put_le(cqe + 8, 4, done->length);
	put_be(cqe + 12, 4, done->hash);
	put_le(cqe + 16, 6, fn->port->now / CLOCK_PERIOD_NS);
	if (has_wide_wqe_id(fn))
		put_le(cqe + 24, 4, done->wqe_id << 12);
	else
		put_le(cqe + 22, 2, done->wqe_id);

	if (chip->diamond) {
		cqe[0] = error;
		cqe[24] = opcode;
	} else {
		cqe[0] = done->error ? 0x80 | error : opcode;
	}
}

void cq_complete(struct qp *qp, const struct completion *done)
{
	struct xsc_model *fn = qp->object.owner;
	struct cq *cq = object_find(fn, OBJ_CQ, done->responder ? qp->rq.cqn : qp->sq.cqn);
	u8 cqe[CQE_SIZE] = {};

	if (done->error && done->error != ERR_FLUSH)
		count(fn, done->responder ? RESP_CQE_ERROR : REQ_CQE_ERROR, 1);
	if (done->error == ERR_OPCODE)
		count(fn, CQE_MSG_CODE_ERROR, 1);
	if (!cq || cq->pages_missing)
		return;

	if (cq->produced - cq->consumed >= cq->entries && !cq->ignore_overrun) {
		if (!cq->overflowed)
			eq_post(fn->async_eq, EQE_CQ_ERROR, cq->object.number);
		cq->overflowed = true;
		return;
	}

	encode(cqe, qp, done);
	cqe[31] = cq->produced & cq->entries ? 0x80 : 0;
	dma_publish(fn, ring_address(cq->pages, cq->produced % cq->entries * cq->stride), cqe,
		    CQE_SIZE, "a CQE");
	cq->produced++;
	if (done->error || (done->responder && done->solicited))
		cq->solicited_at = cq->produced;
	notify_if_due(cq);
}

void cq_doorbell(struct cq *cq, u32 index, enum cq_arm arm)
{
	struct xsc_model *fn = cq->object.owner;
	u32 behind = low_bits(cq->produced - index, fn->chip->cq.index_bits);

	if (behind > min(cq->entries, cq->produced) && !cq->ignore_overrun) {
		complain(fn, "CQ %#x: index %#x is ahead of the card's, %#x, or over a ring behind",
			 cq->object.number, index, (u32)cq->produced);
		return;
	}
	cq->consumed = cq->produced - behind;
	if (arm != CQ_KEEP)
		cq->arm = arm;
	notify_if_due(cq);
}

u8 create_cq(struct request *req)
{
	struct xsc_model *fn = req->fn;
	bool extended = req->opcode != CREATE_CQ, in_pieces = req->opcode == SET_CQ_CONTEXT;
	u32 pages = extended ? arg(req, 20, 4) : arg(req, 10, 2), list = extended ? 24 : 16;
	u32 stride = has_feature(fn, FEATURE_CQE_64) ? 64 : CQE_SIZE;
	u32 log_size = arg(req, 14, 1), eqn = arg(req, 8, 2);
	struct cq *cq;

	if (log_size > fn->set->log_cq_size || pages != div_round_up(stride << log_size, PAGE_SIZE))
		return reject(req, "2^%u entries of %u bytes in %u pages", log_size, stride, pages);
	if (arg(req, 10, 2) != pages)
		return reject(req, "pa_num differs from pa_num_ex");
	if (extended && arg(req, 16, 1) && arg(req, 16, 1) != 12)
		return reject(req, "page_shift is neither 0 nor 12");
	if (in_pieces && req->version != 1)
		return reject(req, "the version is not 1");
	if (!own_function(req, 12) || (!in_pieces && !page_list_ok(req, list, pages, PAGE_SIZE)))
		return STATUS_BAD_PARAM;
	/* The card takes any number, and such a CQ has no events. Only a poller means that. */
	if (fn->live[OBJ_EQ])
		object_named(fn, OBJ_EQ, eqn, req->name);

	if (fn->live[OBJ_CQ] >= fn->set->cq_limit)
		return STATUS_NO_CQN;
	cq = object_new(fn, OBJ_CQ, 0, FIRST_CQN, MAX_OBJECTS, sizeof(*cq));
	if (!cq)
		return STATUS_NO_CQN;
	cq->pages = in_pieces ? zalloc(pages * sizeof(u64)) : page_list_copy(req, list, pages);
	cq->page_count = pages;
	cq->pages_missing = in_pieces ? pages : 0;
	cq->entries = BIT(log_size);
	cq->stride = stride;
	cq->eqn = eqn;
	cq->ignore_overrun = extended && arg(req, 17, 1);
	reply(req, 8, 4, cq->object.number);
	if (in_pieces)
		reply(req, 12, 4, cq->object.number * CQ_PAGE_WINDOW);
	return STATUS_OK;
}

u8 set_cq_pages(struct request *req)
{
	u32 first = arg(req, 8, 4) % CQ_PAGE_WINDOW, pages = arg(req, 12, 4);
	struct cq *cq = object_named(req->fn, OBJ_CQ, arg(req, 8, 4) / CQ_PAGE_WINDOW, req->name);

	if (!cq)
		return STATUS_INVAL_RES;
	if ((u64)first + pages > cq->page_count)
		return reject(req, "the pages lie outside the CQ");
	if (!page_list_ok(req, 16, pages, PAGE_SIZE))
		return STATUS_BAD_PARAM;
	for (u32 i = 0; i < pages; i++) {
		cq->pages_missing -= !cq->pages[first + i];
		cq->pages[first + i] = arg(req, 16 + 8 * i, 8);
	}
	return STATUS_OK;
}

void cq_free(struct cq *cq)
{
	free(cq->pages);
	object_free(&cq->object, OBJ_CQ);
}

u8 destroy_cq(struct request *req)
{
	struct cq *cq = object_named(req->fn, OBJ_CQ, arg(req, 8, 4), req->name);

	if (!cq)
		return STATUS_INVAL_RES;
	if (cq->users)
		complain_in_use(req->fn, "CQ", cq->object.number);
	cq_free(cq);
	return STATUS_OK;
}
