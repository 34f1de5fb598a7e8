// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The card's raw QP, and its two rings of frames in coherent memory. Senders fill
 * theirs and go on. One work item empties the other, and waits for nobody.
 *
 * A remote sender can make the QP fail. That work item then restarts it.
 */
#include <linux/sizes.h>

#include "qp/internal.h"
#include "ud.h"

/* The card may keep a frame's check sequence. */
#define XSC_SLOT_BYTES		ALIGN(XSC_MAX_FRAME + ETH_FCS_LEN, 64)

#define XSC_MAX_SEND_SLOTS	128U

/* The card drops any frame that finds no slot, so processes' datagrams may fill only half. */
#define XSC_MAX_RECV_SLOTS	1024U

/* In one piece, the rings would be more than a fragmented host can find after a reset. */
#define XSC_CHUNK_SLOTS		(SZ_128K / XSC_SLOT_BYTES)
#define XSC_MAX_SLOTS		(XSC_MAX_SEND_SLOTS + XSC_MAX_RECV_SLOTS)
#define XSC_MAX_CHUNKS		DIV_ROUND_UP(XSC_MAX_SLOTS, XSC_CHUNK_SLOTS)

/* Send slots that processes leave free, so that a MAD does not wait for one */
#define XSC_MAD_SLOTS		32

#define XSC_BATCH		16
#define XSC_SEND_TIMEOUT	(5 * HZ)
#define XSC_RESTART_PERIOD	HZ

/* The raw QP's send side looks up no key, and this is the one it is always given. */
#define XSC_UNCHECKED_KEY	U32_MAX

enum wire_state {
	WIRE_DOWN,		/* a restart has failed: datagrams are dropped */
	WIRE_RESTARTING,	/* senders wait */
	WIRE_RUNNING,
};

struct xsc_wire {
	struct xsc_ud_port *port;
	struct workqueue_struct *wq;
	struct xsc_buffer *chunks[XSC_MAX_CHUNKS];	/* the slots to send from come first */
	u32 send_slots;
	u32 recv_slots;
	struct ib_qp *raw;

	struct ib_cq *frames;
	struct delayed_work receiver;
	struct ib_wc recv_wcs[XSC_BATCH];
	struct ib_recv_wr refills[XSC_BATCH];
	struct ib_sge refill_sges[XSC_BATCH];

	struct ib_cq *sent;	/* armed only while a sender waits */
	struct delayed_work watchdog;
	spinlock_t lock;	/* the rest */
	enum wire_state state;
	int send_error;		/* why a restart is due, unless it is for a frame received */
	u32 posted;
	u32 completed;
	u32 overdue;		/* @posted, when the watchdog was set */
	bool watching;
	struct ib_wc send_wcs[XSC_BATCH];
};

static void *wire_slot(struct xsc_wire *wire, u32 slot)
{
	return wire->chunks[slot / XSC_CHUNK_SLOTS]->cpu + slot % XSC_CHUNK_SLOTS * XSC_SLOT_BYTES;
}

static dma_addr_t wire_slot_dma(struct xsc_wire *wire, u32 slot)
{
	return wire->chunks[slot / XSC_CHUNK_SLOTS]->dma + slot % XSC_CHUNK_SLOTS * XSC_SLOT_BYTES;
}

static void wire_recv_comp_handler(struct ib_cq *cq, void *context)
{
	struct xsc_wire *wire = context;

	queue_delayed_work(wire->wq, &wire->receiver, 0);
}

static void wire_send_comp_handler(struct ib_cq *cq, void *context)
{
	xsc_ud_resume_senders(((struct xsc_wire *)context)->port);
}

/* Needs the lock. */
static void wire_request_restart(struct xsc_wire *wire, int send_error)
{
	wire->send_error = wire->send_error ?: send_error;
	wire->state = WIRE_RESTARTING;
	queue_delayed_work(wire->wq, &wire->receiver, 0);
}

/* Retires @count send completions. Returns true if there were some and all succeeded. */
static bool wire_retire_sends(struct xsc_wire *wire, int count)
{
	wire->completed += count;
	for (int i = 0; i < count; i++) {
		enum ib_wc_status status = wire->send_wcs[i].status;

		if (status != IB_WC_SUCCESS) {
			/* A flush follows a failure of the receiving side. */
			wire_request_restart(wire, status == IB_WC_WR_FLUSH_ERR ? 0 : -EIO);
			return false;
		}
	}
	return count;
}

static bool wire_find_room(struct xsc_wire *wire, u32 share)
{
	while (wire->posted - wire->completed >= share)
		if (!wire_retire_sends(wire, xsc_poll_or_arm(wire->sent, XSC_BATCH,
							     wire->send_wcs)))
			return false;
	return true;
}

static void wire_set_watchdog(struct xsc_wire *wire)
{
	wire->watching = true;
	wire->overdue = wire->posted;
	queue_delayed_work(wire->wq, &wire->watchdog, XSC_SEND_TIMEOUT);
}

static void wire_watchdog_work(struct work_struct *work)
{
	struct xsc_wire *wire = container_of(work, struct xsc_wire, watchdog.work);

	guard(spinlock)(&wire->lock);
	wire->watching = false;
	while (wire->state == WIRE_RUNNING &&
	       wire_retire_sends(wire, ib_poll_cq(wire->sent, XSC_BATCH, wire->send_wcs)))
		continue;
	if (wire->state != WIRE_RUNNING)
		return;

	if (xsc_is_before(wire->completed, wire->overdue)) {
		for (; wire->completed != wire->posted; wire->completed++)
			xsc_ud_count(wire->port, XSC_COUNTER_ud_tx_dropped);
		wire_request_restart(wire, -ETIMEDOUT);
	} else if (wire->completed != wire->posted) {
		wire_set_watchdog(wire);
	}
}

static int wire_send(struct xsc_wire *wire, const struct xsc_outgoing *out)
{
	u32 share = wire->send_slots - (out->transport.source_qpn == 1 ? 0 : XSC_MAD_SLOTS);
	struct ib_sge sge = { .lkey = XSC_UNCHECKED_KEY };
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = 1 };
	int length;
	u32 slot;

	guard(spinlock)(&wire->lock);
	if (wire->state == WIRE_DOWN) {
		xsc_ud_count(wire->port, XSC_COUNTER_ud_tx_dropped);
		return -ENETDOWN;
	}
	if (wire->state == WIRE_RESTARTING || !wire_find_room(wire, share))
		return -EAGAIN;

	slot = wire->posted & (wire->send_slots - 1);
	length = xsc_ud_build(wire_slot(wire, slot), out);
	if (length < 0)
		return length;

	sge.addr = wire_slot_dma(wire, slot);
	sge.length = length;
	if (ib_post_send(wire->raw, &wr, NULL)) {
		wire_request_restart(wire, -EIO);
		return -EAGAIN;
	}
	wire->posted++;
	if (!wire->watching)
		wire_set_watchdog(wire);
	return 0;
}

/*
 * Returns 0, the error of @out's gather(), or -ENETDOWN if it had to be dropped. Or
 * returns -EAGAIN, and xsc_ud_resume_senders() will be called. Does not sleep.
 */
int xsc_ud_transmit(struct xsc_ud_port *port, const struct xsc_outgoing *out, void *local_frame)
{
	int length;

	if (!out->path.local)
		return wire_send(port->wire, out);

	/* Nothing promises that the card returns a frame sent to its own address. */
	length = xsc_ud_build(local_frame, out);
	if (length < 0)
		return length;
	xsc_ud_dispatch(port, local_frame, length);
	return 0;
}

/* Makes @slot the @nth of a list for ib_post_recv(). */
static void wire_add_refill(struct xsc_wire *wire, int nth, u32 slot)
{
	wire->refill_sges[nth] = (struct ib_sge){
		.addr = wire_slot_dma(wire, slot),
		.length = XSC_SLOT_BYTES,
		.lkey = wire->raw->pd->local_dma_lkey,
	};
	wire->refills[nth] = (struct ib_recv_wr){
		.wr_id = slot,
		.sg_list = &wire->refill_sges[nth],
		.num_sge = 1,
	};
	if (nth)
		wire->refills[nth - 1].next = &wire->refills[nth];
}

/* Resets and starts the raw QP. No sender uses it meanwhile, as the wire is not running. */
static int wire_start(struct xsc_wire *wire)
{
	int err;

	xsc_ib_reset_qp(to_xsc_qp(wire->raw));
	err = xsc_ib_start_wire_qp(to_xsc_qp(wire->raw));
	for (u32 i = 0; i < wire->recv_slots && !err; i++) {
		wire_add_refill(wire, 0, wire->send_slots + i);
		err = ib_post_recv(wire->raw, wire->refills, NULL);
	}
	if (err)
		xsc_ud_report_failure(wire->port, "cannot start its queue", err);

	guard(spinlock)(&wire->lock);
	wire->send_error = 0;
	wire->state = err ? WIRE_DOWN : WIRE_RUNNING;
	wire->completed = wire->posted;
	queue_delayed_work(wire->wq, &wire->receiver, err ? XSC_RESTART_PERIOD : 0);
	return err;
}

static bool wire_is_running(struct xsc_wire *wire)
{
	guard(spinlock)(&wire->lock);
	return wire->state == WIRE_RUNNING;
}

/* Whether at least @count frames have arrived that are yet to be polled. */
static bool wire_has_backlog(struct xsc_wire *wire, u32 count)
{
	const struct xsc_cq_buffer *cq = &to_xsc_cq(wire->frames)->completions.buffer;

	return xsc_cq_has_entry(cq, xsc_cq_consumed(cq) + count - 1);
}

/* Under overload, drops processes' datagrams unread, which is quick, to keep room for MADs. */
static void wire_receive_frame(struct xsc_wire *wire, const struct ib_wc *wc, bool overloaded)
{
	u32 length = min(wc->byte_len, XSC_SLOT_BYTES);
	void *frame = wire_slot(wire, wc->wr_id);

	if (overloaded && xsc_ud_is_for_process(frame, length))
		xsc_ud_count(wire->port, XSC_COUNTER_ud_rx_overload);
	else
		xsc_ud_dispatch(wire->port, frame, length);
}

/* Returns whether there may be more. */
static bool wire_receive_batch(struct xsc_wire *wire)
{
	int count = xsc_poll_or_arm(wire->frames, XSC_BATCH, wire->recv_wcs);
	bool overloaded = wire_has_backlog(wire, wire->recv_slots / 2);

	if (!count)
		return false;

	for (int i = 0; i < count; i++) {
		const struct ib_wc *wc = &wire->recv_wcs[i];

		if (wc->status != IB_WC_SUCCESS) {
			if (wc->status == IB_WC_LOC_LEN_ERR)
				xsc_ud_count(wire->port, XSC_COUNTER_ud_rx_malformed);
			scoped_guard(spinlock, &wire->lock)
				wire_request_restart(wire, 0);
			return false;
		}
		wire_receive_frame(wire, wc, overloaded);
		wire_add_refill(wire, i, wc->wr_id);
	}
	ib_post_recv(wire->raw, wire->refills, NULL);

	/* If the card has filled all the other slots, it may have had none for a while. */
	if (wire_has_backlog(wire, wire->recv_slots - count))
		xsc_ud_count(wire->port, XSC_COUNTER_ud_rx_ring_full);
	return true;
}

static void wire_receive_work(struct work_struct *work)
{
	struct xsc_wire *wire = container_of(work, struct xsc_wire, receiver.work);

	if (!wire_is_running(wire)) {
		if (wire->send_error)
			xsc_ud_report_failure(wire->port, "cannot send a frame", wire->send_error);
		wire_start(wire);
		xsc_ud_resume_senders(wire->port);
		return;
	}

	/* A flood must not keep the workqueue's rescuer from other items. */
	for (int batches = 0; batches < XSC_MAX_RECV_SLOTS / XSC_BATCH; batches++)
		if (!wire_receive_batch(wire))
			return;
	queue_delayed_work(wire->wq, &wire->receiver, 0);
}

static int wire_alloc_slots(struct xsc_wire *wire, struct xsc_device *xdev)
{
	for (u32 i = 0; i * XSC_CHUNK_SLOTS < wire->send_slots + wire->recv_slots; i++) {
		wire->chunks[i] = xsc_alloc_buffer(xdev, XSC_CHUNK_SLOTS * XSC_SLOT_BYTES);
		if (!wire->chunks[i])
			return -ENOMEM;
	}
	return 0;
}

struct xsc_wire *xsc_wire_create(struct xsc_ud_port *port, struct ib_pd *pd)
{
	struct xsc_ib_dev *dev = xsc_ud_dev(port);
	struct xsc_wire *wire = kzalloc_obj(*wire);
	u32 depth = dev->geometry.max_qp_depth;
	int err;

	if (!wire)
		return ERR_PTR(-ENOMEM);

	/* Busy processes must not keep the ring from being emptied. */
	wire->wq = alloc_workqueue("xsc_wire", WQ_UNBOUND | WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	if (!wire->wq) {
		kfree(wire);
		return ERR_PTR(-ENOMEM);
	}

	wire->port = port;
	wire->send_slots = min(XSC_MAX_SEND_SLOTS, depth);
	wire->recv_slots = min3(XSC_MAX_RECV_SLOTS, depth, xsc_max_cqe(&dev->geometry));
	spin_lock_init(&wire->lock);
	INIT_DELAYED_WORK(&wire->receiver, wire_receive_work);
	INIT_DELAYED_WORK(&wire->watchdog, wire_watchdog_work);

	err = wire_alloc_slots(wire, dev->xdev) ?:
	      xsc_create_internal_cq(pd->device, &wire->sent, wire_send_comp_handler, wire,
				     wire->send_slots) ?:
	      xsc_create_internal_cq(pd->device, &wire->frames, wire_recv_comp_handler, wire,
				     wire->recv_slots) ?:
	      xsc_create_internal_qp(pd, &wire->raw, XSC_QPT_WIRE, wire->sent, wire->send_slots,
				     wire->frames, wire->recv_slots) ?:
	      wire_start(wire);
	if (err) {
		xsc_wire_destroy(wire);
		return ERR_PTR(err);
	}
	return wire;
}

void xsc_wire_destroy(struct xsc_wire *wire)
{
	disable_delayed_work_sync(&wire->receiver);
	disable_delayed_work_sync(&wire->watchdog);
	if (wire->raw)
		ib_destroy_qp(wire->raw);
	if (wire->frames)
		ib_destroy_cq(wire->frames);
	if (wire->sent)
		ib_destroy_cq(wire->sent);
	destroy_workqueue(wire->wq);
	for (int i = 0; i < XSC_MAX_CHUNKS; i++)
		xsc_free_buffer(xsc_ud_dev(wire->port)->xdev, wire->chunks[i]);
	kfree(wire);
}
