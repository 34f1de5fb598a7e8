/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's interface without the provider, to send what the provider never would. */
#ifndef RAW_H
#define RAW_H

#include <rdma/ib_user_verbs.h>
#include <rdma/xsc-abi.h>

#include "pair.h"

#define PAGE (4 * KIB)
#define RAW_DEPTH 64
#define RAW_BUFFER_BYTES (16 * PAGE)

/* Each command is the core's part followed directly by the driver's. */
struct raw_create_cq {
	u8 core[sizeof(struct ib_uverbs_create_cq)];
	struct xsc_ib_create_cq driver;
};

struct raw_create_qp {
	u8 core[sizeof(struct ib_uverbs_create_qp)];
	struct xsc_ib_create_qp driver;
};

struct raw_cq_reply {
	u8 core[sizeof(struct ib_uverbs_create_cq_resp)];
	struct xsc_ib_create_cq_resp driver;
};

struct raw_context_reply {
	u8 core[sizeof(struct ib_uverbs_get_context_resp)];
	struct xsc_ib_alloc_ucontext_resp driver;
};

/* A descriptor of device A that has no context yet. */
int open_raw(void);

/* These return 0 or an errno. A command that has a reply starts with a field for its address. */
int raw_command(int fd, u32 command, const void *in, size_t in_size, void *out, size_t out_size);
int raw_method(int fd, u16 object, u16 method, u32 handle);
int raw_ring(int file, unsigned long command, unsigned long number);

int open_doorbell_file(int fd);
struct xsc_ib_alloc_ucontext_resp raw_get_context(int fd);

/* Valid commands for device A, each with a new buffer whose last page holds the status. */
struct raw_create_cq valid_create_cq(void);
struct raw_create_qp valid_create_qp(u32 cq_handle);

/* A QP and its CQ on device A, which the provider does not know. */
struct raw_qp {
	u32 handle, number, cq_number;
	int file;	/* for doorbells */
	u8 *wqes, *cqes;
	struct xsc_ib_wq_status *sq_status, *rq_status;
	struct xsc_ib_cq_status *cq_status;
};

struct raw_qp new_raw_qp(void);
/* Takes such a QP from any state to RTS, aimed at the peer. */
void raw_connect(u32 handle, const struct end *peer);
void ring_qp(const struct raw_qp *qp, enum xsc_doorbell kind, u32 index);
void ring_cq(const struct raw_qp *qp, enum xsc_arm arm, u32 index);

#endif
