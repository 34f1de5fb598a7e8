// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Chooses the sizes of queues and CQs, within the card's own limits or beyond them. */
#include "generator.h"

static void plan_large_cq(struct generator *gen, struct cq_plan *cq)
{
	static const u32 sizes[] = { CARD_CQ_SIZE + 1, 32768, 65537, 1000000 };

	cq->large_size = one_of(gen, sizes);
	if (chance(gen, 75))
		return;
	/* The card's room runs out before the program's queues, or among them. */
	cq->ballast = CARD_CQ_SIZE - between(gen, 0, 100);
	cq->assisted = true;
}

void plan_assistance(struct generator *gen)
{
	static const u32 wide_percents[] = { 0, 0, 25, 50, 90 };
	struct program *program = gen->program;

	gen->wide_percent = one_of(gen, wide_percents);
	if (!gen->wide_percent)
		return;
	gen->datagram_percent = chance(gen, 35) ? 60 : 0;
	/* These two take the longest, so few programs have them. */
	gen->deep_percent = chance(gen, 8) ? 75 : 0;
	if (chance(gen, 15))
		plan_large_cq(gen, &program->cqs[between(gen, 0, program->cq_count - 1)]);
}

static u32 random_depth(struct generator *gen)
{
	if (chance(gen, gen->deep_percent))
		return chance(gen, 15) ? between(gen, CARD_DEPTH / 2, CARD_DEPTH + 1) :
					 between(gen, CARD_DEPTH + 1, MAX_DEEP);
	/* For a burst into an SRQ. */
	if (gen->srq_percent && chance(gen, 6))
		return between(gen, 60, 200);
	return chance(gen, 15) ? between(gen, 1, 3) : between(gen, 4, MAX_DEPTH);
}

static u32 random_limit(struct generator *gen, u32 least, u32 of_card, u32 most)
{
	if (chance(gen, gen->wide_percent))
		return chance(gen, 50) ? most : between(gen, smaller(of_card + 1, most), most);
	return chance(gen, 70) ? of_card : least;
}

static bool sends_are_assisted(const struct ibv_qp_cap *cap, const struct features *features)
{
	return cap->max_send_sge > features->send_sges ||
	       cap->max_inline_data > features->inline_size ||
	       cap->max_send_wr * cap->max_send_sge > CARD_DEPTH;
}

void plan_capacities(struct generator *gen, struct endpoint *end)
{
	const struct features *features = gen->features;
	struct qp_plan *plan = &gen->program->qps[end->qp];
	struct ibv_qp_cap *cap = &plan->cap;
	struct cq_plan *cqs = gen->program->cqs;

	cap->max_send_wr = random_depth(gen);
	cap->max_recv_wr = random_depth(gen);
	cap->max_send_sge = random_limit(gen, 1, features->send_sges, MAX_PIECES);
	cap->max_recv_sge = random_limit(gen, 1, 1, MAX_PIECES);
	cap->max_inline_data = random_limit(gen, 0, features->inline_size, MAX_INLINE);

	cqs[plan->send_cq].assisted |= plan->datagrams;
	cqs[plan->recv_cq].assisted |= plan->datagrams;
	cqs[plan->send_cq].assisted |= sends_are_assisted(cap, features);
	cqs[plan->recv_cq].assisted |= cap->max_recv_sge > 1 || cap->max_recv_wr > CARD_DEPTH;
}
