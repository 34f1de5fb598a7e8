// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <kunit/device.h>
#include <linux/dma-mapping.h>
#include <linux/prandom.h>

#include "fake_mailbox.h"

/* Time runs out only in the tests that are about that. */
#define LONG_TIMEOUT	(600 * HZ)
#define SHORT_TIMEOUT	2

struct exchange {
	struct xsc_command cmd;
	u8 request[XSC_MAX_REQUEST];
	u8 reply[XSC_MAX_REPLY + 1];
};

struct rig {
	struct fake_card card;
	struct rnd_state random;
	struct exchange exchanges[XSC_MAILBOX_SLOTS + 1];
};

static const struct xsc_mailbox_ops fake_ops = {
	.read = fake_read,
	.write = fake_write,
	.failed = fake_failed,
};

static int rig_init(struct kunit *test)
{
	struct device *dev = kunit_device_register(test, "xsc-mailbox");
	struct rig *rig;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	KUNIT_ASSERT_EQ(test,
			dma_coerce_mask_and_coherent(dev, DMA_BIT_MASK(64)), 0);
	rig = kvzalloc_obj(*rig);
	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->card.dev = dev;
	prandom_seed_state(&rig->random, 0x5eed);
	test->priv = rig;
	return 0;
}

static void rig_exit(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (rig && rig->card.mbox) {
		xsc_mailbox_close(rig->card.mbox);
		xsc_mailbox_destroy(rig->card.mbox, false);
	}
	kvfree(rig);
}

static struct fake_card *card_of(struct kunit *test)
{
	return &((struct rig *)test->priv)->card;
}

static u32 below(struct kunit *test, u32 limit)
{
	return prandom_u32_state(&((struct rig *)test->priv)->random) % limit;
}

static int reopen(struct fake_card *card)
{
	xsc_mailbox_close(card->mbox);
	xsc_mailbox_attach(card->mbox);
	return xsc_mailbox_open(card->mbox);
}

static struct fake_card *open_card(struct kunit *test, unsigned long timeout)
{
	struct fake_card *card = card_of(test);

	card->mbox = xsc_mailbox_create(card->dev, &fake_ops, card, timeout);
	KUNIT_ASSERT_NOT_NULL(test, card->mbox);
	KUNIT_ASSERT_EQ(test, reopen(card), 0);
	return card;
}

static bool has_ended(struct exchange *exchange)
{
	return completion_done(&exchange->cmd.ended);
}

static struct exchange *prepare(struct kunit *test, unsigned int nth,
				u32 request_len, u32 reply_len)
{
	struct rig *rig = test->priv;
	struct exchange *exchange;

	exchange = &rig->exchanges[nth];
	prandom_bytes_state(&rig->random, exchange->request, request_len);
	exchange->request[0] |= 1;
	memset(exchange->reply, 0xee, sizeof(exchange->reply));
	exchange->cmd = (struct xsc_command){
		.request = exchange->request,
		.request_len = request_len,
		.reply = exchange->reply,
		.reply_len = reply_len,
	};
	return exchange;
}

static struct exchange *submit(struct kunit *test, struct exchange *exchange)
{
	KUNIT_ASSERT_EQ(test,
			xsc_mailbox_submit(card_of(test)->mbox, &exchange->cmd),
			0);
	return exchange;
}

static struct exchange *submit_short(struct kunit *test, unsigned int nth)
{
	return submit(test, prepare(test, nth, 16, 16));
}

static void deliver(struct fake_card *card, struct fake_entry reply)
{
	fake_send(card, reply);
	xsc_mailbox_interrupt(card->mbox);
}

static void answer(struct fake_card *card, unsigned int nth)
{
	deliver(card, fake_run(card, nth, 0));
}

static void expect_own_reply(struct kunit *test, struct exchange *exchange)
{
	u32 digest = 0, n;

	KUNIT_ASSERT_EQ(test, xsc_mailbox_wait(&exchange->cmd), 0);
	for (n = 0; n < exchange->cmd.request_len; n++)
		digest = fake_digest(digest, exchange->request[n]);
	for (n = 1; n < exchange->cmd.reply_len; n++)
		KUNIT_ASSERT_EQ(test, exchange->reply[n],
				fake_reply_byte(digest, n));
	KUNIT_ASSERT_EQ(test, exchange->reply[n], 0xee);
}

/* Neither a second reply nor the mailbox's closing may end it again. */
static void expect_ended_once(struct kunit *test, struct exchange *exchange)
{
	KUNIT_ASSERT_TRUE(test, has_ended(exchange));
	reinit_completion(&exchange->cmd.ended);
	xsc_mailbox_close(card_of(test)->mbox);
	KUNIT_EXPECT_FALSE(test, has_ended(exchange));
}

static void round_trip(struct kunit *test, u32 request_len, u32 reply_len)
{
	struct exchange *exchange = submit(test, prepare(test, 0, request_len,
							 reply_len));

	KUNIT_ASSERT_EQ(test, card_of(test)->waiting, 1);
	answer(card_of(test), 0);
	expect_own_reply(test, exchange);
}

static void lengths_at_each_boundary(struct kunit *test)
{
	static const u32 requests[] = {
		XSC_MAX_REQUEST, 8, 32, 33, 544, 545, 1056, 1057
	};
	static const u32 replies[] = { XSC_MAX_REPLY, 8, 56, 57, 568, 569 };

	open_card(test, LONG_TIMEOUT);
	for (int i = 0; i < ARRAY_SIZE(requests); i++)
		for (int j = 0; j < ARRAY_SIZE(replies); j++)
			round_trip(test, requests[i], replies[j]);
}

static void statuses_become_errors(struct kunit *test)
{
	static const struct {
		u8 status;
		int err;
	} cases[] = {
		{ 0x01, -EIO },		{ 0x02, -EOPNOTSUPP },
		{ 0x03, -EINVAL },	{ 0x06, -EBUSY },
		{ 0x0a, -EIO },		{ 0x0f, -ENOMEM },
		{ 0x41, -EIO },		{ 0x42, -ENOMEM },
		{ 0x4a, -ENOMEM },	{ 0x4b, -EINPROGRESS },
		{ 0x4c, -EINPROGRESS }, { 0x52, -EOPNOTSUPP },
		{ 0xff, -EIO },
	};
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct exchange *exchange = submit_short(test, 0);

		deliver(card, fake_run(card, 0, cases[i].status));
		KUNIT_EXPECT_EQ(test, xsc_mailbox_wait(&exchange->cmd),
				cases[i].err);
		KUNIT_EXPECT_EQ(test, exchange->reply[0], cases[i].status);
	}
	KUNIT_EXPECT_NULL(test, card->failure);
}

static void any_starting_index_and_owner(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	for (u32 start = 0; start < 2 * FAKE_ENTRIES; start++) {
		card->regs[XSC_REQUEST_PRODUCER] = start / 2;
		card->regs[XSC_REQUEST_CONSUMER] = start / 2;
		card->regs[XSC_REPLY_PRODUCER] = start / 2;
		card->regs[XSC_REPLY_CONSUMER] = below(test, FAKE_ENTRIES);
		card->owner = start % 2;
		KUNIT_ASSERT_EQ(test, reopen(card), 0);
		for (int i = 0; i < FAKE_ENTRIES + 2; i++)
			round_trip(test, 16, 16);
	}
}

static void unfetched_requests_become_dummies(struct kunit *test)
{
	struct fake_card *card = card_of(test);

	card->regs[XSC_REQUEST_CONSUMER] = 30;
	card->regs[XSC_REPLY_PRODUCER] = 30;
	card->regs[XSC_REQUEST_PRODUCER] = 29;
	open_card(test, LONG_TIMEOUT);

	KUNIT_ASSERT_EQ(test, card->waiting, 31);
	while (card->waiting) {
		KUNIT_EXPECT_EQ(test,
				get_unaligned_be16(card->fetched[0].bytes + 16),
				0x10d);
		answer(card, 0);
	}
	round_trip(test, 16, 16);
}

static void replies_are_polled_for(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	/* Interrupts work at first, and are then lost. */
	round_trip(test, 16, 16);
	card->automatic = true;
	for (int i = 0; i < 3; i++)
		expect_own_reply(test, submit_short(test, 0));
}

static void entry_may_lag_behind_its_index(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	for (int i = 0; i < 3 * FAKE_ENTRIES; i++) {
		struct exchange *exchange = submit_short(test, 0);
		struct fake_entry reply = fake_run(card, 0, 0);
		struct fake_entry *entry;

		entry = fake_announce(card, &reply);
		xsc_mailbox_interrupt(card->mbox);
		KUNIT_ASSERT_FALSE(test, has_ended(exchange));
		*entry = reply;
		xsc_mailbox_interrupt(card->mbox);
		KUNIT_ASSERT_TRUE(test, has_ended(exchange));
		expect_own_reply(test, exchange);
	}
}

static void blank_reply_is_passed_over(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);
	struct exchange *exchange = submit_short(test, 0);

	fake_send(card, (struct fake_entry){});
	answer(card, 0);
	expect_own_reply(test, exchange);
}

static void firmware_need_not_echo_tokens(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	card->no_echo = true;
	for (int i = 0; i < 600; i++)
		round_trip(test, 16, 16);
}

static void old_reply_cannot_end_a_new_command(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);
	struct exchange *exchange = submit_short(test, 0);
	struct fake_entry old = fake_run(card, 0, 0);

	deliver(card, old);
	for (int i = 0; i < 2 * XSC_MAILBOX_SLOTS; i++) {
		exchange = submit_short(test, 0);
		deliver(card, old);
		KUNIT_ASSERT_FALSE(test, has_ended(exchange));
		answer(card, 0);
		expect_own_reply(test, exchange);
	}
}

static void failed_fetch_is_repeated(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	card->automatic = true;
	for (int i = 0; i < 2; i++) {
		card->fetch_errors = 3;
		expect_own_reply(test, submit_short(test, 0));
	}
	card->fetch_errors = 4;
	KUNIT_EXPECT_EQ(test, xsc_mailbox_wait(&submit_short(test, 0)->cmd),
			-ENODEV);
	KUNIT_EXPECT_NOT_NULL(test, card->failure);
}

static void silence_is_a_failure_that_leaves_it_open(struct kunit *test)
{
	struct fake_card *card = open_card(test, SHORT_TIMEOUT);
	struct exchange *lost = submit_short(test, 0);

	KUNIT_EXPECT_EQ(test, xsc_mailbox_wait(&lost->cmd), -ENODEV);
	KUNIT_EXPECT_NOT_NULL(test, card->failure);
	KUNIT_EXPECT_EQ(test, xsc_mailbox_unanswered(card->mbox), 1);

	card->automatic = true;
	expect_own_reply(test, submit_short(test, 1));
	xsc_mailbox_close(card->mbox);
	KUNIT_EXPECT_EQ(test, xsc_mailbox_submit(card->mbox, &lost->cmd),
			-ENODEV);
	xsc_mailbox_forget(card->mbox);
	KUNIT_EXPECT_EQ(test, xsc_mailbox_unanswered(card->mbox), 0);
}

static void late_command_keeps_its_slot_and_is_noticed(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);
	struct exchange *late;
	u8 id;

	late = submit(test, prepare(test, 1, 600, 600));
	id = card->fetched[0].bytes[FAKE_ID];

	/* Spares the wait for the reply that the indices promise. */
	card->regs[XSC_REPLY_PRODUCER]++;
	KUNIT_ASSERT_EQ(test, reopen(card), 0);
	KUNIT_EXPECT_EQ(test, xsc_mailbox_wait(&late->cmd), -ENODEV);
	for (int i = 0; i < 2 * XSC_MAILBOX_SLOTS; i++) {
		struct exchange *exchange = submit_short(test, 0);

		KUNIT_ASSERT_NE(test, card->fetched[1].bytes[FAKE_ID], id);
		answer(card, 1);
		expect_own_reply(test, exchange);
	}
	KUNIT_EXPECT_NULL(test, card->failure);

	answer(card, 0);
	KUNIT_EXPECT_NOT_NULL(test, card->failure);
	KUNIT_EXPECT_EQ(test, xsc_mailbox_unanswered(card->mbox), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(late->reply, 0, 600));
	expect_ended_once(test, late);
}

static void vanished_card_is_noticed(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	card->gone = true;
	KUNIT_EXPECT_EQ(test, xsc_mailbox_wait(&submit_short(test, 0)->cmd),
			-ENODEV);
	KUNIT_EXPECT_NOT_NULL(test, card->failure);
	KUNIT_EXPECT_EQ(test, reopen(card), -ENODEV);
}

static void urgent_command_does_not_wait_for_ever(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);
	struct exchange *urgent;

	urgent = prepare(test, XSC_MAILBOX_SLOTS, 12, 320);
	for (int i = 0; i < XSC_MAILBOX_SLOTS; i++)
		submit_short(test, i);
	urgent->cmd.urgent = true;
	KUNIT_EXPECT_EQ(test, xsc_mailbox_submit(card->mbox, &urgent->cmd),
			-EBUSY);
	answer(card, 0);
	submit(test, urgent);
	while (card->waiting)
		answer(card, 0);
	expect_own_reply(test, urgent);
}

static void history_is_oldest_first(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);
	struct xsc_command_record *records = kunit_kcalloc(test,
							   XSC_MAILBOX_SLOTS,
							   sizeof(*records),
							   GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, records);
	for (int opcode = 1; opcode <= 40; opcode++) {
		struct exchange *exchange = prepare(test, 0, 16, 16);

		put_unaligned_be16(opcode, exchange->request);
		submit(test, exchange);
		if (opcode < 40)
			deliver(card, fake_run(card, 0, opcode));
	}

	KUNIT_ASSERT_EQ(test, xsc_mailbox_history(card->mbox, records), 31);
	for (int i = 0; i < 31; i++) {
		KUNIT_EXPECT_EQ(test, records[i].opcode, 10 + i);
		KUNIT_EXPECT_EQ(test, records[i].answered, i < 30);
		KUNIT_EXPECT_EQ(test, records[i].status, i < 30 ? 10 + i : 0);
	}
}

/*
 * Random bytes that do not happen to name a waiting command by both id and
 * token.
 */
static struct fake_entry nonsense(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct fake_entry entry;

	prandom_bytes_state(&rig->random, &entry, sizeof(entry));
	entry.bytes[FAKE_ID] = below(test, 40);
	entry.bytes[61] |= 1;
	for (unsigned int i = 0; i < rig->card.waiting; i++)
		if (entry.bytes[FAKE_TOKEN] ==
		    rig->card.fetched[i].bytes[FAKE_TOKEN])
			entry.bytes[FAKE_TOKEN] = 0;
	return entry;
}

/* Counts the commands that have ended since the last call. */
static unsigned int collect_ends(struct kunit *test, unsigned int count)
{
	struct rig *rig = test->priv;
	unsigned int ends = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (!has_ended(&rig->exchanges[i]))
			continue;
		expect_own_reply(test, &rig->exchanges[i]);
		reinit_completion(&rig->exchanges[i].cmd.ended);
		ends++;
	}
	return ends;
}

/*
 * Whatever the order, and whatever else firmware sends, each command ends once.
 */
static void random_traffic(struct kunit *test)
{
	struct fake_card *card = open_card(test, LONG_TIMEOUT);

	round_trip(test, 16, 16);
	round_trip(test, 16, 16);
	for (int round = 0; round < 100; round++) {
		unsigned int count = 1 + below(test, XSC_MAILBOX_SLOTS),
			     ends = 0;

		for (unsigned int i = 0; i < count; i++)
			submit(test, prepare(test, i, 8 + below(test, 999),
					     8 + below(test, 999)));
		KUNIT_ASSERT_EQ(test, card->waiting, count);

		while (card->waiting) {
			struct fake_entry reply;

			if (!below(test, 3))
				deliver(card, nonsense(test));
			reply = fake_run(card, below(test, card->waiting), 0);
			do {
				deliver(card, reply);
				ends += collect_ends(test, count);
			} while (!below(test, 4));
		}
		KUNIT_ASSERT_EQ(test, ends, count);
	}
	KUNIT_EXPECT_NULL(test, card->failure);
}

static struct kunit_case mailbox_cases[] = {
	KUNIT_CASE(lengths_at_each_boundary),
	KUNIT_CASE(statuses_become_errors),
	KUNIT_CASE(any_starting_index_and_owner),
	KUNIT_CASE(unfetched_requests_become_dummies),
	KUNIT_CASE(replies_are_polled_for),
	KUNIT_CASE(entry_may_lag_behind_its_index),
	KUNIT_CASE_SLOW(blank_reply_is_passed_over),
	KUNIT_CASE(firmware_need_not_echo_tokens),
	KUNIT_CASE(old_reply_cannot_end_a_new_command),
	KUNIT_CASE(failed_fetch_is_repeated),
	KUNIT_CASE(silence_is_a_failure_that_leaves_it_open),
	KUNIT_CASE(late_command_keeps_its_slot_and_is_noticed),
	KUNIT_CASE(vanished_card_is_noticed),
	KUNIT_CASE(urgent_command_does_not_wait_for_ever),
	KUNIT_CASE(history_is_oldest_first),
	KUNIT_CASE(random_traffic),
	{}
};

static struct kunit_suite mailbox_suite = {
	.name = "xsc-mailbox",
	.init = rig_init,
	.exit = rig_exit,
	.test_cases = mailbox_cases,
};

kunit_test_suite(mailbox_suite);
