// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/iopoll.h>
#include <linux/mman.h>
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "ends.h"

#define PATIENCE_US	(60 * USEC_PER_SEC)

static void record_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct request *request = container_of(wc->wr_cqe, struct request, cqe);
	struct queue *queue = cq->cq_context;

	WARN_ONCE(request < queue->requests || request >= queue->requests + DEPTH,
		  "a completion reached the wrong CQ\n");
	request->wc = *wc;
	request->completions++;
	request->rank = atomic_read(&queue->completed);
	atomic_set_release(&queue->completed, request->rank + 1);
}

bool is_inside_a_verb(const struct end *end)
{
	return in_task() && current == end->caller;
}

static void record_event(struct ib_event *event, void *context)
{
	struct end *end = context;

	WARN_ON_ONCE(is_inside_a_verb(end));
	atomic_inc(&end->events[event->event]);
}

static int open_queue(struct queue *queue, struct ib_device *device, enum ib_poll_context context)
{
	/* One more, for the request that a drain adds. */
	queue->cq = ib_alloc_cq(device, queue, DEPTH + 1, 0, context);
	for (int n = 0; n < DEPTH; n++)
		queue->requests[n].cqe.done = record_completion;
	return PTR_ERR_OR_ZERO(queue->cq);
}

int open_end(struct end *end, struct ib_device *device, enum ib_poll_context context,
	     const struct ib_qp_cap *cap)
{
	struct ib_qp_init_attr init = {
		.event_handler = record_event,
		.qp_context = end,
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap = *cap,
	};
	int err;

	end->device = device;
	end->caller = current;
	end->slots = dma_alloc_coherent(device->dma_device, DEPTH * SLOT, &end->dma, GFP_KERNEL);
	if (!end->slots)
		return -ENOMEM;
	end->pd = ib_alloc_pd(device, 0);
	err = PTR_ERR_OR_ZERO(end->pd) ?: open_queue(&end->send, device, context) ?:
	      open_queue(&end->receive, device, context);
	if (err)
		return err;

	init.send_cq = end->send.cq;
	init.recv_cq = end->receive.cq;
	end->qp = ib_create_qp(end->pd, &init);
	return PTR_ERR_OR_ZERO(end->qp);
}

/* The memory goes with the process. */
int open_window(struct end *end)
{
	unsigned long start = vm_mmap(NULL, 0, WINDOW, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, 0);

	if (IS_ERR_VALUE(start))
		return start;
	end->window = ib_reg_user_mr(end->pd, start, WINDOW, start, IB_ACCESS_LOCAL_WRITE |
				     IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE);
	return PTR_ERR_OR_ZERO(end->window);
}

void __user *window_at(const struct end *end, size_t offset)
{
	return u64_to_user_ptr(end->window->iova + offset);
}

void close_end(struct end *end)
{
	if (!IS_ERR_OR_NULL(end->qp))
		WARN_ON(ib_destroy_qp(end->qp));
	if (!IS_ERR_OR_NULL(end->receive.cq))
		ib_free_cq(end->receive.cq);
	if (!IS_ERR_OR_NULL(end->send.cq))
		ib_free_cq(end->send.cq);
	if (!IS_ERR_OR_NULL(end->window))
		ib_dereg_mr(end->window);
	if (!IS_ERR_OR_NULL(end->pd))
		ib_dealloc_pd(end->pd);
	if (end->slots)
		dma_free_coherent(end->device->dma_device, DEPTH * SLOT, end->slots, end->dma);
	memset(end, 0, sizeof(*end));
}

/* Gives the index of the port's first IPv4 GID, with that GID and its MAC address. */
static int find_address(struct ib_device *device, union ib_gid *gid, u8 *mac)
{
	for (int index = 0; index < device->port_data[1].immutable.gid_tbl_len; index++) {
		const struct ib_gid_attr *attr = rdma_get_gid_attr(device, 1, index);
		int err;

		if (IS_ERR(attr))
			continue;
		*gid = attr->gid;
		err = rdma_read_gid_l2_fields(attr, NULL, mac);
		rdma_put_gid_attr(attr);
		if (!err && ipv6_addr_v4mapped((struct in6_addr *)gid))
			return index;
	}
	return -ENOENT;
}

static int connect_end(struct end *end, const struct end *peer)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC | IB_QP_TIMEOUT |
			       IB_QP_RETRY_CNT | IB_QP_RNR_RETRY,
	};
	struct ib_qp_attr attr = {
		.port_num = 1,
		.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer->qp->qp_num,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = { .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = 1 },
	};
	union ib_gid gid;
	int index = find_address(end->device, &gid, attr.ah_attr.roce.dmac);
	int err = 0;

	if (index < 0 || find_address(peer->device, &gid, attr.ah_attr.roce.dmac) < 0)
		return -EADDRNOTAVAIL;
	rdma_ah_set_grh(&attr.ah_attr, &gid, 0, index, 64, 0);
	for (attr.qp_state = IB_QPS_RESET; attr.qp_state <= IB_QPS_RTS && !err; attr.qp_state++)
		err = ib_modify_qp(end->qp, &attr, IB_QP_STATE | masks[attr.qp_state]);
	return err;
}

int connect_ends(struct end *a, struct end *b)
{
	return connect_end(a, b) ?: connect_end(b, a);
}

static struct ib_sge slot_sge(const struct end *end, int n)
{
	return (struct ib_sge) { end->dma + n * SLOT, SLOT, end->pd->local_dma_lkey };
}

/* All but the SGEs. Request n names slot n of the peer's window. */
struct ib_rdma_wr describe_send(struct end *end, const struct end *peer, int n,
				enum ib_wr_opcode opcode, int flags)
{
	return (struct ib_rdma_wr) {
		.wr = {
			.wr_cqe = &end->send.requests[n].cqe,
			.opcode = opcode,
			.send_flags = flags,
			.ex.imm_data = cpu_to_be32(0x01020300 + n),
		},
		.remote_addr = peer->window ? peer->window->iova + n * SLOT : 0,
		.rkey = peer->window ? peer->window->rkey : 0,
	};
}

int post_send(struct end *end, const struct end *peer, int n, enum ib_wr_opcode opcode, int flags)
{
	struct ib_rdma_wr request = describe_send(end, peer, n, opcode, flags);
	struct ib_sge sge = slot_sge(end, n);

	request.wr.sg_list = &sge;
	request.wr.num_sge = 1;
	return ib_post_send(end->qp, &request.wr, NULL);
}

int post_receive(struct end *end, int n)
{
	struct ib_sge sge = slot_sge(end, n);
	struct ib_recv_wr wr = { .wr_cqe = &end->receive.requests[n].cqe, .sg_list = &sge,
				 .num_sge = 1 };

	return ib_post_recv(end->qp, &wr, NULL);
}

static int count_completed(struct queue *queue)
{
	if (queue->cq->poll_ctx == IB_POLL_DIRECT)
		ib_process_cq_direct(queue->cq, -1);
	return atomic_read_acquire(&queue->completed);
}

bool wait_completed(struct queue *queue, int count)
{
	int seen;

	read_poll_timeout(count_completed, seen, seen >= count, 1000, PATIENCE_US, false, queue);
	return seen == count;
}

bool wait_event_count(struct end *end, enum ib_event_type type, int count)
{
	int seen;

	read_poll_timeout(atomic_read, seen, seen >= count, 1000, PATIENCE_US, false,
			  &end->events[type]);
	return seen == count;
}
