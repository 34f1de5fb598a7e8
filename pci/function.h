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
#include "congestion.h"
#include "mailbox.h"
#include "resources.h"
#include "state.h"

/* MSI-X entries. Those of the completion EQs follow. */
enum {
	XSC_VECTOR_ASYNC,
	XSC_VECTOR_MAILBOX,
	XSC_VECTOR_FIRMWARE,
};

#define XSC_COMMAND_TIMEOUT	(10 * HZ)

struct xsc_eqs {
	struct xsc_vector *vectors;	/* the asynchronous, then the others */
	unsigned int count;
	u32 doorbell;
};

struct xsc_monitor {
	struct delayed_work work;
	atomic_t events_pending;
	unsigned long next_tick;
	unsigned long next_poll;
	u32 counter;			/* the health registers, as last read */
	u32 still_ticks;
	u8 syndrome;
	spinlock_t link_lock;		/* guards the link */
	struct xsc_link link;
};

struct xsc_health {
	struct devlink_health_reporter *fw;
	struct devlink_health_reporter *qp1;
	struct devlink_health_reporter *temperature;
	atomic_t heat_alarms;
	const char *qp1_state;
	struct mutex qp1_lock;		/* guards the next */
	char qp1_failure[96];
};

/* Lives in the devlink instance, whose lock is held to start and to stop it. */
struct xsc_function {
	struct xsc_device xdev;
	u8 raw_caps[XSC_CAPS_LEN];
	struct xsc_register_block mailbox_regs;
	struct xsc_mailbox *mailbox;
	int id;

	struct xsc_life life;
	bool card_started;
	struct list_head board_node;
	struct xsc_adev *adevs[XSC_CLIENTS];
	struct xsc_client __rcu *clients[XSC_CLIENTS];

	struct mutex dma_lock;		/* guards the next two */
	bool dma_enabled;
	bool needs_pci_reset;		/* firmware has not stopped the queues */

	atomic_t abandoned;		/* objects that only a reset destroys */
	spinlock_t quarantine_lock;		/* guards the next */
	struct list_head quarantine;

	struct xsc_eqs eqs;
	struct xsc_monitor monitor;
	struct xsc_health health;
	struct xsc_congestion congestion;
	u16 *vf_vectors;		/* for each VF, while there are any */
	struct xsc_resources resources;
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

/* boot.c */
int xsc_boot(struct xsc_function *fn);
void xsc_leave_board(struct xsc_function *fn);
void xsc_read_mac(struct xsc_device *xdev);

/* lifecycle.c */
void xsc_lifecycle_init(struct xsc_function *fn);
int xsc_check_step(struct xsc_function *fn, const char *what, int err);
void xsc_note_failure(struct xsc_function *fn, const char *reason);
void xsc_lose_mailbox(struct xsc_function *fn, const char *reason);
void xsc_note_pci_reset(struct xsc_function *fn);
void xsc_card_is_clean(struct xsc_function *fn);
bool xsc_retire(struct xsc_function *fn);

/* health.c */
int xsc_health_init(struct xsc_function *fn);
void xsc_health_exit(struct xsc_function *fn);
void xsc_set_health(struct devlink_health_reporter *reporter, bool healthy);
void xsc_note_heat(struct xsc_function *fn, bool hot);

/* memory.c */
size_t xsc_count_quarantined(struct xsc_function *fn);
void xsc_end_quarantine(struct xsc_function *fn);

/* numbers.c */
void xsc_numbers_init(struct xsc_function *fn);
void xsc_forget_numbers(struct xsc_function *fn);

/* eq.c */
int xsc_eqs_start(struct xsc_function *fn);
void xsc_eqs_stop(struct xsc_function *fn);
void xsc_sweep_eqs(struct xsc_function *fn);
int xsc_join_eq(struct xsc_function *fn, struct xsc_hw_cq *cq);
void xsc_leave_eq(struct xsc_function *fn, struct xsc_hw_cq *cq);
int xsc_publish_cq(struct xsc_function *fn, struct xsc_hw_cq *cq);
void xsc_unpublish_cq(struct xsc_function *fn, struct xsc_hw_cq *cq);

/* monitor.c */
void xsc_monitor_init(struct xsc_function *fn);
void xsc_monitor_start(struct xsc_function *fn);
void xsc_monitor_stop(struct xsc_function *fn);
bool xsc_is_hot(struct xsc_function *fn);

/* interrupts.c */
int xsc_interrupts_start(struct xsc_function *fn);
void xsc_interrupts_stop(struct xsc_function *fn);

/* sriov.c */
int xsc_sriov_configure(struct pci_dev *pdev, int count);
u32 xsc_get_vf_total_msix(struct pci_dev *pdev);
int xsc_set_vf_msix_count(struct pci_dev *vf_pdev, int count);
void xsc_disable_vfs(struct xsc_function *fn);
int xsc_restore_vfs(struct xsc_function *fn);

/* clients.c */
int xsc_adevs_add(struct xsc_function *fn);
void xsc_adevs_remove(struct xsc_function *fn);
int xsc_clients_start(struct xsc_function *fn);
void xsc_clients_stop(struct xsc_function *fn);
void xsc_clients_fail(struct xsc_function *fn);
void xsc_clients_link_changed(struct xsc_function *fn);
void xsc_clients_qp_event(struct xsc_function *fn, u32 qpn,
			  enum xsc_qp_event event);
void xsc_clients_vfs_changed(struct xsc_function *fn);

/* devlink.c */
struct xsc_function *xsc_devlink_alloc(struct device *dev);
int xsc_devlink_register(struct xsc_function *fn);
void xsc_devlink_unregister(struct xsc_function *fn);

#endif
