/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes things go wrong, in the emulated card and in the kernel. */
#ifndef INJECT_H
#define INJECT_H

#include "pair.h"

/* Takes KEY=VALUE, with the keys of Documentation/model.rst. */
[[gnu::format(printf, 2, 3)]]
void model_set(const struct device *device, const char *format, ...);
u64 model_get(const struct device *device, const char *key);

/*
 * Fails the @nth allocation from now that the kernel makes for this thread, or none if that is 0.
 * Returns how many were still to go before the one that the last call named.
 */
int fail_allocation(int nth);

/* Call before a device is opened. Root, whom no limit binds, becomes an ordinary user. */
void limit_locked_memory(size_t bytes);

#endif
