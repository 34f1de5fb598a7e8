/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Posting requests, and waiting for their completions and events. */
#ifndef WORK_H
#define WORK_H

#include "pair.h"

/* One more than any queue takes */
#define MAX_SGES 17

/* A send request with its SGEs. Fill it in place: wr points into it. */
struct request {
	struct ibv_send_wr wr;
	struct ibv_sge sge[MAX_SGES];
};

struct ibv_sge span(const struct ibv_mr *mr, size_t offset, u32 length);

/* A signalled request between the starts of the two ends' buffers. */
void prepare(struct request *request, const struct pair *pair, enum ibv_wr_opcode opcode,
	     u32 length, u64 id);
void target_region(struct request *request, const struct ibv_mr *mr, size_t offset);
struct ibv_send_wr *link_requests(struct request *requests, size_t count);
void post(const struct end *end, struct ibv_send_wr *list);
/* Prepares a request and posts it on end A. */
void post_simple(const struct pair *pair, enum ibv_wr_opcode opcode, u32 length, u64 id);
/* Posts a SEND on end A that fails with a local protection error. */
void post_failing_send(const struct pair *pair, u64 id);
void post_receive(const struct end *end, size_t offset, u32 length, u64 id);

bool consumes_receive(enum ibv_wr_opcode opcode);
bool has_immediate(enum ibv_wr_opcode opcode);
enum ibv_wc_opcode completion_opcode(enum ibv_wr_opcode opcode);

struct ibv_wc next_completion(struct ibv_cq *cq);
/* Waits for a completion, and leaves the batch open. */
void start_polling(struct ibv_cq_ex *cq);
struct ibv_wc expect_at(const char *file, int line, struct ibv_cq *cq, u64 id,
			enum ibv_wc_status status);
/* The next completion must be this one. */
#define expect(cq, id, status) expect_at(__FILE__, __LINE__, cq, id, status)
#define expect_sent(end, id) expect((end)->qp->send_cq, id, IBV_WC_SUCCESS)
#define expect_received(end, id) expect((end)->qp->recv_cq, id, IBV_WC_SUCCESS)
/* The CQ must give flushes with consecutive ids, and then nothing. */
void expect_flushes(struct ibv_cq *cq, u64 first_id, u32 count);
bool is_empty(struct ibv_cq *cq);

bool is_readable(int fd);
/* Waits for the device's next asynchronous event, which must be of this type, and acks it. */
struct ibv_async_event expect_event(const struct device *device, enum ibv_event_type type);
/* Waits for the CQ's channel to name it, and acks the event. */
void expect_wakeup(struct ibv_cq *cq);

/* Sends a message from A to B, and checks its bytes and both completions. */
void check_traffic(const struct pair *pair);

#endif
