// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An input is a reply to QUERY_HCA_CAP, tried on every chip and BAR. */
#include "../kunit/pci/caps_promises.h"

static void keep(void *context, bool kept, const char *promise)
{
	if (kept)
		return;
	fprintf(stderr, "broken: %s\n", promise);
	abort();
}

int FUZZ_ENTRY(const u8 *data, size_t size)
{
	static const u64 bar_sizes[] = { 2048, SZ_4K, SZ_256M, SZ_1G };
	u8 reply[XSC_CAPS_LEN] = {};
	struct xsc_parsed_caps parsed;

	memcpy(reply, data, min(size, sizeof(reply)));
	for (int chip = 0; chip < XSC_CHIPS; chip++)
		for (size_t i = 0; i < ARRAY_SIZE(bar_sizes); i++)
			if (!xsc_parse_caps(reply, &xsc_chips[chip], bar_sizes[i], &parsed))
				check_promises(&parsed, &xsc_chips[chip], bar_sizes[i], keep, NULL);
	return 0;
}
