// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Tells the key that a kernel consumer would use, and the DMA address of a spare page. A test
 * can then try that key from another PD, and harms nothing even if the card lets it through.
 * It also tells the key of a PD that it has freed.
 */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

static char *device_name = "";
module_param_named(device, device_name, charp, 0);
static unsigned int key;
module_param(key, uint, 0400);
static unsigned int former_key;
module_param(former_key, uint, 0400);
static unsigned long long address;
module_param(address, ullong, 0400);

static struct ib_client client;
static struct ib_pd *pd;
static void *page;

static void remove_device(struct ib_device *device, void *unused)
{
	ib_dealloc_pd(pd);
	dma_free_coherent(device->dma_device, PAGE_SIZE, page, address);
}

static int add_device(struct ib_device *device)
{
	struct ib_pd *former;
	dma_addr_t dma;

	if (strcmp(dev_name(&device->dev), device_name) || !device->dma_device)
		return -EOPNOTSUPP;

	page = dma_alloc_coherent(device->dma_device, PAGE_SIZE, &dma, GFP_KERNEL);
	if (!page)
		return -ENOMEM;
	pd = ib_alloc_pd(device, 0);
	if (IS_ERR(pd)) {
		dma_free_coherent(device->dma_device, PAGE_SIZE, page, dma);
		return PTR_ERR(pd);
	}
	key = pd->local_dma_lkey;
	address = dma;

	former = ib_alloc_pd(device, 0);
	if (IS_ERR(former)) {
		remove_device(device, NULL);
		pd = NULL;
		return PTR_ERR(former);
	}
	former_key = former->local_dma_lkey;
	ib_dealloc_pd(former);
	return 0;
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int __init start(void)
{
	int err = ib_register_client(&client);

	if (err || !IS_ERR_OR_NULL(pd))
		return err;
	ib_unregister_client(&client);
	return -ENODEV;
}
module_init(start);

static void __exit stop(void)
{
	ib_unregister_client(&client);
}
module_exit(stop);

MODULE_DESCRIPTION("A kernel key and a spare page, for testing a card's PD check");
MODULE_LICENSE("Dual BSD/GPL");
