/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The mailbox's rings and blocks, as the card sees them. */
#ifndef XSC_MAILBOX_FORMAT_H
#define XSC_MAILBOX_FORMAT_H

#include <linux/build_bug.h>
#include <linux/types.h>

#define XSC_RING_ENTRIES	32
#define XSC_BLOCK_DATA		512
#define XSC_BLOCK_ALIGN		1024
#define XSC_INLINE_REQUEST	32
#define XSC_INLINE_REPLY	56

#define XSC_TAG_SIGNATURE	0xff
#define XSC_TAG_TYPE		7

/* Bits of XSC_MAILBOX_ERRORS after which the doorbell has to be rung again */
#define XSC_FETCH_ERRORS	0x3

/*
 * Ends an entry of either ring. A reply repeats the id, and perhaps the token.
 */
union xsc_tag {
	struct {
		u8 token;
		u8 signature;
		u8 id;
		u8 type;
	};
	u32 word;
};

struct xsc_request_entry {
	u8 reserved[4];
	__be32 request_len;
	__be64 request_blocks;
	u8 data[XSC_INLINE_REQUEST];
	__be64 reply_blocks;
	__be32 reply_len;
	union xsc_tag tag;
};

struct xsc_reply_entry {
	u8 reserved[4];
	u8 data[XSC_INLINE_REPLY];
	union xsc_tag tag;
};

/* Holds what does not fit in an entry. */
struct xsc_block {
	u8 data[XSC_BLOCK_DATA];
	u8 reserved[48];
	__be64 next;
	__be32 number;
	u8 unused[4];
};

struct xsc_rings {
	struct xsc_request_entry requests[XSC_RING_ENTRIES];
	u8 padding[2048];	/* each ring is aligned to 4 KiB */
	struct xsc_reply_entry replies[XSC_RING_ENTRIES];
};

static_assert(sizeof(struct xsc_request_entry) == 64);
static_assert(sizeof(struct xsc_reply_entry) == 64);
static_assert(sizeof(struct xsc_block) == 576);

#endif
