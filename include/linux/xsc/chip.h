/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What differs between chips and address maps, apart from the data path. */
#ifndef XSC_CHIP_H
#define XSC_CHIP_H

#include <linux/bits.h>
#include <linux/sizes.h>
#include <linux/xsc/format.h>

/* Only a PF with a BAR of just this size shows the chip's own addresses. */
#define XSC_FULL_BAR_SIZE	SZ_256M

/* The mailbox registers, evenly spaced in the order of xsc_mailbox_reg. */
struct xsc_register_block {
	u32 base;
	u32 stride;
};

/**
 * struct xsc_chip - one kind of PCI function
 * @generation: its data path
 * @is_vf: it is a virtual function
 * @openeuler_start: is started with the commands of openEuler's driver, the
 *	only one that is known to support it
 * @first_comp_vector: MSI-X entry of the first completion EQ
 * @eq_index_bits: width of the EQ doorbell's index, its lowest field
 * @eq_number_bits: width of the EQ's number, between the index and the arm bit
 * @key_index_shift: position of the MPT index in a key
 * @region_length_bits: width of a region's length in the MPT
 * @page_mode_is_shift: SET_MPT takes the page size's logarithm, not its rank
 * @max_raw_gather: most pieces of an Ethernet frame, or 0 for as many as fit
 *	in a WQE
 * @reset_info: offset of FW_RESET_INFO in the full map, or 0 if not used
 * @mailbox: the mailbox registers in the compressed map
 * @full_mailbox: and in the full map
 */
struct xsc_chip {
	enum xsc_generation generation;
	bool is_vf;
	bool openeuler_start;
	u8 first_comp_vector;
	u8 eq_index_bits;
	u8 eq_number_bits;
	u8 key_index_shift;
	u8 region_length_bits;
	bool page_mode_is_shift;
	u8 max_raw_gather;
	u32 reset_info;
	struct xsc_register_block mailbox;
	struct xsc_register_block full_mailbox;
};

enum xsc_chip_id {
	XSC_CHIP_ANDES,
	XSC_CHIP_ANDES_VF,
	XSC_CHIP_DIAMOND,
	XSC_CHIP_DIAMOND_NEXT,
	XSC_CHIPS
};

/* On a DPU the card's processor owns the port, and the host bypasses it. */
enum xsc_port_role {
	XSC_ROLE_NONE,
	XSC_ROLE_OWNER,
	XSC_ROLE_BYPASS,
};

extern const struct xsc_chip xsc_chips[XSC_CHIPS];

#endif
