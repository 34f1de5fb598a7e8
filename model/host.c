// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a function asks of its host: memory, the log, DMA and interrupts. */

#include <stdarg.h>

#include "command.h"

#define LOGGED_COMPLAINTS	200

void *zalloc(size_t size)
{
	void *memory = calloc(1, size ?: 1);

	if (!memory)
		abort();
	return memory;
}

void complain(struct xsc_model *fn, const char *format, ...)
{
	struct probes *probes = &fn->probes;
	char line[sizeof(probes->last_complaint) + 64];
	const u8 *mac = fn->factory_mac;
	va_list args;

	va_start(args, format);
	vsnprintf(probes->last_complaint, sizeof(probes->last_complaint), format, args);
	va_end(args);

	probes->complaints++;
	if (++probes->logged[probes->expect_complaints] > LOGGED_COMPLAINTS)
		return;
	snprintf(line, sizeof(line), "%s: %02x:%02x:%02x:%02x:%02x:%02x: %s",
		 probes->expect_complaints ? "expected" : "complaint",
		 mac[0], mac[1], mac[2], mac[3], mac[4], mac[5], probes->last_complaint);
	fn->host->log(fn->ctx, line);
}

static bool dma_done(struct xsc_model *fn, enum xsc_model_dma result, u64 address, size_t length,
		     const char *what)
{
	/* Turning off bus mastering is the proper way to stop a card. */
	if (result == XSC_MODEL_DMA_FAULT)
		complain(fn, "DMA of %s: %zu bytes at %#llx are not mapped for the card", what,
			 length, (unsigned long long)address);
	return result == XSC_MODEL_DMA_DONE;
}

bool dma_read(struct xsc_model *fn, u64 address, void *buf, size_t length, const char *what)
{
	return fn->probes.present &&
	       dma_done(fn, fn->host->dma_read(fn->ctx, address, buf, length), address, length,
			what);
}

bool dma_write(struct xsc_model *fn, u64 address, const void *buf, size_t length, const char *what)
{
	return fn->probes.present &&
	       dma_done(fn, fn->host->dma_write(fn->ctx, address, buf, length), address, length,
			what);
}

/* Writes a ring entry whose last byte holds the owner bit. */
bool dma_publish(struct xsc_model *fn, u64 address, const u8 *entry, size_t size, const char *what)
{
	return dma_write(fn, address, entry, size - 1, what) &&
	       dma_write(fn, address + size - 1, entry + size - 1, 1, what);
}

/* Firmware that lacks ENABLE_MSIX cannot be waiting for it. */
bool can_interrupt(const struct xsc_model *fn)
{
	return fn->msix_enabled || firmware_lacks(fn, ENABLE_MSIX);
}

void interrupt(struct xsc_model *fn, u32 msix_entry)
{
	if (!can_interrupt(fn) || !fn->probes.present || msix_entry >= msix_count(fn))
		return;
	if (fn->probes.lose_interrupts) {
		fn->probes.lose_interrupts--;
		return;
	}
	fn->probes.interrupts++;
	fn->host->interrupt(fn->ctx, msix_entry);
}
