// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The files in xsc/PCI-ADDRESS/. Those of counters have the vendor's format. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <net/devlink.h>

#include "function.h"

#define XSC_MAX_SL		7
#define XSC_GLOBAL_PREFIX	"global_"

static struct dentry *xsc_debugfs_root;

enum xsc_debugfs_format {
	XSC_SHOW_LINES,
	XSC_SHOW_NAMES,
	XSC_SHOW_WORDS,
};

static int xsc_debugfs_show(struct seq_file *file, enum xsc_counter_list list,
			    enum xsc_debugfs_format format)
{
	u64 *values = kmalloc_objs(*values, XSC_COUNTERS);
	struct xsc_device *xdev = file->private;
	u8 counters[XSC_COUNTERS];
	unsigned int count;

	if (!values)
		return -ENOMEM;
	count = xsc_stats_list(xdev, list, counters);
	xsc_stats_read(xdev, XSC_SNAPSHOT_RDMA, XSC_STATS_LIFESPAN, counters,
		       count, values);
	for (unsigned int i = 0; i < count; i++) {
		const char *name = xsc_counter_name(counters[i]);

		name += str_has_prefix(name, XSC_GLOBAL_PREFIX);
		if (format == XSC_SHOW_LINES)
			seq_printf(file, "%-26s    %-20llu\n", name, values[i]);
		else if (format == XSC_SHOW_NAMES)
			seq_printf(file, "%s\n", name);
		else
			seq_write(file, &values[i], sizeof(values[i]));
	}
	kfree(values);
	return 0;
}

static int xsc_debugfs_counters_show(struct seq_file *file, void *unused)
{
	return xsc_debugfs_show(file, XSC_LIST_RAW, XSC_SHOW_LINES);
}
DEFINE_SHOW_ATTRIBUTE(xsc_debugfs_counters);

static int xsc_debugfs_names_show(struct seq_file *file, void *unused)
{
	return xsc_debugfs_show(file, XSC_LIST_RAW, XSC_SHOW_NAMES);
}
DEFINE_SHOW_ATTRIBUTE(xsc_debugfs_names);

static int xsc_debugfs_values_show(struct seq_file *file, void *unused)
{
	return xsc_debugfs_show(file, XSC_LIST_RAW, XSC_SHOW_WORDS);
}
DEFINE_SHOW_ATTRIBUTE(xsc_debugfs_values);

static int xsc_debugfs_global_show(struct seq_file *file, void *unused)
{
	return xsc_debugfs_show(file, XSC_LIST_RAW_GLOBAL, XSC_SHOW_LINES);
}
DEFINE_SHOW_ATTRIBUTE(xsc_debugfs_global);

static int xsc_debugfs_caps_show(struct seq_file *file, void *unused)
{
	struct xsc_function *fn = xsc_function_of(file->private);

	/* The lock keeps a restart from rewriting them meanwhile. */
	guard(devl)(priv_to_devlink(fn));
	for (unsigned int i = 0; i < XSC_CAPS_LEN; i++)
		seq_printf(file, "%02x", fn->raw_caps[i]);
	seq_putc(file, '\n');
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(xsc_debugfs_caps);

static int xsc_debugfs_gsi_sl_show(struct seq_file *file, void *unused)
{
	struct xsc_device *xdev = file->private;
	int sl = READ_ONCE(xdev->gsi_sl);

	if (sl == XSC_GSI_SL_AUTO)
		seq_puts(file, "auto\n");
	else
		seq_printf(file, "%d\n", sl);
	return 0;
}

static ssize_t xsc_debugfs_gsi_sl_write(struct file *file,
					const char __user *input, size_t len,
					loff_t *pos)
{
	struct xsc_device *xdev = file_inode(file)->i_private;
	char buffer[32] = {};
	const char *word;
	int sl;

	if (len >= sizeof(buffer))
		return -EINVAL;
	if (copy_from_user(buffer, input, len))
		return -EFAULT;
	if (strlen(buffer) != len)
		return -EINVAL;

	word = strim(buffer);
	if (!strcmp(word, "auto"))
		sl = XSC_GSI_SL_AUTO;
	else if (kstrtoint(word, 0, &sl) || sl < 0 || sl > XSC_MAX_SL)
		return -EINVAL;
	WRITE_ONCE(xdev->gsi_sl, sl);
	return len;
}
DEFINE_SHOW_STORE_ATTRIBUTE(xsc_debugfs_gsi_sl);

void xsc_debugfs_add(struct xsc_device *xdev)
{
	struct dentry *dir = debugfs_create_dir(pci_name(xdev->pdev),
						xsc_debugfs_root);

	debugfs_create_file("counters", 0444, dir, xdev,
			    &xsc_debugfs_counters_fops);
	debugfs_create_file("counters_names", 0444, dir, xdev,
			    &xsc_debugfs_names_fops);
	debugfs_create_file("counters_value", 0444, dir, xdev,
			    &xsc_debugfs_values_fops);
	if (xsc_stats_has(xdev, XSC_COUNTER_global_rdma_loopback_pkts))
		debugfs_create_file("global_counters", 0444, dir, xdev,
				    &xsc_debugfs_global_fops);
	debugfs_create_file("capabilities", 0400, dir, xdev,
			    &xsc_debugfs_caps_fops);
	debugfs_create_file("gsi_sl", 0600, dir, xdev,
			    &xsc_debugfs_gsi_sl_fops);
}

void xsc_debugfs_remove(struct xsc_device *xdev)
{
	debugfs_lookup_and_remove(pci_name(xdev->pdev), xsc_debugfs_root);
}

void xsc_debugfs_init(void)
{
	xsc_debugfs_root = debugfs_create_dir("xsc", NULL);
}

void xsc_debugfs_exit(void)
{
	debugfs_remove(xsc_debugfs_root);
}
