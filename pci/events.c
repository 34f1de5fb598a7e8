// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware's events, the link's state, and the drivers that listen for news. */
#include <linux/ethtool.h>

#include "function.h"
#include "trace.h"

#define XSC_OP_QUERY_VPORT_STATE	0x822
#define XSC_OP_QUERY_EVENT_TYPE		0x831
#define XSC_OP_QUERY_LINK_INFO		0x832

#define XSC_FW_EVENT_HOT		BIT(1)
#define XSC_FW_EVENT_OVERHEATED		BIT(2)

#define XSC_VPORT_LINK			GENMASK(7, 4)

#define XSC_DOWN_LINK_POLL		secs_to_jiffies(5)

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

void xsc_listen(struct xsc_device *xdev, struct notifier_block *nb)
{
	struct xsc_events *events = &xsc_function_of(xdev)->events;

	guard(mutex)(&events->lock);
	raw_notifier_chain_register(&events->listeners, nb);
	if (events->netdev)
		nb->notifier_call(nb, XSC_EVENT_NETDEV, events->netdev);
	if (events->fatal)
		nb->notifier_call(nb, XSC_EVENT_FATAL, NULL);
}
EXPORT_SYMBOL_GPL(xsc_listen);

void xsc_unlisten(struct xsc_device *xdev, struct notifier_block *nb)
{
	struct xsc_events *events = &xsc_function_of(xdev)->events;

	guard(mutex)(&events->lock);
	raw_notifier_chain_unregister(&events->listeners, nb);
}
EXPORT_SYMBOL_GPL(xsc_unlisten);

void xsc_publish_netdev(struct xsc_device *xdev, struct net_device *netdev)
{
	struct xsc_events *events = &xsc_function_of(xdev)->events;

	guard(mutex)(&events->lock);
	events->netdev = netdev;
	raw_notifier_call_chain(&events->listeners, XSC_EVENT_NETDEV, netdev);
}
EXPORT_SYMBOL_GPL(xsc_publish_netdev);

void xsc_announce_failure(struct xsc_function *fn)
{
	struct xsc_events *events = &fn->events;

	guard(mutex)(&events->lock);
	events->fatal = true;
	raw_notifier_call_chain(&events->listeners, XSC_EVENT_FATAL, NULL);
}

void xsc_announce_vf_change(struct xsc_function *fn)
{
	guard(mutex)(&fn->events.lock);
	raw_notifier_call_chain(&fn->events.listeners, XSC_EVENT_VFS, NULL);
}

void xsc_get_link(struct xsc_device *xdev, struct xsc_link *link)
{
	struct xsc_events *events = &xsc_function_of(xdev)->events;

	guard(spinlock_irqsave)(&events->link_lock);
	*link = events->link;
}
EXPORT_SYMBOL_GPL(xsc_get_link);

static int xsc_query_link(struct xsc_device *xdev, struct xsc_link *link)
{
	struct xsc_request_header speed_request = XSC_REQUEST(XSC_OP_QUERY_LINK_INFO, 0);
	struct xsc_vport_request request = {
		.header = XSC_REQUEST(XSC_OP_QUERY_VPORT_STATE, 0),
		.vport = xdev->caps.is_vf ? xsc_other_vport(xdev->caps.vf_id + 1) : 0,
	};
	struct xsc_speed_reply speed;
	struct xsc_byte_reply state;
	u32 code;
	int err;

	err = xsc_call(xdev, &request, &state);
	if (err)
		return err;
	err = xsc_call(xdev, &speed_request, &speed);
	if (err && err != -EOPNOTSUPP)
		return err;

	code = be32_to_cpu(speed.code);
	*link = xsc_speeds[!err && code < ARRAY_SIZE(xsc_speeds) ? code : 0];
	link->up = state.value & XSC_VPORT_LINK;
	return 0;
}

/* Asking clears the events. */
static int xsc_take_events(struct xsc_function *fn)
{
	struct xsc_padded_request request = { XSC_REQUEST(XSC_OP_QUERY_EVENT_TYPE, 0) };
	struct xsc_byte_reply reply;
	int err;

	err = xsc_call(&fn->xdev, &request, &reply);
	if (err)
		return err;

	trace_xsc_firmware_event(xsc_dev(fn), reply.value);
	if (reply.value & XSC_FW_EVENT_HOT)
		dev_warn_ratelimited(xsc_dev(fn), "the card is hot\n");
	if (reply.value & XSC_FW_EVENT_OVERHEATED)
		dev_crit_ratelimited(xsc_dev(fn), "over-temperature protection has set in\n");
	return 0;
}

/* Events are rare, so the link is read after any: then a retry need remember nothing. */
static int xsc_refresh(struct xsc_function *fn)
{
	struct xsc_events *events = &fn->events;
	struct xsc_link link;
	int err;

	err = xsc_take_events(fn) ?: xsc_query_link(&fn->xdev, &link);
	if (err)
		return err;

	scoped_guard(spinlock_irqsave, &events->link_lock)
		events->link = link;
	guard(mutex)(&events->lock);
	raw_notifier_call_chain(&events->listeners, XSC_EVENT_LINK, NULL);
	return 0;
}

/* A link that is down is polled, or one lost interrupt would keep it down for good. */
static void xsc_event_work(struct work_struct *work)
{
	struct xsc_function *fn = container_of(work, struct xsc_function, events.work.work);
	int err = xsc_refresh(fn);

	if (err == -ENODEV || (!err && fn->events.link.up))
		return;
	queue_delayed_work(system_dfl_wq, &fn->events.work, err ? HZ : XSC_DOWN_LINK_POLL);
}

void xsc_refresh_link(struct xsc_device *xdev)
{
	mod_delayed_work(system_dfl_wq, &xsc_function_of(xdev)->events.work, 0);
}
EXPORT_SYMBOL_GPL(xsc_refresh_link);

/* The first reading is the work's too, so that it cannot overtake a later one. */
void xsc_events_start(struct xsc_function *fn)
{
	struct xsc_events *events = &fn->events;

	scoped_guard(mutex, &events->lock)
		events->fatal = false;
	scoped_guard(spinlock_irqsave, &events->link_lock)
		events->link = (struct xsc_link){};

	enable_delayed_work(&events->work);
	xsc_refresh_link(&fn->xdev);
	flush_delayed_work(&events->work);
}

void xsc_events_stop(struct xsc_function *fn)
{
	disable_delayed_work_sync(&fn->events.work);
}

void xsc_events_init(struct xsc_function *fn)
{
	struct xsc_events *events = &fn->events;

	mutex_init(&events->lock);
	spin_lock_init(&events->link_lock);
	RAW_INIT_NOTIFIER_HEAD(&events->listeners);
	INIT_DELAYED_WORK(&events->work, xsc_event_work);
	disable_delayed_work(&events->work);
}
