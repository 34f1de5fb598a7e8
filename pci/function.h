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
#include <linux/xsc/resources.h>

#include "caps.h"
#include "mailbox/mailbox.h"
#include "recovery/state.h"
#include "stats/cache.h"

/* MSI-X entries. Those of the completion EQs follow. */
enum {
	XSC_VECTOR_ASYNC,
	XSC_VECTOR_MAILBOX,
	XSC_VECTOR_FIRMWARE,
};

#define XSC_COMMAND_TIMEOUT	(10 * HZ)
#define XSC_CONGESTION_PARAMS	17
#define XSC_MAX_COMP_VECTORS	64

struct xsc_eqs {
	struct xsc_vector *vectors;	/* the asynchronous, then the others */
	unsigned int count;
	u32 doorbell;
	struct xsc_affinity *affinities[XSC_MAX_COMP_VECTORS];
};

struct xsc_monitor {
	struct delayed_work work;
	atomic_t events_pending;
	unsigned long next_tick;
	unsigned long next_poll;
	u32 refusals;			/* in a row, of queries of the link */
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
	atomic_t alarm_raised;		/* and not yet cleared */
	bool hot;			/* says the health report */
	const char *qp1_state;
	struct mutex qp1_lock;		/* guards the next */
	char qp1_failure[96];
};

/* The values that the user has chosen, on this port or for the whole card. */
struct xsc_congestion {
	unsigned long chosen;
	u32 values[XSC_CONGESTION_PARAMS];
};

struct xsc_quota {
	u32 size;
	u32 used;
};

struct xsc_table {
	struct xsc_quota all;
	struct xsc_quota users;
	struct xsc_quota *card_users;	/* on all of the card's functions */
	unsigned long logged;
};

struct xsc_resources {
	struct xsc_table tables[XSC_RESOURCES];
	struct xsc_card_quotas *card;
};

/* Lives in the devlink instance, whose lock is held to start and to stop it. */
struct xsc_function {
	struct xsc_device xdev;
	u8 raw_caps[XSC_CAPS_LEN];
	bool full_map;			/* BAR 0 has the chip's own addresses */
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
	bool needs_pci_reset;		/* queues may still be running */

	atomic_t abandoned;		/* objects that await a reset */
	spinlock_t quarantine_lock;	/* guards the next */
	struct list_head quarantine;

	struct xsc_eqs eqs;
	struct xsc_monitor monitor;
	struct xsc_health health;
	struct xsc_congestion congestion;
	u16 *vf_vectors;		/* for each VF, while there are any */
	struct xsc_resources resources;
	struct xsc_stats stats;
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

/* resources.c. The first two need the devlink lock, and nothing charged. */
int xsc_resources_renew(struct xsc_function *fn);
void xsc_resources_exit(struct xsc_function *fn);
void xsc_table_log_shortage(struct xsc_function *fn,
			    const struct xsc_reply_header *reply);

/* recovery/failure.c */
int xsc_pci_check_step(struct xsc_function *fn, const char *what, int err);
void xsc_pci_mark_failed(struct xsc_function *fn, const char *reason);
void xsc_pci_stop_dma(struct xsc_function *fn);
void xsc_pci_quiesce(struct xsc_function *fn);
void xsc_pci_fail_mailbox(struct xsc_function *fn, const char *reason);
void xsc_pci_was_reset(struct xsc_function *fn);
bool xsc_pci_reset(struct xsc_function *fn);

/* recovery/quarantine.c */
size_t xsc_quarantine_count(struct xsc_function *fn);
void xsc_quarantine_release(struct xsc_function *fn);

/* clients.c */
int xsc_adevs_add(struct xsc_function *fn);
void xsc_adevs_remove(struct xsc_function *fn);
int xsc_clients_start(struct xsc_function *fn);
void xsc_clients_stop(struct xsc_function *fn);
void xsc_clients_link_changed(struct xsc_function *fn);
void xsc_clients_qp_event(struct xsc_function *fn, u32 qpn,
			  enum xsc_qp_event event);
void xsc_clients_vfs_changed(struct xsc_function *fn);

/* numbers.c */
void xsc_pci_forget_numbers(struct xsc_function *fn);

/* command.c */
int xsc_pci_create_mailbox(struct xsc_function *fn);
void xsc_pci_set_mailbox_vector(struct xsc_function *fn);
bool xsc_pci_ping_firmware(struct xsc_function *fn);

/* queues/affinity.c */
void xsc_affinity_start(struct xsc_function *fn, unsigned int index, int irq);
void xsc_affinity_stop(int irq);

/* queues/eq.c */
int xsc_eqs_start(struct xsc_function *fn);
void xsc_eqs_stop(struct xsc_function *fn);
void xsc_eq_poll_all(struct xsc_function *fn);
int xsc_eq_attach_cq(struct xsc_function *fn, struct xsc_hw_cq *cq, u32 *eqn);
void xsc_eq_detach_cq(struct xsc_function *fn, struct xsc_hw_cq *cq);
int xsc_eq_publish_cq(struct xsc_function *fn, struct xsc_hw_cq *cq);
void xsc_eq_unpublish_cq(struct xsc_function *fn, struct xsc_hw_cq *cq);

/* devlink/ */
int xsc_health_init(struct xsc_function *fn);
void xsc_health_exit(struct xsc_function *fn);
void xsc_health_set(struct devlink_health_reporter *reporter, bool healthy);
void xsc_health_temp_alarm(struct xsc_function *fn, bool hot);
int xsc_cc_register(struct xsc_function *fn);
void xsc_cc_unregister(struct xsc_function *fn);
int xsc_cc_restore(struct xsc_function *fn);
struct xsc_function *xsc_devlink_alloc(struct device *dev);
int xsc_devlink_register(struct xsc_function *fn);
void xsc_devlink_unregister(struct xsc_function *fn);

/* monitor.c */
void xsc_monitor_init(struct xsc_function *fn);
void xsc_monitor_start(struct xsc_function *fn);
void xsc_monitor_stop(struct xsc_function *fn);

/* interrupts.c */
int xsc_interrupts_start(struct xsc_function *fn);
void xsc_interrupts_stop(struct xsc_function *fn);

/* sriov.c */
int xsc_sriov_configure(struct pci_dev *pdev, int count);
u32 xsc_sriov_get_total_msix(struct pci_dev *pdev);
int xsc_sriov_set_msix_count(struct pci_dev *vf_pdev, int count);
void xsc_sriov_disable(struct xsc_function *fn);
int xsc_sriov_restore(struct xsc_function *fn);

/* boot.c */
int xsc_boot(struct xsc_function *fn);
void xsc_boot_leave_board(struct xsc_function *fn);
void xsc_boot_each_sibling(struct xsc_function *fn,
			   void (*visit)(struct xsc_function *fn,
					 struct xsc_function *sibling));
void xsc_boot_read_mac(struct xsc_device *xdev);
void xsc_pci_forget_objects(struct xsc_function *fn);

/* debugfs.c. A function is added once its statistics have been started. */
void xsc_debugfs_init(void);
void xsc_debugfs_exit(void);
void xsc_debugfs_add(struct xsc_device *xdev);
void xsc_debugfs_remove(struct xsc_device *xdev);

/* lifecycle.c */
void xsc_lifecycle_init(struct xsc_function *fn);
bool xsc_pci_drain(struct xsc_function *fn);

#endif
