// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sets up MSI-X, and everything that has a vector. */
#include <linux/interrupt.h>

#include "function.h"

#define XSC_OP_ENABLE_MSIX	0x850
#define XSC_OP_ALLOC_MSIX_RES	0x851

struct xsc_alloc_msix_request {
	struct xsc_request_header header;
	__be16 cpus;
	u8 reserved[2];
};

struct xsc_alloc_msix_reply {
	struct xsc_reply_header header;
	__be16 base;
	__be16 count;
};

struct xsc_enable_msix_reply {
	struct xsc_reply_header header;
	u8 unused[12];
};

/* Newer firmware may leave the range of vectors out of its capabilities. */
static int xsc_pci_ask_for_vectors(struct xsc_function *fn)
{
	struct xsc_alloc_msix_request request = {
		.header = XSC_REQUEST(XSC_OP_ALLOC_MSIX_RES, 0),
		.cpus = cpu_to_be16(num_online_cpus()),
	};
	struct xsc_alloc_msix_reply reply;
	int err;

	err = xsc_call(&fn->xdev, &request, &reply);
	if (err)
		return err;
	fn->xdev.fw.vector_base = be16_to_cpu(reply.base);
	fn->xdev.fw.vectors = be16_to_cpu(reply.count);
	return 0;
}

static int xsc_pci_alloc_vectors(struct xsc_function *fn)
{
	unsigned int fixed = fn->xdev.chip->first_comp_vector;
	struct xsc_firmware *fw = &fn->xdev.fw;
	unsigned int wanted;
	int ret;

	if (fn->xdev.chip->openeuler_start || !fw->vectors) {
		ret = xsc_pci_ask_for_vectors(fn);
		if (ret && ret != -EOPNOTSUPP)
			return ret;
	}
	if (fw->vectors <= fixed || fw->vector_base + fw->vectors > U16_MAX) {
		dev_err(xsc_dev(fn), "firmware offers %u vectors from %u\n",
			fw->vectors, fw->vector_base);
		return -ENOSPC;
	}

	wanted = fixed + min(num_online_cpus(), XSC_MAX_COMP_VECTORS);
	ret = pci_alloc_irq_vectors(fn->xdev.pdev, fixed + 1,
				    min(wanted, fw->vectors), PCI_IRQ_MSIX);
	if (ret < 0)
		return ret;
	fn->xdev.comp_vectors = ret - fixed;
	return 0;
}

/* Firmware copies the MSI-X table now, so every vector must be set up. */
static int xsc_pci_enable_msix(struct xsc_function *fn)
{
	struct xsc_short_request request = {
		XSC_REQUEST(XSC_OP_ENABLE_MSIX, 0)
	};
	struct xsc_enable_msix_reply reply;
	int err;

	xsc_pci_set_mailbox_vector(fn);
	err = xsc_call(&fn->xdev, &request, &reply);
	if (!err || err == -ENODEV)
		return err;

	/* Interrupts may work all the same, and polling covers for them. */
	dev_warn(xsc_dev(fn), "firmware refuses to enable interrupts (%pe)\n",
		 ERR_PTR(err));
	return 0;
}

static irqreturn_t xsc_pci_mailbox_irq(int irq, void *data)
{
	struct xsc_function *fn = data;

	xsc_mailbox_interrupt(fn->mailbox);
	return IRQ_HANDLED;
}

static irqreturn_t xsc_pci_firmware_irq(int irq, void *data)
{
	struct xsc_function *fn = data;

	xsc_refresh_link(&fn->xdev);
	return IRQ_HANDLED;
}

int xsc_interrupts_start(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;
	int err;

	err = xsc_pci_alloc_vectors(fn);
	if (err)
		return err;
	err = pci_request_irq(pdev, XSC_VECTOR_MAILBOX, xsc_pci_mailbox_irq,
			      NULL, fn, "xsc_mailbox@pci:%s", pci_name(pdev));
	if (err)
		goto free_vectors;
	err = pci_request_irq(pdev, XSC_VECTOR_FIRMWARE, xsc_pci_firmware_irq,
			      NULL, fn, "xsc_firmware@pci:%s", pci_name(pdev));
	if (err)
		goto free_mailbox_irq;
	err = xsc_eqs_start(fn);
	if (err)
		goto free_firmware_irq;
	err = xsc_pci_enable_msix(fn);
	if (err)
		goto stop_eqs;
	return 0;

stop_eqs:
	xsc_eqs_stop(fn);
free_firmware_irq:
	pci_free_irq(pdev, XSC_VECTOR_FIRMWARE, fn);
free_mailbox_irq:
	pci_free_irq(pdev, XSC_VECTOR_MAILBOX, fn);
free_vectors:
	pci_free_irq_vectors(pdev);
	return err;
}

void xsc_interrupts_stop(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;

	xsc_eqs_stop(fn);
	pci_free_irq(pdev, XSC_VECTOR_FIRMWARE, fn);
	pci_free_irq(pdev, XSC_VECTOR_MAILBOX, fn);
	pci_free_irq_vectors(pdev);
}
