// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A port's congestion control (DCQCN), as devlink parameters of its PF. */
#include <net/devlink.h>

#include "../function.h"

#define XSC_OP_GET_CC_CFG	0x1042

/* Leaves the ids below it to the function's other parameters. */
#define XSC_CC_FIRST_ID		(DEVLINK_PARAM_GENERIC_ID_MAX + 0x100)

/* Offsets in both the request and the reply of GET_CC_CFG */
#define XSC_CC_SECTION		96
#define XSC_CC_OLD_LEN		108
#define XSC_CC_LEN		208

#define XSC_CC_TABLE_LEN	32

/* Guards each change and the chosen values, which a sibling also writes. */
static DEFINE_MUTEX(xsc_cc_lock);

static int xsc_cc_get_param(struct devlink *devlink, u32 id,
			    struct devlink_param_gset_ctx *ctx,
			    struct netlink_ext_ack *extack);
static int xsc_cc_set_param(struct devlink *devlink, u32 id,
			    struct devlink_param_gset_ctx *ctx,
			    struct netlink_ext_ack *extack);

#define XSC_CC(index, name, type, ...) { \
	DEVLINK_PARAM_DRIVER(XSC_CC_FIRST_ID + (index), name, \
			     DEVLINK_PARAM_TYPE_##type, \
			     BIT(DEVLINK_PARAM_CMODE_RUNTIME), \
			     xsc_cc_get_param, xsc_cc_set_param, NULL), \
	__VA_ARGS__ }

static const struct xsc_cc_field {
	struct devlink_param param;
	u16 opcode;	/* that sets it */
	u8 offset;	/* in the reply to GET_CC_CFG */
	u8 table;	/* offset of the steps that the command also sets */
	u8 max;		/* 0 if only firmware knows */
	bool card_wide;
} xsc_cc_fields[] = {
	XSC_CC(0, "dcqcn_rp_enable", BOOL, 0x1030, 12),
	XSC_CC(1, "dcqcn_np_enable", BOOL, 0x1031, 16),
	XSC_CC(2, "cnp_dscp", U32, 0x103f, 72, .max = 63),
	XSC_CC(3, "cnp_priority", U32, 0x1040, 76, .max = 7),
	XSC_CC(4, "cnp_interval_us", U32, 0x103d, 64),
	XSC_CC(5, "dcqcn_initial_alpha", U32, 0x1032, 20),
	XSC_CC(6, "dcqcn_alpha_gain", U32, 0x1033, 24),
	XSC_CC(7, "dcqcn_alpha_timer", U32, 0x1041, 80, .card_wide = true),
	XSC_CC(8, "dcqcn_decrease_period", U32, 0x3000, 108),
	XSC_CC(9, "dcqcn_min_decrease_factor", U32, 0x3001, 112),
	XSC_CC(10, "dcqcn_clamp_target_rate", BOOL, 0x1052, 84),
	XSC_CC(11, "dcqcn_increase_timer", U32, 0x103e, 68, .card_wide = true),
	XSC_CC(12, "dcqcn_increase_bytes", U32, 0x1037, 40),
	XSC_CC(13, "dcqcn_fast_recovery_rounds", U32, 0x1036, 36),
	XSC_CC(14, "dcqcn_ai_rate", U32, 0x1034, 28, .table = 116),
	XSC_CC(15, "dcqcn_hai_rate", U32, 0x1035, 32, .table = 148),
	XSC_CC(16, "dcqcn_max_hai_factor", U32, 0x1053, 88),
};

static_assert(ARRAY_SIZE(xsc_cc_fields) == XSC_CONGESTION_PARAMS);

struct xsc_cc_header {
	struct xsc_request_header header;
	__be16 tag;
	__be16 len;
};

struct xsc_cc_request {
	struct xsc_cc_header header;
	__be32 value;
	__be32 section;
	u8 table[XSC_CC_TABLE_LEN];
};

struct xsc_cc_config {
	union {
		struct xsc_cc_header request;
		struct xsc_reply_header reply;
		__be32 words[XSC_CC_LEN / sizeof(__be32)];
	};
	u32 len;
};

static struct xsc_cc_header xsc_cc_header(u16 opcode, u16 version, u32 len)
{
	return (struct xsc_cc_header){
		.header = XSC_REQUEST(opcode, version),
		.tag = cpu_to_be16(opcode),
		.len = cpu_to_be16(len - sizeof(struct xsc_cc_header)),
	};
}

static int xsc_cc_query(struct xsc_device *xdev, u16 version, u32 len,
			struct xsc_cc_config *config)
{
	struct xsc_cc_config query = {};

	query.request = xsc_cc_header(XSC_OP_GET_CC_CFG, version, len);
	query.words[XSC_CC_SECTION / 4] = cpu_to_be32(xdev->caps.mac_port);
	config->len = len;
	return xsc_exec(xdev, query.words, len, config->words, len);
}

/* Older firmware has a shorter configuration, and not all the parameters. */
static int xsc_cc_read(struct xsc_device *xdev,
		       const struct xsc_cc_field *field,
		       struct xsc_cc_config *config, u32 *value)
{
	int err = xsc_cc_query(xdev, 1, XSC_CC_LEN, config);

	if (err == -EOPNOTSUPP ||
	    config->reply.status == XSC_STATUS_BAD_REQUEST_LEN ||
	    config->reply.status == XSC_STATUS_BAD_REPLY_LEN)
		err = xsc_cc_query(xdev, 0, XSC_CC_OLD_LEN, config);
	if (err)
		return err;
	if (field->offset >= config->len)
		return -EOPNOTSUPP;

	*value = be32_to_cpu(config->words[field->offset / 4]);
	if (field->param.type == DEVLINK_PARAM_TYPE_BOOL)
		*value = !!*value;
	return 0;
}

static int xsc_cc_write(struct xsc_device *xdev,
			const struct xsc_cc_field *field,
			const struct xsc_cc_config *config, u32 value)
{
	u32 len = offsetof(struct xsc_cc_request, table);
	struct xsc_cc_request request = {
		.value = cpu_to_be32(value),
		.section = cpu_to_be32(xdev->caps.mac_port),
	};
	struct xsc_reply_header reply;

	if (field->card_wide)
		len = offsetof(struct xsc_cc_request, section);
	if (field->table && field->table < config->len) {
		memcpy(request.table, &config->words[field->table / 4],
		       sizeof(request.table));
		len = sizeof(request);
	}
	request.header = xsc_cc_header(field->opcode, 0, len);
	return xsc_exec(xdev, &request, len, &reply, sizeof(reply));
}

/*
 * The widths of most fields are not known, so the value is read back, and the
 * old one restored if firmware has cut it short.
 */
static int xsc_cc_change(struct xsc_device *xdev,
			 const struct xsc_cc_field *field, u32 value,
			 struct netlink_ext_ack *extack)
{
	struct xsc_cc_config before, after;
	u32 old, kept;
	int err;

	err = xsc_cc_read(xdev, field, &before, &old);
	if (err || old == value)
		return err;
	err = xsc_cc_write(xdev, field, &before, value);
	if (err)
		return err;

	err = xsc_cc_read(xdev, field, &after, &kept);
	if (!err && kept != value) {
		NL_SET_ERR_MSG_FMT_MOD(extack, "Firmware would make it %u",
				       kept);
		err = -ERANGE;
	}
	if (err)
		xsc_cc_write(xdev, field, &before, old);
	return err;
}

static int xsc_cc_get_param(struct devlink *devlink, u32 id,
			    struct devlink_param_gset_ctx *ctx,
			    struct netlink_ext_ack *extack)
{
	const struct xsc_cc_field *field = &xsc_cc_fields[id - XSC_CC_FIRST_ID];
	struct xsc_function *fn = devlink_priv(devlink);
	struct xsc_cc_config config;
	u32 value;
	int err;

	/*
	 * Only -EOPNOTSUPP is returned, since any other error would end a dump
	 * of all devices' parameters.
	 */
	err = xsc_cc_read(&fn->xdev, field, &config, &value);
	if (err && err != -EOPNOTSUPP)
		NL_SET_ERR_MSG_MOD(extack, "Firmware is not answering");
	if (err)
		return -EOPNOTSUPP;

	if (field->param.type == DEVLINK_PARAM_TYPE_BOOL)
		ctx->val.vbool = value;
	else
		ctx->val.vu32 = value;
	return 0;
}

/* Congestion control is the port's, so a VF has no say in it. */
static int xsc_cc_param_count(struct xsc_function *fn)
{
	return fn->xdev.chip->is_vf ? 0 : XSC_CONGESTION_PARAMS;
}

static void xsc_cc_choose(struct xsc_function *fn, u32 index, u32 value)
{
	fn->congestion.values[index] = value;
	set_bit(index, &fn->congestion.chosen);
}

/* Or the sibling's next start would bring back an older value. */
static void xsc_cc_share_card_wide(struct xsc_function *fn,
				   struct xsc_function *sibling)
{
	unsigned int i;

	for_each_set_bit(i, &fn->congestion.chosen, xsc_cc_param_count(sibling))
		if (xsc_cc_fields[i].card_wide)
			xsc_cc_choose(sibling, i, fn->congestion.values[i]);
}

static int xsc_cc_set_param(struct devlink *devlink, u32 id,
			    struct devlink_param_gset_ctx *ctx,
			    struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_priv(devlink);
	u32 index = id - XSC_CC_FIRST_ID, value;
	const struct xsc_cc_field *field;
	int err;

	field = &xsc_cc_fields[index];
	if (field->param.type == DEVLINK_PARAM_TYPE_BOOL)
		value = ctx->val.vbool;
	else
		value = ctx->val.vu32;
	if (field->max && value > field->max) {
		NL_SET_ERR_MSG_FMT_MOD(extack, "The value is at most %u",
				       field->max);
		return -ERANGE;
	}

	mutex_lock(&xsc_cc_lock);
	err = xsc_cc_change(&fn->xdev, field, value, extack);
	if (!err) {
		xsc_cc_choose(fn, index, value);
		xsc_boot_each_sibling(fn, xsc_cc_share_card_wide);
	}
	mutex_unlock(&xsc_cc_lock);
	return err;
}

int xsc_cc_restore(struct xsc_function *fn)
{
	struct xsc_congestion *congestion = &fn->congestion;
	unsigned int i;
	int err;

	for_each_set_bit(i, &congestion->chosen, XSC_CONGESTION_PARAMS) {
		const struct xsc_cc_field *field = &xsc_cc_fields[i];

		mutex_lock(&xsc_cc_lock);
		err = xsc_cc_change(&fn->xdev, field, congestion->values[i],
				    NULL);
		mutex_unlock(&xsc_cc_lock);
		if (xsc_restored(&fn->xdev, field->param.name, err))
			return err;
	}
	return 0;
}

static void xsc_cc_remove_params(struct devlink *devlink, int count)
{
	while (count--)
		devl_params_unregister(devlink, &xsc_cc_fields[count].param, 1);
}

int xsc_cc_register(struct xsc_function *fn)
{
	struct devlink *devlink = priv_to_devlink(fn);
	int err;

	for (int i = 0; i < xsc_cc_param_count(fn); i++) {
		err = devl_params_register(devlink, &xsc_cc_fields[i].param, 1);
		if (err) {
			xsc_cc_remove_params(devlink, i);
			return err;
		}
	}
	return 0;
}

void xsc_cc_unregister(struct xsc_function *fn)
{
	xsc_cc_remove_params(priv_to_devlink(fn), xsc_cc_param_count(fn));
}
