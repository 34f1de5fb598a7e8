/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the rest of the driver relies on in any capabilities that were accepted.
 */
#ifndef XSC_CAPS_PROMISES_H
#define XSC_CAPS_PROMISES_H

#include <linux/align.h>
#include <linux/log2.h>
#include <linux/string.h>

#include "caps.h"

/* Calls @keep(@context, whether, what) for each. */
#define PROMISE(condition) keep(context, condition, __stringify(condition))

static inline void check_promises(const struct xsc_parsed_caps *parsed,
				  const struct xsc_chip *chip, u64 bar_size,
				  void (*keep)(void *, bool, const char *),
				  void *context)
{
	u64 width = chip->generation == XSC_ANDES ? 4 : 8;
	const struct xsc_caps *caps = &parsed->caps;
	const struct xsc_firmware *fw = &parsed->fw;
	u64 sq, rq;

	sq = (u64)caps->max_qp_depth * caps->send_segs;
	rq = (u64)caps->max_qp_depth * caps->recv_segs;
	PROMISE(is_power_of_2(caps->send_segs) && caps->send_segs >= 4 &&
		caps->send_segs <= 32);
	PROMISE(is_power_of_2(caps->recv_segs) && caps->recv_segs <= 4);
	PROMISE(is_power_of_2(caps->max_qp_depth) &&
		is_power_of_2(caps->max_cq_depth));
	PROMISE(caps->max_cq_depth >= 256 && caps->max_cq_depth <= 32768);
	PROMISE(sq <= 32768 && rq <= 4096);
	PROMISE(32 + 8 * (((sq + rq) * 16 + 4095) / 4096) <= fw->max_request);
	PROMISE(fw->max_raw_depth >= 64 &&
		fw->max_raw_depth * caps->recv_segs <= 4096);
	PROMISE(fw->max_request <= 10240 && fw->max_reply <= 2048 &&
		fw->max_reply >= 512);
	PROMISE(caps->max_qp <= 32768 && caps->max_cq <= 32768 &&
		caps->max_pd < 1 << 24);
	PROMISE(caps->raw_qps <= caps->max_qp);
	PROMISE((u64)caps->max_mr << chip->key_index_shift <= U32_MAX);
	PROMISE(!(caps->max_mr_size >> chip->region_length_bits));
	PROMISE(caps->max_reads_as_requester && caps->max_reads_as_responder);
	PROMISE(strnlen(caps->serial, sizeof(caps->serial)) <= 32);
	PROMISE(strnlen(caps->fw_string, sizeof(caps->fw_string)) <
		sizeof(caps->fw_string));
	for (const char *c = caps->serial; *c; c++)
		PROMISE(*c >= ' ' && *c <= '~');

	for (int db = 0; db <= XSC_DB_COUNT; db++) {
		u32 doorbell = db < XSC_DB_COUNT ? parsed->doorbells[db] :
						   parsed->eq_doorbell;

		PROMISE(doorbell + width <= bar_size &&
			IS_ALIGNED(doorbell, width));
	}

	if (caps->features & XSC_FEATURE_RDMA)
		PROMISE(caps->max_qp_depth >= 64 && caps->max_qp &&
			caps->max_cq && caps->max_pd && caps->max_mr &&
			caps->max_mtt && caps->max_mr_size);
}

#endif
