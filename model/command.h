/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands. Offsets count from the start of the header, and fields are big-endian. */
#ifndef MODEL_COMMAND_H
#define MODEL_COMMAND_H

#include "card.h"

#define HEADER_SIZE		8
#define MAX_REPLY_LENGTH	2048

/* vlan_allowed, in MODIFY_NIC_VPORT_CONTEXT */
#define LIST_ALLOWED		BIT(4)

#define SET_CQ_CONTEXT		0x406
#define ENABLE_MSIX		0x850
/* Each CQ has a fixed window in the table of page addresses. */
#define CQ_PAGE_WINDOW		0x10000

enum status {
	STATUS_OK = 0x00,
	STATUS_FAIL = 0x01,
	STATUS_NOT_SUPPORTED = 0x02,
	STATUS_BAD_PARAM = 0x03,
	STATUS_INVAL_RES = 0x05,
	STATUS_BUSY = 0x06,
	STATUS_NO_RES = 0x0f,
	STATUS_BAD_QP_STATE = 0x10,
	STATUS_INVAL_FUNC = 0x41,
	STATUS_NO_MPT = 0x42,
	STATUS_NO_MTT = 0x43,
	STATUS_NO_EQN = 0x44,
	STATUS_NO_CQN = 0x46,
	STATUS_NO_QPN = 0x48,
	STATUS_NO_PDN = 0x4a,
	STATUS_BAD_INBUF = 0x50,
	STATUS_BAD_OUTBUF = 0x51,
};

struct request {
	struct xsc_model *fn;
	const char *name;
	u16 opcode;
	u16 version;
	const u8 *in;
	u32 in_length;
	/* MAX_REPLY_LENGTH zeroed bytes, of which the host gets @out_length. */
	u8 *out;
	u32 out_length;
	/* A fault: a command that makes an object is to name one that exists instead. */
	bool reissue;
};

/* A field beyond the end of a short form of the request reads as 0. */
static inline u64 arg(const struct request *req, u32 offset, unsigned int size)
{
	return offset + size <= req->in_length ? get_be(req->in + offset, size) : 0;
}

static inline void reply(struct request *req, u32 offset, unsigned int size, u64 value)
{
	put_be(req->out + offset, size, value);
}

/* firmware.c */
u8 firmware_execute(struct request *req);
/* Complains about a request, and returns the status for it. */
u8 reject(struct request *req, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For what a card may well take, but its maker's driver never sends. True if it is refused. */
bool unheard_of(struct request *req, const char *what);
bool own_function(struct request *req, u32 offset);
bool own_mac_port(struct request *req, u32 offset, unsigned int size);
bool page_list_ok(struct request *req, u32 offset, u32 pages, u64 page_size);
u64 *page_list_copy(const struct request *req, u32 offset, u32 pages);
void firmware_print_counts(struct xsc_model *fn, FILE *out);

/* start.c */
void start_observe(const struct request *req);

/* recording.c */
void recording_replay(struct request *req);

/* nic.c */
struct xsc_model *vport_named(struct request *req);

/* vf.c */
u8 set_port_vlan(struct request *req, struct xsc_model *vf);

typedef u8 handler_fn(struct request *req);

handler_fn query_hca_cap, query_cmdq_version, query_guid, query_fw_version, alloc_msix_res;
handler_fn succeed, announce_instance, function_reset, enable_msix, enable_hca, disable_hca;
handler_fn set_endianness;
handler_fn create_eq, destroy_eq;
handler_fn create_cq, set_cq_pages, destroy_cq;
handler_fn alloc_pd, dealloc_pd, create_mkey, destroy_mkey, set_mpt, set_mtt, dereg_mr;
handler_fn create_qp, create_multi_qp, destroy_qp, modify_raw_qp;
handler_fn modify_qp, query_qp, query_qp_flush;
handler_fn query_mac, set_mtu, query_mtu, enable_nic, disable_nic, modify_nic;
handler_fn query_vport_context, modify_vport_context, modify_unicast, modify_multicast;
handler_fn query_event_type, set_admin_status, query_vport_state, modify_vport_state;
handler_fn query_link_info, query_port_present, query_fec, modify_fec;
handler_fn modify_link_info, query_link_reason, set_led, access_register;
handler_fn query_rdma_stats, query_global_stats, query_eth_stats, query_old_stats;
handler_fn query_port_stats, query_cc_stats, query_qp_bytes;
handler_fn set_qos, get_qos, set_pfc, get_pfc_status, lldp_status;
handler_fn set_rate_limit, get_rate_limit, set_vf_rate, set_vf_vectors;
handler_fn set_cc_parameter, get_cc_parameters;

#endif
