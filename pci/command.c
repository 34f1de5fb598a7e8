// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connects the mailbox to a function, and has what many commands share. */
#include <linux/delay.h>
#include <linux/slab.h>

#include "function.h"

#define XSC_BUSY_TIMEOUT	(5 * HZ)
#define XSC_MAX_BUSY_PAUSE_MS	128U
#define XSC_MAX_PAGES_AT_ONCE	1024

static void __iomem *xsc_mailbox_reg(struct xsc_function *fn,
				     enum xsc_mailbox_reg reg)
{
	return fn->xdev.bar + fn->mailbox_regs.base +
	       reg * fn->mailbox_regs.stride;
}

/* All of a chip's registers are as wide as its doorbells. */
static u32 xsc_pci_read_mailbox(void *owner, enum xsc_mailbox_reg reg)
{
	struct xsc_function *fn = owner;

	if (fn->xdev.format->wide_doorbells)
		return readq(xsc_mailbox_reg(fn, reg));
	return readl(xsc_mailbox_reg(fn, reg));
}

static void xsc_pci_write_mailbox(void *owner, enum xsc_mailbox_reg reg,
				  u32 value)
{
	struct xsc_function *fn = owner;

	xsc_write_register(&fn->xdev, xsc_mailbox_reg(fn, reg), value);
}

static void xsc_pci_mailbox_failed(void *owner, const char *reason)
{
	xsc_pci_mark_failed(owner, reason);
}

static const struct xsc_mailbox_ops xsc_mailbox_ops = {
	.read = xsc_pci_read_mailbox,
	.write = xsc_pci_write_mailbox,
	.failed = xsc_pci_mailbox_failed,
};

int xsc_pci_create_mailbox(struct xsc_function *fn)
{
	u64 bar_size = pci_resource_len(fn->xdev.pdev, 0);
	const struct xsc_chip *chip = fn->xdev.chip;

	fn->full_map = xsc_has_full_map(chip, bar_size);
	fn->mailbox_regs = fn->full_map ? chip->full_mailbox : chip->mailbox;
	if (xsc_mailbox_reg(fn, XSC_MAILBOX_VECTOR) - fn->xdev.bar >= bar_size)
		return dev_err_probe(xsc_dev(fn), -ENODEV,
				     "BAR 0 is too small\n");

	fn->mailbox = xsc_mailbox_create(xsc_dev(fn), &xsc_mailbox_ops, fn,
					 XSC_COMMAND_TIMEOUT);
	return xsc_pci_check_step(fn, "allocate the mailbox",
				  fn->mailbox ? 0 : -ENOMEM);
}

void xsc_pci_set_mailbox_vector(struct xsc_function *fn)
{
	xsc_pci_write_mailbox(fn, XSC_MAILBOX_VECTOR,
			      fn->xdev.fw.vector_base + XSC_VECTOR_MAILBOX);
}

int xsc_exec(struct xsc_device *xdev, const void *request, u32 request_len,
	     void *reply, u32 reply_len)
{
	unsigned long deadline = jiffies + XSC_BUSY_TIMEOUT;
	struct xsc_function *fn = xsc_function_of(xdev);
	unsigned int pause = 1;
	int err;

	while (!xsc_has_failed(xdev)) {
		err = xsc_mailbox_exec(fn->mailbox, request, request_len, reply,
				       reply_len);
		if (err == -ENOMEM)
			xsc_table_log_shortage(fn, reply);
		if (err != -EBUSY || time_after(jiffies, deadline))
			return err;
		msleep(pause);
		pause = min(2 * pause, XSC_MAX_BUSY_PAUSE_MS);
	}
	memset(reply, 0, reply_len);
	return -ENODEV;
}
EXPORT_SYMBOL_GPL(xsc_exec);

int xsc_simple_call(struct xsc_device *xdev, u16 opcode, u32 argument,
		    u32 *result)
{
	struct xsc_short_request request = {
		XSC_REQUEST(opcode, 0), cpu_to_be32(argument)
	};
	struct xsc_short_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (result)
		*result = be32_to_cpu(reply.value);
	return err;
}
EXPORT_SYMBOL_GPL(xsc_simple_call);

/* Fails the function unless firmware carries out an empty command. */
bool xsc_pci_ping_firmware(struct xsc_function *fn)
{
	int err = xsc_simple_call(&fn->xdev, XSC_OP_DUMMY, 0, NULL);

	if (!err || err == -EOPNOTSUPP)
		return true;
	xsc_fail(&fn->xdev, "firmware refuses every command");
	return false;
}

void xsc_abandon_object(struct xsc_device *xdev, const char *what, u32 number)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	atomic_inc(&fn->abandoned);
	if (xsc_pci_ping_firmware(fn))
		dev_warn_ratelimited(xsc_dev(fn),
				     "firmware refuses %s %#x, which stays until the next reload\n",
				     what, number);
}
EXPORT_SYMBOL_GPL(xsc_abandon_object);

/*
 * A refused command is not repeated: if it did free the object, the number may
 * already be somebody else's.
 */
bool xsc_release_object(struct xsc_device *xdev, u16 opcode, u32 number)
{
	int err = xsc_simple_call(xdev, opcode, number, NULL);
	char what[32];

	if (err == -ENODEV) {
		xsc_fail(xdev, "the mailbox is closed");
	} else if (err) {
		snprintf(what, sizeof(what), "command %#x for object", opcode);
		xsc_abandon_object(xdev, what, number);
	}
	return !err;
}
EXPORT_SYMBOL_GPL(xsc_release_object);

void xsc_list_pages(__be64 *list, const struct xsc_pages *pages, u32 first,
		    u32 count)
{
	for (u32 i = first; i < first + count; i++)
		*list++ = cpu_to_be64(pages->list ? pages->list[i] :
				      pages->base + (u64)i * XSC_PAGE_SIZE);
}

struct xsc_pages_request {
	struct xsc_request_header header;
	__be32 index;
	__be32 count;
	__be64 pages[];
};

struct xsc_pages_command {
	struct xsc_command cmd;
	struct xsc_short_reply reply;
};

/* Returns the length of the request for the @nth @batch of pages. */
static u32 xsc_pci_fill_batch(struct xsc_pages_request *request, u32 index,
			      const struct xsc_pages *pages, u32 batch, u32 nth)
{
	u32 first = nth * batch, count = min(batch, pages->count - first);

	request->index = cpu_to_be32(index + first);
	request->count = cpu_to_be32(count);
	xsc_list_pages(request->pages, pages, first, count);
	return struct_size(request, pages, count);
}

/*
 * Writes pages to one of the card's tables from @index on, with the commands
 * in flight together.
 */
int xsc_write_pages(struct xsc_device *xdev, u16 opcode, u32 index,
		    const struct xsc_pages *pages)
{
	struct xsc_function *fn = xsc_function_of(xdev);
	struct xsc_pages_command *commands;
	struct xsc_pages_request *request;
	u32 batch, total, sent = 0;
	int err = -ENOMEM;

	batch = (xdev->fw.max_request - sizeof(*request)) / sizeof(__be64);
	batch = min3(batch, pages->count, XSC_MAX_PAGES_AT_ONCE);
	total = DIV_ROUND_UP(pages->count, batch);
	request = kmalloc_flex(*request, pages, batch);
	commands = kvzalloc_objs(*commands, total);
	if (!request || !commands)
		goto free;
	request->header = (struct xsc_request_header)XSC_REQUEST(opcode, 0);

	for (; sent < total; sent++) {
		struct xsc_command *cmd = &commands[sent].cmd;

		cmd->request = request;
		cmd->request_len = xsc_pci_fill_batch(request, index, pages,
						      batch, sent);
		cmd->reply = &commands[sent].reply;
		cmd->reply_len = sizeof(commands[sent].reply);
		err = xsc_has_failed(xdev) ? -ENODEV :
			xsc_mailbox_submit(fn->mailbox, cmd);
		if (err)
			break;
	}

	while (sent--) {
		struct xsc_command *cmd = &commands[sent].cmd;
		int status = xsc_mailbox_wait(cmd);

		if (status == -EBUSY && !err) {
			xsc_pci_fill_batch(request, index, pages, batch, sent);
			status = xsc_exec(xdev, request, cmd->request_len,
					  cmd->reply, cmd->reply_len);
		}
		err = status ?: err;
	}
free:
	kvfree(commands);
	kfree(request);
	return err;
}
EXPORT_SYMBOL_GPL(xsc_write_pages);
