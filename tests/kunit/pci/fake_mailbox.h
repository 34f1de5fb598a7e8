/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The card's side of the mailbox, behind the mailbox's register operations.
 * It goes by byte offsets, so that it does not share a slip with the driver.
 */
#ifndef XSC_FAKE_MAILBOX_H
#define XSC_FAKE_MAILBOX_H

#include <kunit/test.h>
#include <linux/dma-direct.h>
#include <linux/io.h>
#include <linux/unaligned.h>

#include "mailbox/mailbox.h"

#define FAKE_ENTRIES	32
#define FAKE_TOKEN	60
#define FAKE_ID		62

struct fake_entry {
	u8 bytes[64];
};

struct fake_card {
	struct device *dev;
	struct xsc_mailbox *mbox;
	u32 regs[XSC_MAILBOX_VECTOR + 1];
	struct fake_entry fetched[FAKE_ENTRIES];	/* and unanswered */
	unsigned int waiting;
	bool owner;

	bool automatic;			/* answers at once, with no interrupt */
	bool no_echo;			/* leaves the token out of replies */
	bool gone;
	unsigned int fetch_errors;	/* doorbells that are to fail */
	const char *failure;		/* what the mailbox reported */
};

static inline u8 *fake_memory(struct fake_card *card, u64 dma)
{
	return phys_to_virt(dma_to_phys(card->dev, dma));
}

static inline struct fake_entry *fake_ring(struct fake_card *card,
					   enum xsc_mailbox_reg high)
{
	return (void *)fake_memory(card, (u64)card->regs[high] << 32 |
						 card->regs[high + 1]);
}

/*
 * Byte @n of a message that starts at @inline_data and goes on in a chain of
 * blocks.
 */
static inline u8 *fake_byte(struct fake_card *card, u8 *inline_data,
			    u32 inline_len, const u8 *chain, u32 n)
{
	u8 *block;

	if (n < inline_len)
		return inline_data + n;
	block = fake_memory(card, get_unaligned_be64(chain));
	for (n -= inline_len; n >= 512; n -= 512)
		block = fake_memory(card, get_unaligned_be64(block + 560));
	return block + n;
}

/* Every byte of a reply depends on every byte of its request. */
static inline u32 fake_digest(u32 digest, u8 byte)
{
	return digest * 31 + byte;
}

static inline u8 fake_reply_byte(u32 digest, u32 n)
{
	return (digest + n) * 2654435761U >> 24;
}

/*
 * Runs the @nth waiting command. The reply's blocks are written, and its entry
 * returned.
 */
static inline struct fake_entry fake_run(struct fake_card *card,
					 unsigned int nth, u8 status)
{
	struct fake_entry request = card->fetched[nth], reply = {};
	u8 *in = request.bytes, *out = reply.bytes;
	u32 digest = 0;

	card->fetched[nth] = card->fetched[--card->waiting];
	for (u32 n = 0; n < get_unaligned_be32(in + 4); n++)
		digest = fake_digest(digest,
				     *fake_byte(card, in + 16, 32, in + 8, n));
	for (u32 n = 1; n < get_unaligned_be32(in + 56); n++)
		*fake_byte(card, out + 4, 56, in + 48, n) =
			fake_reply_byte(digest, n);

	out[4] = status;
	out[FAKE_TOKEN] = card->no_echo ? 0 : in[FAKE_TOKEN];
	out[FAKE_ID] = in[FAKE_ID];
	return reply;
}

/* Moves the producer index, and returns the entry that it has passed. */
static inline struct fake_entry *fake_announce(struct fake_card *card,
					       struct fake_entry *reply)
{
	u32 *producer = &card->regs[XSC_REPLY_PRODUCER];
	struct fake_entry *entry = fake_ring(card, XSC_REPLY_BASE_HIGH) +
				   *producer;

	reply->bytes[63] = card->owner << 7;
	*producer = (*producer + 1) % FAKE_ENTRIES;
	card->owner ^= !*producer;
	return entry;
}

static inline void fake_send(struct fake_card *card, struct fake_entry reply)
{
	struct fake_entry *entry = fake_announce(card, &reply);

	*entry = reply;
}

static inline void fake_fetch(struct fake_card *card)
{
	u32 *consumer = &card->regs[XSC_REQUEST_CONSUMER];

	if (card->fetch_errors) {
		card->fetch_errors--;
		card->regs[XSC_MAILBOX_ERRORS] = 1;
		return;
	}
	while (*consumer != card->regs[XSC_REQUEST_PRODUCER]) {
		card->fetched[card->waiting++] =
			fake_ring(card, XSC_REQUEST_BASE_HIGH)[*consumer];
		*consumer = (*consumer + 1) % FAKE_ENTRIES;
		if (card->automatic)
			fake_send(card, fake_run(card, card->waiting - 1, 0));
	}
}

static inline u32 fake_read(void *owner, enum xsc_mailbox_reg reg)
{
	struct fake_card *card = owner;

	return card->gone ? U32_MAX : card->regs[reg];
}

static inline void fake_write(void *owner, enum xsc_mailbox_reg reg, u32 value)
{
	struct fake_card *card = owner;

	if (card->gone)
		return;
	card->regs[reg] = reg == XSC_MAILBOX_ERRORS ? card->regs[reg] & ~value :
						      value;
	if (reg == XSC_REQUEST_PRODUCER)
		fake_fetch(card);
}

static inline void fake_failed(void *owner, const char *reason)
{
	struct fake_card *card = owner;

	card->failure = reason;
}

#endif
