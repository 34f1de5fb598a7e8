// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes firmware ready for a function, in the vendor's order of commands. */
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
#define XSC_OPENEULER_VERSION		4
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

static int xsc_boot_check_version(struct xsc_function *fn)
{
	u32 version;
	int err;

	err = xsc_simple_call(&fn->xdev, XSC_OP_QUERY_CMDQ_VERSION, 0,
			      &version);
	if (err)
		return err;
	version = FIELD_GET(XSC_SHORT_VALUE, version);
	if (version != XSC_MAILBOX_VERSION) {
		dev_err(xsc_dev(fn), "mailbox version %#x is not supported\n",
			version);
		return -EPROTO;
	}
	return 0;
}

/* Firmware is said to offer a vector for each CPU that it is told of. */
static int xsc_boot_read_caps(struct xsc_function *fn)
{
	struct xsc_short_request request = {
		.header = XSC_REQUEST(XSC_OP_QUERY_HCA_CAP, 0),
		.value = be32_encode_bits(num_online_cpus(), XSC_SHORT_VALUE),
	};
	struct xsc_device *xdev = &fn->xdev;
	struct xsc_parsed_caps parsed;
	u8 *reply = fn->raw_caps;
	const char *fault;
	int err;

	if (xdev->chip->openeuler_start)
		request.header.version = cpu_to_be16(XSC_OPENEULER_VERSION);
	err = xsc_exec(xdev, &request, sizeof(request), reply, XSC_CAPS_LEN);
	if (err)
		return err;
	fault = xsc_parse_caps(reply, xdev->chip,
			       pci_resource_len(xdev->pdev, 0), &parsed);
	if (fault) {
		dev_err(xsc_dev(fn), "firmware reports %s\n", fault);
		print_hex_dump(KERN_INFO, "xsc capabilities: ",
			       DUMP_PREFIX_NONE, 32, 1, reply, XSC_CAPS_LEN,
			       false);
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

/* If firmware gives no address a random one is used, and kept over resets. */
void xsc_boot_read_mac(struct xsc_device *xdev)
{
	struct xsc_padded_request request = {
		XSC_REQUEST(XSC_OP_QUERY_ETH_MAC, 0)
	};
	struct xsc_mac_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (err == -ENODEV)
		return;
	if (!err && is_valid_ether_addr(reply.mac)) {
		memcpy(xdev->caps.mac, reply.mac, ETH_ALEN);
	} else if (!is_valid_ether_addr(xdev->caps.mac)) {
		eth_random_addr(xdev->caps.mac);
		pci_info(xdev->pdev,
			 "firmware gave no MAC address, so it is random\n");
	}
}

static int xsc_boot_read_guid(struct xsc_device *xdev)
{
	struct xsc_short_request request = {
		XSC_REQUEST(XSC_OP_QUERY_GUID, 0)
	};
	struct xsc_guid_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	xdev->caps.board_guid = reply.guid;
	return err;
}

/* For a command whose answer does not matter, as long as there is one. */
static int xsc_boot_send_optional(struct xsc_function *fn, u16 opcode)
{
	int err = xsc_simple_call(&fn->xdev, opcode, 0, NULL);

	return err == -ENODEV ? err : 0;
}

/*
 * openEuler's driver sends ANNOUNCE_DRIVER_INSTANCE first. That is left out,
 * since it can make the host, not firmware, manage the key tables.
 */
static int xsc_boot_set_up_board(struct xsc_function *fn)
{
	struct xsc_device *xdev = &fn->xdev;
	void __iomem *reg;
	int err;

	err = xsc_boot_read_guid(xdev) ?:
	      xsc_simple_call(xdev, XSC_OP_ACTIVATE_HW_CONFIG, 0, NULL);
	if (err || !xdev->chip->openeuler_start)
		return err;

	/* The argument 0 means little-endian, as the queues always are. */
	err = xsc_boot_send_optional(fn, XSC_OP_SET_HOST_ENDIANNESS);
	if (err || !xdev->chip->reset_info || !fn->full_map)
		return err;
	reg = xdev->bar + xdev->chip->reset_info;
	xsc_write_register(xdev, reg, readq(reg) | XSC_RESET_HANDLED);
	return 0;
}

static bool xsc_boot_are_siblings(const struct xsc_function *a,
				  const struct xsc_function *b)
{
	return a != b && !strcmp(a->xdev.caps.serial, b->xdev.caps.serial);
}

/* Visits the card's other functions that are running. */
void xsc_boot_each_sibling(struct xsc_function *fn,
			   void (*visit)(struct xsc_function *fn,
					 struct xsc_function *sibling))
{
	struct xsc_function *other;

	mutex_lock(&xsc_functions_lock);
	list_for_each_entry(other, &xsc_functions, board_node)
		if (xsc_boot_are_siblings(fn, other))
			visit(fn, other);
	mutex_unlock(&xsc_functions_lock);
}

static struct xsc_function *xsc_boot_find_sibling(struct xsc_function *fn)
{
	struct xsc_function *other;

	list_for_each_entry(other, &xsc_functions, board_node)
		if (xsc_boot_are_siblings(fn, other))
			return other;
	return NULL;
}

/*
 * Applying a card's settings might disturb its other functions, so only the
 * first does.
 */
static int xsc_boot_join_board(struct xsc_function *fn)
{
	struct xsc_function *sibling;
	int err = 0;

	guard(mutex)(&xsc_functions_lock);
	sibling = xsc_boot_find_sibling(fn);
	if (sibling)
		fn->xdev.caps.board_guid = sibling->xdev.caps.board_guid;
	else
		err = xsc_boot_set_up_board(fn);
	if (!err)
		list_add(&fn->board_node, &xsc_functions);
	return xsc_pci_check_step(fn, "set up the board", err);
}

void xsc_boot_leave_board(struct xsc_function *fn)
{
	mutex_lock(&xsc_functions_lock);
	list_del_init(&fn->board_node);
	mutex_unlock(&xsc_functions_lock);
}

/* For use once a reset has destroyed all of the function's objects. */
void xsc_pci_forget_objects(struct xsc_function *fn)
{
	fn->needs_pci_reset = false;
	atomic_set(&fn->abandoned, 0);
	xsc_pci_forget_numbers(fn);
	xsc_quarantine_release(fn);
}

static int xsc_boot_send_reset(struct xsc_function *fn, u16 opcode)
{
	u32 id = FIELD_PREP(XSC_SHORT_VALUE, fn->xdev.fw.function_id);

	return xsc_simple_call(&fn->xdev, opcode, id, NULL);
}

/*
 * Destroys whatever an earlier driver, or this one before a failure, left on
 * the card. Firmware may lack the command, and then only a PCIe reset does.
 */
static int xsc_boot_reset_firmware(struct xsc_function *fn)
{
	int err = xsc_boot_send_reset(fn, XSC_OP_FUNCTION_RESET);

	if (err && (err != -EOPNOTSUPP || fn->needs_pci_reset))
		return xsc_pci_check_step(fn, "reset the function", err);
	xsc_pci_forget_objects(fn);
	return 0;
}

static int xsc_boot_like_openeuler(struct xsc_function *fn)
{
	int err = xsc_boot_send_optional(fn, XSC_OP_QUERY_READ_FLUSH);

	err = xsc_pci_check_step(fn, "ask about read flushes", err) ?:
	      xsc_boot_reset_firmware(fn) ?: xsc_boot_join_board(fn);
	if (err)
		return err;
	err = xsc_boot_send_reset(fn, XSC_OP_FUNCTION_RESET_LITE);
	if (err == -EOPNOTSUPP)
		return 0;
	return xsc_pci_check_step(fn, "finish the reset", err);
}

/* Leaves the card with nothing of the function's on it. */
int xsc_boot(struct xsc_function *fn)
{
	int err;

	err = xsc_pci_check_step(fn, "check the mailbox's version",
				 xsc_boot_check_version(fn)) ?:
	      xsc_pci_check_step(fn, "read the capabilities",
				 xsc_boot_read_caps(fn));
	if (err)
		return err;
	if (fn->xdev.chip->openeuler_start)
		return xsc_boot_like_openeuler(fn);
	return xsc_boot_join_board(fn) ?: xsc_boot_reset_firmware(fn);
}
