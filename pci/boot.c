// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The commands that make firmware ready for a function, in the vendor's order. */
#include <linux/etherdevice.h>

#include "function.h"

#define XSC_OP_QUERY_HCA_CAP		0x100
#define XSC_OP_QUERY_CMDQ_VERSION	0x10a
#define XSC_OP_QUERY_GUID		0x113
#define XSC_OP_ACTIVATE_HW_CONFIG	0x114
#define XSC_OP_QUERY_READ_FLUSH		0x115
#define XSC_OP_FUNCTION_RESET_LITE	0x11c
#define XSC_OP_SET_HOST_ENDIANNESS	0x11e
#define XSC_OP_QUERY_ETH_MAC		0x1101

#define XSC_MAILBOX_VERSION		0x32
#define XSC_OPENEULER_CAPS_VERSION	4
#define XSC_RESET_HANDLED		BIT(1)

struct xsc_guid_reply {
	struct xsc_reply_header header;
	__be64 guid;
};

struct xsc_mac_reply {
	struct xsc_reply_header header;
	u8 mac[ETH_ALEN];
};

/* The functions that have been started, on all cards */
static LIST_HEAD(xsc_functions);
static DEFINE_MUTEX(xsc_functions_lock);

static int xsc_check_version(struct xsc_function *fn)
{
	u32 version;
	int err;

	err = xsc_simple_call(&fn->xdev, XSC_OP_QUERY_CMDQ_VERSION, 0, &version);
	if (err)
		return err;
	version = FIELD_GET(XSC_SHORT_VALUE, version);
	if (version != XSC_MAILBOX_VERSION) {
		dev_err(xsc_dev(fn), "mailbox version %#x is not supported\n", version);
		return -EPROTO;
	}
	return 0;
}

/* Firmware is said to offer a vector for each CPU that it is told of. */
static int xsc_read_caps(struct xsc_function *fn)
{
	u16 version = fn->xdev.chip->openeuler_start ? XSC_OPENEULER_CAPS_VERSION : 0;
	struct xsc_short_request request = {
		.header = XSC_REQUEST(XSC_OP_QUERY_HCA_CAP, version),
		.value = be32_encode_bits(num_online_cpus(), XSC_SHORT_VALUE),
	};
	struct xsc_device *xdev = &fn->xdev;
	struct xsc_parsed_caps parsed;
	u8 *reply = fn->raw_caps;
	const char *fault;
	int err;

	err = xsc_exec(xdev, &request, sizeof(request), reply, XSC_CAPS_LEN);
	if (err)
		return err;
	fault = xsc_parse_caps(reply, fn->xdev.chip, pci_resource_len(xdev->pdev, 0), &parsed);
	if (fault) {
		dev_err(xsc_dev(fn), "firmware reports %s\n", fault);
		print_hex_dump(KERN_INFO, "xsc capabilities: ", DUMP_PREFIX_NONE, 32, 1, reply,
			       XSC_CAPS_LEN, false);
		return -EPROTO;
	}

	memcpy(parsed.caps.mac, xdev->caps.mac, ETH_ALEN);
	xdev->caps = parsed.caps;
	xdev->fw = parsed.fw;
	memcpy(xdev->doorbells, parsed.doorbells, sizeof(xdev->doorbells));
	fn->eqs.doorbell = parsed.eq_doorbell;
	fn->lacks_create_cq_ex = false;
	return 0;
}

/* A made-up address is kept over resets. */
void xsc_read_mac(struct xsc_device *xdev)
{
	struct xsc_padded_request request = { XSC_REQUEST(XSC_OP_QUERY_ETH_MAC, 0) };
	struct xsc_mac_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (err == -ENODEV)
		return;
	if (!err && is_valid_ether_addr(reply.mac)) {
		memcpy(xdev->caps.mac, reply.mac, ETH_ALEN);
	} else if (!is_valid_ether_addr(xdev->caps.mac)) {
		eth_random_addr(xdev->caps.mac);
		dev_info(&xdev->pdev->dev, "firmware gave no MAC address, so it is random\n");
	}
}

static int xsc_read_guid(struct xsc_device *xdev)
{
	struct xsc_short_request request = { XSC_REQUEST(XSC_OP_QUERY_GUID, 0) };
	struct xsc_guid_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	xdev->caps.board_guid = reply.guid;
	return err;
}

/* For a command whose answer does not matter, as long as there is one. */
static int xsc_mention(struct xsc_function *fn, u16 opcode)
{
	int err = xsc_simple_call(&fn->xdev, opcode, 0, NULL);

	return err == -ENODEV ? err : 0;
}

static void xsc_acknowledge_firmware_reset(struct xsc_function *fn)
{
	struct xsc_device *xdev = &fn->xdev;
	void __iomem *reg = xdev->bar + fn->xdev.chip->reset_info;

	if (xdev->chip->reset_info &&
	    xsc_has_full_map(xdev->chip, pci_resource_len(xdev->pdev, 0)))
		xsc_write_register(xdev, reg, readq(reg) | XSC_RESET_HANDLED);
}

/* openEuler's driver would announce itself first, which can hand the key tables to the host. */
static int xsc_set_up_board(struct xsc_function *fn)
{
	int err = xsc_read_guid(&fn->xdev) ?:
		  xsc_simple_call(&fn->xdev, XSC_OP_ACTIVATE_HW_CONFIG, 0, NULL);

	if (err || !fn->xdev.chip->openeuler_start)
		return err;

	/* The argument, 0, stands for little-endian, which the queues are on any host. */
	err = xsc_mention(fn, XSC_OP_SET_HOST_ENDIANNESS);
	if (!err)
		xsc_acknowledge_firmware_reset(fn);
	return err;
}

static struct xsc_function *xsc_find_sibling(struct xsc_function *fn)
{
	struct xsc_function *other;

	list_for_each_entry(other, &xsc_functions, board_node)
		if (!strcmp(other->xdev.caps.serial, fn->xdev.caps.serial))
			return other;
	return NULL;
}

/* Applying a card's settings might disturb its other functions, so only the first does. */
static int xsc_join_board(struct xsc_function *fn)
{
	struct xsc_function *sibling;
	int err = 0;

	guard(mutex)(&xsc_functions_lock);
	sibling = xsc_find_sibling(fn);
	if (sibling)
		fn->xdev.caps.board_guid = sibling->xdev.caps.board_guid;
	else
		err = xsc_set_up_board(fn);
	if (!err)
		list_add(&fn->board_node, &xsc_functions);
	return err;
}

void xsc_leave_board(struct xsc_function *fn)
{
	mutex_lock(&xsc_functions_lock);
	list_del_init(&fn->board_node);
	mutex_unlock(&xsc_functions_lock);
}

static int xsc_send_reset(struct xsc_function *fn, u16 opcode)
{
	u32 id = FIELD_PREP(XSC_SHORT_VALUE, fn->xdev.fw.function_id);

	return xsc_simple_call(&fn->xdev, opcode, id, NULL);
}

/*
 * Destroys whatever an earlier driver, or this one before a failure, left on
 * the card. Firmware may lack the command, and then only a PCIe reset does.
 */
static int xsc_reset_firmware(struct xsc_function *fn)
{
	int err = xsc_send_reset(fn, XSC_OP_FUNCTION_RESET);

	if (err && (err != -EOPNOTSUPP || fn->needs_pci_reset))
		return err;
	xsc_card_is_clean(fn);
	return 0;
}

static int xsc_reset_lite(struct xsc_function *fn)
{
	int err = xsc_send_reset(fn, XSC_OP_FUNCTION_RESET_LITE);

	return err == -EOPNOTSUPP ? 0 : err;
}

static int xsc_query_read_flush(struct xsc_function *fn)
{
	return xsc_mention(fn, XSC_OP_QUERY_READ_FLUSH);
}

struct xsc_boot_step {
	int (*run)(struct xsc_function *fn);
	const char *what;
};

static const struct xsc_boot_step xsc_upstream_order[] = {
	{ xsc_check_version, "check the mailbox's version" },
	{ xsc_read_caps, "read the capabilities" },
	{ xsc_join_board, "set up the board" },
	{ xsc_reset_firmware, "reset the function" },
	{}
};

static const struct xsc_boot_step xsc_openeuler_order[] = {
	{ xsc_check_version, "check the mailbox's version" },
	{ xsc_read_caps, "read the capabilities" },
	{ xsc_query_read_flush, "ask about read flushes" },
	{ xsc_reset_firmware, "reset the function" },
	{ xsc_join_board, "set up the board" },
	{ xsc_reset_lite, "finish the reset" },
	{}
};

/* Leaves the card with nothing of the function's on it. */
int xsc_boot(struct xsc_function *fn)
{
	const struct xsc_boot_step *step = xsc_upstream_order;
	int err = 0;

	if (fn->xdev.chip->openeuler_start)
		step = xsc_openeuler_order;
	for (; !err && step->run; step++)
		err = xsc_check_step(fn, step->what, step->run(fn));
	return err;
}
