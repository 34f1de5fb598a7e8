/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A function whose real mailbox leads to firmware that knows only the statistics commands. */
#ifndef XSC_FAKE_STATS_H
#define XSC_FAKE_STATS_H

#include <kunit/device.h>
#include <linux/dma-mapping.h>

#include "../../pci/function.h"
#include "../../pci/stats.h"
#include "fake_mailbox.h"

#define FOR_EVER	(3600 * HZ)

enum { RDMA, GLOBAL, CONGESTION, ETH, FLAPS, OTHER, FAKE_COMMANDS };

struct fake_command {
	u8 reply[320];
	u8 status;
	unsigned int failures;	/* how many more times to fail whatever the status */
	u32 max_reply;
	bool only_version_0;
	bool silent;
	unsigned int asked;
};

struct fake_function {
	struct fake_card card;
	struct xsc_function fn;
	struct pci_dev pdev;
	struct fake_command commands[FAKE_COMMANDS];
	unsigned int quorum;	/* firmware waits until so many commands are in flight */
};

static inline struct fake_command *fake_command_of(struct fake_function *fake, const u8 *entry)
{
	static const u16 opcodes[OTHER] = { 0x1203, 0x1210, 0x104b, 0x1204, 0x1213 };
	unsigned int i = 0;

	while (i < OTHER && opcodes[i] != get_unaligned_be16(entry + 16))
		i++;
	return &fake->commands[i];
}

static inline u8 fake_status(struct fake_command *command, const u8 *entry)
{
	if (command->failures) {
		command->failures--;
		return 1;
	}
	if (command->max_reply && get_unaligned_be32(entry + 56) > command->max_reply)
		return 0x51;
	if (command->only_version_0 && get_unaligned_be16(entry + 22))
		return 2;
	return command->status;
}

/* Answers every waiting command that is not silent. The mailbox's timer finds the replies. */
static inline void fake_answer(struct fake_function *fake)
{
	struct fake_card *card = &fake->card;

	for (int i = card->waiting - 1; i >= 0; i--) {
		struct fake_entry request = card->fetched[i], reply;
		struct fake_command *command = fake_command_of(fake, request.bytes);

		if (command->silent)
			continue;
		reply = fake_run(card, i, fake_status(command, request.bytes));
		for (u32 n = 1; n < get_unaligned_be32(request.bytes + 56); n++)
			*fake_byte(card, reply.bytes + 4, 56, request.bytes + 48, n) =
				command->reply[n];
		fake_send(card, reply);
	}
}

static inline void fake_stats_write(void *owner, enum xsc_mailbox_reg reg, u32 value)
{
	struct fake_function *fake = container_of(owner, struct fake_function, card);
	unsigned int seen = fake->card.waiting;

	fake_write(owner, reg, value);
	if (reg != XSC_REQUEST_PRODUCER)
		return;
	while (seen < fake->card.waiting)
		fake_command_of(fake, fake->card.fetched[seen++].bytes)->asked++;
	if (fake->card.waiting >= fake->quorum)
		fake_answer(fake);
}

static inline void fake_set(struct fake_function *fake, int command, int offset, u64 value)
{
	put_unaligned_be64(value, fake->commands[command].reply + offset);
}

/* How many commands have come since the last call */
static inline unsigned int fake_take_count(struct fake_function *fake)
{
	unsigned int count = 0;

	for (int i = 0; i < FAKE_COMMANDS; i++) {
		count += fake->commands[i].asked;
		fake->commands[i].asked = 0;
	}
	return count;
}

/* Lets a snapshot with a lifespan of 0 grow too old. */
static inline void next_jiffy(void)
{
	schedule_timeout_uninterruptible(1);
}

static inline struct xsc_device *fake_start(struct fake_function *fake)
{
	struct xsc_device *xdev = &fake->fn.xdev;

	fake->commands[RDMA].reply[8] = !xdev->caps.is_vf;
	fake->commands[ETH].reply[8] = !xdev->caps.is_vf;
	xsc_stats_start(xdev);
	fake_take_count(fake);
	return xdev;
}

/* An andes PF 0 that counts link flaps, and has not been started */
static inline int fake_function_init(struct kunit *test)
{
	static const struct xsc_mailbox_ops ops = { fake_read, fake_stats_write, fake_failed };
	struct fake_function *fake = kunit_kzalloc(test, sizeof(*fake), GFP_KERNEL);
	struct device *dev = kunit_device_register(test, "xsc-stats");

	KUNIT_ASSERT_NOT_NULL(test, fake);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	KUNIT_ASSERT_EQ(test, dma_coerce_mask_and_coherent(dev, DMA_BIT_MASK(64)), 0);
	fake->card.dev = dev;
	fake->pdev.dev.init_name = "kunit";
	fake->fn.xdev.pdev = &fake->pdev;
	fake->fn.xdev.caps.features = XSC_FEATURE_RDMA | BIT(9);
	fake->commands[OTHER].status = XSC_STATUS_BAD_OPCODE;
	xsc_monitor_init(&fake->fn);

	fake->fn.mailbox = xsc_mailbox_create(dev, &ops, &fake->card, FOR_EVER);
	KUNIT_ASSERT_NOT_NULL(test, fake->fn.mailbox);
	xsc_mailbox_attach(fake->fn.mailbox);
	KUNIT_ASSERT_EQ(test, xsc_mailbox_open(fake->fn.mailbox), 0);
	KUNIT_ASSERT_EQ(test, xsc_stats_create(&fake->fn.xdev), 0);
	test->priv = fake;
	return 0;
}

static inline void fake_function_exit(struct kunit *test)
{
	struct fake_function *fake = test->priv;

	if (!fake)
		return;
	xsc_mailbox_close(fake->fn.mailbox);
	xsc_stats_stop(&fake->fn.xdev);
	xsc_stats_destroy(&fake->fn.xdev);
	xsc_mailbox_destroy(fake->fn.mailbox, false);
}

#endif
