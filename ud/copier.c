// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Verbs names a MAD's buffers only by DMA address, which the CPU cannot follow. So two
 * RC QPs, connected to each other inside the card, copy between them and coherent memory.
 * They only SEND, so that no key to DMA addresses needs a remote right.
 *
 * A remote sender can make either QP fail. They are then restarted.
 */
#include <linux/netdevice.h>
#include <linux/random.h>

#include "qp/internal.h"
#include "ud.h"

#define XSC_COPY_TIMEOUT	(5 * HZ)

struct xsc_copier {
	struct xsc_ud_port *port;
	struct ib_pd *pd;
	struct xsc_buffer *memory;

	struct xsc_loopback loop;
	struct ib_event_handler port_events;
	struct work_struct *on_port_change;
	atomic_t port_changed;

	struct ib_cq *cq;		/* completions that the caller waits for */
	struct completion cq_event;
};

static void copier_comp_handler(struct ib_cq *cq, void *context)
{
	complete(&((struct xsc_copier *)context)->cq_event);
}

static void copier_port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct xsc_copier *copier = container_of(handler, struct xsc_copier, port_events);

	if (event->event != IB_EVENT_GID_CHANGE && event->event != IB_EVENT_PORT_ACTIVE)
		return;
	atomic_set(&copier->loop.addresses_changed, true);
	atomic_set(&copier->port_changed, true);
	queue_work(to_xsc_dev(event->device)->wq, copier->on_port_change);
}

static int copier_wait(struct xsc_copier *copier, int count)
{
	struct ib_wc wc;

	while (count--) {
		while (!xsc_poll_or_arm(copier->cq, 1, &wc))
			if (!wait_for_completion_timeout(&copier->cq_event, XSC_COPY_TIMEOUT))
				return -ETIMEDOUT;
		if (wc.status != IB_WC_SUCCESS)
			return -EIO;
	}
	return 0;
}

static struct ib_sge copier_sge(struct xsc_copier *copier, void *cpu, u32 length)
{
	return (struct ib_sge){
		.addr = copier->memory->dma + (cpu - copier->memory->cpu),
		.length = length,
		.lkey = copier->pd->local_dma_lkey,
	};
}

static int copier_post_send(struct ib_qp *qp, struct ib_sge sge)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = 1 };

	return ib_post_send(qp, &wr, NULL);
}

static int copier_post_recv(struct ib_qp *qp, struct ib_sge sge)
{
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };

	return ib_post_recv(qp, &wr, NULL);
}

static int copier_copy_once(struct xsc_copier *copier, const struct ib_sge *to,
			    const struct ib_sge *from, int count)
{
	struct xsc_loopback *loop = &copier->loop;
	int err;

	/* With the interface down a card may do no RoCE, and the copy would only time out. */
	if (!xsc_ud_test_netdev(copier->port, netif_running))
		return -ENETDOWN;

	err = xsc_loopback_connect(loop);
	for (int i = 0; i < count && !err; i++)
		err = copier_post_recv(loop->sink, to[i]) ?:
		      copier_post_send(loop->source, from[i]);
	err = err ?: copier_wait(copier, 2 * count);
	if (err)
		xsc_loopback_disconnect(loop);
	return err;
}

/* Tries twice, because a connection that failed while idle is found out only by using it. */
static int copier_copy(struct xsc_copier *copier, const struct ib_sge *to,
		       const struct ib_sge *from, int count)
{
	int err = copier_copy_once(copier, to, from, count);

	if (err)
		err = copier_copy_once(copier, to, from, count);
	if (err) {
		xsc_ud_report_failure(copier->port, "cannot copy over its loopback connection",
				      err);
	} else if (!READ_ONCE(copier->port->works)) {
		WRITE_ONCE(copier->port->works, true);
		xsc_qp1_is_sound(xsc_card(copier->pd->device), true);
	}
	return err;
}

/* Gathers with one SEND per entry: some chips take no more. */
int xsc_copy_in(struct xsc_copier *copier, void *to, const struct ib_sge *from, int count)
{
	struct ib_sge parts[XSC_GSI_MAX_SGE];

	for (int i = 0; i < count; to += from[i++].length)
		parts[i] = copier_sge(copier, to, from[i].length);
	return copier_copy(copier, parts, from, count);
}

int xsc_copy_out(struct xsc_copier *copier, const struct ib_sge *to, void *from, u32 length)
{
	struct ib_sge whole = copier_sge(copier, from, length);

	return copier_copy(copier, to, &whole, 1);
}

/*
 * Tests a copy before a connection depends on one. That needs a link and an address, which
 * mostly come after QP1 has started, so each change of the port queues on_port_change.
 */
void xsc_copier_self_test(struct xsc_copier *copier, void *from, void *to, u32 length)
{
	struct ib_sge sge = copier_sge(copier, to, length);

	if (!atomic_xchg(&copier->port_changed, false) || READ_ONCE(copier->port->works) ||
	    !xsc_ud_has_link(copier->port) || !xsc_loopback_has_address(copier->pd->device))
		return;

	get_random_bytes(from, length);
	if (!xsc_copy_out(copier, &sge, from, length) && memcmp(to, from, length))
		xsc_ud_report_failure(copier->port,
				      "gets other bytes than it sent over its loopback connection",
				      -EIO);
}

static void free_copier(struct xsc_copier *copier)
{
	xsc_loopback_destroy(&copier->loop);
	if (copier->cq)
		ib_destroy_cq(copier->cq);
	kfree(copier);
}

/* Copies to and from @memory. Uses the consumer's @pd, in which its buffers' keys are valid. */
struct xsc_copier *xsc_copier_create(struct ib_pd *pd, struct xsc_buffer *memory,
				     struct work_struct *on_port_change)
{
	struct xsc_copier *copier = kzalloc_obj(*copier);
	int err;

	if (!copier)
		return ERR_PTR(-ENOMEM);

	copier->port = &to_xsc_dev(pd->device)->ud;
	copier->pd = pd;
	copier->memory = memory;
	copier->on_port_change = on_port_change;
	atomic_set(&copier->port_changed, true);
	init_completion(&copier->cq_event);
	err = xsc_create_internal_cq(pd->device, &copier->cq, copier_comp_handler, copier,
				     2 * XSC_GSI_MAX_SGE) ?:
	      xsc_loopback_create(&copier->loop, pd, copier->cq, XSC_GSI_MAX_SGE);
	if (err) {
		free_copier(copier);
		return ERR_PTR(err);
	}

	INIT_IB_EVENT_HANDLER(&copier->port_events, pd->device, copier_port_event);
	ib_register_event_handler(&copier->port_events);
	return copier;
}

void xsc_copier_destroy(struct xsc_copier *copier)
{
	ib_unregister_event_handler(&copier->port_events);
	free_copier(copier);
}
