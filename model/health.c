// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What firmware shows of itself without a command. */

#include "card.h"

#define HEALTH_STATE		0xb00
#define HEALTH_COUNTER		0xb80
#define HEALTH_REPORT		0xbc0
#define HEALTH_REPORT_SIZE	64
#define SYNDROME_HOT		2
#define BOOT_READY		0x116

bool is_health_register(const struct xsc_model *fn, u64 offset)
{
	return !full_bar(fn) && (offset == HEALTH_STATE || offset == HEALTH_COUNTER ||
				 (offset - HEALTH_REPORT < HEALTH_REPORT_SIZE && offset % 4 == 0));
}

static bool is_booting(const struct xsc_model *fn)
{
	return port_clock(fn->port) < fn->boots_until;
}

static u32 heartbeat(struct xsc_model *fn)
{
	u64 period = fn->set->health_period_ms * MS;

	if (period && fn->probes.firmware != FIRMWARE_HANG && !is_booting(fn))
		fn->heartbeat = port_clock(fn->port) / period;
	return fn->heartbeat;
}

u32 health_read(struct xsc_model *fn, u64 offset)
{
	if (!has_feature(fn, FEATURE_HEALTH_CHECKS) || !has_feature(fn, FEATURE_HEALTH_REPORTS)) {
		complain(fn, "read of a health register without feature bits 13 and 14");
		return 0;
	}
	switch (offset) {
	case HEALTH_STATE:
		return fn->probes.nic_disabled;
	case HEALTH_COUNTER:
		return heartbeat(fn);
	case HEALTH_REPORT:
		return fn->probes.syndrome ?: fn->set->temperature ? SYNDROME_HOT : 0;
	default:
		return 0;
	}
}

u32 boot_progress(const struct xsc_model *fn)
{
	return BOOT_READY - is_booting(fn);
}

void health_reset(struct xsc_model *fn)
{
	if (!is_vf(fn))
		fn->boots_until = port_clock(fn->port) + fn->set->boot_ms * MS;
	if (!fn->set->flr_cures_hang)
		return;
	if (fn->probes.firmware == FIRMWARE_HANG)
		fn->probes.firmware = FIRMWARE_OK;
	fn->probes.syndrome = 0;
	fn->probes.nic_disabled = false;
}

/* No event reports the return to normal. */
void temperature_changed(struct xsc_model *fn)
{
	u32 temperature = fn->set->temperature;

	if (temperature != TEMPERATURE_NORMAL)
		port_announce(fn->port, temperature == TEMPERATURE_HOT ? EVENT_HOT : EVENT_WARM);
}
