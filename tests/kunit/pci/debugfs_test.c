// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The debugfs files, opened and read as a process would. */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mman.h>
#include <linux/mount.h>

#include "fake_stats.h"

struct rig {
	struct vfsmount *mount;
	char __user *user;
	char text[2048];
};

KUNIT_DEFINE_ACTION_WRAPPER(unmount, kern_unmount, struct vfsmount *);
KUNIT_DEFINE_ACTION_WRAPPER(remove_files, xsc_debugfs_remove,
			    struct xsc_device *);

static struct rig *add_files(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct file_system_type *type = get_fs_type("debugfs");
	struct xsc_device *xdev = xsc_fake_start(test->priv);
	unsigned long user;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	KUNIT_ASSERT_NOT_NULL(test, type);
	rig->mount = kern_mount(type);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->mount);
	KUNIT_ASSERT_EQ(test,
			kunit_add_action_or_reset(test, unmount, rig->mount),
			0);
	user = kunit_vm_mmap(test, NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
			     MAP_ANONYMOUS | MAP_PRIVATE, 0);
	KUNIT_ASSERT_TRUE(test, user && !IS_ERR_VALUE(user));
	rig->user = (char __user *)user;

	xsc_debugfs_add(xdev);
	KUNIT_ASSERT_EQ(test,
			kunit_add_action_or_reset(test, remove_files, xdev), 0);
	return rig;
}

static ssize_t transfer(struct rig *rig, const char *name, int mode,
			size_t length)
{
	struct file *file;
	ssize_t result;
	char path[64];

	snprintf(path, sizeof(path), "xsc/kunit/%s", name);
	file = file_open_root_mnt(rig->mount, path, mode, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	result = mode == O_RDONLY ? file->f_op->read(file, rig->user, length,
						     &file->f_pos) :
				    file->f_op->write(file, rig->user, length,
						      &file->f_pos);
	__fput_sync(file);
	return result;
}

/* Into rig->text */
static ssize_t read_file(struct rig *rig, const char *name)
{
	ssize_t length = transfer(rig, name, O_RDONLY, sizeof(rig->text) - 1);

	memset(rig->text, 0, sizeof(rig->text));
	return length > 0 && copy_from_user(rig->text, rig->user, length) ?
		       -EFAULT :
		       length;
}

static ssize_t write_gsi_sl(struct rig *rig, const char *input, size_t length)
{
	if (copy_to_user(rig->user, input, length))
		return -EFAULT;
	return transfer(rig, "gsi_sl", O_WRONLY, length);
}

static void counter_files_have_the_vendor_formats(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct rig *rig;

	fake_set(fake, RDMA, 16, 12);
	fake_set(fake, RDMA, 200, 0x0102030405060708);
	fake_set(fake, GLOBAL, 8, 34);
	rig = add_files(test);

	KUNIT_EXPECT_EQ(test, read_file(rig, "counters"), 24 * 51);
	KUNIT_EXPECT_TRUE(test, strstarts(rig->text,
					  "rdma_tx_pkts                  12 "));
	KUNIT_EXPECT_EQ(test, read_file(rig, "global_counters"), 6 * 51);
	KUNIT_EXPECT_TRUE(test, strstarts(rig->text,
					  "rdma_loopback_pkts            34 "));
	read_file(rig, "counters_names");
	KUNIT_EXPECT_TRUE(test, strstarts(rig->text,
					  "rdma_tx_pkts\nrdma_tx_bytes\n"));
	KUNIT_EXPECT_EQ(test, read_file(rig, "counters_value"), 24 * 8);
	KUNIT_EXPECT_EQ(test, get_unaligned((u64 *)rig->text + 23),
			0x0102030405060708);
}

static void only_pf_0_has_global_counters(struct kunit *test)
{
	struct fake_function *fake = test->priv;

	fake->xdev->caps.pf_id = 1;
	KUNIT_EXPECT_EQ(test, read_file(add_files(test), "global_counters"),
			-ENOENT);
}

static void gsi_sl_takes_a_level_or_auto(struct kunit *test)
{
	static const char *const refused[] = {
		"8",
		"-1",
		"\n",
		"4294967297",
		"1 2",
		"autox",
		"00000000000000000000000000000001"
	};
	static const char *const taken[][2] = {
		{ "0", "0\n" },
		{ "7\n", "7\n" },
		{ "auto\n", "auto\n" },
		{ " 0x5 \r\n", "5\n" },
	};
	struct rig *rig = add_files(test);

	for (int i = 0; i < ARRAY_SIZE(taken); i++) {
		ssize_t length = strlen(taken[i][0]);

		KUNIT_EXPECT_EQ(test, write_gsi_sl(rig, taken[i][0], length),
				length);
		read_file(rig, "gsi_sl");
		KUNIT_EXPECT_STREQ(test, &rig->text[0], taken[i][1]);
	}
	for (int i = 0; i < ARRAY_SIZE(refused); i++)
		KUNIT_EXPECT_EQ(test,
				write_gsi_sl(rig, refused[i],
					     strlen(refused[i])),
				-EINVAL);
	KUNIT_EXPECT_EQ(test, write_gsi_sl(rig, "1\0x", 3), -EINVAL);
	read_file(rig, "gsi_sl");
	KUNIT_EXPECT_STREQ(test, &rig->text[0], "5\n");

	rig->user = NULL;
	KUNIT_EXPECT_EQ(test, transfer(rig, "gsi_sl", O_WRONLY, 1), -EFAULT);
}

static struct kunit_case debugfs_cases[] = {
	KUNIT_CASE(counter_files_have_the_vendor_formats),
	KUNIT_CASE(only_pf_0_has_global_counters),
	KUNIT_CASE(gsi_sl_takes_a_level_or_auto),
	{}
};

static struct kunit_suite debugfs_suite = {
	.name = "xsc-debugfs",
	.init = xsc_fake_function_init,
	.exit = xsc_fake_function_exit,
	.test_cases = debugfs_cases,
};

kunit_test_suite(debugfs_suite);
