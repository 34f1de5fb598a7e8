/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The mailbox's own state, which only this folder sees. */
#ifndef XSC_MAILBOX_RING_H
#define XSC_MAILBOX_RING_H

#include <linux/semaphore.h>
#include <linux/timer.h>

#include "format.h"
#include "mailbox.h"

#define XSC_MAX_BLOCKS(len)	DIV_ROUND_UP(len, XSC_BLOCK_DATA)

struct xsc_block_ref {
	struct xsc_block *cpu;
	dma_addr_t dma;
};

/* A slot never frees its blocks, since the card may still write to them. */
struct xsc_slot {
	struct xsc_block_ref request[XSC_MAX_BLOCKS(XSC_MAX_REQUEST)];
	struct xsc_block_ref reply[XSC_MAX_BLOCKS(XSC_MAX_REPLY)];
	struct xsc_command *cmd;	/* NULL if nobody wants the reply */
	struct xsc_command_record record;
	unsigned long deadline;
	u8 token;
};

struct xsc_mailbox {
	struct device *dev;
	const struct xsc_mailbox_ops *ops;
	void *owner;
	unsigned long timeout;
	struct xsc_rings *rings;
	dma_addr_t rings_dma;
	struct dma_pool *blocks;
	struct semaphore free_slots;
	/*
	 * Ordinary callers queue here, so that an urgent one waits behind at
	 * most one of them.
	 */
	struct mutex turnstile;
	struct timer_list watchdog;

	spinlock_t lock;		/* guards the rest, and the rings */
	bool open;
	bool interrupts_work;
	unsigned long taken;		/* bitmaps of slots */
	unsigned long posted;
	unsigned long unanswered;	/* timed out, and may still run */
	unsigned long lag_deadline;	/* 0 unless a reply is overdue */
	u64 sequence;
	u8 next_slot;
	u8 producer;
	u8 consumer;
	u8 echoes;
	u8 refetches;
	struct xsc_slot slots[XSC_MAILBOX_SLOTS];
};

static inline u32 xsc_mailbox_read(struct xsc_mailbox *mbox,
				   enum xsc_mailbox_reg reg)
{
	return mbox->ops->read(mbox->owner, reg);
}

static inline void xsc_mailbox_write(struct xsc_mailbox *mbox,
				     enum xsc_mailbox_reg reg, u32 value)
{
	mbox->ops->write(mbox->owner, reg, value);
}

int xsc_mailbox_fill_blocks(struct xsc_mailbox *mbox,
			    struct xsc_block_ref *chain, const void *message,
			    u32 skip, u32 len);
void xsc_mailbox_watchdog(struct timer_list *timer);

/* These need the lock. */
unsigned int xsc_mailbox_take_slot(struct xsc_mailbox *mbox);
void xsc_mailbox_post(struct xsc_mailbox *mbox, unsigned int index,
		      const struct xsc_command *cmd);

#endif
