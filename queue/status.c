// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The card's error codes, as verbs completion statuses. */
#include "queue.h"

#define XSC_ANDES_FLUSH		0x4e
#define XSC_DIAMOND_FLUSH	0xff

static enum verbs_wc_status andes_status(u8 code)
{
	switch (code) {
	case 0x40:
		return VERB(WC_RETRY_EXC_ERR);
	case 0x41:
		return VERB(WC_REM_INV_REQ_ERR);
	case 0x42:
		return VERB(WC_REM_ACCESS_ERR);
	case 0x43:
		return VERB(WC_REM_OP_ERR);
	case 0x44:
		return VERB(WC_RNR_RETRY_EXC_ERR);
	case 0x45: case 0x66:
		return VERB(WC_LOC_PROT_ERR);
	case 0x46: case 0x63:
		return VERB(WC_LOC_LEN_ERR);
	case 0x49:
		return VERB(WC_LOC_QP_OP_ERR);
	case 0x4b: case 0x4c: case 0x50:
		return VERB(WC_FATAL_ERR);
	case XSC_ANDES_FLUSH:
		return VERB(WC_WR_FLUSH_ERR);
	case 0x67:
		return VERB(WC_LOC_ACCESS_ERR);
	default:
		return VERB(WC_GENERAL_ERR);
	}
}

static enum verbs_wc_status diamond_status(u8 code)
{
	switch (code) {
	case 0x1f: case XSC_DIAMOND_FLUSH:
		return VERB(WC_WR_FLUSH_ERR);
	case 0xa0 ... 0xa2: case 0xae:
		return VERB(WC_RETRY_EXC_ERR);
	case 0xa3:
		return VERB(WC_RNR_RETRY_EXC_ERR);
	case 0x89: case 0xa4: case 0xc1: case 0xc2: case 0xcf: case 0xd7: case 0xd8:
		return VERB(WC_REM_INV_REQ_ERR);
	case 0xa5:
		return VERB(WC_REM_ACCESS_ERR);
	case 0xa6:
		return VERB(WC_REM_OP_ERR);
	case 0xa7: case 0xd0: case 0xd6: case 0xd9:
		return VERB(WC_LOC_PROT_ERR);
	case 0x9f: case 0xa8: case 0xc0: case 0xc4: case 0xc5: case 0xda:
		return VERB(WC_LOC_LEN_ERR);
	case 0xaa: case 0xdb:
		return VERB(WC_BAD_RESP_ERR);
	case 0xab ... 0xad: case 0xb9:
		return VERB(WC_LOC_QP_OP_ERR);
	case 0xd4: case 0xd5:
		return VERB(WC_LOC_ACCESS_ERR);
	case 0x28: case 0x80 ... 0x84: case 0xaf: case 0xb2 ... 0xb6: case 0xba ... 0xbf:
	case 0xcc ... 0xce: case 0xd1: case 0xdc:
		return VERB(WC_FATAL_ERR);
	default:
		return VERB(WC_GENERAL_ERR);
	}
}

enum verbs_wc_status xsc_error_status(const struct xsc_format *format, u8 code)
{
	return format->diamond_cqe ? diamond_status(code) : andes_status(code);
}

u8 xsc_flush_code(const struct xsc_format *format)
{
	return format->diamond_cqe ? XSC_DIAMOND_FLUSH : XSC_ANDES_FLUSH;
}
