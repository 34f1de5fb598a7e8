/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * When a function is started, stopped and tried again, and what devlink says
 * of it. The manual's recovery.rst draws the states.
 */
#ifndef XSC_STATE_H
#define XSC_STATE_H

#include <linux/workqueue.h>

enum xsc_state {
	XSC_SUSPENDED,	/* whoever stopped it is to resume it */
	XSC_RUNNING,
	XSC_FAILED,	/* waits for devlink to ask for the recovery */
	XSC_RETRYING,	/* all or part of it did not start */
};

struct xsc_life;

/**
 * struct xsc_life_ops - what the state machine drives
 * @lock: takes the lock under which the state changes
 * @unlock: releases it
 * @start: starts whatever is not running
 * @stop: stops whatever is
 * @quiesce: stops the DMA of a failed function. Runs without the lock, whose
 *	holder may be waiting for just that
 * @report: devlink_health_report(), which may call xsc_life_recover(). Runs
 *	without the lock
 * @mark_healthy: clears devlink's error, and counts a recovery if @recovered
 */
struct xsc_life_ops {
	void (*lock)(struct xsc_life *life);
	void (*unlock)(struct xsc_life *life);
	int (*start)(struct xsc_life *life);
	void (*stop)(struct xsc_life *life);
	void (*quiesce)(struct xsc_life *life);
	int (*report)(struct xsc_life *life, const char *reason);
	void (*mark_healthy)(struct xsc_life *life, bool recovered);
};

struct xsc_life {
	const struct xsc_life_ops *ops;
	struct delayed_work work;
	unsigned long min_pause;

	/* These two are set from any context. */
	const char *failure;	/* the first since the last stop */
	const char *unreported;

	enum xsc_state state;
	bool reported;		/* to devlink, and not yet recovered */
	const char *last_failure;
	unsigned long started;
	unsigned long pause;
};

/* The function begins suspended, and must end so. */
void xsc_life_init(struct xsc_life *life, const struct xsc_life_ops *ops,
		   unsigned long min_pause);
void xsc_life_exit(struct xsc_life *life);

/* For any context. Returns false if the function had already failed. */
bool xsc_life_fail(struct xsc_life *life, const char *reason);

/* The rest need the lock. After an error the function is tried again. */
void xsc_life_suspend(struct xsc_life *life);
int xsc_life_resume(struct xsc_life *life);
int xsc_life_recover(struct xsc_life *life);

/*
 * Starts an auxiliary driver that has just attached. A failed or suspended
 * function leaves that to its next start.
 */
void xsc_life_extend(struct xsc_life *life);

#endif
