/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Both ends of RC connections, in one process. End A is on the device that DEVICE_A names in the
 * environment (by default xscale_0) and end B on DEVICE_B (xscale_1). ADDRESS_A and ADDRESS_B
 * choose their GIDs; the default is each port's first IPv4 address. QPs stay within the card's
 * own limits, unless ASSISTED is set. Nothing here returns an error: it ends the program with a
 * message.
 */
#ifndef PAIR_H
#define PAIR_H

#include <infiniband/verbs.h>

#include "check.h"

#define ALL_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | \
		    IBV_ACCESS_REMOTE_ATOMIC)

/* Just below the wrap, so that every connection crosses it. */
#define FIRST_PSN 0xfffff0

struct device {
	struct ibv_context *context;
	struct ibv_device_attr limits;
	struct ibv_pd *pd;
	struct ibv_gid_entry gid;
};

/* Waits for the GID of an address, or with NULL for the first IPv4 one. */
struct ibv_gid_entry find_gid(struct ibv_context *context, const char *address);

/* Each is opened on first use. */
struct device *device_a(void);
struct device *device_b(void);

/* The most inline bytes that a QP takes. Verbs has no query for it. */
#define MAX_INLINE 256

/* The most that the chip itself takes as shipped, unless ASSISTED is set. */
u32 inline_limit(const struct device *device);

/* Zero stands for the default. */
struct options {
	u32 depth;			/* of each queue: 64 */
	size_t buffer_size;		/* 64 KiB */
	u32 inline_size;
	u32 sges;			/* of each queue: the most that the chip takes */
	bool signal_all;
	u64 send_ops;		/* for the ibv_wr_* interface */
	struct ibv_pd *pd;		/* the device's */
	struct ibv_cq *send_cq;		/* a new one */
	struct ibv_cq *recv_cq;		/* another new one */
	struct ibv_srq *srq;
};

struct end {
	struct device *device;
	struct ibv_qp *qp;
	struct ibv_qp_cap cap;
	struct ibv_mr *mr;
	u8 *buffer;
	/* What the next connection will use. A test may change it first. */
	struct ibv_qp_attr attr;
};

struct pair {
	struct end a, b;
};

struct ibv_mr *new_region(struct ibv_pd *pd, size_t size, unsigned int access);
struct ibv_cq *new_cq(struct device *device, int size);
/* A CQ of 256 entries with a completion channel of its own. */
struct ibv_cq *new_waking_cq(struct device *device, int vector);

/* A QP in RESET, with a zeroed buffer that allows every access. */
struct end new_end(struct device *device, struct options options);
/* Destroys the QP with its region and its two CQs. */
void destroy_end(struct end *end);

/* The attributes that an RC QP needs on its way up to INIT, RTR or RTS, and none otherwise. */
int required_attributes(enum ibv_qp_state state);
void aim_at(struct end *end, const struct end *peer);
void move_to(struct end *end, enum ibv_qp_state state);
enum ibv_qp_state state_of(const struct end *end);

/* Takes both from RESET to RTS. */
void connect_ends(struct end *a, struct end *b);
/* Resets both ends first. */
void reconnect(struct pair *pair);

struct pair new_pair(struct options options);
struct pair new_uneven_pair(struct options a, struct options b);
struct pair new_unconnected_pair(struct options options);

#endif
