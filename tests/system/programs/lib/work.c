// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>

#include "work.h"

struct ibv_sge span(const struct ibv_mr *mr, size_t offset, u32 length)
{
	return (struct ibv_sge) { (uintptr_t)mr->addr + offset, length, mr->lkey };
}

void prepare(struct request *request, const struct pair *pair, enum ibv_wr_opcode opcode,
	     u32 length, u64 id)
{
	request->sge[0] = span(pair->a.mr, 0, length);
	request->wr = (struct ibv_send_wr) {
		.wr_id = id,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = request->sge,
		.num_sge = 1,
	};
	target_region(request, pair->b.mr, 0);
}

void target_region(struct request *request, const struct ibv_mr *mr, size_t offset)
{
	request->wr.wr.rdma.remote_addr = (uintptr_t)mr->addr + offset;
	request->wr.wr.rdma.rkey = mr->rkey;
}

struct ibv_send_wr *link_requests(struct request *requests, size_t count)
{
	for (size_t i = 0; i < count; i++)
		requests[i].wr.next = i + 1 < count ? &requests[i + 1].wr : NULL;
	return &requests->wr;
}

void post(const struct end *end, struct ibv_send_wr *list)
{
	struct ibv_send_wr *bad;

	check_equal(ibv_post_send(end->qp, list, &bad), 0);
}

void post_simple(const struct pair *pair, enum ibv_wr_opcode opcode, u32 length, u64 id)
{
	struct request request;

	prepare(&request, pair, opcode, length, id);
	post(&pair->a, &request.wr);
}

void post_failing_send(const struct pair *pair, u64 id)
{
	struct request request;

	prepare(&request, pair, IBV_WR_SEND, 8, id);
	request.sge[0].lkey ^= 1;
	post(&pair->a, &request.wr);
}

void post_receive(const struct end *end, size_t offset, u32 length, u64 id)
{
	struct ibv_sge sge = span(end->mr, offset, length);
	struct ibv_recv_wr *bad, wr = { .wr_id = id, .sg_list = &sge, .num_sge = 1 };

	check_equal(ibv_post_recv(end->qp, &wr, &bad), 0);
}

bool has_immediate(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

bool consumes_receive(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_SEND || has_immediate(opcode);
}

enum ibv_wc_opcode completion_opcode(enum ibv_wr_opcode opcode)
{
	static const enum ibv_wc_opcode opcodes[] = {
		[IBV_WR_RDMA_WRITE] = IBV_WC_RDMA_WRITE,
		[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_WC_RDMA_WRITE,
		[IBV_WR_SEND] = IBV_WC_SEND,
		[IBV_WR_SEND_WITH_IMM] = IBV_WC_SEND,
		[IBV_WR_RDMA_READ] = IBV_WC_RDMA_READ,
		[IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_WC_COMP_SWAP,
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_WC_FETCH_ADD,
	};

	return opcodes[opcode];
}

struct ibv_wc next_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	patiently("a completion") {
		int count = ibv_poll_cq(cq, 1, &wc);

		check(count >= 0);
		if (count)
			return wc;
	}
}

void start_polling(struct ibv_cq_ex *cq)
{
	patiently("a completion") {
		int error = ibv_start_poll(cq, &(struct ibv_poll_cq_attr) {});

		if (!error)
			return;
		check_equal(error, ENOENT);
	}
}

struct ibv_wc expect_at(const char *file, int line, struct ibv_cq *cq, u64 id,
			enum ibv_wc_status status)
{
	struct ibv_wc wc = next_completion(cq);

	if (wc.wr_id != id || wc.status != status)
		fail_at(file, line, "got %lu with '%s' (%#x), not %llu with '%s'",
			wc.wr_id, ibv_wc_status_str(wc.status), wc.vendor_err, id,
			ibv_wc_status_str(status));
	return wc;
}

void expect_flushes(struct ibv_cq *cq, u64 first_id, u32 count)
{
	for (u32 i = 0; i < count; i++)
		expect(cq, first_id + i, IBV_WC_WR_FLUSH_ERR);
	check(is_empty(cq));
}

bool is_empty(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	return !ibv_poll_cq(cq, 1, &wc);
}

bool is_readable(int fd)
{
	return poll(&(struct pollfd) { .fd = fd, .events = POLLIN }, 1, 0) == 1;
}

struct ibv_async_event expect_event(const struct device *device, enum ibv_event_type type)
{
	struct ibv_async_event event;

	patiently(ibv_event_type_str(type))
		if (is_readable(device->context->async_fd))
			break;
	check_equal(ibv_get_async_event(device->context, &event), 0);
	ibv_ack_async_event(&event);
	if (event.event_type != type)
		fail("got the event '%s', not '%s'", ibv_event_type_str(event.event_type),
		     ibv_event_type_str(type));
	return event;
}

void expect_wakeup(struct ibv_cq *cq)
{
	struct ibv_cq *woken;
	void *context;

	patiently("a completion event")
		if (is_readable(cq->channel->fd))
			break;
	check_equal(ibv_get_cq_event(cq->channel, &woken, &context), 0);
	ibv_ack_cq_events(woken, 1);
	check(woken == cq);
}

void check_traffic(const struct pair *pair)
{
	static u64 id = 1000000;
	const u32 length = 100;

	fill_pattern(pair->a.buffer, length, ++id);
	post_receive(&pair->b, 0, length, id);
	post_simple(pair, IBV_WR_SEND, length, id);
	expect_sent(&pair->a, id);
	check_equal(expect_received(&pair->b, id).byte_len, length);
	check(has_pattern(pair->b.buffer, length, id));
}
