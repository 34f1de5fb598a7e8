/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * For KUnit tests of the XSC drivers: a function whose firmware knows only the
 * statistics commands. CONFIG_XSC_PCI_KUNIT_TEST provides it.
 */
#ifndef XSC_FAKE_FUNCTION_H
#define XSC_FAKE_FUNCTION_H

#include <kunit/test.h>
#include <linux/unaligned.h>
#include <linux/xsc/command.h>
#include <linux/xsc/stats.h>

#define FOR_EVER	(3600 * HZ)

enum { RDMA, GLOBAL, CONGESTION, ETH, FLAPS, OTHER, FAKE_COMMANDS };

struct fake_command {
	u8 reply[320];
	u8 status;
	unsigned int failures;	/* still to come, whatever the status */
	u32 max_reply;
	bool only_version_0;
	bool silent;
	unsigned int asked;
};

struct fake_function {
	struct xsc_device *xdev;
	struct pci_dev pdev;
	struct fake_command commands[FAKE_COMMANDS];
	unsigned int quorum;	/* no reply until so many are in flight */
};

/* Makes test->priv an andes PF 0 that counts link flaps, not yet started. */
int xsc_fake_function_init(struct kunit *test);
void xsc_fake_function_exit(struct kunit *test);
struct xsc_device *xsc_fake_start(struct fake_function *fake);

static inline void fake_set(struct fake_function *fake, int command, int offset,
			    u64 value)
{
	put_unaligned_be64(value, fake->commands[command].reply + offset);
}

/* How many commands have come since the last call */
static inline unsigned int fake_take_count(struct fake_function *fake)
{
	unsigned int count = 0;

	for (int i = 0; i < FAKE_COMMANDS; i++) {
		count += fake->commands[i].asked;
		fake->commands[i].asked = 0;
	}
	return count;
}

/* Lets a snapshot with a lifespan of 0 grow too old. */
static inline void next_jiffy(void)
{
	schedule_timeout_uninterruptible(1);
}

#endif
