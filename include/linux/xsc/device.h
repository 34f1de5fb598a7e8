/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One PCI function, as xsc_pci shows it to its auxiliary drivers. */
#ifndef XSC_DEVICE_H
#define XSC_DEVICE_H

#include <linux/auxiliary_bus.h>
#include <linux/io.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/pci.h>
#include <linux/xsc/caps.h>
#include <linux/xsc/chip.h>
#include <linux/xsc/format.h>

struct net_device;

#define XSC_ADEV_ETH	"xsc_pci.eth"
#define XSC_ADEV_RDMA	"xsc_pci.rdma"

struct xsc_device {
	struct pci_dev *pdev;
	struct devlink *devlink;
	enum xsc_generation generation;
	const struct xsc_format *format;
	const struct xsc_chip *chip;
	enum xsc_port_role port_role;
	struct xsc_caps caps;
	struct xsc_firmware fw;
	void __iomem *bar;
	u32 doorbells[XSC_DB_COUNT];	/* offsets in BAR 0 */
	unsigned int comp_vectors;
	unsigned int vfs;		/* enabled now; use READ_ONCE() */
	struct net_device *netdev;	/* changes under the devlink lock */
	int gsi_sl;			/* overrides QP1's; use READ_ONCE() */
};

struct xsc_adev {
	struct auxiliary_device adev;
	struct xsc_device *xdev;
};

static inline struct xsc_device *xsc_device_of(struct auxiliary_device *adev)
{
	return container_of(adev, struct xsc_adev, adev)->xdev;
}

/* writel() and writeq() order earlier stores to the rings before this one. */
static inline void xsc_write_register(struct xsc_device *xdev,
				      void __iomem *reg, u64 word)
{
	if (xdev->format->wide_doorbells)
		writeq(word, reg);
	else
		writel(word, reg);
}

static inline void xsc_write_doorbell(struct xsc_device *xdev,
				      enum xsc_doorbell db, u64 word)
{
	xsc_write_register(xdev, xdev->bar + xdev->doorbells[db], word);
}

static inline void xsc_ring_wq(struct xsc_device *xdev, enum xsc_doorbell db,
			       u32 qpn, u32 posted)
{
	xsc_write_doorbell(xdev, db,
			   xsc_doorbell_word(xdev->format, db, qpn, posted));
}

static inline void xsc_ring_cq(struct xsc_device *xdev, u32 cqn, u32 consumed,
			       enum xsc_arm arm)
{
	xsc_write_doorbell(xdev, xsc_cq_doorbell(arm),
			   xsc_cq_doorbell_word(xdev->format, cqn, consumed,
						arm));
}

/* The most QPs, and the most CQs, that the Ethernet port has at once. */
static inline u32 xsc_max_port_queues(const struct xsc_device *xdev)
{
	return 2 * xdev->comp_vectors;
}

/* Whether the calling process may be given the doorbell pages. */
bool xsc_may_map_doorbells(struct xsc_device *xdev);

enum xsc_qp_event {
	XSC_QP_EVENT_FATAL	= 0x05,
	XSC_QP_EVENT_REQUEST	= 0x10,
	XSC_QP_EVENT_ACCESS	= 0x11,
};

enum xsc_client_kind {
	XSC_CLIENT_ETH,
	XSC_CLIENT_RDMA,
	XSC_CLIENTS
};

struct xsc_client;

/**
 * struct xsc_client_ops - how xsc_pci drives an auxiliary driver
 * @start: the card is ready, and has forgotten all that was set on it. After
 *	an error this is called again
 * @stop: destroys all that the driver has on the card, which may have failed
 * @vfs_changed: Ethernet only: xsc_device.vfs has changed. No VF is running
 * @netdev_changed: RDMA only: xsc_device.netdev has changed
 * @failed: commands fail from now on, and @stop will follow
 * @link_changed: Ethernet only: what xsc_get_link() gives may have changed
 * @qp_event: RDMA only: the card has failed a QP
 *
 * The first four run under the devlink lock, and the last three in atomic
 * context, even while the driver is stopped.
 */
struct xsc_client_ops {
	int (*start)(struct xsc_client *client);
	void (*stop)(struct xsc_client *client);
	void (*vfs_changed)(struct xsc_client *client);
	void (*netdev_changed)(struct xsc_client *client);
	void (*failed)(struct xsc_client *client);
	void (*link_changed)(struct xsc_client *client);
	void (*qp_event)(struct xsc_client *client, u32 qpn,
			 enum xsc_qp_event event);
};

struct xsc_client {
	const struct xsc_client_ops *ops;
	struct net_device *netdev;	/* Ethernet only */
	bool started;
};

/* These start and stop the driver, if the function is running. */
void xsc_attach(struct xsc_device *xdev, enum xsc_client_kind kind,
		struct xsc_client *client);
void xsc_detach(struct xsc_device *xdev, enum xsc_client_kind kind);

/*
 * For the log and the "qp1" health reporter. They may sleep, and have one
 * caller at a time.
 */
void xsc_qp1_is_sound(struct xsc_device *xdev, bool tried);
void xsc_qp1_has_failed(struct xsc_device *xdev, const char *what, int err);

struct xsc_link {
	bool up;
	u32 speed;	/* Mb/s, or 0 if not known */
	u8 lanes;
};

/* From a cache that follows link events: costs no command, and never sleeps. */
void xsc_get_link(struct xsc_device *xdev, struct xsc_link *link);

/* Has that cache read again, soon. For any context. */
void xsc_refresh_link(struct xsc_device *xdev);

/* Memory that the card has had access to, and the function that frees it. */
struct xsc_dma_memory {
	struct list_head node;
	struct module *owner;
	bool abandoned;		/* its object could not be destroyed */
	void (*release)(struct xsc_dma_memory *memory);
};

/*
 * Call after destroying the objects that used the memory. If the card may not
 * have let go of it, the release waits for the next successful reset.
 */
void xsc_release_memory(struct xsc_device *xdev, struct xsc_dma_memory *memory);

/* Zeroed coherent memory, freed by way of xsc_release_memory(). */
struct xsc_buffer {
	void *cpu;
	dma_addr_t dma;
	size_t size;
	struct device *dev;
	struct xsc_dma_memory memory;
};

struct xsc_buffer *xsc_alloc_buffer(struct xsc_device *xdev, size_t size);
void xsc_free_buffer(struct xsc_device *xdev, struct xsc_buffer *buffer);

#endif
