// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posts commands to the request ring, and matches replies to them. */
#include <linux/dmapool.h>
#include <linux/sched/clock.h>
#include <linux/sort.h>

#include "../trace.h"
#include "ring.h"

#define XSC_MAX_REFETCHES	3
#define XSC_WATCH_PERIOD	(HZ / 20)
#define XSC_MAX_ENTRY_LAG	HZ
#define XSC_URGENT_WAIT		(HZ / 4)
#define XSC_ECHOES_TO_TRUST	2

static int xsc_mailbox_errno(u8 status)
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

/* Chains blocks for a message's bytes past @skip. NULL stands for zeros. */
int xsc_mailbox_fill_blocks(struct xsc_mailbox *mbox,
			    struct xsc_block_ref *chain, const void *message,
			    u32 skip, u32 len)
{
	for (u32 i = 0, at = skip; at < len; i++, at += XSC_BLOCK_DATA) {
		struct xsc_block_ref *block = &chain[i];

		if (!block->cpu)
			block->cpu = dma_pool_alloc(mbox->blocks, GFP_KERNEL,
						    &block->dma);
		if (!block->cpu)
			return -ENOMEM;

		*block->cpu = (struct xsc_block){ .number = cpu_to_be32(i) };
		if (message)
			memcpy(block->cpu->data, message + at,
			       min(len - at, XSC_BLOCK_DATA));
		if (i)
			chain[i - 1].cpu->next = cpu_to_be64(block->dma);
	}
	return 0;
}

static void xsc_mailbox_copy_reply(const struct xsc_slot *slot,
				   const struct xsc_reply_entry *entry)
{
	void *reply = slot->cmd->reply;
	u32 len = slot->cmd->reply_len;

	memcpy(reply, entry->data, min(len, XSC_INLINE_REPLY));
	for (u32 i = 0, at = XSC_INLINE_REPLY; at < len;
	     i++, at += XSC_BLOCK_DATA)
		memcpy(reply + at, slot->reply[i].cpu->data,
		       min(len - at, XSC_BLOCK_DATA));
}

/*
 * Slots are used round robin, so that a duplicate reply finds its slot empty
 * and not taken by the next command.
 */
unsigned int xsc_mailbox_take_slot(struct xsc_mailbox *mbox)
{
	unsigned int index = mbox->next_slot;

	while (__test_and_set_bit(index, &mbox->taken))
		index = (index + 1) % XSC_MAILBOX_SLOTS;
	mbox->next_slot = (index + 1) % XSC_MAILBOX_SLOTS;
	return index;
}

static void xsc_mailbox_free_slot(struct xsc_mailbox *mbox, unsigned int index)
{
	__clear_bit(index, &mbox->taken);
	__clear_bit(index, &mbox->posted);
	up(&mbox->free_slots);
}

static void xsc_mailbox_end_command(struct xsc_slot *slot, int err)
{
	struct xsc_command *cmd = slot->cmd;

	if (!cmd)
		return;
	slot->cmd = NULL;
	cmd->err = err;
	complete_all(&cmd->ended);
}

static void xsc_mailbox_close_locked(struct xsc_mailbox *mbox)
{
	unsigned int index;

	mbox->open = false;
	mbox->unanswered |= mbox->posted;
	for_each_set_bit(index, &mbox->posted, XSC_MAILBOX_SLOTS) {
		xsc_mailbox_end_command(&mbox->slots[index], -ENODEV);
		xsc_mailbox_free_slot(mbox, index);
	}
}

void xsc_mailbox_close(struct xsc_mailbox *mbox)
{
	guard(spinlock_irqsave)(&mbox->lock);
	xsc_mailbox_close_locked(mbox);
}

/*
 * The owner is told first, so that a caller whose command ends here finds the
 * function already marked as failed.
 */
static void xsc_mailbox_abort(struct xsc_mailbox *mbox, const char *reason)
{
	mbox->ops->failed(mbox->owner, reason);
	xsc_mailbox_close_locked(mbox);
}

/*
 * Not all firmware is known to echo the token, so it is checked only once
 * firmware has shown that it does.
 */
static bool xsc_mailbox_token_matches(struct xsc_mailbox *mbox,
				      const struct xsc_slot *slot, u8 token)
{
	if (mbox->echoes == XSC_ECHOES_TO_TRUST)
		return token == slot->token;
	mbox->echoes = token == slot->token ? mbox->echoes + 1 : 0;
	return true;
}

static void xsc_mailbox_handle_reply(struct xsc_mailbox *mbox,
				     const struct xsc_reply_entry *entry,
				     union xsc_tag tag)
{
	u8 status = READ_ONCE(entry->data[0]);
	unsigned int index = tag.id - 1;
	struct xsc_slot *slot;

	if (index >= XSC_MAILBOX_SLOTS || !test_bit(index, &mbox->posted) ||
	    !xsc_mailbox_token_matches(mbox, &mbox->slots[index], tag.token)) {
		trace_xsc_stray_reply(mbox->dev, tag.id, tag.token);
		return;
	}

	slot = &mbox->slots[index];
	slot->record.answered = true;
	slot->record.status = status;
	slot->record.duration = local_clock() - slot->record.submitted;
	trace_xsc_reply(mbox->dev, tag.id, slot->record.opcode, status,
			slot->record.duration);

	/*
	 * The command had timed out, so the numbers in it may by now belong to
	 * other objects, which it has then changed or destroyed.
	 */
	if (__test_and_clear_bit(index, &mbox->unanswered))
		mbox->ops->failed(mbox->owner, "firmware ran a command late");
	if (slot->cmd)
		xsc_mailbox_copy_reply(slot, entry);
	xsc_mailbox_end_command(slot, xsc_mailbox_errno(status));
	xsc_mailbox_free_slot(mbox, index);
}

/*
 * The producer index can move before the entry has reached memory. The owner
 * bit cannot tell, since its first value is not known. Instead no command has
 * id 0 and consumed tags are cleared, so an entry has arrived once its tag is
 * not zero. A reply to an earlier driver may stay blank for good, and is
 * skipped after a timeout.
 */
static bool xsc_mailbox_entry_pending(struct xsc_mailbox *mbox,
				      union xsc_tag tag)
{
	if (tag.word)
		return false;
	if (!mbox->lag_deadline)
		mbox->lag_deadline = (jiffies + XSC_MAX_ENTRY_LAG) | 1;
	return time_before(jiffies, mbox->lag_deadline);
}

static void xsc_mailbox_clear_errors(struct xsc_mailbox *mbox)
{
	u32 errors = xsc_mailbox_read(mbox, XSC_MAILBOX_ERRORS);

	if (!errors)
		return;
	xsc_mailbox_write(mbox, XSC_MAILBOX_ERRORS, errors);
	dev_warn_ratelimited(mbox->dev, "mailbox errors %#x\n", errors);

	if (!(errors & XSC_FETCH_ERRORS))
		return;
	if (mbox->refetches++ < XSC_MAX_REFETCHES)
		xsc_mailbox_write(mbox, XSC_REQUEST_PRODUCER, mbox->producer);
	else
		xsc_mailbox_abort(mbox, "the card cannot fetch commands");
}

/* Returns whether there were any replies. */
static bool xsc_mailbox_poll(struct xsc_mailbox *mbox)
{
	u32 producer = xsc_mailbox_read(mbox, XSC_REPLY_PRODUCER);
	bool found = false;

	if (producer >= XSC_RING_ENTRIES) {
		xsc_mailbox_abort(mbox, "the card's registers cannot be read");
		return false;
	}

	while (mbox->consumer != producer) {
		struct xsc_reply_entry *entry =
			&mbox->rings->replies[mbox->consumer];
		union xsc_tag tag = { .word = READ_ONCE(entry->tag.word) };

		if (xsc_mailbox_entry_pending(mbox, tag))
			break;
		/* Read the entry and its blocks after the tag. */
		dma_rmb();
		xsc_mailbox_handle_reply(mbox, entry, tag);

		WRITE_ONCE(entry->tag.word, 0);
		mbox->consumer = (mbox->consumer + 1) % XSC_RING_ENTRIES;
		xsc_mailbox_write(mbox, XSC_REPLY_CONSUMER, mbox->consumer);
		mbox->lag_deadline = 0;
		mbox->refetches = 0;
		found = true;
	}

	if (!found)
		xsc_mailbox_clear_errors(mbox);
	return found;
}

static void xsc_mailbox_arm_watchdog(struct xsc_mailbox *mbox)
{
	bool hurry = !mbox->interrupts_work || mbox->lag_deadline;

	if (mbox->posted & ~mbox->unanswered)
		timer_reduce(&mbox->watchdog,
			     jiffies + (hurry ? 1 : XSC_WATCH_PERIOD));
}

/* Polls for replies whose interrupt has not come, and times commands out. */
void xsc_mailbox_watchdog(struct timer_list *timer)
{
	struct xsc_mailbox *mbox = timer_container_of(mbox, timer, watchdog);
	unsigned long flags;
	unsigned int index;

	spin_lock_irqsave(&mbox->lock, flags);
	if (mbox->posted && xsc_mailbox_poll(mbox))
		mbox->interrupts_work = false;

	/* The mailbox stays open: firmware may have lost only one command. */
	for_each_andnot_bit(index, &mbox->posted, &mbox->unanswered,
			    XSC_MAILBOX_SLOTS) {
		if (time_before(jiffies, mbox->slots[index].deadline))
			continue;
		mbox->ops->failed(mbox->owner, "firmware does not answer");
		__set_bit(index, &mbox->unanswered);
		xsc_mailbox_end_command(&mbox->slots[index], -ENODEV);
	}
	xsc_mailbox_arm_watchdog(mbox);
	spin_unlock_irqrestore(&mbox->lock, flags);
}

void xsc_mailbox_interrupt(struct xsc_mailbox *mbox)
{
	guard(spinlock_irqsave)(&mbox->lock);
	if (!mbox->open)
		return;
	mbox->interrupts_work = true;
	xsc_mailbox_poll(mbox);
	xsc_mailbox_arm_watchdog(mbox);
}

void xsc_mailbox_check(struct xsc_mailbox *mbox)
{
	guard(spinlock_irqsave)(&mbox->lock);
	if (mbox->open)
		xsc_mailbox_poll(mbox);
}

/* Writes the entry for a slot that is ready. The caller rings the doorbell. */
void xsc_mailbox_post(struct xsc_mailbox *mbox, unsigned int index,
		      const struct xsc_command *cmd)
{
	struct xsc_request_entry *entry =
		&mbox->rings->requests[mbox->producer];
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
	memcpy(entry->data, cmd->request,
	       min(cmd->request_len, XSC_INLINE_REQUEST));
	if (cmd->request_len > XSC_INLINE_REQUEST)
		entry->request_blocks = cpu_to_be64(slot->request[0].dma);
	if (cmd->reply_len > XSC_INLINE_REPLY)
		entry->reply_blocks = cpu_to_be64(slot->reply[0].dma);

	trace_xsc_command(mbox->dev, index + 1, slot->record.opcode,
			  cmd->request_len);
	mbox->producer = (mbox->producer + 1) % XSC_RING_ENTRIES;
	__set_bit(index, &mbox->posted);
	xsc_mailbox_arm_watchdog(mbox);
}

/* Returns the slot's index. */
static int xsc_mailbox_wait_for_slot(struct xsc_mailbox *mbox, bool urgent)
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
		index = xsc_mailbox_take_slot(mbox);
	else
		up(&mbox->free_slots);
	spin_unlock_irqrestore(&mbox->lock, flags);
	return index;
}

int xsc_mailbox_submit(struct xsc_mailbox *mbox, struct xsc_command *cmd)
{
	struct xsc_slot *slot;
	unsigned long flags;
	int index, err;

	if (WARN_ON_ONCE(cmd->request_len > XSC_MAX_REQUEST ||
			 cmd->reply_len > XSC_MAX_REPLY))
		return -EMSGSIZE;
	memset(cmd->reply, 0, cmd->reply_len);
	init_completion(&cmd->ended);

	index = xsc_mailbox_wait_for_slot(mbox, cmd->urgent);
	if (index < 0)
		return index;

	slot = &mbox->slots[index];
	err = xsc_mailbox_fill_blocks(mbox, slot->request, cmd->request,
				      XSC_INLINE_REQUEST, cmd->request_len) ?:
	      xsc_mailbox_fill_blocks(mbox, slot->reply, NULL,
				      XSC_INLINE_REPLY, cmd->reply_len);

	spin_lock_irqsave(&mbox->lock, flags);
	if (!mbox->open)
		err = -ENODEV;
	if (err) {
		xsc_mailbox_free_slot(mbox, index);
	} else {
		slot->cmd = cmd;
		xsc_mailbox_post(mbox, index, cmd);
		xsc_mailbox_write(mbox, XSC_REQUEST_PRODUCER, mbox->producer);
	}
	spin_unlock_irqrestore(&mbox->lock, flags);
	return err;
}

int xsc_mailbox_wait(struct xsc_command *cmd)
{
	wait_for_completion(&cmd->ended);
	return cmd->err;
}

bool xsc_mailbox_wait_timeout(struct xsc_command *cmd, unsigned long timeout)
{
	return wait_for_completion_timeout(&cmd->ended, timeout);
}

int xsc_mailbox_exec(struct xsc_mailbox *mbox, const void *request,
		     u32 request_len, void *reply, u32 reply_len)
{
	struct xsc_command cmd = {
		.request = request,
		.request_len = request_len,
		.reply = reply,
		.reply_len = reply_len,
	};

	return xsc_mailbox_submit(mbox, &cmd) ?: xsc_mailbox_wait(&cmd);
}

static int xsc_mailbox_compare_records(const void *a, const void *b)
{
	const struct xsc_command_record *x = a, *y = b;

	return cmp_int(x->sequence, y->sequence);
}

unsigned int xsc_mailbox_history(struct xsc_mailbox *mbox,
				 struct xsc_command_record *records)
{
	unsigned int count = 0;

	guard(spinlock_irqsave)(&mbox->lock);
	for (unsigned int i = 0; i < XSC_MAILBOX_SLOTS; i++)
		if (mbox->slots[i].record.sequence)
			records[count++] = mbox->slots[i].record;
	sort(records, count, sizeof(*records), xsc_mailbox_compare_records,
	     NULL);
	return count;
}
