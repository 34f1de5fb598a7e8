/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An emulated Yunsilicon XSC card.
 *
 * The library has no thread and no lock: the host makes one call at a time.
 * The exception is xsc_model_receive(), which may be called from within any
 * function's transmit operation.
 */
#ifndef XSC_MODEL_H
#define XSC_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/* One PCI function: a PF with its network port, or a VF. */
struct xsc_model;

enum xsc_model_dma {
	XSC_MODEL_DMA_DONE,
	XSC_MODEL_DMA_DISABLED,		/* bus mastering is off */
	XSC_MODEL_DMA_FAULT,		/* no memory there, or the IOMMU refused */
};

enum xsc_model_aer {
	XSC_MODEL_AER_CORRECTABLE,
	XSC_MODEL_AER_NONFATAL,
	XSC_MODEL_AER_FATAL,
};

/* What a function needs of the machine. Times are nanoseconds. */
struct xsc_model_host {
	enum xsc_model_dma (*dma_read)(void *ctx, uint64_t addr, void *buf, size_t len);
	/* Writes must become visible in the order in which they are made. */
	enum xsc_model_dma (*dma_write)(void *ctx, uint64_t addr, const void *buf, size_t len);
	void (*interrupt)(void *ctx, unsigned int msix_entry);
	void (*pcie_error)(void *ctx, enum xsc_model_aer severity);
	void (*log)(void *ctx, const char *line);

	/* A PF makes the calls below, for its VFs too. */
	void (*transmit)(void *ctx, const uint8_t *frame, size_t len);
	uint64_t (*now)(void *ctx);
	/* Call xsc_model_run() soon, but not from within this operation. */
	void (*run_soon)(void *ctx);
	/* Call xsc_model_run() at this time, in place of the last one asked for. */
	void (*run_at)(void *ctx, uint64_t when);
};

struct xsc_model_link {
	uint8_t generation;		/* 1 is 2.5 GT/s */
	uint8_t lanes;
};

/* What configuration space shows. Only the links, @present and a VF's @vectors change. */
struct xsc_model_pci {
	uint16_t vendor_id;
	uint16_t device_id;
	uint16_t subsystem_id;
	uint16_t vf_device_id;
	uint16_t total_vfs;
	uint16_t vectors;
	uint16_t max_vectors;
	uint64_t bar_size;
	uint64_t vf_bar_size;
	struct xsc_model_link link;
	struct xsc_model_link max_link;
	bool flr;
	bool d3hot;			/* it has the power management capability */
	bool d3hot_resets;		/* on the way back to D0 */
	bool present;
};

/* Why a call returned false. */
struct xsc_model_error {
	char text[256];
};

struct xsc_model *xsc_model_new(const struct xsc_model_host *host, void *ctx);
void xsc_model_free(struct xsc_model *fn);

/* @first_port is the card's PF 0, or NULL if @fn is the first of a new card. */
bool xsc_model_power_on(struct xsc_model *fn, const uint8_t mac[6], struct xsc_model *first_port,
			struct xsc_model_error *err);
void xsc_model_power_on_vf(struct xsc_model *fn, struct xsc_model *pf, unsigned int index);
/* No host operation is called afterwards. VFs go before their PF. */
void xsc_model_power_off(struct xsc_model *fn);
/* A function-level, bus or power-state reset. That of a PF also stops its VFs. */
void xsc_model_reset(struct xsc_model *fn);

struct xsc_model_pci xsc_model_pci(const struct xsc_model *fn);
uint64_t xsc_model_read(struct xsc_model *fn, uint64_t offset, unsigned int size);
void xsc_model_write(struct xsc_model *fn, uint64_t offset, uint64_t value, unsigned int size);

/* A frame from the cable, without its FCS. It is always taken. */
void xsc_model_receive(struct xsc_model *pf, const uint8_t *frame, size_t len);
/* Do a bounded slice of the work of a PF and its VFs. */
void xsc_model_run(struct xsc_model *pf);

/* The name of key number @index, or NULL after the last. */
const char *xsc_model_key(unsigned int index);
/* Returns a string for free(), or NULL. */
char *xsc_model_get(struct xsc_model *fn, const char *key, struct xsc_model_error *err);
bool xsc_model_set(struct xsc_model *fn, const char *key, const char *value,
		   struct xsc_model_error *err);

#pragma GCC visibility pop

#endif
