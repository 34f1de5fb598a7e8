/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A provider runs here as it is installed, with no kernel driver and no card:
 * stand_in.c answers its system calls, and a struct card plays the rest.
 */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#define require(condition) \
	((condition) ? (void)0 : errx(1, "%s:%d: %s is false", __FILE__, __LINE__, #condition))

#define pointer_to(address) ((void *)(uintptr_t)(address))

/* Sizes and counts are in whatever unit the card uses. */
struct ring {
	void *base;
	unsigned int size;
	unsigned int count;
};

struct card_qp {
	unsigned int number;
	unsigned int tag;
	unsigned int rq_wqe_bytes;
	void *status;
	struct ring sq;
	struct ring rq;
	struct ring *cq;
	struct ring *recv_cq;
	struct ring *srq;
};

/* "request" and "response" are the driver's own parts of a command. */
struct card {
	const char *name;
	const char *provider;
	int variant;
	void (*open)(const struct card *card, void *response);
	void (*create_cq)(struct ring *cq, unsigned int depth, const void *request, void *response);
	void (*create_qp)(struct card_qp *qp, const struct ibv_qp_cap *cap, const void *request,
			  void *response);
	bool (*own_method)(struct ib_uverbs_ioctl_hdr *command);
	/* Each takes the next request, and completes it if it asks for that. */
	void (*send)(struct card_qp *qp);
	void (*receive)(struct card_qp *qp);
	void (*create_srq)(struct ring *srq, const void *request);	/* if the card has them */
};

extern const struct card andes_card, diamond_card, diamond_next_card, erdma_card, mlx5_card;

struct ibv_context *open_card(const struct card *card, const char *directory);

/* What the card knows of the QP that was created last. */
struct card_qp *newest_qp(void);

void *argument(struct ib_uverbs_ioctl_hdr *command, unsigned int id);
void *result(struct ib_uverbs_ioctl_hdr *command, unsigned int id);

static inline void *next_slot(struct ring *ring, size_t slot_size)
{
	return ring->base + ring->count % ring->size * slot_size;
}

static inline bool on_odd_lap(const struct ring *ring)
{
	return ring->count / ring->size % 2;
}

#endif
