// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The steps that poll. Whichever thread gets a completion files it under its request. */
#include <string.h>
#include <zlib.h>

#include "executor.h"

static u32 checksum_of_delivery(struct executor *ex, int id)
{
	const struct work *works = ex->program->works, *work = &works[id], *buffer = work;
	const struct outcome *outcome = &ex->trace->outcomes[id];
	const u8 *memory = ex->trace->memory;
	u32 sum = 0, left = work->length;
	bool written = work->partner != NONE && is_write(&works[work->partner]);

	if (!work->is_receive && !fetches(work))
		return 0;
	if (is_arrival(work)) {
		buffer = &works[outcome->request];
		left = written ? 0 : works[work->partner].length;
	}
	for (u32 i = 0; i < buffer->piece_count; i++) {
		u32 length = smaller(left, buffer->pieces[i].length);

		sum = crc32(sum, memory + buffer->pieces[i].offset, length);
		left -= length;
	}
	if (written)
		sum = crc32(sum, memory + works[work->partner].remote, works[work->partner].length);
	return sum;
}

static void file_harvest(struct executor *ex, int cq, const struct harvest *harvest)
{
	const struct work *works = ex->program->works;
	u32 ended = tick(ex);

	for (int i = 0; i < harvest->count; i++) {
		const struct ibv_wc *wc = &harvest->wcs[i];
		u64 id = wc->wr_id - WR_ID_BASE;
		struct outcome *outcome;

		if (id >= (u64)ex->program->work_count)
			fail("cq%d gave the unknown wr_id %#lx", cq, wc->wr_id);
		outcome = &ex->trace->outcomes[id];
		if (!outcome->posted_at)
			fail("cq%d gave #%llu, which was refused or never posted", cq, id);
		if (is_srq_request(&works[id])) {
			id = arrival_for(ex, cq, id, wc->qp_num);
			outcome = &ex->trace->outcomes[id];
		}
		if (works[id].cq != cq)
			fail("cq%d gave #%llu, which belongs to another CQ", cq, id);
		if (atomic_exchange(&outcome->poll_began, harvest->began))
			fail("cq%d gave #%llu twice", cq, id);
		outcome->poll_ended = ended;
		outcome->place_in_poll = i;
		outcome->wc = *wc;
		if (works[id].datagram && works[id].is_receive && wc->status == IBV_WC_SUCCESS)
			check_origin(ex, id);
		outcome->checksum = checksum_of_delivery(ex, id);
		outcome->completed = true;
	}
}

static void read_current(struct ibv_cq_ex *cq, struct harvest *harvest)
{
	struct ibv_wc *wc = &harvest->wcs[harvest->count++];

	*wc = (struct ibv_wc) {
		.wr_id = cq->wr_id,
		.status = cq->status,
		.qp_num = ibv_wc_read_qp_num(cq),
	};
	if (wc->status != IBV_WC_SUCCESS)
		return;
	wc->opcode = ibv_wc_read_opcode(cq);
	wc->byte_len = ibv_wc_read_byte_len(cq);
	wc->src_qp = ibv_wc_read_src_qp(cq);
	wc->wc_flags = ibv_wc_read_wc_flags(cq);
	if (wc->wc_flags & IBV_WC_WITH_IMM)
		wc->imm_data = ibv_wc_read_imm_data(cq);
}

static void unlock_polls(struct executor *ex, struct live_cq *cq)
{
	if (!extended_polls_exclude_each_other(ex->trace))
		pthread_mutex_unlock(&cq->poll_lock);
}

static bool try_to_start(struct executor *ex, struct live_cq *cq, struct harvest *harvest)
{
	int error;

	if (!extended_polls_exclude_each_other(ex->trace))
		pthread_mutex_lock(&cq->poll_lock);
	harvest->began = tick(ex);
	error = ibv_start_poll(cq->extended, &(struct ibv_poll_cq_attr) {});
	if (error) {
		check_equal(error, ENOENT);
		unlock_polls(ex, cq);
		return false;
	}
	read_current(cq->extended, harvest);
	return true;
}

void open_poll(struct executor *ex, const struct step *step, struct harvest *harvest)
{
	harvest->count = 0;
	for (unsigned int round = 0; !ex->trace->outcomes[step->work].completed; doze(&round))
		if (try_to_start(ex, &ex->cqs[step->cq], harvest))
			return;
}

void close_poll(struct executor *ex, int index, int most, struct harvest *harvest)
{
	struct live_cq *cq = &ex->cqs[index];

	if (!harvest->count)
		return;
	while (harvest->count < most) {
		int error = ibv_next_poll(cq->extended);

		if (error) {
			check_equal(error, ENOENT);
			break;
		}
		read_current(cq->extended, harvest);
	}
	ibv_end_poll(cq->extended);
	unlock_polls(ex, cq);
	file_harvest(ex, index, harvest);
}

int poll_cq(struct executor *ex, int index, int most)
{
	struct live_cq *cq = &ex->cqs[index];
	struct harvest harvest;

	harvest.count = 0;
	if (cq->extended) {
		try_to_start(ex, cq, &harvest);
		close_poll(ex, index, most, &harvest);
		return harvest.count;
	}
	harvest.began = tick(ex);
	harvest.count = ibv_poll_cq(cq->cq, most, harvest.wcs);
	check(harvest.count >= 0 && harvest.count <= most);
	file_harvest(ex, index, &harvest);
	return harvest.count;
}

void wait_for_completion(struct executor *ex, const struct step *step)
{
	for (unsigned int round = 0; !ex->trace->outcomes[step->work].completed;)
		if (!poll_cq(ex, step->cq, step->count))
			doze(&round);
	if (step->failed && !fails_before_reporting(ex->trace))
		wait_for_failure(ex, step->life);
}

void watch_target(struct executor *ex, const struct work *work)
{
	const u8 *memory = ex->trace->memory, *target = memory + work->remote;
	unsigned int round = 0;

	for (u32 i = 0; i < work->piece_count; target += work->pieces[i++].length)
		while (memcmp(target, memory + work->pieces[i].offset, work->pieces[i].length))
			doze(&round);
}
