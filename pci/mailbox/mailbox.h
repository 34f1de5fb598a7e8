/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The transport for firmware commands. */
#ifndef XSC_MAILBOX_H
#define XSC_MAILBOX_H

#include <linux/completion.h>
#include <linux/xsc/command.h>

#include "../caps.h"

#define XSC_OP_FUNCTION_RESET	0x10c
#define XSC_OP_DUMMY		0x10d

/* Where a short message carries a number of 16 bits */
#define XSC_SHORT_VALUE		GENMASK(31, 16)

/**
 * struct xsc_command - one exchange with firmware, owned by the caller
 * @request: starts with a &struct xsc_request_header; copied on submission
 * @request_len: its length
 * @reply: starts with a &struct xsc_reply_header; zeroed on submission
 * @reply_len: its length
 * @urgent: goes ahead of those that wait for a slot, and gives up soon
 * @err: the outcome. -EOPNOTSUPP for both statuses that can mean an unknown
 *	command, -ENOMEM if the card ran out of something, -ENODEV if the
 *	command got no reply. The reply's header has the status itself
 * @ended: completed once @err is set
 *
 * A submitted command ends exactly once: when firmware replies, when its time
 * is up, or when the mailbox closes. It and its reply must last until then.
 */
struct xsc_command {
	const void *request;
	u32 request_len;
	void *reply;
	u32 reply_len;
	bool urgent;
	int err;
	struct completion ended;
};

enum xsc_mailbox_reg {
	XSC_REQUEST_BASE_HIGH,
	XSC_REQUEST_BASE_LOW,
	XSC_REQUEST_PRODUCER,
	XSC_REQUEST_CONSUMER,
	XSC_REPLY_BASE_HIGH,
	XSC_REPLY_BASE_LOW,
	XSC_REPLY_PRODUCER,
	XSC_REPLY_CONSUMER,
	XSC_MAILBOX_ERRORS,
	XSC_MAILBOX_VECTOR,
};

struct device;
struct xsc_mailbox;

/*
 * All run in atomic context. @failed is called before the commands that the
 * failure ends are completed.
 */
struct xsc_mailbox_ops {
	u32 (*read)(void *owner, enum xsc_mailbox_reg reg);
	void (*write)(void *owner, enum xsc_mailbox_reg reg, u32 value);
	void (*failed)(void *owner, const char *reason);
};

/* The mailbox starts closed. A command may take @timeout jiffies. */
struct xsc_mailbox *xsc_mailbox_create(struct device *dev,
				       const struct xsc_mailbox_ops *ops,
				       void *owner, unsigned long timeout);

/* With @keep_dma, memory that the card may write is left allocated for good. */
void xsc_mailbox_destroy(struct xsc_mailbox *mbox, bool keep_dma);

/*
 * Attach before bus mastering is enabled, since the card still points at an
 * earlier driver's rings. Open once it is enabled.
 */
void xsc_mailbox_attach(struct xsc_mailbox *mbox);
int xsc_mailbox_open(struct xsc_mailbox *mbox);

/* Ends all commands. */
void xsc_mailbox_close(struct xsc_mailbox *mbox);

/*
 * Firmware may yet run a command that has ended without a reply, so its slot
 * stays out of use until the closed mailbox is told to forget it.
 */
unsigned int xsc_mailbox_unanswered(struct xsc_mailbox *mbox);
void xsc_mailbox_forget(struct xsc_mailbox *mbox);

/* Replies are polled for in any case: the interrupt only makes that quicker. */
void xsc_mailbox_interrupt(struct xsc_mailbox *mbox);

/* Notices a card that has vanished. */
void xsc_mailbox_check(struct xsc_mailbox *mbox);

/* One fewer than the rings' entries, or a full ring would look empty. */
#define XSC_MAILBOX_SLOTS	31

struct xsc_command_record {
	u64 sequence;
	u64 submitted;		/* ns, on the clock of the kernel log */
	u64 duration;		/* ns, if answered */
	u16 opcode;
	u8 status;
	bool answered;
};

/* Fills in each used slot's last command, oldest first. Returns how many. */
unsigned int xsc_mailbox_history(struct xsc_mailbox *mbox,
				 struct xsc_command_record *records);

/*
 * Sleeps while the mailbox is full; an urgent command gives up with -EBUSY.
 * After an error the command has not been submitted.
 */
int xsc_mailbox_submit(struct xsc_mailbox *mbox, struct xsc_command *cmd);

/* Returns @cmd->err. */
int xsc_mailbox_wait(struct xsc_command *cmd);

/* Returns false if the command is still outstanding after @timeout. */
bool xsc_mailbox_wait_timeout(struct xsc_command *cmd, unsigned long timeout);

int xsc_mailbox_exec(struct xsc_mailbox *mbox, const void *request,
		     u32 request_len, void *reply, u32 reply_len);

#endif
