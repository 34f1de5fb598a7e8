// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Starts and stops a function: the same steps for a probe, a reload and any recovery. */
#include <linux/etherdevice.h>

#include "function.h"
#include "stats.h"

#define XSC_OP_QUERY_HCA_CAP		0x100
#define XSC_OP_QUERY_CMDQ_VERSION	0x10a
#define XSC_OP_FUNCTION_RESET		0x10c
#define XSC_OP_QUERY_GUID		0x113
#define XSC_OP_ACTIVATE_HW_CONFIG	0x114
#define XSC_OP_QUERY_READ_FLUSH		0x115
#define XSC_OP_FUNCTION_RESET_LITE	0x11c
#define XSC_OP_SET_HOST_ENDIANNESS	0x11e
#define XSC_OP_QUERY_ETH_MAC		0x1101

#define XSC_MAILBOX_VERSION		0x32
#define XSC_OPENEULER_CAPS_VERSION	4
#define XSC_RESET_HANDLED		BIT(1)

/* Where a short message carries a number of 16 bits */
#define XSC_SHORT_VALUE			GENMASK(31, 16)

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

/* Firmware cannot be told to reset until it answers. This needs no firmware. */
static int xsc_reset_pci_function(struct xsc_function *fn)
{
	int err = pcie_reset_flr(fn->xdev.pdev, PCI_RESET_DO_RESET);

	if (!err)
		pci_restore_state(fn->xdev.pdev);
	return err;
}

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
		.value = be32_encode_bits(xsc_wanted_eqs(fn, XSC_MAX_QUEUES), XSC_SHORT_VALUE),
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
	fn->xdev.fw = parsed.fw;
	memcpy(xdev->doorbells, parsed.doorbells, sizeof(xdev->doorbells));
	fn->eqs.doorbell = parsed.eq_doorbell;
	fn->lacks_create_cq_ex = false;
	return 0;
}

/* A made-up address is kept over resets. */
static void xsc_read_mac(struct xsc_device *xdev)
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

	if (fn->xdev.chip->reset_info && xsc_has_full_map(fn->xdev.chip, pci_resource_len(xdev->pdev, 0)))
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

static int xsc_send_reset(struct xsc_function *fn, u16 opcode)
{
	return xsc_simple_call(&fn->xdev, opcode, FIELD_PREP(XSC_SHORT_VALUE, fn->xdev.fw.function_id),
			       NULL);
}

/*
 * Destroys whatever an earlier driver, or this one before a failure, left on the card.
 * Firmware may lack the command, and then only a PCIe reset clears up after a failure.
 */
static int xsc_reset_firmware(struct xsc_function *fn, bool after_pci_reset)
{
	int err = xsc_send_reset(fn, XSC_OP_FUNCTION_RESET);

	if (err && (err != -EOPNOTSUPP || (fn->needs_reset && !after_pci_reset)))
		return err;
	fn->needs_reset = false;
	xsc_release_held(fn);
	return 0;
}

/* The order of the vendor's upstream driver, or of its openEuler one. */
static int xsc_prepare_firmware(struct xsc_function *fn, bool after_pci_reset)
{
	int err;

	if (!fn->xdev.chip->openeuler_start)
		return xsc_join_board(fn) ?: xsc_reset_firmware(fn, after_pci_reset);

	err = xsc_mention(fn, XSC_OP_QUERY_READ_FLUSH) ?: xsc_reset_firmware(fn, after_pci_reset) ?:
	      xsc_join_board(fn);
	if (err)
		return err;
	err = xsc_send_reset(fn, XSC_OP_FUNCTION_RESET_LITE);
	return err == -EOPNOTSUPP ? 0 : err;
}

static void xsc_disconnect(struct xsc_function *fn)
{
	if (!xsc_mailbox_close(fn->mailbox) || xsc_has_failed(&fn->xdev))
		fn->needs_reset = true;
	xsc_stop_dma(fn);

	guard(mutex)(&xsc_functions_lock);
	list_del_init(&fn->board_node);
}

/* Leaves the mailbox open, and the card with nothing of the function's on it. */
static int xsc_connect(struct xsc_function *fn, bool after_pci_reset)
{
	int err;

	xsc_forget_failure(fn);
	xsc_mailbox_attach(fn->mailbox);
	xsc_start_dma(fn);
	err = xsc_mailbox_open(fn->mailbox) ?: xsc_check_version(fn) ?: xsc_read_caps(fn) ?:
	      xsc_prepare_firmware(fn, after_pci_reset);
	if (err)
		xsc_disconnect(fn);
	return err;
}

void xsc_stop(struct xsc_function *fn)
{
	if (!fn->running)
		return;
	WRITE_ONCE(fn->running, false);

	/* After a failure, the drivers hear of it before they are removed. */
	flush_work(&fn->health.alarm);
	xsc_adevs_remove(fn);
	xsc_stats_stop(&fn->xdev);
	xsc_events_stop(fn);
	xsc_interrupts_stop(fn);
	xsc_disconnect(fn);
}

int xsc_start(struct xsc_function *fn)
{
	int err;

	if (!pci_device_is_present(fn->xdev.pdev))
		return -ENODEV;

	err = xsc_connect(fn, fn->needs_reset && !xsc_reset_pci_function(fn));
	if (err)
		return err;
	err = xsc_interrupts_start(fn);
	if (err) {
		xsc_disconnect(fn);
		return err;
	}
	xsc_read_mac(&fn->xdev);
	xsc_events_start(fn);
	xsc_restore_vfs(fn);
	xsc_stats_start(&fn->xdev);

	/* A failure from here on starts a recovery, and the check catches any before. */
	WRITE_ONCE(fn->running, true);
	err = xsc_has_failed(&fn->xdev) ? -EIO : xsc_adevs_add(fn);
	if (err)
		xsc_stop(fn);
	return err;
}

/* Whether a stopped function can be kept from ever writing to the memory that it was given. */
bool xsc_make_harmless(struct xsc_function *fn)
{
	if (!fn->needs_reset || !pci_device_is_present(fn->xdev.pdev) ||
	    !xsc_reset_pci_function(fn))
		return true;
	if (!xsc_connect(fn, false))
		xsc_disconnect(fn);
	return !fn->needs_reset;
}
