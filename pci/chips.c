// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What differs between the chips. */
#include <linux/xsc/chip.h>

#define XSC_ANDES_CHIP				\
	.generation = XSC_ANDES,		\
	.eq_index_bits = 11,			\
	.eq_number_bits = 11,			\
	.key_index_shift = 17,			\
	.region_length_bits = 32,		\
	.mailbox = { 0, 4 },			\
	.full_mailbox = { 0x1022000, 0x2000 }

#define XSC_DIAMOND_CHIP			\
	.first_comp_vector = 4,			\
	.eq_index_bits = 12,			\
	.eq_number_bits = 16,			\
	.key_index_shift = 8,			\
	.region_length_bits = 38,		\
	.page_mode_is_shift = true,		\
	.openeuler_start = true,		\
	.reset_info = 0x80000c0,		\
	.mailbox = { 0x1101000, 0x80 },		\
	.full_mailbox = { 0x1101000, 0x80 }

const struct xsc_chip xsc_chips[XSC_CHIPS] = {
	[XSC_CHIP_ANDES] = { XSC_ANDES_CHIP, .first_comp_vector = 4 },
	[XSC_CHIP_ANDES_VF] = { XSC_ANDES_CHIP, .first_comp_vector = 3,
				.is_vf = true, .openeuler_start = true },
	[XSC_CHIP_DIAMOND] = { XSC_DIAMOND_CHIP, .generation = XSC_DIAMOND,
			       .max_raw_gather = 3 },
	[XSC_CHIP_DIAMOND_NEXT] = { XSC_DIAMOND_CHIP,
				    .generation = XSC_DIAMOND_NEXT,
				    .max_raw_gather = 1 },
};
