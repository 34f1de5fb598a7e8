// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Parses and checks the reply to QUERY_HCA_CAP. */
#include <linux/align.h>
#include <linux/ctype.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/sprintf.h>
#include <linux/unaligned.h>

#include "caps.h"

/* Offsets of big-endian fields in the reply, which is mostly gaps. */
enum {
	XSC_CAP_LEVEL		= 6,
	XSC_CAP_SEND_SEGS	= 28,
	XSC_CAP_RECV_SEGS	= 30,
	XSC_CAP_LOG_QP_DEPTH	= 33,
	XSC_CAP_LOG_MTT		= 34,
	XSC_CAP_LOG_QP		= 35,
	XSC_CAP_LOG_CQ_DEPTH	= 41,
	XSC_CAP_LOG_CQ		= 43,
	XSC_CAP_LOG_KEYS	= 45,
	XSC_CAP_LOG_READS_OUT	= 57,
	XSC_CAP_LOG_RAW_DEPTH	= 58,
	XSC_CAP_LOG_READS_IN	= 59,
	XSC_CAP_VFS		= 60,
	XSC_CAP_LAST_RAW_QPN	= 62,
	XSC_CAP_TPE_QPS		= 64,
	XSC_CAP_FIRST_RAW_QPN	= 68,
	XSC_CAP_ACK_DELAY	= 71,
	XSC_CAP_PORTS		= 73,
	XSC_CAP_MAC_PORT	= 75,
	XSC_CAP_RSS_QPN_BASE	= 76,
	XSC_CAP_VECTOR_BASE	= 102,
	XSC_CAP_VECTORS		= 104,
	XSC_CAP_LOG_PD		= 125,
	XSC_CAP_FEATURES	= 180,
	XSC_CAP_VF_ID_RANGES	= 184,
	XSC_CAP_PF_ID_RANGES	= 192,
	XSC_CAP_PCIE_HOST	= 201,
	XSC_CAP_SERIAL		= 204,
	XSC_CAP_NETWORK_PORTS	= 246,
	XSC_CAP_CHIP_VERSION	= 268,
	XSC_CAP_HOTFIX		= 272,
	XSC_CAP_FUNCTION_ID	= 284,
	XSC_CAP_SEND_DB		= 288,
	XSC_CAP_RECV_DB		= 296,
	XSC_CAP_CQ_ARM_DB	= 304,
	XSC_CAP_CQ_INDEX_DB	= 312,
	XSC_CAP_EQ_DB		= 320,
	XSC_CAP_FW_MAJOR	= 336,
	XSC_CAP_FW_MINOR	= 337,
	XSC_CAP_FW_PATCH	= 338,
	XSC_CAP_FW_TWEAK	= 340,
	/* From level 1 */
	XSC_CAP_MR_SIZE		= 360,
	XSC_CAP_REQUEST_LEN	= 368,
	XSC_CAP_REPLY_LEN	= 370,
	/* From level 2 */
	XSC_CAP_QPS		= 372,
	XSC_CAP_CQS		= 376,
	XSC_CAP_PDS		= 380,
	XSC_CAP_MTT		= 384,
	/* From level 4 */
	XSC_CAP_PCIE_NO		= 488,
	XSC_CAP_PF_ID		= 489,
	XSC_CAP_VF_ID		= 490,
	/* From level 7: the pool of vectors for VFs */
	XSC_CAP_VF_VECTORS	= 496,
	XSC_CAP_VECTORS_MIN	= 498,
	XSC_CAP_VECTORS_MAX	= 500,
};

#define XSC_CHIP_ADDRESS_BASE	0xa0000000
#define XSC_MIN_MESSAGE		512
#define XSC_MIN_QP_DEPTH	64
#define XSC_MIN_CQ_DEPTH	256
#define XSC_MAX_PDS		BIT(24)
#define XSC_MAX_MTT		BIT(24)
#define XSC_MAX_READS		128

/* What CREATE_QP holds besides the page list */
#define XSC_CREATE_QP_LEN	32

static u16 xsc_caps_be16(const u8 *reply, unsigned int offset)
{
	return get_unaligned_be16(reply + offset);
}

static u32 xsc_caps_be32(const u8 *reply, unsigned int offset)
{
	return get_unaligned_be32(reply + offset);
}

static u32 xsc_caps_pow2(u8 log, u32 limit)
{
	return min(1U << min(log, 31), limit);
}

/* Before level 2, firmware gives only the logarithm of a count. */
static u32 xsc_caps_count(const u8 *reply, unsigned int offset, u8 log,
			  u32 limit)
{
	if (xsc_caps_be16(reply, XSC_CAP_LEVEL) >= 2)
		return min(xsc_caps_be32(reply, offset), limit);
	return xsc_caps_pow2(log, limit);
}

static bool xsc_caps_in_range(const u8 *range, u16 id)
{
	return id >= xsc_caps_be16(range, 0) && id <= xsc_caps_be16(range, 2);
}

/* Before level 4, the PF and VF numbers are derived from the function's id. */
static void xsc_caps_parse_location(const u8 *reply, struct xsc_caps *caps,
				    struct xsc_firmware *fw)
{
	u16 id = fw->function_id;
	const u8 *range;

	if (fw->level >= 4) {
		fw->pcie_no = reply[XSC_CAP_PCIE_NO];
		caps->pf_id = reply[XSC_CAP_PF_ID];
		if (caps->is_vf)
			caps->vf_id = xsc_caps_be16(reply, XSC_CAP_VF_ID);
	} else if (caps->is_vf) {
		range = reply + XSC_CAP_VF_ID_RANGES;
		fw->pcie_no = reply[XSC_CAP_PCIE_HOST];
		caps->pf_id = !xsc_caps_in_range(range, id);
		caps->vf_id = id - xsc_caps_be16(range, 4 * caps->pf_id);
	} else {
		range = reply + XSC_CAP_PF_ID_RANGES;
		fw->pcie_no = !xsc_caps_in_range(range, id);
		caps->pf_id = id - xsc_caps_be16(range, 4 * fw->pcie_no);
	}
}

static void xsc_caps_parse_identity(const u8 *reply, struct xsc_caps *caps)
{
	u8 major = reply[XSC_CAP_FW_MAJOR], minor = reply[XSC_CAP_FW_MINOR];
	u16 patch = xsc_caps_be16(reply, XSC_CAP_FW_PATCH);
	u32 tweak = xsc_caps_be32(reply, XSC_CAP_FW_TWEAK);
	const u8 *serial = reply + XSC_CAP_SERIAL;
	int len;

	for (int i = 0; i < XSC_SERIAL_LEN && serial[i]; i++) {
		u8 c = serial[i];

		caps->serial[i] = isascii(c) && isprint(c) ? c : '?';
	}

	caps->hw_rev = xsc_caps_be32(reply, XSC_CAP_CHIP_VERSION) << 16 |
		       (u16)xsc_caps_be32(reply, XSC_CAP_HOTFIX);
	caps->fw_ver = (u64)tweak << 32 | (u32)patch << 16 | minor << 8 | major;
	len = scnprintf(caps->fw_string, sizeof(caps->fw_string), "v%u.%u.%u",
			major, minor, patch);
	if (tweak)
		scnprintf(caps->fw_string + len, sizeof(caps->fw_string) - len,
			  "+%u", tweak);
}

static const char *xsc_caps_parse_firmware(const u8 *reply,
					   struct xsc_firmware *fw)
{
	*fw = (struct xsc_firmware){
		.level = xsc_caps_be16(reply, XSC_CAP_LEVEL),
		.function_id = xsc_caps_be32(reply, XSC_CAP_FUNCTION_ID),
		.network_ports = reply[XSC_CAP_NETWORK_PORTS],
		.rss_qpn_base = xsc_caps_be16(reply, XSC_CAP_RSS_QPN_BASE),
		.max_request = XSC_MAX_REQUEST,
		.max_reply = XSC_MAX_REPLY,
		.max_vfs = xsc_caps_be16(reply, XSC_CAP_VFS),
		.vector_base = xsc_caps_be16(reply, XSC_CAP_VECTOR_BASE),
		.vectors = xsc_caps_be16(reply, XSC_CAP_VECTORS),
	};
	if (fw->level >= 1) {
		u32 request_len = xsc_caps_be16(reply, XSC_CAP_REQUEST_LEN);
		u32 reply_len = xsc_caps_be16(reply, XSC_CAP_REPLY_LEN);

		fw->max_request = min_not_zero(fw->max_request, request_len);
		fw->max_reply = min_not_zero(fw->max_reply, reply_len);
	}
	if (fw->level >= 7) {
		fw->vf_vectors_total = xsc_caps_be16(reply, XSC_CAP_VF_VECTORS);
		fw->vf_vectors_min = xsc_caps_be16(reply, XSC_CAP_VECTORS_MIN);
		fw->vf_vectors_max = xsc_caps_be16(reply, XSC_CAP_VECTORS_MAX);
	}

	if ((reply[XSC_CAP_PORTS] & 0xf) > 1)
		return "more than one port";
	if (fw->max_request < XSC_MIN_MESSAGE ||
	    fw->max_reply < XSC_MIN_MESSAGE)
		return "too small a mailbox";
	return NULL;
}

/* Each type of QP has a range of numbers to itself. */
static u32 xsc_caps_count_raw_qps(const u8 *reply, u32 max_qp)
{
	u32 first = xsc_caps_be16(reply, XSC_CAP_FIRST_RAW_QPN);
	u32 last = xsc_caps_be16(reply, XSC_CAP_LAST_RAW_QPN);
	u32 count = xsc_caps_be16(reply, XSC_CAP_TPE_QPS);

	if (last > first)
		count += min(last + 1, max_qp) - min(first, max_qp);
	return min(count, max_qp);
}

static const char *xsc_caps_parse_queues(const u8 *reply, struct xsc_caps *caps,
					 struct xsc_firmware *fw)
{
	u32 send = reply[XSC_CAP_SEND_SEGS], recv = reply[XSC_CAP_RECV_SEGS];
	u32 listed_segs, depth;

	if (!is_power_of_2(send) || send < 4 || send > 32 ||
	    !is_power_of_2(recv) || recv > 4)
		return "an unknown size of work request";
	caps->send_segs = send;
	caps->recv_segs = recv;
	caps->cqe_size = caps->features & XSC_FEATURE_CQE64 ? 64 : 32;

	/* Both rings of a QP have to be listed in one command. */
	listed_segs = (fw->max_request - XSC_CREATE_QP_LEN) / sizeof(__be64) *
		      (XSC_PAGE_SIZE / sizeof(struct xsc_seg));
	depth = min3(XSC_MAX_SQ_SEGS / send, XSC_MAX_RQ_SEGS / recv,
		     listed_segs / (send + recv));
	depth = rounddown_pow_of_two(depth);
	caps->max_qp_depth = xsc_caps_pow2(reply[XSC_CAP_LOG_QP_DEPTH], depth);
	fw->max_raw_depth = xsc_caps_pow2(reply[XSC_CAP_LOG_RAW_DEPTH], depth);
	caps->max_cq_depth = xsc_caps_pow2(reply[XSC_CAP_LOG_CQ_DEPTH],
					   XSC_MAX_CQ_ENTRIES);
	caps->max_qp = xsc_caps_count(reply, XSC_CAP_QPS,
				      reply[XSC_CAP_LOG_QP] & 0x1f,
				      XSC_MAX_QUEUES);
	caps->raw_qps = xsc_caps_count_raw_qps(reply, caps->max_qp);
	caps->max_cq = xsc_caps_count(reply, XSC_CAP_CQS,
				      reply[XSC_CAP_LOG_CQ] & 0x1f,
				      XSC_MAX_QUEUES);

	if (fw->max_raw_depth < XSC_MIN_QP_DEPTH ||
	    caps->max_cq_depth < XSC_MIN_CQ_DEPTH)
		return "too short queues";
	return NULL;
}

static void xsc_caps_parse_rdma(const u8 *reply, const struct xsc_chip *chip,
				struct xsc_caps *caps)
{
	u32 pds = xsc_caps_count(reply, XSC_CAP_PDS,
				 reply[XSC_CAP_LOG_PD] & 0x1f, XSC_MAX_PDS);
	u32 keys = xsc_caps_pow2(reply[XSC_CAP_LOG_KEYS] & 0x3f,
				 BIT(32 - chip->key_index_shift));

	/* Number 0 of each is not used. */
	caps->max_pd = max(pds, 1) - 1;
	caps->max_mr = keys - 1;
	caps->max_mtt = xsc_caps_count(reply, XSC_CAP_MTT,
				       reply[XSC_CAP_LOG_MTT], XSC_MAX_MTT);
	caps->max_mr_size = U32_MAX;
	if (xsc_caps_be16(reply, XSC_CAP_LEVEL) >= 1)
		caps->max_mr_size =
			min(get_unaligned_be64(reply + XSC_CAP_MR_SIZE),
			    BIT_ULL(chip->region_length_bits) - 1);
	caps->mr_page_sizes = SZ_4K | SZ_64K | SZ_2M | SZ_1G;
	caps->max_reads_as_requester =
		xsc_caps_pow2(reply[XSC_CAP_LOG_READS_OUT] & 0x3f,
			      XSC_MAX_READS);
	caps->max_reads_as_responder =
		xsc_caps_pow2(reply[XSC_CAP_LOG_READS_IN] & 0x3f,
			      XSC_MAX_READS);
	caps->ack_delay = reply[XSC_CAP_ACK_DELAY] & 0x1f;

	/* A function that cannot do RDMA still serves as an Ethernet port. */
	if (!caps->max_pd || !caps->max_mr || !caps->max_mtt ||
	    !caps->max_mr_size || !caps->max_qp || !caps->max_cq ||
	    caps->max_qp_depth < XSC_MIN_QP_DEPTH)
		caps->features &= ~XSC_FEATURE_RDMA;
}

/* The last is the EQs' doorbell. */
static const struct xsc_doorbell_place {
	u16 capability;	/* where the reply has its full-map address */
	u16 compressed;	/* its offset in the compressed map */
} xsc_doorbells[XSC_DB_COUNT + 1] = {
	[XSC_DB_SEND]		= { XSC_CAP_SEND_DB, 0x8d0 },
	[XSC_DB_RECV]		= { XSC_CAP_RECV_DB, 0x8d4 },
	[XSC_DB_CQ_INDEX]	= { XSC_CAP_CQ_INDEX_DB, 0x8cc },
	[XSC_DB_CQ_ARM]		= { XSC_CAP_CQ_ARM_DB, 0x8c4 },
	[XSC_DB_COUNT]		= { XSC_CAP_EQ_DB, 0x8c8 },
};

static const char *xsc_caps_parse_doorbells(const u8 *reply,
					    const struct xsc_chip *chip,
					    u64 bar_size,
					    struct xsc_parsed_caps *parsed)
{
	bool wide = xsc_format_of(chip->generation)->wide_doorbells;

	for (unsigned int db = 0; db < ARRAY_SIZE(xsc_doorbells); db++) {
		const struct xsc_doorbell_place *place = &xsc_doorbells[db];
		u64 offset = place->compressed;

		if (xsc_has_full_map(chip, bar_size))
			offset = get_unaligned_be64(reply + place->capability) -
				 XSC_CHIP_ADDRESS_BASE;
		if (offset >= bar_size || !IS_ALIGNED(offset, wide ? 8 : 4))
			return "a doorbell that cannot be reached";

		if (db < XSC_DB_COUNT)
			parsed->doorbells[db] = offset;
		else
			parsed->eq_doorbell = offset;
	}
	return NULL;
}

const char *xsc_parse_caps(const u8 *reply, const struct xsc_chip *chip,
			   u64 bar_size, struct xsc_parsed_caps *parsed)
{
	struct xsc_caps *caps = &parsed->caps;
	const char *fault;

	*caps = (struct xsc_caps){
		.features = xsc_caps_be32(reply, XSC_CAP_FEATURES),
		.is_vf = chip->is_vf,
		.mac_port = reply[XSC_CAP_MAC_PORT],
	};
	fault = xsc_caps_parse_firmware(reply, &parsed->fw) ?:
		xsc_caps_parse_queues(reply, caps, &parsed->fw) ?:
		xsc_caps_parse_doorbells(reply, chip, bar_size, parsed);
	if (fault)
		return fault;

	xsc_caps_parse_location(reply, caps, &parsed->fw);
	xsc_caps_parse_identity(reply, caps);
	xsc_caps_parse_rdma(reply, chip, caps);
	return NULL;
}
