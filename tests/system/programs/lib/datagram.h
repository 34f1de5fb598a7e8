/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* UD QPs, on the devices of pair.h. */
#ifndef DATAGRAM_H
#define DATAGRAM_H

#include "work.h"

#define QKEY 0x11223344
#define GRH_BYTES 40
#define UD_MTU 4096
#define UD_SGES 16
#define UD_INLINE 256
#define UD_SL 3

/* End A of a pair of UD QPs sends to end B through this. */
struct route {
	struct end a, b;
	struct ibv_ah *ah;
};

/* A QP in RTS that takes both posting interfaces. */
struct end new_ud_end(struct device *device, struct options options);
/* From RESET to RTS. */
void start_ud(struct end *end);
void move_ud(struct end *end, enum ibv_qp_state state);
struct ibv_ah *new_ah(struct ibv_pd *pd, const struct device *from, const struct device *to);
struct route route_between(struct end a, struct end b);
struct route new_route(struct options options);

/* A signalled SEND from the start of A's buffer. */
void prepare_datagram(struct request *request, const struct route *route, u32 length, u64 id);
void post_datagram(const struct route *route, u32 length, u64 id);
/* Sends a datagram, and checks its bytes and both completions. B has no receive posted. */
struct ibv_wc check_datagram(const struct route *route, u32 length);

/* One of the port's hw_counters. */
u64 read_counter(const struct device *device, const char *name);
void expect_counter(const struct device *device, const char *name, u64 value);

#endif
