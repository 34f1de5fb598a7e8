// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The card's side of QP1: a ring of frames in coherent memory, the raw QP that
 * sends and receives them, and two RC QPs, connected to each other inside the
 * card, that copy between the ring and buffers known only by DMA address.
 * They only SEND, so that no key to DMA addresses needs a remote right.
 *
 * A remote sender can make any of the three QPs fail. They are then restarted.
 */
#include <linux/netdevice.h>
#include <linux/random.h>

#include "ud.h"

#define XSC_SLOT_BYTES		512
#define XSC_MAX_RECV_SLOTS	256U
#define XSC_WIRE_TIMEOUT	(5 * HZ)

/* The raw QP's send side looks up no key, and this is the one it is always given. */
#define XSC_UNCHECKED_KEY	U32_MAX

struct xsc_wire {
	struct ib_pd *pd;
	struct xsc_buffer *slots;	/* one to send from, then those to receive into */
	u32 recv_slots;

	struct ib_qp *raw;
	struct ib_cq *frames;
	struct work_struct *on_frame;
	bool raw_ready;

	struct xsc_loopback copier;
	struct ib_event_handler port_events;
	atomic_t port_changed;
	bool works;			/* the last copy did, and nothing has failed since */

	struct ib_cq *steps;		/* completions that the caller waits for */
	struct completion stepped;
};

static void on_step(struct ib_cq *cq, void *context)
{
	complete(&((struct xsc_wire *)context)->stepped);
}

static void on_frame(struct ib_cq *cq, void *context)
{
	queue_work(to_xsc_dev(cq->device)->wq, ((struct xsc_wire *)context)->on_frame);
}

static void on_port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct xsc_wire *wire = container_of(handler, struct xsc_wire, port_events);

	if (event->event != IB_EVENT_GID_CHANGE && event->event != IB_EVENT_PORT_ACTIVE)
		return;
	atomic_set(&wire->copier.addresses_changed, true);
	atomic_set(&wire->port_changed, true);
	queue_work(to_xsc_dev(event->device)->wq, wire->on_frame);
}

static bool interface_is(struct xsc_wire *wire, bool (*test)(const struct net_device *netdev))
{
	struct net_device *netdev = ib_device_get_netdev(wire->pd->device, XSC_IB_PORT);
	bool result = netdev && test(netdev);

	dev_put(netdev);
	return result;
}

static bool has_link(const struct net_device *netdev)
{
	return netif_running(netdev) && netif_carrier_ok(netdev);
}

/* That a port without a link carries nothing is no news. */
static void report(struct xsc_wire *wire, const char *what, int err)
{
	wire->works = false;
	if (interface_is(wire, has_link))
		xsc_qp1_has_failed(xsc_card(wire->pd->device), what, err);
}

/* If it finds nothing, the CQ is left armed. */
static bool poll_or_arm(struct ib_cq *cq, struct ib_wc *wc)
{
	if (ib_poll_cq(cq, 1, wc))
		return true;
	ib_req_notify_cq(cq, IB_CQ_NEXT_COMP);
	return ib_poll_cq(cq, 1, wc);
}

static int await_steps(struct xsc_wire *wire, int count)
{
	struct ib_wc wc;

	while (count--) {
		while (!poll_or_arm(wire->steps, &wc))
			if (!wait_for_completion_timeout(&wire->stepped, XSC_WIRE_TIMEOUT))
				return -ETIMEDOUT;
		if (wc.status != IB_WC_SUCCESS)
			return -EIO;
	}
	return 0;
}

static struct ib_sge slot_sge(struct xsc_wire *wire, void *cpu, u32 length)
{
	return (struct ib_sge){
		.addr = wire->slots->dma + (cpu - wire->slots->cpu),
		.length = length,
		.lkey = wire->pd->local_dma_lkey,
	};
}

static int post_send(struct ib_qp *qp, struct ib_sge sge)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = 1 };

	return ib_post_send(qp, &wr, NULL);
}

static int post_recv(struct ib_qp *qp, struct ib_sge sge)
{
	struct ib_recv_wr wr = { .wr_id = sge.addr, .sg_list = &sge, .num_sge = 1 };

	return ib_post_recv(qp, &wr, NULL);
}

void xsc_wire_recycle(struct xsc_wire *wire, void *frame)
{
	post_recv(wire->raw, slot_sge(wire, frame, XSC_SLOT_BYTES));
}

static int start_raw(struct xsc_wire *wire)
{
	int err;

	if (wire->raw_ready)
		return 0;

	xsc_ib_reset_qp(to_xsc_qp(wire->raw));
	err = xsc_ib_start_wire_qp(to_xsc_qp(wire->raw));
	if (err) {
		report(wire, "cannot start its queue", err);
		return err;
	}

	for (u32 slot = 1; slot <= wire->recv_slots; slot++)
		xsc_wire_recycle(wire, wire->slots->cpu + slot * XSC_SLOT_BYTES);
	wire->raw_ready = true;
	return 0;
}

void *xsc_wire_send_slot(struct xsc_wire *wire)
{
	return wire->slots->cpu;
}

int xsc_wire_send(struct xsc_wire *wire, u32 length)
{
	struct ib_sge sge = slot_sge(wire, xsc_wire_send_slot(wire), length);
	int err;

	sge.lkey = XSC_UNCHECKED_KEY;
	err = start_raw(wire);
	if (err)
		return err;
	err = post_send(wire->raw, sge) ?: await_steps(wire, 1);
	if (err) {
		report(wire, "cannot send a frame", err);
		xsc_ib_reset_qp(to_xsc_qp(wire->raw));
		wire->raw_ready = false;
	}
	return err;
}

/* Returns the next frame, which the caller recycles, or NULL until on_frame is queued. */
void *xsc_wire_receive(struct xsc_wire *wire, u32 *length)
{
	struct ib_wc wc;

	while (!start_raw(wire) && poll_or_arm(wire->frames, &wc)) {
		if (wc.status == IB_WC_SUCCESS) {
			*length = min(wc.byte_len, XSC_SLOT_BYTES);
			return wire->slots->cpu + (wc.wr_id - wire->slots->dma);
		}
		wire->raw_ready = false;
	}
	return NULL;
}

static int copy_once(struct xsc_wire *wire, const struct ib_sge *to, const struct ib_sge *from,
		     int count)
{
	struct xsc_loopback *copier = &wire->copier;
	int err;

	/* A card may do no RoCE at all then, and waiting for that would take long. */
	if (!interface_is(wire, netif_running))
		return -ENETDOWN;

	err = xsc_loopback_connect(copier);
	for (int i = 0; i < count && !err; i++)
		err = post_recv(copier->sink, to[i]) ?: post_send(copier->source, from[i]);
	err = err ?: await_steps(wire, 2 * count);
	if (err)
		xsc_loopback_disconnect(copier);
	return err;
}

/* Twice, because a connection that failed while idle is found out only by using it. */
static int copy_sges(struct xsc_wire *wire, const struct ib_sge *to, const struct ib_sge *from,
		     int count)
{
	int err = copy_once(wire, to, from, count) ? copy_once(wire, to, from, count) : 0;

	if (err)
		report(wire, "cannot copy over its loopback connection", err);
	else if (!wire->works)
		xsc_qp1_is_sound(xsc_card(wire->pd->device), true);
	wire->works = !err;
	return err;
}

/* Gathers into a slot, with one SEND per entry: some chips take no more. */
int xsc_wire_copy_in(struct xsc_wire *wire, void *to, const struct ib_sge *from, int count)
{
	struct ib_sge parts[XSC_GSI_MAX_SGE];

	for (int i = 0; i < count; to += from[i++].length)
		parts[i] = slot_sge(wire, to, from[i].length);
	return copy_sges(wire, parts, from, count);
}

int xsc_wire_copy_out(struct xsc_wire *wire, const struct ib_sge *to, void *from, u32 length)
{
	struct ib_sge whole = slot_sge(wire, from, length);

	return copy_sges(wire, to, &whole, 1);
}

/*
 * Finds out whether the card can do this before a connection depends on it. That takes a
 * link and an address, which mostly come after QP1 has started: on_frame is queued then.
 */
void xsc_wire_try_copier(struct xsc_wire *wire)
{
	void *from = xsc_wire_send_slot(wire), *to = from + XSC_MAD_BYTES;
	struct ib_sge sge = slot_sge(wire, to, XSC_MAD_BYTES);

	if (!atomic_xchg(&wire->port_changed, false) || wire->works ||
	    !interface_is(wire, has_link) || !xsc_loopback_has_address(wire->pd->device))
		return;

	get_random_bytes(from, XSC_MAD_BYTES);
	if (!xsc_wire_copy_out(wire, &sge, from, XSC_MAD_BYTES) && memcmp(to, from, XSC_MAD_BYTES))
		report(wire, "gets other bytes than it sent over its loopback connection", -EIO);
}

static int create_cq(struct xsc_wire *wire, struct ib_cq **slot, ib_comp_handler handler, u32 depth)
{
	struct ib_cq_init_attr attr = { .cqe = depth };
	struct ib_cq *cq = ib_create_cq(wire->pd->device, handler, NULL, wire, &attr);

	if (IS_ERR(cq))
		return PTR_ERR(cq);
	*slot = cq;
	return 0;
}

static int create_qp(struct xsc_wire *wire, struct ib_qp **slot, enum ib_qp_type type,
		     struct ib_cq *recv_cq, u32 recv_depth)
{
	struct ib_qp_init_attr init = {
		.qp_type = type,
		.port_num = XSC_IB_PORT,
		.send_cq = wire->steps,
		.recv_cq = recv_cq,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.cap = { .max_send_wr = XSC_GSI_MAX_SGE, .max_recv_wr = recv_depth },
	};
	struct ib_qp *qp = ib_create_qp(wire->pd, &init);

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	*slot = qp;
	return 0;
}

static void free_wire(struct xsc_wire *wire)
{
	struct ib_qp *qps[] = { wire->copier.sink, wire->copier.source, wire->raw };
	struct ib_cq *cqs[] = { wire->frames, wire->steps };

	for (int i = 0; i < ARRAY_SIZE(qps); i++)
		if (qps[i])
			ib_destroy_qp(qps[i]);
	for (int i = 0; i < ARRAY_SIZE(cqs); i++)
		if (cqs[i])
			ib_destroy_cq(cqs[i]);
	if (wire->slots)
		xsc_free_buffer(xsc_card(wire->pd->device), wire->slots);
	kfree(wire);
}

/* Uses the consumer's @pd, in which its buffers' keys are valid. */
struct xsc_wire *xsc_wire_create(struct ib_pd *pd, struct work_struct *on_frame_work)
{
	const struct ib_device_attr *limits = &pd->device->attrs;
	struct xsc_wire *wire;
	int err = -ENOMEM;

	wire = kzalloc_obj(*wire);
	if (!wire)
		return ERR_PTR(-ENOMEM);

	wire->pd = pd;
	wire->on_frame = on_frame_work;
	wire->recv_slots = min3(XSC_MAX_RECV_SLOTS, limits->max_qp_wr, limits->max_cqe);
	init_completion(&wire->stepped);
	atomic_set(&wire->port_changed, true);
	xsc_qp1_is_sound(xsc_card(pd->device), false);

	wire->slots = xsc_alloc_buffer(xsc_card(pd->device),
				       (wire->recv_slots + 1) * XSC_SLOT_BYTES);
	if (wire->slots)
		err = create_cq(wire, &wire->steps, on_step, 2 * XSC_GSI_MAX_SGE) ?:
		      create_cq(wire, &wire->frames, on_frame, wire->recv_slots) ?:
		      create_qp(wire, &wire->raw, XSC_QPT_WIRE, wire->frames, wire->recv_slots) ?:
		      create_qp(wire, &wire->copier.source, IB_QPT_RC, wire->steps, 0) ?:
		      create_qp(wire, &wire->copier.sink, IB_QPT_RC, wire->steps,
				XSC_GSI_MAX_SGE) ?:
		      start_raw(wire);
	if (err) {
		free_wire(wire);
		return ERR_PTR(err);
	}

	INIT_IB_EVENT_HANDLER(&wire->port_events, pd->device, on_port_event);
	ib_register_event_handler(&wire->port_events);
	return wire;
}

void xsc_wire_destroy(struct xsc_wire *wire)
{
	ib_unregister_event_handler(&wire->port_events);
	free_wire(wire);
}
