/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The reply to QUERY_HCA_CAP, and what the driver makes of it. */
#ifndef XSC_CAPS_H
#define XSC_CAPS_H

#include <linux/xsc/caps.h>
#include <linux/xsc/chip.h>

#define XSC_CAPS_LEN	520

/* The longest messages that this driver handles. Firmware may allow less. */
#define XSC_MAX_REQUEST		10240
#define XSC_MAX_REPLY		2048

struct xsc_parsed_caps {
	struct xsc_caps caps;	/* without the MAC address and the GUID */
	struct xsc_firmware fw;
	u32 doorbells[XSC_DB_COUNT];
	u32 eq_doorbell;
};

static inline bool xsc_has_full_map(const struct xsc_chip *chip, u64 bar_size)
{
	return !chip->is_vf && bar_size == XSC_FULL_BAR_SIZE;
}

/* Parses XSC_CAPS_LEN bytes. Returns NULL, or what makes the card unusable. */
const char *xsc_parse_caps(const u8 *reply, const struct xsc_chip *chip,
			   u64 bar_size, struct xsc_parsed_caps *parsed);

#endif
