/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What xsc_pci keeps about one PCI function, from bind to unbind. */
#ifndef XSC_FUNCTION_H
#define XSC_FUNCTION_H

#include <linux/idr.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <linux/xsc/device.h>
#include <linux/xsc/queues.h>

#include "caps.h"
#include "mailbox.h"

/* MSI-X entries. Those of the completion EQs follow. */
enum {
	XSC_VECTOR_ASYNC,
	XSC_VECTOR_MAILBOX,
	XSC_VECTOR_FIRMWARE,
};

enum xsc_adev_kind {
	XSC_ADEV_KIND_ETH,
	XSC_ADEV_KIND_RDMA,
	XSC_ADEV_KINDS
};

struct xsc_eqs {
	struct xsc_eq *queues;		/* the asynchronous EQ, then the completion EQs */
	unsigned int count;
	unsigned int vectors;		/* for completion EQs: one for each CPU, then spare ones */
	u32 doorbell;
	struct xarray cqs;
	atomic_t rdma_cqs;
	struct atomic_notifier_head qp_listeners;
	struct delayed_work sweep;
};

struct xsc_events {
	struct mutex lock;		/* guards the next three, and is held over a delivery */
	struct raw_notifier_head listeners;
	struct net_device *netdev;
	bool fatal;
	spinlock_t link_lock;		/* guards the link */
	struct xsc_link link;
	struct delayed_work work;
};

struct xsc_health {
	spinlock_t lock;		/* guards the next four */
	bool failed;
	bool wants_recovery;
	const char *reason;
	struct list_head held;
	struct mutex dma_lock;		/* held while DMA is being stopped */
	bool dma_running;
	struct work_struct alarm;
	struct delayed_work recovery;
	unsigned long started;
	unsigned long retry_delay;
	atomic_t unreported;
	atomic_t recovery_owed;		/* devlink has counted an error, but not its recovery */
	struct devlink_health_reporter *reporter;
};

struct xsc_qp1_health {
	struct devlink_health_reporter *reporter;
	const char *state;
	struct mutex lock;		/* guards the next */
	char last_failure[96];
};

/* Lives in the devlink instance, whose lock is held to start and to stop the function. */
struct xsc_function {
	struct xsc_device xdev;
	u8 raw_caps[XSC_CAPS_LEN];
	struct xsc_register_block mailbox_regs;
	struct xsc_mailbox *mailbox;
	int id;

	bool running;
	bool suspended;			/* somebody else will start it, or nobody */
	bool needs_reset;		/* the card may have work left from before */
	struct list_head board_node;
	struct xsc_adev *adevs[XSC_ADEV_KINDS];

	struct xsc_eqs eqs;
	struct xsc_events events;
	struct xsc_health health;
	struct xsc_qp1_health qp1;
	struct xsc_stats *stats;
	struct ida numbers[XSC_OBJECT_KINDS];
	bool lacks_create_cq_ex;
	bool shared_doorbells;
};

static inline struct xsc_function *xsc_function_of(struct xsc_device *xdev)
{
	return container_of(xdev, struct xsc_function, xdev);
}

static inline struct device *xsc_dev(struct xsc_function *fn)
{
	return &fn->xdev.pdev->dev;
}

/* command.c */
int xsc_create_mailbox(struct xsc_function *fn);
void xsc_set_mailbox_vector(struct xsc_function *fn);

/* lifecycle.c */
int xsc_start(struct xsc_function *fn);
void xsc_stop(struct xsc_function *fn);
bool xsc_make_harmless(struct xsc_function *fn);

/* health.c */
int xsc_health_init(struct xsc_function *fn);
void xsc_health_exit(struct xsc_function *fn);
void xsc_note_failure(struct xsc_function *fn, const char *reason);
void xsc_forget_failure(struct xsc_function *fn);
void xsc_check_health(struct xsc_function *fn);
void xsc_start_dma(struct xsc_function *fn);
void xsc_stop_dma(struct xsc_function *fn);
void xsc_suspend(struct xsc_function *fn);
int xsc_resume(struct xsc_function *fn);

/* qp1_health.c */
int xsc_qp1_health_init(struct xsc_function *fn);
void xsc_qp1_health_exit(struct xsc_function *fn);

/* memory.c */
void xsc_release_held(struct xsc_function *fn);

/* numbers.c */
void xsc_numbers_init(struct xsc_function *fn);

/* eq.c */
unsigned int xsc_wanted_eqs(struct xsc_function *fn, u32 cqs);
void xsc_eqs_init(struct xsc_function *fn);
int xsc_eqs_start(struct xsc_function *fn);
void xsc_eqs_stop(struct xsc_function *fn);
int xsc_join_eq(struct xsc_function *fn, unsigned int *vector);
void xsc_leave_eq(struct xsc_function *fn, unsigned int vector);

/* events.c */
void xsc_events_init(struct xsc_function *fn);
void xsc_events_start(struct xsc_function *fn);
void xsc_events_stop(struct xsc_function *fn);
void xsc_announce_failure(struct xsc_function *fn);
void xsc_announce_vf_change(struct xsc_function *fn);

/* interrupts.c */
int xsc_interrupts_start(struct xsc_function *fn);
void xsc_interrupts_stop(struct xsc_function *fn);

/* sriov.c */
int xsc_sriov_configure(struct pci_dev *pdev, int count);
void xsc_disable_vfs(struct xsc_function *fn);
void xsc_restore_vfs(struct xsc_function *fn);

/* adev.c */
int xsc_adevs_add(struct xsc_function *fn);
void xsc_adevs_remove(struct xsc_function *fn);

/* devlink.c */
struct xsc_function *xsc_devlink_alloc(struct device *dev);
int xsc_devlink_register(struct xsc_function *fn);
void xsc_devlink_unregister(struct xsc_function *fn);

#endif
