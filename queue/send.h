/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_SEND_H
#define XSC_SEND_H

/* A send request, whichever interface it came through. */
struct xsc_send {
	u64 wr_id;
	u32 flags;
	u32 opcode;
	__be32 imm;
	u32 rkey;
	u64 remote_addr;
	u64 compare_add;
	u64 swap;
};

#endif
