/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The parts of the fake function that only xsc_pci's own tests may see. */
#ifndef XSC_FAKE_STATS_H
#define XSC_FAKE_STATS_H

#include <linux/xsc/fake_function.h>

#include "fake_mailbox.h"
#include "function.h"

struct fake_private {
	struct fake_function shared;
	struct fake_card card;
	struct xsc_function fn;
};

static inline struct fake_private *fake_private(struct fake_function *fake)
{
	return container_of(fake, struct fake_private, shared);
}

void xsc_fake_answer(struct fake_function *fake);

#endif
