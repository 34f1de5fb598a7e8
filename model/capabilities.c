// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a function says about itself. */

#include "command.h"
#include "queues.h"

#define NETWORK_PORTS		2
#define PFS_PER_INTERFACE	8
#define VF_ID_BASE		0x10
#define VF_IDS_PER_PF		0x100

/* Where the fields of each level end. */
static const u16 level_end[MAX_CAP_LEVEL + 1] = {
	360, 372, 388, 416, 494, 494, 496, 502, 504, CAPS_SIZE,
};

bool full_bar(const struct xsc_model *fn)
{
	return !is_vf(fn) && (fn->set->bar == BAR_FULL || chips[fn->set->chip].diamond);
}

static u32 first_pf_id(const struct xsc_model *fn, u32 interface)
{
	return fn->set->func_id + interface * PFS_PER_INTERFACE;
}

static u32 first_vf_id(u32 pf)
{
	return VF_ID_BASE + pf * VF_IDS_PER_PF;
}

u32 function_id(const struct xsc_model *fn)
{
	if (is_vf(fn))
		return first_vf_id(fn->set->pf_id) + fn->vport - 1;
	return first_pf_id(fn, fn->set->pcie_no) + fn->set->pf_id;
}

u32 msix_count(const struct xsc_model *fn)
{
	return is_vf(fn) ? fn->policy.vectors : fn->set->vectors;
}

u32 msix_base(const struct xsc_model *fn)
{
	u32 base = fn->set->msix_base + fn->set->pf_id * 0x200;

	return is_vf(fn) ? base + 0x100 + fn->vport * MAX_VF_VECTORS : base;
}

/* The ports are crossed, so that a driver cannot take one number for the other. */
u32 mac_port(const struct xsc_model *fn)
{
	return !fn->set->pf_id;
}

u32 loopback_port(const struct xsc_model *fn)
{
	return NETWORK_PORTS + fn->set->pcie_no;
}

u32 send_segments(const struct xsc_model *fn)
{
	return fn->set->send_segments ?: fn->chip->send_segments;
}

u32 max_request_length(const struct xsc_model *fn)
{
	return fn->set->cap_level ? fn->set->max_cmd_in : DEFAULT_REQUEST_LENGTH;
}

u32 features(const struct xsc_model *fn)
{
	const struct settings *set = fn->set;
	u32 flags = BIT(FEATURE_RDMA) | BIT(FEATURE_RDMA_CM) | BIT(FEATURE_PFC_STATS) |
		    BIT(FEATURE_DISCARD_STATS) | BIT(FEATURE_UNICAST_STATS) |
		    BIT(FEATURE_FLAP_STATS) | BIT(FEATURE_VLAN_STRIP) | BIT(FEATURE_STORM_STATS) |
		    BIT(FEATURE_STORM_WARNINGS) | BIT(FEATURE_HEALTH_CHECKS) |
		    BIT(FEATURE_HEALTH_REPORTS);

	flags |= set->mtu_8192 << FEATURE_MTU_8192;
	flags |= fn->chip->diamond << FEATURE_ATOMICS;
	flags |= set->multi_doorbell << FEATURE_SEND_BANK;
	flags |= (set->cqe_size == 64) << FEATURE_CQE_64;
	if (set->capabilities.loaded)
		flags = get_be(set->capabilities.bytes + 180, 4);
	if (full_bar(fn))
		flags &= ~BIT(FEATURE_SEND_BANK);
	return flags & ~set->features_off;
}

static u32 log2_floor(u32 n)
{
	return 31 - __builtin_clz(n);
}

static void put_firmware_version(struct request *req, u32 offset)
{
	reply(req, offset, 1, 3);
	reply(req, offset + 1, 1, 14);
	reply(req, offset + 2, 2, 258);
	reply(req, offset + 4, 4, 66051);
}

static void put_limits(struct request *req)
{
	const struct xsc_model *fn = req->fn;
	const struct settings *set = fn->set;
	u32 log_objects = log2_floor(MAX_OBJECTS);

	reply(req, 28, 1, send_segments(fn));
	reply(req, 29, 1, log2_floor(send_segments(fn) * SEGMENT_SIZE));
	reply(req, 30, 1, set->recv_segments);
	reply(req, 31, 1, log2_floor(set->recv_segments * SEGMENT_SIZE));
	reply(req, 33, 1, set->log_queue_depth);
	reply(req, 34, 1, log2_floor(set->mtt_size));
	reply(req, 35, 1, log_objects);
	reply(req, 40, 1, 16);				/* log_max_tso */
	reply(req, 41, 1, set->log_cq_size);
	reply(req, 43, 1, log_objects);
	reply(req, 44, 1, 10);				/* log_max_eq_sz */
	reply(req, 45, 1, log_objects);
	reply(req, 46, 1, 12);				/* log_max_msix */
	reply(req, 47, 1, 8);				/* log_max_eq */
	reply(req, 57, 1, set->log_read_depth);
	reply(req, 58, 1, min(set->log_queue_depth, 10));
	reply(req, 59, 1, set->log_read_depth);
	reply(req, 60, 2, xsc_model_pci(fn).total_vfs);
	reply(req, 62, 2, MAX_OBJECTS - 1);		/* raweth_qp_id_end */
	reply(req, 66, 2, MAX_OBJECTS);
	reply(req, 68, 2, FIRST_RAW_QPN);
	reply(req, 71, 1, 14);				/* local_ca_ack_delay */
	reply(req, 72, 1, 255);				/* max_num_eqs */
	reply(req, 73, 1, 1);				/* num_ports */
	reply(req, 74, 1, log2_floor(MAX_MESSAGE));
	reply(req, 76, 2, set->rss_base);
	reply(req, 88, 8, 1);				/* flags: RC */
	reply(req, 99, 1, log2_floor(PAGE_SIZE));
	reply(req, 106, 2, send_segments(fn) * SEGMENT_SIZE);
	reply(req, 110, 2, set->recv_segments * SEGMENT_SIZE);
	reply(req, 125, 1, log_objects);
	reply(req, 180, 4, features(fn));
	reply(req, 236, 1, PRIORITIES);
	reply(req, 247, 1, 1);				/* reg_mr_via_cmdq */
	reply(req, 248, 4, 100);			/* hca_core_clock, MHz */
	reply(req, 280, 4, FRAME_MAX);

	reply(req, 360, 8, fn->chip->max_region_length);
	reply(req, 368, 2, set->max_cmd_in);
	reply(req, 370, 2, MAX_REPLY_LENGTH);
	for (u32 offset = 372; offset < 384; offset += 4)
		reply(req, offset, 4, MAX_OBJECTS);	/* QPs, CQs, PDs */
	reply(req, 384, 4, set->mtt_size);
	reply(req, 502, 1, 1);				/* max_sgl_rd */
}

static void put_identity(struct request *req)
{
	const struct xsc_model *fn = req->fn;
	const struct settings *set = fn->set;
	const u8 *mac = fn->card->mac;

	reply(req, 75, 1, mac_port(fn));
	if (set->cap_msix || set->cap_level < 5) {
		reply(req, 102, 2, msix_base(fn));
		reply(req, 104, 2, msix_count(fn));
	}
	for (u32 i = 0; i < 2; i++) {
		u32 vfs = first_vf_id(i), pfs = first_pf_id(fn, i);
		u32 slot = 2 * (set->pcie_no * PFS_PER_INTERFACE + i);

		reply(req, 184 + 4 * i, 2, vfs);
		reply(req, 186 + 4 * i, 2, vfs + VF_IDS_PER_PF - 1);
		reply(req, 192 + 4 * i, 2, pfs);
		reply(req, 194 + 4 * i, 2, pfs + PFS_PER_INTERFACE - 1);
		reply(req, 416 + slot, 2, vfs);
		reply(req, 448 + slot, 2, vfs + VF_IDS_PER_PF - 1);
		reply(req, 480 + 2 * i, 2, pfs);
		reply(req, 484 + 2 * i, 2, pfs + PFS_PER_INTERFACE - 1);
	}
	reply(req, 201, 1, set->pcie_no);
	snprintf((char *)req->out + 204, 32, "XSCMODEL%02X%02X%02X%02X%02X%02X",
		 mac[0], mac[1], mac[2], mac[3], mac[4], mac[5]);
	reply(req, 237, 1, BIT(NETWORK_PORTS) - 1);
	reply(req, 246, 1, NETWORK_PORTS);
	reply(req, 260, 4, 0x100);			/* chip version and hot fix */
	reply(req, 264, 4, 0x47a9bdfd);
	reply(req, 268, 4, 0xb13);
	reply(req, 272, 4, 0x30);
	reply(req, 276, 4, 0x395);
	reply(req, 284, 4, function_id(fn));
	put_firmware_version(req, 336);
	reply(req, 488, 1, set->pcie_no);
	reply(req, 489, 1, set->pf_id);
	reply(req, 490, 2, is_vf(fn) ? fn->vport - 1 : 0);
	reply(req, 492, 1, 2);
	reply(req, 493, 1, PFS_PER_INTERFACE);
	if (vf_vector_pool(fn)) {
		reply(req, 496, 2, vf_vector_pool(fn));
		reply(req, 498, 2, MIN_VF_VECTORS);
		reply(req, 500, 2, MAX_VF_VECTORS);
	}
}

static void put_doorbells(struct request *req)
{
	static const enum reg order[] = { REG_SEND, REG_RECEIVE, REG_CQ_ARM, REG_CQ_INDEX, REG_EQ };

	/* With the small BAR these lead nowhere, and a driver must ignore them. */
	for (u32 i = 0; i < ARRAY_SIZE(order); i++)
		reply(req, 288 + 8 * i, 8, CHIP_REGISTER_BASE + req->fn->chip->full_map[order[i]]);
	if (has_feature(req->fn, FEATURE_SEND_BANK)) {
		reply(req, 504, 4, SEND_BANK_SLOTS);
		reply(req, 512, 8, SEND_BANK);
	}
}

u8 query_hca_cap(struct request *req)
{
	const struct settings *set = req->fn->set;
	u32 reported = level_end[set->cap_level];

	reply(req, 6, 2, set->cap_level);
	put_limits(req);
	put_identity(req);
	put_doorbells(req);
	if (set->cap_unreported != UNREPORTED_FILLED)
		memset(req->out + reported, set->cap_unreported == UNREPORTED_JUNK ? 0xa5 : 0,
		       CAPS_SIZE - reported);
	recording_replay(req);
	for (u32 i = 0; i < set->cap_patch.count; i++)
		reply(req, set->cap_patch.fields[i].offset, set->cap_patch.fields[i].size,
		      set->cap_patch.fields[i].value);
	return STATUS_OK;
}

u8 query_cmdq_version(struct request *req)
{
	reply(req, 8, 2, req->fn->set->cmdq_version);
	return STATUS_OK;
}

u8 query_fw_version(struct request *req)
{
	put_firmware_version(req, 8);
	return STATUS_OK;
}

u8 query_guid(struct request *req)
{
	const u8 *mac = req->fn->card->mac;

	reply(req, 8, 3, get_be(mac, 3));
	reply(req, 11, 2, 0x0300);
	reply(req, 13, 3, get_be(mac + 3, 3));
	return STATUS_OK;
}

u8 alloc_msix_res(struct request *req)
{
	if (req->fn->set->cap_level < 5)
		return req->fn->set->unsupported_status;
	reply(req, 8, 2, msix_base(req->fn));
	reply(req, 10, 2, msix_count(req->fn));
	return STATUS_OK;
}

u8 announce_instance(struct request *req)
{
	/* Shared mode: firmware keeps the memory-region tables. */
	reply(req, 8, 1, 1);
	return STATUS_OK;
}
