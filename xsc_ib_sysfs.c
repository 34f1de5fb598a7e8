// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The identity files. All come from what probe learned, and cost no command. */
#include <linux/sysfs.h>

#include "xsc_ib.h"

/* By PCI subsystem device ID */
static const struct {
	u16 id;
	const char *name;
} xsc_boards[] = {
	{ 0xa050, "MS-50" },
	{ 0xa104, "MS-100Q" },
	{ 0xa200, "MS-200" },
	{ 0xa201, "MS-200S" },
	{ 0xa202, "MS-400M" },
	{ 0xa203, "MS-200-OCP" },
	{ 0xa204, "MS-100S-OCP" },
	{ 0xa400, "MS-400" },
	{ 0xc050, "MC-50" },
	{ 0xc100, "MC-100" },
	{ 0xc200, "MC-200" },
	{ 0xc400, "MC-400S" },
	{ 0xd100, "MV-100" },
	{ 0xd200, "MV-200" },
	{ 0xf050, "MF-50" },
	{ 0xf200, "MF-200" },
};

static struct xsc_device *xsc_device_of_sysfs(struct device *device)
{
	return rdma_device_to_drv_device(device, struct xsc_ib_dev, ibdev)->xdev;
}

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%x\n", xsc_device_of_sysfs(device)->pdev->device);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t hw_rev_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%x\n", xsc_device_of_sysfs(device)->caps.hw_rev);
}
static DEVICE_ATTR_RO(hw_rev);

/* The kind of board, as on other cards: monitoring groups hosts by it. */
static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *buf)
{
	u16 id = xsc_device_of_sysfs(device)->pdev->subsystem_device;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(xsc_boards); i++)
		if (xsc_boards[i].id == id)
			return sysfs_emit(buf, "%s\n", xsc_boards[i].name);
	return sysfs_emit(buf, "XSC-%04X\n", id);
}
static DEVICE_ATTR_RO(board_id);

static struct attribute *xsc_ib_device_attrs[] = {
	&dev_attr_hca_type.attr,
	&dev_attr_hw_rev.attr,
	&dev_attr_board_id.attr,
	NULL
};

const struct attribute_group xsc_ib_device_group = {
	.attrs = xsc_ib_device_attrs,
};
