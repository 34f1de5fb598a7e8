// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The commands that firmware knows, and the checks that apply to all of them. */

#include <assert.h>
#include <stdarg.h>

#include "command.h"

/*
 * @layout has a character for each request byte after the header: 'x' for a
 * field and '.' for a reserved byte. What lies beyond it is reserved too,
 * unless it ends in '*'.
 */
struct command_type {
	u16 opcode;
	const char *name;
	handler_fn *handler;
	u16 request_length;		/* the shortest that any driver sends */
	u16 reply_length;		/* up to the last field that a driver needs */
	u8 max_version;
	bool pf_only;
	const char *layout;
};

#define ANY_FUNCTION	false
#define PF_ONLY		true

/* The QP number, the context, and the byte that one vendor driver adds. */
#define QP_CONTEXT \
	"xxxxxxxx........xxxxxxxx....xx..xxxxxx.xxxxxxxxxxxxx" \
	"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx..xxxxxxxxxxxxxx..xxxxx"
#define TRANSITION(opcode, name) \
	{ opcode, name, modify_qp, 112, 8, 1, ANY_FUNCTION, QP_CONTEXT }
#define QOS_SET(opcode, name, length, payload) \
	{ opcode, name, set_qos, length, 8, 0, PF_ONLY, "x......." payload }
#define QOS_GET(opcode, name, length) \
	{ opcode, name, get_qos, 16, length, 0, PF_ONLY, "x" }
#define WATCHDOG_GET(opcode, name, length) \
	{ opcode, name, get_qos, 9, length, 0, PF_ONLY, "x" }
#define CC_SET(opcode, name, length) \
	{ opcode, name, set_cc_parameter, length, 8, 0, PF_ONLY, "*" }
#define PORT_STATS(opcode, name) \
	{ opcode, name, query_port_stats, 10, 8, 0, PF_ONLY, "x" }

static const struct command_type command_types[] = {
	{ 0x100, "QUERY_HCA_CAP", query_hca_cap, 16, 360, 4, ANY_FUNCTION, "xx" },
	{ 0x104, "ENABLE_HCA", enable_hca, 18, 8, 1, PF_ONLY, "xxxxxxxxx" },
	{ 0x105, "DISABLE_HCA", disable_hca, 14, 8, 1, PF_ONLY, "xxxxx" },
	{ 0x10a, "QUERY_CMDQ_VERSION", query_cmdq_version, 16, 10, 0, ANY_FUNCTION, "" },
	{ 0x10c, "FUNCTION_RESET", function_reset, 16, 8, 0, ANY_FUNCTION, "xx" },
	{ 0x10d, "DUMMY", succeed, 16, 8, 0, ANY_FUNCTION, "" },
	{ 0x113, "QUERY_GUID", query_guid, 16, 16, 0, ANY_FUNCTION, "" },
	{ 0x114, "ACTIVATE_HW_CONFIG", succeed, 16, 8, 0, ANY_FUNCTION, "" },
	{ 0x115, "QUERY_READ_FLUSH", succeed, 16, 9, 0, ANY_FUNCTION, "" },
	{ 0x11b, "ANNOUNCE_DRIVER_INSTANCE", announce_instance, 16, 9, 0, ANY_FUNCTION, "xxx" },
	{ 0x11c, "FUNCTION_RESET_LITE", function_reset, 16, 8, 0, ANY_FUNCTION, "xx" },
	{ 0x11d, "QUERY_FW_VERSION", query_fw_version, 16, 17, 0, ANY_FUNCTION, "" },
	{ 0x11e, "SET_HOST_ENDIANNESS", set_endianness, 16, 8, 0, ANY_FUNCTION, "x" },
	{ 0x850, "ENABLE_MSIX", enable_msix, 16, 8, 0, ANY_FUNCTION, "" },
	{ 0x851, "ALLOC_MSIX_RES", alloc_msix_res, 12, 12, 0, ANY_FUNCTION, "xx" },
	{ 0x852, "SET_MSIX_VEC_COUNT", set_vf_vectors, 18, 8, 0, PF_ONLY, "x.xxxx" },

	{ 0x200, "CREATE_MKEY", create_mkey, 12, 12, 0, ANY_FUNCTION, "" },
	{ 0x202, "DESTROY_MKEY", destroy_mkey, 12, 8, 0, ANY_FUNCTION, "xxxx" },
	{ 0x205, "DEREG_MR", dereg_mr, 16, 8, 0, ANY_FUNCTION, "xxxx" },
	{ 0x206, "SET_MPT", set_mpt, 40, 12, 0, ANY_FUNCTION, "xxxxxxxxxxxxxxxxxxxx.xxxxxxxxxxx" },
	{ 0x207, "SET_MTT", set_mtt, 16, 8, 0, ANY_FUNCTION, "*" },
	{ 0x800, "ALLOC_PD", alloc_pd, 16, 12, 0, ANY_FUNCTION, "" },
	{ 0x801, "DEALLOC_PD", dealloc_pd, 16, 8, 0, ANY_FUNCTION, "xxxx" },

	{ 0x301, "CREATE_EQ", create_eq, 24, 12, 0, ANY_FUNCTION, "xxxxx.xxxx......*" },
	{ 0x302, "DESTROY_EQ", destroy_eq, 16, 8, 0, ANY_FUNCTION, "xxxx" },
	{ 0x400, "CREATE_CQ", create_cq, 16, 12, 0, ANY_FUNCTION, "xxxxxxx.*" },
	{ 0x401, "DESTROY_CQ", destroy_cq, 16, 8, 0, ANY_FUNCTION, "xxxx" },
	{ 0x406, "SET_CQ_CONTEXT", create_cq, 24, 16, 1, ANY_FUNCTION, "xxxxxxx.xx..xxxx" },
	{ 0x407, "SET_CQ_BUF_PA", set_cq_pages, 16, 8, 0, ANY_FUNCTION, "*" },
	{ 0x408, "CREATE_CQ_EX", create_cq, 24, 12, 0, ANY_FUNCTION, "xxxxxxx.xx..xxxx*" },

	{ 0x500, "CREATE_QP", create_qp, 32, 12, 0, ANY_FUNCTION, "*" },
	{ 0x501, "DESTROY_QP", destroy_qp, 16, 8, 0, ANY_FUNCTION, "xxxx" },
	TRANSITION(0x502, "RST2INIT"),
	TRANSITION(0x503, "INIT2RTR"),
	TRANSITION(0x504, "RTR2RTS"),
	TRANSITION(0x505, "RTS2RTS"),
	TRANSITION(0x506, "SQERR2RTS"),
	TRANSITION(0x507, "2ERR"),
	TRANSITION(0x508, "RTS2SQD"),
	TRANSITION(0x509, "SQD2RTS"),
	TRANSITION(0x50a, "2RST"),
	TRANSITION(0x50e, "INIT2INIT"),
	TRANSITION(0x511, "SQD2SQD"),
	{ 0x50b, "QUERY_QP", query_qp, 16, 104, 0, ANY_FUNCTION, "xxxx" },
	{ 0x515, "CREATE_MULTI_QP", create_multi_qp, 16, 12, 0, ANY_FUNCTION, "xxx.*" },
	{ 0x518, "QUERY_QP_FLUSH_STATUS", query_qp_flush, 12, 8, 0, ANY_FUNCTION, "xxxx" },
	{ 0x81f, "MODIFY_RAW_QP", modify_raw_qp, 32, 8, 0, ANY_FUNCTION, "x.......xx..xx.xx" },

	{ 0x810, "ENABLE_NIC_HCA", enable_nic, 32, 8, 0, ANY_FUNCTION, "xxxxxxxxxx..xxxxxx..xxxx" },
	{ 0x811, "DISABLE_NIC_HCA", disable_nic, 10, 8, 0, ANY_FUNCTION, "xx" },
	{ 0x812, "MODIFY_NIC_HCA", modify_nic, 84, 8, 0, ANY_FUNCTION, "xxxxxxxxxx..xxxxxxx.*" },
	{ 0x820, "QUERY_NIC_VPORT_CONTEXT", query_vport_context, 12, 80, 0, ANY_FUNCTION, "xxxx" },
	{ 0x821, "MODIFY_NIC_VPORT_CONTEXT", modify_vport_context, 96, 8, 0, ANY_FUNCTION, "*" },
	{ 0x822, "QUERY_VPORT_STATE", query_vport_state, 12, 9, 0, ANY_FUNCTION, "xxxx" },
	{ 0x823, "MODIFY_VPORT_STATE", modify_vport_state, 16, 8, 0, PF_ONLY, "xxxxx" },
	{ 0x831, "QUERY_EVENT_TYPE", query_event_type, 10, 9, 0, ANY_FUNCTION, "" },
	{ 0x832, "QUERY_LINK_INFO", query_link_info, 8, 16, 0, ANY_FUNCTION, "" },
	{ 0x834, "MODIFY_LINK_INFO", modify_link_info, 80, 8, 0, PF_ONLY, "*" },
	{ 0x835, "QUERY_FEC_PARAM", query_fec, 10, 20, 0, ANY_FUNCTION, "" },
	{ 0x836, "MODIFY_FEC_PARAM", modify_fec, 12, 8, 0, PF_ONLY, "xxxx" },
	{ 0x837, "MODIFY_NIC_VPORT_UC_MAC", modify_unicast, 18, 10, 0, ANY_FUNCTION, "xxxxxxxxx" },
	{ 0x838, "MODIFY_NIC_VPORT_MC_MAC", modify_multicast, 16, 8, 0, ANY_FUNCTION, "xxxxxxx" },
	{ 0x839, "QUERY_PORT_PRESENT", query_port_present, 12, 9, 0, ANY_FUNCTION, "xxxx" },
	{ 0x1100, "SET_MTU", set_mtu, 14, 8, 0, ANY_FUNCTION, "xxxxx" },
	{ 0x1101, "QUERY_ETH_MAC", query_mac, 10, 14, 0, ANY_FUNCTION, "" },
	{ 0x1102, "QUERY_MTU", query_mtu, 8, 10, 0, ANY_FUNCTION, "" },
	{ 0x805, "ACCESS_REG", access_register, 406, 406, 0, PF_ONLY, "..xx....x.xxxx" },
	{ 0x1228, "SET_LED_STATUS", set_led, 10, 8, 0, PF_ONLY, "x" },
	{ 0x1600, "SET_VPORT_RATE_LIMIT", set_vf_rate, 20, 8, 0, PF_ONLY, "x.xx....xxxx" },
	{ 0x1800, "GET_LINK_SUB_STATE", query_link_reason, 8, 12, 0, ANY_FUNCTION, "" },
	{ 0x1801, "SET_PORT_ADMIN_STATUS", set_admin_status, 10, 8, 1, PF_ONLY, "xxx" },

	{ 0x1200, "QUERY_HW_STATS", query_old_stats, 12, 8, 0, ANY_FUNCTION, "x" },
	{ 0x1203, "QUERY_HW_STATS_RDMA", query_rdma_stats, 12, 8, 1, ANY_FUNCTION, "x" },
	{ 0x1204, "QUERY_HW_STATS_ETH", query_eth_stats, 12, 8, 1, ANY_FUNCTION, "x" },
	{ 0x1210, "QUERY_HW_GLOBAL_STATS", query_global_stats, 12, 8, 0, ANY_FUNCTION, "" },
	{ 0x104b, "GET_CC_STAT", query_cc_stats, 16, 8, 1, PF_ONLY, "xxxxxxxx" },
	{ 0x1900, "GET_BYTE_CNT", query_qp_bytes, 1040, 1040, 0, ANY_FUNCTION, "*" },
	PORT_STATS(0x829, "QUERY_PRIO_STATS"),
	PORT_STATS(0x833, "QUERY_PFC_PRIO_STATS"),
	PORT_STATS(0x1202, "QUERY_PFC_STALL_STATS"),
	PORT_STATS(0x1211, "QUERY_HW_PF_UC_STATS"),
	PORT_STATS(0x1213, "QUERY_HW_LINK_FLAPPING_STATS"),
	PORT_STATS(0x1216, "QUERY_PFC_STALL_WARN_STATS"),
	PORT_STATS(0x1219, "QUERY_RX_DISCARD_PRIO_STATS"),

	QOS_SET(0x1000, "SET_DSCP_PMT", 24, "xxx"),
	QOS_GET(0x1001, "GET_DSCP_PMT", 72),
	QOS_SET(0x1002, "SET_TRUST_MODE", 24, "x"),
	QOS_GET(0x1003, "GET_TRUST_MODE", 9),
	QOS_SET(0x1004, "SET_PCP_PMT", 24, "xx"),
	QOS_GET(0x1005, "GET_PCP_PMT", 16),
	QOS_SET(0x1006, "SET_DEFAULT_PRI", 24, "x"),
	QOS_GET(0x1007, "GET_DEFAULT_PRI", 9),
	{ 0x1008, "SET_PFC", set_pfc, 21, 8, 0, PF_ONLY, "x.......xxx" },
	QOS_GET(0x1009, "GET_PFC", 16),
	{ 0x100a, "SET_RATE_LIMIT", set_rate_limit, 32, 8, 0, PF_ONLY, "x.......xxxxxxxxxx" },
	{ 0x100b, "GET_RATE_LIMIT", get_rate_limit, 56, 46, 0, PF_ONLY,
	  "x...........................................xx" },
	QOS_SET(0x100c, "SET_SP", 24, "xxxxxxxx"),
	QOS_GET(0x100d, "GET_SP", 16),
	QOS_SET(0x100e, "SET_WEIGHT", 24, "xxxxxxxx"),
	QOS_GET(0x100f, "GET_WEIGHT", 16),
	QOS_SET(0x1014, "SET_WATCHDOG_EN", 17, "x"),
	WATCHDOG_GET(0x1015, "GET_WATCHDOG_EN", 9),
	QOS_SET(0x1016, "SET_WATCHDOG_PERIOD", 20, "xxxx"),
	WATCHDOG_GET(0x1017, "GET_WATCHDOG_PERIOD", 12),
	QOS_SET(0x101f, "SET_WATCHDOG_WARN_PERIOD", 20, "xxxx"),
	WATCHDOG_GET(0x1020, "GET_WATCHDOG_WARN_PERIOD", 12),
	{ 0x1018, "SET_PFC_DROP_TH", succeed, 10, 8, 0, PF_ONLY, "xx" },
	{ 0x1019, "GET_PFC_CFG_STATUS", succeed, 10, 8, 0, PF_ONLY, "x" },
	{ 0x101a, "SET_PFC_NEW", set_pfc, 21, 8, 0, PF_ONLY, "x.......xxxxx" },
	{ 0x101b, "GET_PFC_CFG_STATUS_NEW", get_pfc_status, 10, 10, 0, PF_ONLY, "x" },
	{ 0x1021, "SET_PFC_NEW_V1", set_pfc, 17, 8, 0, PF_ONLY, "x.......x" },
	{ 0x1500, "GET_LLDP_STATUS", lldp_status, 16, 12, 0, PF_ONLY, "xxxxx" },
	{ 0x1501, "SET_LLDP_STATUS", lldp_status, 16, 8, 0, PF_ONLY, "xxxxx" },

	{ 0x1042, "GET_CC_CFG", get_cc_parameters, 100, 100, 2, PF_ONLY, "*" },
	CC_SET(0x1030, "SET_ENABLE_RP", 20),
	CC_SET(0x1031, "SET_ENABLE_NP", 20),
	CC_SET(0x1032, "SET_INIT_ALPHA", 20),
	CC_SET(0x1033, "SET_G", 20),
	CC_SET(0x1034, "SET_AI", 20),
	CC_SET(0x1035, "SET_HAI", 20),
	CC_SET(0x1036, "SET_TH", 20),
	CC_SET(0x1037, "SET_BC_TH", 20),
	CC_SET(0x1038, "SET_CNP_OPCODE", 16),
	CC_SET(0x1039, "SET_CNP_BTH_B", 16),
	CC_SET(0x103a, "SET_CNP_BTH_F", 16),
	CC_SET(0x103b, "SET_CNP_ECN", 16),
	CC_SET(0x103c, "SET_DATA_ECN", 16),
	CC_SET(0x103d, "SET_CNP_TX_INTERVAL", 20),
	CC_SET(0x103e, "SET_EVT_PERIOD_RSTTIME", 16),
	CC_SET(0x103f, "SET_CNP_DSCP", 20),
	CC_SET(0x1040, "SET_CNP_PCP", 20),
	CC_SET(0x1041, "SET_EVT_PERIOD_ALPHA", 16),
	CC_SET(0x1052, "SET_CLAMP_TGT_RATE", 20),
	CC_SET(0x1053, "SET_MAX_HAI_FACTOR", 20),
	CC_SET(0x1054, "SET_SCALE", 28),
	CC_SET(0x3000, "SET_RATE_RDC_PERIOD", 20),
	CC_SET(0x3001, "SET_MIN_DEC_FACTOR", 20),
	CC_SET(0x3002, "SET_RATE_TH", 44),
	CC_SET(0x3003, "SET_CC_ALG", 16),
};

static_assert(ARRAY_SIZE(command_types) <= COMMAND_TYPES, "each command needs a count");

u8 reject(struct request *req, const char *format, ...)
{
	char reason[160];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	complain(req->fn, "%s: %s", req->name, reason);
	return STATUS_BAD_PARAM;
}

/* After an injected fault, a driver may have no better way left. */
bool unheard_of(struct request *req, const char *what)
{
	return req->fn->set->strict && !req->fn->sabotaged &&
	       reject(req, "the vendor's driver never sends %s", what);
}

u8 succeed(struct request *req)
{
	return STATUS_OK;
}

bool own_function(struct request *req, u32 offset)
{
	u32 id = arg(req, offset, 2);

	return id == function_id(req->fn) ||
	       !reject(req, "function id %#x is not this function's, %#x", id,
		       function_id(req->fn));
}

bool own_mac_port(struct request *req, u32 offset, unsigned int size)
{
	u32 number = arg(req, offset, size);

	return number == mac_port(req->fn) ||
	       !reject(req, "mac_port %u is not this function's, %u", number, mac_port(req->fn));
}

bool page_list_ok(struct request *req, u32 offset, u32 pages, u64 page_size)
{
	if (offset + 8ULL * pages > req->in_length)
		return !reject(req, "the request is too short for %u pages", pages);
	for (u32 i = 0; i < pages; i++) {
		u64 address = arg(req, offset + 8 * i, 8);

		if (address % page_size || (!address && page_size == PAGE_SIZE))
			return !reject(req, "page %u, at %#llx, is missing or not aligned", i,
				       (unsigned long long)address);
	}
	return true;
}

u64 *page_list_copy(const struct request *req, u32 offset, u32 pages)
{
	u64 *list = zalloc(pages * sizeof(*list));

	for (u32 i = 0; i < pages; i++)
		list[i] = arg(req, offset + 8 * i, 8);
	return list;
}

static bool reserved_bytes_clear(struct request *req, const char *layout)
{
	if (arg(req, 2, 4))
		return !reject(req, "the header's reserved bytes are not zero");
	for (u32 offset = HEADER_SIZE; offset < req->in_length && *layout != '*'; offset++) {
		if (req->in[offset] && *layout != 'x')
			return !reject(req, "reserved byte %u is %#x", offset, req->in[offset]);
		if (*layout)
			layout++;
	}
	return true;
}

bool firmware_lacks(const struct xsc_model *fn, u16 opcode)
{
	const struct opcode_list *lacking = &fn->set->unsupported;

	for (unsigned int i = 0; i < lacking->count; i++)
		if (lacking->opcodes[i] == opcode)
			return true;
	return false;
}

static const struct command_type *find_type(const struct request *req)
{
	if (firmware_lacks(req->fn, req->opcode))
		return NULL;
	for (unsigned int i = 0; i < ARRAY_SIZE(command_types); i++)
		if (command_types[i].opcode == req->opcode)
			return &command_types[i];
	return NULL;
}

static bool reissue_number(struct request *req, handler_fn *handler)
{
	static const struct {
		handler_fn *handler;
		enum object_type type;
	} makers[] = {
		{ create_eq, OBJ_EQ }, { create_cq, OBJ_CQ }, { create_qp, OBJ_QP },
		{ create_multi_qp, OBJ_QP }, { alloc_pd, OBJ_PD }, { create_mkey, OBJ_KEY },
	};
	const struct object *object = NULL;

	for (unsigned int i = 0; i < ARRAY_SIZE(makers); i++)
		if (makers[i].handler == handler)
			object = object_newest(req->fn, makers[i].type);
	if (!object)
		return false;
	reply(req, 8, 4, object->number);
	if (req->opcode == SET_CQ_CONTEXT)
		reply(req, 12, 4, object->number * CQ_PAGE_WINDOW);
	return true;
}

u8 firmware_execute(struct request *req)
{
	const struct command_type *type = find_type(req);
	struct xsc_model *fn = req->fn;

	if (!type)
		return fn->set->unsupported_status;
	req->name = type->name;
	fn->probes.opcode_counts[type - command_types]++;

	if (fn->vport > fn->port->enabled_vfs) {
		if (!fn->port->vfs_lost)
			reject(req, "the PF has not enabled this VF with ENABLE_HCA");
		return STATUS_INVAL_FUNC;
	}
	if (type->pf_only && is_vf(fn)) {
		reject(req, "only a PF may send this");
		return STATUS_NOT_SUPPORTED;
	}
	if (req->in_length < type->request_length) {
		reject(req, "%u request bytes, not %u", req->in_length, type->request_length);
		return STATUS_BAD_INBUF;
	}
	if (req->out_length < type->reply_length) {
		reject(req, "%u reply bytes cannot hold the answer", req->out_length);
		return STATUS_BAD_OUTBUF;
	}
	if (req->version > type->max_version)
		return reject(req, "there is no version %u", req->version);
	if (!reserved_bytes_clear(req, type->layout))
		return STATUS_BAD_PARAM;
	if (req->reissue && reissue_number(req, type->handler))
		return STATUS_OK;
	return type->handler(req);
}

void firmware_print_counts(struct xsc_model *fn, FILE *out)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(command_types); i++)
		fprintf(out, "%s%s %u", i ? "\n" : "", command_types[i].name,
			fn->probes.opcode_counts[i]);
}
