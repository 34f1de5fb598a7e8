// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Allocates the mailbox, and hands its rings to the card. */
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/iopoll.h>
#include <linux/slab.h>

#include "ring.h"

void xsc_mailbox_attach(struct xsc_mailbox *mbox)
{
	dma_addr_t requests = mbox->rings_dma, replies;

	replies = requests + offsetof(struct xsc_rings, replies);
	memset(mbox->rings, 0, sizeof(*mbox->rings));
	xsc_mailbox_write(mbox, XSC_REQUEST_BASE_HIGH, upper_32_bits(requests));
	xsc_mailbox_write(mbox, XSC_REQUEST_BASE_LOW, lower_32_bits(requests));
	xsc_mailbox_write(mbox, XSC_REPLY_BASE_HIGH, upper_32_bits(replies));
	xsc_mailbox_write(mbox, XSC_REPLY_BASE_LOW, lower_32_bits(replies));
}

/*
 * The card will fetch the entries for which an earlier driver rang the
 * doorbell, so they are made DUMMY commands.
 */
static void xsc_mailbox_post_dummies(struct xsc_mailbox *mbox, u32 end)
{
	static const struct xsc_short_request request = {
		XSC_REQUEST(XSC_OP_DUMMY, 0)
	};
	static const struct xsc_command dummy = {
		.request = &request,
		.request_len = sizeof(request),
		.reply_len = sizeof(struct xsc_short_reply),
	};

	while (mbox->producer != end) {
		down(&mbox->free_slots);
		spin_lock_irq(&mbox->lock);
		xsc_mailbox_post(mbox, xsc_mailbox_take_slot(mbox), &dummy);
		spin_unlock_irq(&mbox->lock);
	}
	xsc_mailbox_write(mbox, XSC_REQUEST_PRODUCER, end);
}

/* The indices outlast drivers and resets, and are taken as they are found. */
int xsc_mailbox_open(struct xsc_mailbox *mbox)
{
	u32 rung, fetched, answered, errors;

	rung = xsc_mailbox_read(mbox, XSC_REQUEST_PRODUCER);
	fetched = xsc_mailbox_read(mbox, XSC_REQUEST_CONSUMER);
	if (rung >= XSC_RING_ENTRIES || fetched >= XSC_RING_ENTRIES)
		return -ENODEV;

	/*
	 * Let firmware finish an earlier driver's commands, whose replies would
	 * be mistaken for ours.
	 */
	read_poll_timeout(xsc_mailbox_read, answered, answered == fetched,
			  USEC_PER_MSEC, jiffies_to_usecs(mbox->timeout / 10),
			  false, mbox, XSC_REPLY_PRODUCER);
	if (answered >= XSC_RING_ENTRIES)
		return -ENODEV;
	memset(mbox->rings->replies, 0, sizeof(mbox->rings->replies));
	xsc_mailbox_write(mbox, XSC_REPLY_CONSUMER, answered);

	errors = xsc_mailbox_read(mbox, XSC_MAILBOX_ERRORS);
	if (errors)
		xsc_mailbox_write(mbox, XSC_MAILBOX_ERRORS, errors);

	mbox->producer = fetched;
	mbox->consumer = answered;
	mbox->interrupts_work = false;
	mbox->lag_deadline = 0;
	mbox->refetches = 0;
	if (fetched != rung) {
		mbox->unanswered = 0;
		xsc_mailbox_post_dummies(mbox, rung);
	}
	for (int i = hweight_long(mbox->unanswered); i; i--)
		down(&mbox->free_slots);

	spin_lock_irq(&mbox->lock);
	mbox->taken |= mbox->unanswered;
	mbox->posted |= mbox->unanswered;
	mbox->open = true;
	spin_unlock_irq(&mbox->lock);
	return 0;
}

unsigned int xsc_mailbox_unanswered(struct xsc_mailbox *mbox)
{
	return hweight_long(mbox->unanswered);
}

void xsc_mailbox_forget(struct xsc_mailbox *mbox)
{
	mbox->unanswered = 0;
}

static void xsc_mailbox_free_blocks(struct xsc_mailbox *mbox,
				    struct xsc_block_ref *chain, size_t max)
{
	for (size_t i = 0; i < max && chain[i].cpu; i++)
		dma_pool_free(mbox->blocks, chain[i].cpu, chain[i].dma);
}

void xsc_mailbox_destroy(struct xsc_mailbox *mbox, bool keep_dma)
{
	timer_shutdown_sync(&mbox->watchdog);
	if (!keep_dma) {
		for (int i = 0; i < XSC_MAILBOX_SLOTS; i++) {
			struct xsc_slot *slot = &mbox->slots[i];

			xsc_mailbox_free_blocks(mbox, slot->request,
						ARRAY_SIZE(slot->request));
			xsc_mailbox_free_blocks(mbox, slot->reply,
						ARRAY_SIZE(slot->reply));
		}
		dma_pool_destroy(mbox->blocks);
		dma_free_coherent(mbox->dev, sizeof(*mbox->rings), mbox->rings,
				  mbox->rings_dma);
	}
	kvfree(mbox);
}

struct xsc_mailbox *xsc_mailbox_create(struct device *dev,
				       const struct xsc_mailbox_ops *ops,
				       void *owner, unsigned long timeout)
{
	struct xsc_mailbox *mbox = kvzalloc_obj(*mbox);

	if (!mbox)
		return NULL;
	mbox->dev = dev;
	mbox->ops = ops;
	mbox->owner = owner;
	mbox->timeout = timeout;
	spin_lock_init(&mbox->lock);
	mutex_init(&mbox->turnstile);
	sema_init(&mbox->free_slots, XSC_MAILBOX_SLOTS);
	timer_setup(&mbox->watchdog, xsc_mailbox_watchdog, 0);

	mbox->rings = dma_alloc_coherent(dev, sizeof(*mbox->rings),
					 &mbox->rings_dma, GFP_KERNEL);
	if (!mbox->rings) {
		kvfree(mbox);
		return NULL;
	}
	mbox->blocks = dma_pool_create("xsc_mailbox", dev,
				       sizeof(struct xsc_block),
				       XSC_BLOCK_ALIGN, 0);
	if (!mbox->blocks)
		goto destroy;

	/*
	 * Each slot gets its first block now, so that no command which stops or
	 * destroys an object can fail for lack of memory.
	 */
	for (int i = 0; i < XSC_MAILBOX_SLOTS; i++)
		if (xsc_mailbox_fill_blocks(mbox, mbox->slots[i].request, NULL,
					    0, XSC_BLOCK_DATA))
			goto destroy;
	return mbox;

destroy:
	xsc_mailbox_destroy(mbox, false);
	return NULL;
}
