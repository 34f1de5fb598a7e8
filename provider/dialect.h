/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's names that the shared code in queue/ is written in, for user space. */
#ifndef XSC_DIALECT_H
#define XSC_DIALECT_H

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <linux/types.h>
#include <ccan/container_of.h>
#include <ccan/list.h>
#include <ccan/minmax.h>
#include <util/compiler.h>
#include <util/udma_barrier.h>
#include <util/util.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#define U32_MAX			UINT32_MAX

#define cpu_to_le32		htole32
#define cpu_to_le64		htole64
#define cpu_to_be32		htobe32
#define le16_to_cpu		le16toh
#define le32_to_cpu		le32toh
#define le64_to_cpu		le64toh
#define be32_to_cpu		be32toh

#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, v)	__atomic_store_n(&(x), v, __ATOMIC_RELAXED)
#define data_race(x)		(x) /* a plain read that may race */
/* Acquire, release and full barriers between CPUs */
#define smp_load_acquire(p)	__atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, v)	__atomic_store_n(p, v, __ATOMIC_RELEASE) /* release */
#define smp_mb()		__atomic_thread_fence(__ATOMIC_SEQ_CST) /* full */
#define dma_rmb()		udma_from_device_barrier()
#define xchg(p, v)		__atomic_exchange_n(p, v, __ATOMIC_SEQ_CST)
#define cmpxchg(p, old, new)	__sync_val_compare_and_swap(p, old, new)

#endif
