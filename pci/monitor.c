// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Watches a running function: firmware's events, the link, and its health. */
#include <linux/ethtool.h>

#include "function.h"
#include "trace.h"

#define XSC_OP_QUERY_VPORT_STATE	0x822
#define XSC_OP_QUERY_EVENT_TYPE		0x831
#define XSC_OP_QUERY_LINK_INFO		0x832

#define XSC_FW_EVENT_HOT		BIT(1)
#define XSC_FW_EVENT_OVERHEATED		BIT(2)

#define XSC_VPORT_LINK			GENMASK(7, 4)

/*
 * The link is polled in case its interrupt is lost. That is also how an idle
 * host finds a hang: within 30 seconds, with the time that a command may take.
 */
#define XSC_UP_LINK_POLL		secs_to_jiffies(15)
#define XSC_DOWN_LINK_POLL		secs_to_jiffies(5)

/* A refused query is repeated each second. This many may mean a sick card. */
#define XSC_MAX_REFUSALS		12

#define XSC_HEALTH_COUNTER		0xb80
#define XSC_HEALTH_REPORT		0xbc0

enum xsc_syndrome {
	XSC_SYNDROME_FIRMWARE	= 1,
	XSC_SYNDROME_HOT	= 2,
	XSC_SYNDROME_HARDWARE	= 3,
	XSC_SYNDROME_PCI	= 4,
};

struct xsc_byte_reply {
	struct xsc_reply_header header;
	u8 value;
	u8 reserved;
};

struct xsc_speed_reply {
	struct xsc_reply_header header;
	u8 unused0[4];
	__be32 code;
	u8 unused1[64];
};

static const struct xsc_link xsc_speeds[] = {
	[1]  = { .speed = SPEED_10000, .lanes = 1 },
	[2]  = { .speed = SPEED_25000, .lanes = 1 },
	[3]  = { .speed = SPEED_40000, .lanes = 4 },
	[4]  = { .speed = SPEED_50000, .lanes = 1 },
	[5]  = { .speed = SPEED_50000, .lanes = 2 },
	[6]  = { .speed = SPEED_100000, .lanes = 2 },
	[7]  = { .speed = SPEED_100000, .lanes = 4 },
	[8]  = { .speed = SPEED_200000, .lanes = 4 },
	[9]  = { .speed = SPEED_200000, .lanes = 8 },
	[10] = { .speed = SPEED_400000, .lanes = 8 },
	[11] = { .speed = SPEED_400000, .lanes = 4 },
};

void xsc_get_link(struct xsc_device *xdev, struct xsc_link *link)
{
	struct xsc_monitor *monitor = &xsc_function_of(xdev)->monitor;
	unsigned long flags;

	spin_lock_irqsave(&monitor->link_lock, flags);
	*link = monitor->link;
	spin_unlock_irqrestore(&monitor->link_lock, flags);
}
EXPORT_SYMBOL_GPL(xsc_get_link);

static void xsc_monitor_set_link(struct xsc_function *fn, struct xsc_link link)
{
	fn->monitor.refusals = 0;
	fn->monitor.next_poll = jiffies + (link.up ? XSC_UP_LINK_POLL :
						     XSC_DOWN_LINK_POLL);
	spin_lock_irq(&fn->monitor.link_lock);
	fn->monitor.link = link;
	spin_unlock_irq(&fn->monitor.link_lock);
	xsc_clients_link_changed(fn);
}

/* Returns 1 if the link is up, 0 if it is down, or an error. */
static int xsc_monitor_query_state(struct xsc_device *xdev)
{
	struct xsc_vport_request request = {
		.header = XSC_REQUEST(XSC_OP_QUERY_VPORT_STATE, 0),
	};
	struct xsc_byte_reply state;

	if (xdev->caps.is_vf)
		request.vport = xsc_other_vport(xdev->caps.vf_id + 1);
	return xsc_call(xdev, &request, &state) ?:
	       !!(state.value & XSC_VPORT_LINK);
}

static int xsc_monitor_query_link(struct xsc_device *xdev,
				  struct xsc_link *link)
{
	struct xsc_request_header request =
		XSC_REQUEST(XSC_OP_QUERY_LINK_INFO, 0);
	int state = xsc_monitor_query_state(xdev);
	struct xsc_speed_reply speed;
	u32 code;
	int err;

	if (state < 0)
		return state;
	err = xsc_call(xdev, &request, &speed);
	if (err && err != -EOPNOTSUPP)
		return err;

	code = be32_to_cpu(speed.code);
	*link = xsc_speeds[!err && code < ARRAY_SIZE(xsc_speeds) ? code : 0];
	link->up = state;
	return 0;
}

static bool xsc_monitor_has_registers(struct xsc_function *fn)
{
	return fn->xdev.generation == XSC_ANDES && !fn->full_map &&
	       !(~fn->xdev.caps.features & XSC_FEATURES_HEALTH);
}

/* Returns the syndrome if it has changed since the last call, or else 0. */
static u8 xsc_monitor_read_syndrome(struct xsc_function *fn)
{
	u8 before = fn->monitor.syndrome, now = 0;
	bool hot;

	if (xsc_monitor_has_registers(fn))
		now = readl(fn->xdev.bar + XSC_HEALTH_REPORT);
	fn->monitor.syndrome = now;

	hot = now == XSC_SYNDROME_HOT;
	if (hot != fn->health.hot) {
		WRITE_ONCE(fn->health.hot, hot);
		xsc_health_temp_alarm(fn, hot);
	}
	return now == before ? 0 : now;
}

/* Only a change counts, since a reset is not known to clear the report. */
static void xsc_monitor_check_syndrome(struct xsc_function *fn)
{
	u8 syndrome = xsc_monitor_read_syndrome(fn);

	if (syndrome == XSC_SYNDROME_FIRMWARE)
		xsc_fail(&fn->xdev, "firmware reports an internal error");
	else if (syndrome == XSC_SYNDROME_HARDWARE)
		xsc_fail(&fn->xdev, "firmware reports a hardware error");
	else if (syndrome == XSC_SYNDROME_PCI)
		xsc_fail(&fn->xdev, "firmware reports a PCI error");
}

/* Firmware clears the events that it reports. */
static int xsc_monitor_read_events(struct xsc_function *fn)
{
	struct xsc_padded_request request = {
		XSC_REQUEST(XSC_OP_QUERY_EVENT_TYPE, 0)
	};
	struct xsc_byte_reply reply;
	int err;

	err = xsc_call(&fn->xdev, &request, &reply);
	if (err)
		return err;

	trace_xsc_firmware_event(xsc_dev(fn), reply.value);
	if (reply.value & XSC_FW_EVENT_HOT)
		dev_warn_ratelimited(xsc_dev(fn), "the card is hot\n");
	if (reply.value & XSC_FW_EVENT_OVERHEATED)
		dev_crit_ratelimited(xsc_dev(fn),
				     "over-temperature protection has set in\n");
	if (reply.value & (XSC_FW_EVENT_HOT | XSC_FW_EVENT_OVERHEATED)) {
		xsc_health_temp_alarm(fn, true);
		/* The report ends an alarm only if it was once seen hot. */
		xsc_monitor_check_syndrome(fn);
	}
	return 0;
}

/* A link that is up costs one command, unless that does not confirm it. */
static bool xsc_monitor_link_is_stale(struct xsc_function *fn)
{
	struct xsc_monitor *monitor = &fn->monitor;

	if (time_before(jiffies, monitor->next_poll))
		return false;
	monitor->next_poll = jiffies + XSC_UP_LINK_POLL;
	return !monitor->link.up || xsc_monitor_query_state(&fn->xdev) != 1;
}

/* Events are rare, so the link is read after any of them. */
static void xsc_monitor_check_events(struct xsc_function *fn)
{
	struct xsc_monitor *monitor = &fn->monitor;
	struct xsc_link link;

	if (!atomic_xchg(&monitor->events_pending, false) &&
	    !xsc_monitor_link_is_stale(fn))
		return;
	if (!xsc_monitor_read_events(fn) &&
	    !xsc_monitor_query_link(&fn->xdev, &link)) {
		xsc_monitor_set_link(fn, link);
		return;
	}
	atomic_set(&monitor->events_pending, true);
	if (++monitor->refusals % XSC_MAX_REFUSALS == 0)
		xsc_pci_ping_firmware(fn);
}

/*
 * No source says that live firmware always advances the health counter. So a
 * counter that stands still only has a DUMMY command sent, and it is that
 * command's timeout which fails the function.
 */
static void xsc_monitor_check_heartbeat(struct xsc_function *fn)
{
	struct xsc_monitor *monitor = &fn->monitor;
	u32 counter;

	if (!xsc_monitor_has_registers(fn))
		return;
	counter = readl(fn->xdev.bar + XSC_HEALTH_COUNTER);
	if (counter != monitor->counter) {
		monitor->counter = counter;
		monitor->still_ticks = 0;
	} else if (++monitor->still_ticks == 3) {
		xsc_simple_call(&fn->xdev, XSC_OP_DUMMY, 0, NULL);
	}
}

static void xsc_monitor_check_health(struct xsc_function *fn)
{
	u16 command;

	xsc_mailbox_check(fn->mailbox);
	/*
	 * A VF is not told that a reset of its PF has reset it too, but finds
	 * bus mastering turned off.
	 */
	pci_read_config_word(fn->xdev.pdev, PCI_COMMAND, &command);
	if (!(command & PCI_COMMAND_MASTER))
		xsc_pci_fail_mailbox(fn, "the function was reset from outside");
	if (xsc_has_failed(&fn->xdev))
		return;
	xsc_monitor_check_syndrome(fn);
	xsc_monitor_check_heartbeat(fn);
}

static void xsc_monitor_work(struct work_struct *work)
{
	struct xsc_function *fn = container_of(work, struct xsc_function,
					       monitor.work.work);
	struct xsc_monitor *monitor = &fn->monitor;

	if (xsc_has_failed(&fn->xdev))
		return;
	/*
	 * Queued before the checks, so that an event which comes during them
	 * can move the next run forward.
	 */
	queue_delayed_work(system_dfl_wq, &monitor->work, HZ);
	if (time_after_eq(jiffies, monitor->next_tick)) {
		monitor->next_tick = jiffies + HZ / 2;
		xsc_eq_poll_all(fn);
		xsc_monitor_check_health(fn);
	}
	xsc_monitor_check_events(fn);
}

void xsc_refresh_link(struct xsc_device *xdev)
{
	struct xsc_monitor *monitor = &xsc_function_of(xdev)->monitor;

	atomic_set(&monitor->events_pending, true);
	mod_delayed_work(system_dfl_wq, &monitor->work, 0);
}
EXPORT_SYMBOL_GPL(xsc_refresh_link);

/*
 * The work item reads the link the first time too, so that an older reading can
 * never overwrite a newer one.
 */
void xsc_monitor_start(struct xsc_function *fn)
{
	struct xsc_monitor *monitor = &fn->monitor;

	xsc_monitor_read_syndrome(fn);
	monitor->next_tick = jiffies + HZ / 2;
	enable_delayed_work(&monitor->work);
	xsc_refresh_link(&fn->xdev);
	flush_delayed_work(&monitor->work);
}

void xsc_monitor_stop(struct xsc_function *fn)
{
	disable_delayed_work_sync(&fn->monitor.work);
	xsc_monitor_set_link(fn, (struct xsc_link){});
}

void xsc_monitor_init(struct xsc_function *fn)
{
	spin_lock_init(&fn->monitor.link_lock);
	INIT_DELAYED_WORK(&fn->monitor.work, xsc_monitor_work);
	disable_delayed_work(&fn->monitor.work);
}
