// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Puts the fake firmware behind a real mailbox and statistics cache. */
#include <kunit/device.h>
#include <linux/dma-mapping.h>

#include "fake_stats.h"

static struct fake_command *fake_command_of(struct fake_function *fake,
					    const u8 *entry)
{
	static const u16 opcodes[OTHER] = { 0x1203, 0x1210, 0x104b, 0x1204,
					    0x1213 };
	unsigned int i = 0;

	while (i < OTHER && opcodes[i] != get_unaligned_be16(entry + 16))
		i++;
	return &fake->commands[i];
}

static u8 fake_status(struct fake_command *command, const u8 *entry)
{
	if (command->failures) {
		command->failures--;
		return 1;
	}
	if (command->max_reply &&
	    get_unaligned_be32(entry + 56) > command->max_reply)
		return 0x51;
	if (command->only_version_0 && get_unaligned_be16(entry + 22))
		return 2;
	return command->status;
}

/*
 * Answers every waiting command that is not silent. The mailbox's timer finds
 * the replies.
 */
void xsc_fake_answer(struct fake_function *fake)
{
	struct fake_card *card = &fake_private(fake)->card;

	for (int i = card->waiting - 1; i >= 0; i--) {
		struct fake_entry request = card->fetched[i], reply;
		struct fake_command *command = fake_command_of(fake,
							       request.bytes);

		if (command->silent)
			continue;
		reply = fake_run(card, i, fake_status(command, request.bytes));
		for (u32 n = 1; n < get_unaligned_be32(request.bytes + 56); n++)
			*fake_byte(card, reply.bytes + 4, 56,
				   request.bytes + 48, n) = command->reply[n];
		fake_send(card, reply);
	}
}

static void fake_stats_write(void *owner, enum xsc_mailbox_reg reg, u32 value)
{
	struct fake_card *card = owner;
	struct fake_function *fake;
	unsigned int seen;

	fake = &container_of(card, struct fake_private, card)->shared;
	seen = card->waiting;
	fake_write(owner, reg, value);
	if (reg != XSC_REQUEST_PRODUCER)
		return;
	while (seen < card->waiting)
		fake_command_of(fake, card->fetched[seen++].bytes)->asked++;
	if (card->waiting >= fake->quorum)
		xsc_fake_answer(fake);
}

struct xsc_device *xsc_fake_start(struct fake_function *fake)
{
	struct xsc_device *xdev = fake->xdev;

	fake->commands[RDMA].reply[8] = !xdev->caps.is_vf;
	fake->commands[ETH].reply[8] = !xdev->caps.is_vf;
	xsc_stats_start(xdev);
	fake_take_count(fake);
	return xdev;
}

int xsc_fake_function_init(struct kunit *test)
{
	static const struct xsc_mailbox_ops ops = {
		fake_read, fake_stats_write, fake_failed
	};
	struct device *dev = kunit_device_register(test, "xsc-stats");
	struct fake_private *private;
	struct fake_function *fake;
	struct xsc_function *fn;
	int err;

	private = kunit_kzalloc(test, sizeof(*private), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, private);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	err = dma_coerce_mask_and_coherent(dev, DMA_BIT_MASK(64));
	KUNIT_ASSERT_EQ(test, err, 0);
	private->card.dev = dev;
	fake = &private->shared;
	fn = &private->fn;

	fake->xdev = &fn->xdev;
	fake->pdev.dev.init_name = "kunit";
	fake->commands[OTHER].status = XSC_STATUS_BAD_OPCODE;
	fn->xdev.pdev = &fake->pdev;
	fn->xdev.caps.features = XSC_FEATURE_RDMA | BIT(9);
	xsc_monitor_init(fn);
	xsc_stats_init(&fn->xdev);

	fn->mailbox = xsc_mailbox_create(dev, &ops, &private->card, FOR_EVER);
	KUNIT_ASSERT_NOT_NULL(test, fn->mailbox);
	xsc_mailbox_attach(fn->mailbox);
	KUNIT_ASSERT_EQ(test, xsc_mailbox_open(fn->mailbox), 0);
	test->priv = fake;
	return 0;
}

void xsc_fake_function_exit(struct kunit *test)
{
	struct xsc_function *fn;

	if (!test->priv)
		return;
	fn = &fake_private(test->priv)->fn;
	xsc_mailbox_close(fn->mailbox);
	xsc_stats_stop(&fn->xdev);
	xsc_stats_exit(&fn->xdev);
	xsc_mailbox_destroy(fn->mailbox, false);
}
