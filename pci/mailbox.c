// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <kunit/visibility.h>
#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/iopoll.h>
#include <linux/sched/clock.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/timer.h>

#include "mailbox.h"
#include "mailbox_format.h"
#include "trace.h"

#define XSC_MAX_BLOCKS(len)	DIV_ROUND_UP(len, XSC_BLOCK_DATA)
#define XSC_MAX_REFETCHES	3
#define XSC_WATCH_PERIOD	(HZ / 20)
#define XSC_MAX_ENTRY_LAG	HZ

#define XSC_URGENT_WAIT		(HZ / 4)

/* Firmware that has echoed this many tokens in a row is held to it. */
#define XSC_ECHOES_TO_TRUST	2

struct xsc_block_ref {
	struct xsc_block *cpu;
	dma_addr_t dma;
};

/* A slot keeps its blocks, so the card never holds the address of freed memory. */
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
	struct mutex turnstile;		/* lets one ordinary caller wait for a slot */
	struct timer_list watchdog;

	spinlock_t lock;		/* guards the rest, and the rings */
	bool open;
	bool interrupts_work;
	unsigned long taken;		/* bitmaps of slots */
	unsigned long posted;
	unsigned long unanswered;
	unsigned long last_reply;	/* jiffies */
	unsigned long lag_deadline;	/* 0 unless an announced reply is missing */
	u64 sequence;
	u8 next_slot;
	u8 producer;
	u8 consumer;
	u8 echoes;
	u8 refetches;
	struct xsc_slot slots[XSC_MAILBOX_SLOTS];
};

static u32 xsc_read_reg(struct xsc_mailbox *mbox, enum xsc_mailbox_reg reg)
{
	return mbox->ops->read(mbox->owner, reg);
}

static void xsc_write_reg(struct xsc_mailbox *mbox, enum xsc_mailbox_reg reg, u32 value)
{
	mbox->ops->write(mbox->owner, reg, value);
}

static int xsc_status_to_errno(u8 status)
{
	switch (status) {
	case XSC_STATUS_OK:
		return 0;
	case XSC_STATUS_NOT_SUPPORTED:
	case XSC_STATUS_BAD_OPCODE:
		return -EOPNOTSUPP;
	case XSC_STATUS_BAD_PARAM:
		return -EINVAL;
	case XSC_STATUS_BUSY:
		return -EBUSY;
	case XSC_STATUS_FLUSH_BUSY:
	case XSC_STATUS_FLUSH_PENDING:
		return -EINPROGRESS;
	case XSC_STATUS_NO_RESOURCE:
	case XSC_STATUS_NO_MPT ... XSC_STATUS_NO_PDN:
		return -ENOMEM;
	default:
		return -EIO;
	}
}

/* Chains blocks for the bytes of a message past @skip. A NULL @message gives zeros. */
static int xsc_fill_blocks(struct xsc_mailbox *mbox, struct xsc_block_ref *chain,
			   const void *message, u32 skip, u32 len)
{
	for (u32 i = 0, at = skip; at < len; i++, at += XSC_BLOCK_DATA) {
		struct xsc_block_ref *block = &chain[i];

		if (!block->cpu)
			block->cpu = dma_pool_alloc(mbox->blocks, GFP_KERNEL, &block->dma);
		if (!block->cpu)
			return -ENOMEM;

		*block->cpu = (struct xsc_block){ .number = cpu_to_be32(i) };
		if (message)
			memcpy(block->cpu->data, message + at, min(len - at, XSC_BLOCK_DATA));
		if (i)
			chain[i - 1].cpu->next = cpu_to_be64(block->dma);
	}
	return 0;
}

static void xsc_copy_reply(const struct xsc_slot *slot, const struct xsc_reply_entry *entry)
{
	void *reply = slot->cmd->reply;
	u32 len = slot->cmd->reply_len;

	memcpy(reply, entry->data, min(len, XSC_INLINE_REPLY));
	for (u32 i = 0, at = XSC_INLINE_REPLY; at < len; i++, at += XSC_BLOCK_DATA)
		memcpy(reply + at, slot->reply[i].cpu->data, min(len - at, XSC_BLOCK_DATA));
}

/* Slots are used in turn, so that a repeated reply finds its slot empty. */
static unsigned int xsc_take_slot(struct xsc_mailbox *mbox)
{
	unsigned int index = mbox->next_slot;

	while (__test_and_set_bit(index, &mbox->taken))
		index = (index + 1) % XSC_MAILBOX_SLOTS;
	mbox->next_slot = (index + 1) % XSC_MAILBOX_SLOTS;
	return index;
}

static void xsc_free_slot(struct xsc_mailbox *mbox, unsigned int index)
{
	__clear_bit(index, &mbox->taken);
	__clear_bit(index, &mbox->posted);
	up(&mbox->free_slots);
}

static void xsc_end_command(struct xsc_slot *slot, int err)
{
	struct xsc_command *cmd = slot->cmd;

	if (!cmd)
		return;
	slot->cmd = NULL;
	cmd->err = err;
	complete_all(&cmd->ended);
}

static void xsc_shut(struct xsc_mailbox *mbox)
{
	unsigned int index;

	mbox->open = false;
	mbox->unanswered |= mbox->posted;
	for_each_set_bit(index, &mbox->posted, XSC_MAILBOX_SLOTS) {
		xsc_end_command(&mbox->slots[index], -ENODEV);
		xsc_free_slot(mbox, index);
	}
}

/* The owner hears first: whoever is woken must find the function failed. */
static void xsc_give_up(struct xsc_mailbox *mbox, const char *reason)
{
	mbox->ops->failed(mbox->owner, reason);
	xsc_shut(mbox);
}

static bool xsc_token_fits(struct xsc_mailbox *mbox, const struct xsc_slot *slot, u8 token)
{
	if (mbox->echoes == XSC_ECHOES_TO_TRUST)
		return token == slot->token;
	mbox->echoes = token == slot->token ? mbox->echoes + 1 : 0;
	return true;
}

static void xsc_take_reply(struct xsc_mailbox *mbox, const struct xsc_reply_entry *entry,
			   union xsc_tag tag)
{
	unsigned int index = tag.id - 1;
	u8 status = READ_ONCE(entry->data[0]);
	struct xsc_slot *slot;

	if (index >= XSC_MAILBOX_SLOTS || !test_bit(index, &mbox->posted) ||
	    !xsc_token_fits(mbox, &mbox->slots[index], tag.token)) {
		trace_xsc_stray_reply(mbox->dev, tag.id, tag.token);
		return;
	}

	slot = &mbox->slots[index];
	slot->record.answered = true;
	slot->record.status = status;
	slot->record.duration = local_clock() - slot->record.submitted;
	trace_xsc_reply(mbox->dev, tag.id, &slot->record);
	mbox->last_reply = jiffies;

	/* There is no knowing what it has done to the objects made since. */
	if (__test_and_clear_bit(index, &mbox->unanswered))
		mbox->ops->failed(mbox->owner, "firmware ran a command late");
	if (slot->cmd)
		xsc_copy_reply(slot, entry);
	xsc_end_command(slot, xsc_status_to_errno(status));
	xsc_free_slot(mbox, index);
}

/*
 * An entry can reach memory after its index has moved. The owner bit tells,
 * but nothing says what it starts as. So no command has id 0 and used tags are
 * cleared: an entry is there once its tag is not zero. Only a reply meant for
 * an earlier driver can stay blank, and that is passed over in the end.
 */
static bool xsc_entry_lags(struct xsc_mailbox *mbox, union xsc_tag tag)
{
	if (tag.word)
		return false;
	if (!mbox->lag_deadline)
		mbox->lag_deadline = (jiffies + XSC_MAX_ENTRY_LAG) | 1;
	return time_before(jiffies, mbox->lag_deadline);
}

static void xsc_clear_errors(struct xsc_mailbox *mbox)
{
	u32 errors = xsc_read_reg(mbox, XSC_MAILBOX_ERRORS);

	if (!errors)
		return;
	xsc_write_reg(mbox, XSC_MAILBOX_ERRORS, errors);
	dev_warn_ratelimited(mbox->dev, "mailbox errors %#x\n", errors);

	if (!(errors & XSC_FETCH_ERRORS))
		return;
	if (mbox->refetches++ < XSC_MAX_REFETCHES)
		xsc_write_reg(mbox, XSC_REQUEST_PRODUCER, mbox->producer);
	else
		xsc_give_up(mbox, "the card cannot fetch commands");
}

/* Returns whether there were any replies. */
static bool xsc_reap(struct xsc_mailbox *mbox)
{
	u32 producer = xsc_read_reg(mbox, XSC_REPLY_PRODUCER);
	bool found = false;

	if (producer >= XSC_RING_ENTRIES) {
		xsc_give_up(mbox, "the card's registers cannot be read");
		return false;
	}

	while (mbox->consumer != producer) {
		struct xsc_reply_entry *entry = &mbox->rings->replies[mbox->consumer];
		union xsc_tag tag = { .word = READ_ONCE(entry->tag.word) };

		if (xsc_entry_lags(mbox, tag))
			break;
		/* Read the entry and its blocks after the tag. */
		dma_rmb();
		xsc_take_reply(mbox, entry, tag);

		WRITE_ONCE(entry->tag.word, 0);
		mbox->consumer = (mbox->consumer + 1) % XSC_RING_ENTRIES;
		xsc_write_reg(mbox, XSC_REPLY_CONSUMER, mbox->consumer);
		mbox->lag_deadline = 0;
		mbox->refetches = 0;
		found = true;
	}

	if (!found)
		xsc_clear_errors(mbox);
	return found;
}

static void xsc_arm_watchdog(struct xsc_mailbox *mbox)
{
	bool hurry = !mbox->interrupts_work || mbox->lag_deadline;

	if (mbox->posted & ~mbox->unanswered)
		timer_reduce(&mbox->watchdog, jiffies + (hurry ? 1 : XSC_WATCH_PERIOD));
}

static void xsc_watchdog(struct timer_list *timer)
{
	struct xsc_mailbox *mbox = timer_container_of(mbox, timer, watchdog);
	unsigned int index;

	guard(spinlock_irqsave)(&mbox->lock);
	if (!mbox->posted)
		return;
	if (xsc_reap(mbox))
		mbox->interrupts_work = false;

	/* The mailbox stays open, since firmware may have lost just this one. */
	for_each_andnot_bit(index, &mbox->posted, &mbox->unanswered,
			    XSC_MAILBOX_SLOTS) {
		if (time_before(jiffies, mbox->slots[index].deadline))
			continue;
		mbox->ops->failed(mbox->owner, "firmware does not answer");
		__set_bit(index, &mbox->unanswered);
		xsc_end_command(&mbox->slots[index], -ENODEV);
	}
	xsc_arm_watchdog(mbox);
}

void xsc_mailbox_interrupt(struct xsc_mailbox *mbox)
{
	guard(spinlock_irqsave)(&mbox->lock);
	if (!mbox->open)
		return;
	mbox->interrupts_work = true;
	xsc_reap(mbox);
	xsc_arm_watchdog(mbox);
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_interrupt);

unsigned long xsc_mailbox_check(struct xsc_mailbox *mbox)
{
	guard(spinlock_irqsave)(&mbox->lock);
	if (mbox->open)
		xsc_reap(mbox);
	return mbox->last_reply;
}

/* Writes the ring entry. The slot's blocks are ready, and the doorbell is still to ring. */
static void xsc_post(struct xsc_mailbox *mbox, unsigned int index, const struct xsc_command *cmd)
{
	struct xsc_request_entry *entry = &mbox->rings->requests[mbox->producer];
	const struct xsc_request_header *header = cmd->request;
	struct xsc_slot *slot = &mbox->slots[index];

	mbox->sequence++;
	slot->token = (u8)mbox->sequence ?: U8_MAX;
	slot->deadline = jiffies + mbox->timeout;
	slot->record = (struct xsc_command_record){
		.sequence = mbox->sequence,
		.submitted = local_clock(),
		.opcode = be16_to_cpu(header->opcode),
	};

	*entry = (struct xsc_request_entry){
		.request_len = cpu_to_be32(cmd->request_len),
		.reply_len = cpu_to_be32(cmd->reply_len),
		.tag.token = slot->token,
		.tag.signature = XSC_TAG_SIGNATURE,
		.tag.id = index + 1,
		.tag.type = XSC_TAG_TYPE,
	};
	memcpy(entry->data, cmd->request, min(cmd->request_len, XSC_INLINE_REQUEST));
	if (cmd->request_len > XSC_INLINE_REQUEST)
		entry->request_blocks = cpu_to_be64(slot->request[0].dma);
	if (cmd->reply_len > XSC_INLINE_REPLY)
		entry->reply_blocks = cpu_to_be64(slot->reply[0].dma);

	trace_xsc_command(mbox->dev, index + 1, slot->record.opcode, cmd->request_len);
	mbox->producer = (mbox->producer + 1) % XSC_RING_ENTRIES;
	__set_bit(index, &mbox->posted);
	xsc_arm_watchdog(mbox);
}

/* Returns the slot's index. */
static int xsc_wait_for_slot(struct xsc_mailbox *mbox, bool urgent)
{
	unsigned long flags;
	int index = -ENODEV;

	if (!urgent) {
		mutex_lock(&mbox->turnstile);
		down(&mbox->free_slots);
		mutex_unlock(&mbox->turnstile);
	} else if (down_timeout(&mbox->free_slots, XSC_URGENT_WAIT)) {
		return -EBUSY;
	}

	spin_lock_irqsave(&mbox->lock, flags);
	if (mbox->open)
		index = xsc_take_slot(mbox);
	else
		up(&mbox->free_slots);
	spin_unlock_irqrestore(&mbox->lock, flags);
	return index;
}

int xsc_mailbox_submit(struct xsc_mailbox *mbox, struct xsc_command *cmd)
{
	struct xsc_slot *slot;
	int index, err;

	if (WARN_ON_ONCE(cmd->request_len > XSC_MAX_REQUEST || cmd->reply_len > XSC_MAX_REPLY))
		return -EMSGSIZE;
	memset(cmd->reply, 0, cmd->reply_len);
	init_completion(&cmd->ended);

	index = xsc_wait_for_slot(mbox, cmd->urgent);
	if (index < 0)
		return index;

	slot = &mbox->slots[index];
	err = xsc_fill_blocks(mbox, slot->request, cmd->request, XSC_INLINE_REQUEST,
			      cmd->request_len) ?:
	      xsc_fill_blocks(mbox, slot->reply, NULL, XSC_INLINE_REPLY, cmd->reply_len);

	guard(spinlock_irqsave)(&mbox->lock);
	if (!mbox->open)
		err = -ENODEV;
	if (err) {
		xsc_free_slot(mbox, index);
		return err;
	}

	slot->cmd = cmd;
	xsc_post(mbox, index, cmd);
	xsc_write_reg(mbox, XSC_REQUEST_PRODUCER, mbox->producer);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_submit);

int xsc_mailbox_wait(struct xsc_command *cmd)
{
	wait_for_completion(&cmd->ended);
	return cmd->err;
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_wait);

bool xsc_mailbox_wait_timeout(struct xsc_command *cmd, unsigned long timeout)
{
	return wait_for_completion_timeout(&cmd->ended, timeout);
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_wait_timeout);

int xsc_mailbox_exec(struct xsc_mailbox *mbox, const void *request, u32 request_len,
		     void *reply, u32 reply_len)
{
	struct xsc_command cmd = {
		.request = request,
		.request_len = request_len,
		.reply = reply,
		.reply_len = reply_len,
	};

	return xsc_mailbox_submit(mbox, &cmd) ?: xsc_mailbox_wait(&cmd);
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_exec);

static int xsc_compare_records(const void *a, const void *b)
{
	const struct xsc_command_record *x = a, *y = b;

	return cmp_int(x->sequence, y->sequence);
}

unsigned int xsc_mailbox_history(struct xsc_mailbox *mbox, struct xsc_command_record *records)
{
	unsigned int count = 0;

	guard(spinlock_irqsave)(&mbox->lock);
	for (unsigned int i = 0; i < XSC_MAILBOX_SLOTS; i++)
		if (mbox->slots[i].record.sequence)
			records[count++] = mbox->slots[i].record;
	sort(records, count, sizeof(*records), xsc_compare_records, NULL);
	return count;
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_history);

void xsc_mailbox_attach(struct xsc_mailbox *mbox)
{
	dma_addr_t replies = mbox->rings_dma + offsetof(struct xsc_rings, replies);

	memset(mbox->rings, 0, sizeof(*mbox->rings));
	xsc_write_reg(mbox, XSC_REQUEST_BASE_HIGH, upper_32_bits(mbox->rings_dma));
	xsc_write_reg(mbox, XSC_REQUEST_BASE_LOW, lower_32_bits(mbox->rings_dma));
	xsc_write_reg(mbox, XSC_REPLY_BASE_HIGH, upper_32_bits(replies));
	xsc_write_reg(mbox, XSC_REPLY_BASE_LOW, lower_32_bits(replies));
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_attach);

/* An earlier driver rang for these entries, so the card is going to fetch them. */
static void xsc_fill_with_dummies(struct xsc_mailbox *mbox, u32 end)
{
	static const struct xsc_short_request request = { XSC_REQUEST(XSC_OP_DUMMY, 0) };
	static const struct xsc_command dummy = {
		.request = &request,
		.request_len = sizeof(request),
		.reply_len = sizeof(struct xsc_short_reply),
	};

	while (mbox->producer != end) {
		down(&mbox->free_slots);
		guard(spinlock_irqsave)(&mbox->lock);
		xsc_post(mbox, xsc_take_slot(mbox), &dummy);
	}
	xsc_write_reg(mbox, XSC_REQUEST_PRODUCER, end);
}

/* The indices outlast drivers and resets, and are taken as they are found. */
int xsc_mailbox_open(struct xsc_mailbox *mbox)
{
	u32 rung = xsc_read_reg(mbox, XSC_REQUEST_PRODUCER);
	u32 fetched = xsc_read_reg(mbox, XSC_REQUEST_CONSUMER);
	u32 answered, errors;

	if (rung >= XSC_RING_ENTRIES || fetched >= XSC_RING_ENTRIES)
		return -ENODEV;

	/* Give firmware time to answer an earlier driver, so as not to take that for ours. */
	read_poll_timeout(xsc_read_reg, answered, answered == fetched, USEC_PER_MSEC,
			  jiffies_to_usecs(mbox->timeout / 10), false, mbox, XSC_REPLY_PRODUCER);
	if (answered >= XSC_RING_ENTRIES)
		return -ENODEV;
	memset(mbox->rings->replies, 0, sizeof(mbox->rings->replies));
	xsc_write_reg(mbox, XSC_REPLY_CONSUMER, answered);

	errors = xsc_read_reg(mbox, XSC_MAILBOX_ERRORS);
	if (errors)
		xsc_write_reg(mbox, XSC_MAILBOX_ERRORS, errors);

	mbox->producer = fetched;
	mbox->consumer = answered;
	mbox->interrupts_work = false;
	mbox->lag_deadline = 0;
	mbox->refetches = 0;
	mbox->last_reply = jiffies;
	if (fetched != rung) {
		mbox->unanswered = 0;
		xsc_fill_with_dummies(mbox, rung);
	}
	for (int i = hweight_long(mbox->unanswered); i; i--)
		down(&mbox->free_slots);

	guard(spinlock_irqsave)(&mbox->lock);
	mbox->taken |= mbox->unanswered;
	mbox->posted |= mbox->unanswered;
	mbox->open = true;
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_open);

void xsc_mailbox_close(struct xsc_mailbox *mbox)
{
	guard(spinlock_irqsave)(&mbox->lock);
	xsc_shut(mbox);
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_close);

unsigned int xsc_mailbox_unanswered(struct xsc_mailbox *mbox)
{
	return hweight_long(mbox->unanswered);
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_unanswered);

void xsc_mailbox_forget(struct xsc_mailbox *mbox)
{
	mbox->unanswered = 0;
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_forget);

static void xsc_free_blocks(struct xsc_mailbox *mbox, struct xsc_block_ref *chain, size_t max)
{
	for (size_t i = 0; i < max && chain[i].cpu; i++)
		dma_pool_free(mbox->blocks, chain[i].cpu, chain[i].dma);
}

void xsc_mailbox_destroy(struct xsc_mailbox *mbox, bool keep_dma)
{
	timer_shutdown_sync(&mbox->watchdog);
	if (!keep_dma) {
		for (struct xsc_slot *slot = mbox->slots; slot < ARRAY_END(mbox->slots); slot++) {
			xsc_free_blocks(mbox, slot->request, ARRAY_SIZE(slot->request));
			xsc_free_blocks(mbox, slot->reply, ARRAY_SIZE(slot->reply));
		}
		dma_pool_destroy(mbox->blocks);
		dma_free_coherent(mbox->dev, sizeof(*mbox->rings), mbox->rings, mbox->rings_dma);
	}
	kvfree(mbox);
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_destroy);

struct xsc_mailbox *xsc_mailbox_create(struct device *dev, const struct xsc_mailbox_ops *ops,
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
	timer_setup(&mbox->watchdog, xsc_watchdog, 0);

	mbox->rings = dma_alloc_coherent(dev, sizeof(*mbox->rings), &mbox->rings_dma, GFP_KERNEL);
	if (!mbox->rings) {
		kvfree(mbox);
		return NULL;
	}
	mbox->blocks = dma_pool_create("xsc_mailbox", dev, sizeof(struct xsc_block),
				       XSC_BLOCK_ALIGN, 0);
	if (!mbox->blocks)
		goto destroy;

	/* With a block in hand, no command that stops or destroys something needs memory. */
	for (struct xsc_slot *slot = mbox->slots; slot < ARRAY_END(mbox->slots); slot++)
		if (xsc_fill_blocks(mbox, slot->request, NULL, 0, XSC_BLOCK_DATA))
			goto destroy;
	return mbox;

destroy:
	xsc_mailbox_destroy(mbox, false);
	return NULL;
}
EXPORT_SYMBOL_IF_KUNIT(xsc_mailbox_create);
