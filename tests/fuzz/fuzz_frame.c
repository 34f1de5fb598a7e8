// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An input is a frame for QP1. It is tried as it is, and with the ICRC made right. */
#include "../../ud/frame.h"

static void try_frame(const u8 *frame, size_t size)
{
	struct xsc_gsi_frame parsed;

	if (!xsc_gsi_parse(frame, size, &parsed))
		return;

	/* What the receiver relies on as it moves the IP header up to the MAD */
	assert(parsed.mad_offset + XSC_MAD_BYTES + XSC_ICRC_BYTES <= size);
	assert(parsed.mad_offset >= 40 && parsed.ip_offset < parsed.mad_offset);
	assert(frame[parsed.ip_offset] >> 4 == (parsed.ipv6 ? 6 : 4));
}

int FUZZ_ENTRY(const u8 *data, size_t size)
{
	static const u32 mad_offsets[] = { 62, 66, 82, 86 };
	u8 *frame = malloc(size);

	try_frame(data, size);
	for (size_t i = 0; i < ARRAY_SIZE(mad_offsets); i++) {
		if (size < mad_offsets[i] + XSC_MAD_BYTES + XSC_ICRC_BYTES)
			break;
		memcpy(frame, data, size);
		xsc_gsi_seal(frame, mad_offsets[i], i >= 2);
		try_frame(frame, size);
	}
	free(frame);
	return 0;
}
