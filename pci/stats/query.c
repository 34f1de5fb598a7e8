// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Builds the statistics commands, and adds their replies to the totals. */
#include <linux/export.h>
#include <linux/overflow.h>
#include <linux/sort.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "../mailbox/format.h"
#include "query.h"

/* Offsets in requests and replies */
#define XSC_STATS_PORT		8
#define XSC_STATS_IS_PF		8
#define XSC_STATS_RDMA_VERSION	10
#define XSC_STATS_CC_TAG	8
#define XSC_STATS_CC_LENGTH	10
#define XSC_STATS_CC_PORT	12

/* A 32-bit counter that falls by less than this is torn, not wrapped. */
#define XSC_MAX_NARROW_FALL	BIT(16)

/* The words of the table's last two columns */
enum {
	ANDES		= BIT(0),
	DIAMOND		= BIT(1),
	ALL		= ANDES | DIAMOND,
	V1		= BIT(2),

	DEVICE		= BIT(XSC_LIST_DEVICE),
	PORT		= BIT(XSC_LIST_PORT),
	OPTIONAL	= BIT(XSC_LIST_OPTIONAL),
	ETHTOOL		= BIT(XSC_LIST_ETHTOOL),
	RAW		= BIT(XSC_LIST_RAW),
	RAW_GLOBAL	= BIT(XSC_LIST_RAW_GLOBAL),
};

static const struct xsc_counter_desc {
	const char *name;
	u8 query;
	u16 pf_offset;
	u16 vf_offset;
	u8 valid;
	u8 shown;
} xsc_counters[XSC_COUNTERS] = {
#define XSC_COUNTER(name, query, ...) \
	{ #name, XSC_QUERY_##query, __VA_ARGS__ },
#include <linux/xsc/counter_table.h>
};

/* One way to ask. A query lists its forms from the best to the oldest. */
struct xsc_query_form {
	u16 reply_len;
	u8 version;
	bool diamond_only;
};

static const struct xsc_query_desc {
	u16 opcode;
	u8 request_len;
	struct xsc_query_form forms[3];
	u32 feature;
	bool on_vf;
	bool has_is_pf;
} xsc_queries[XSC_QUERIES] = {
	[XSC_QUERY_RDMA] = { 0x1203, 12, { { 320, 1 }, { 256, 1 }, { 256, 0 } },
			     XSC_FEATURE_RDMA, .on_vf = true,
			     .has_is_pf = true },
	[XSC_QUERY_GLOBAL] = { 0x1210, 12, { { 56 } }, XSC_FEATURE_RDMA },
	[XSC_QUERY_CONGESTION] = { 0x104b, 16,
				   { { 84, 1, .diamond_only = true }, { 24 } },
				   XSC_FEATURE_RDMA },
	[XSC_QUERY_ETH] = { 0x1204, 12, { { 136, 1 }, { 128 } },
			    .on_vf = true, .has_is_pf = true },
	[XSC_QUERY_UNICAST] = { 0x1211, 10, { { 32 } },
				XSC_FEATURE_UNICAST_STATS, .has_is_pf = true },
	[XSC_QUERY_FLAPS] = { 0x1213, 16, { { 24 } }, XSC_FEATURE_FLAP_STATS },
	[XSC_QUERY_STORMS] = { 0x1202, 10, { { 16 } },
			       XSC_FEATURE_STORM_STATS },
	[XSC_QUERY_STORM_WARNINGS] = { 0x1216, 10, { { 16 } },
				       XSC_FEATURE_STORM_WARNING_STATS },
	[XSC_QUERY_PRIORITY] = { 0x829, 10, { { 264 } } },
	[XSC_QUERY_PFC] = { 0x833, 10, { { 264 } }, XSC_FEATURE_PFC_STATS },
	[XSC_QUERY_DISCARDS] = { 0x1219, 10, { { 72 } },
				 XSC_FEATURE_DISCARD_STATS },
};

const char *xsc_counter_name(enum xsc_counter counter)
{
	return xsc_counters[counter].name;
}
EXPORT_SYMBOL_GPL(xsc_counter_name);

static unsigned int xsc_query_family(const struct xsc_device *xdev)
{
	return xdev->generation == XSC_ANDES ? ANDES : DIAMOND;
}

static unsigned int xsc_query_offset(const struct xsc_counter_desc *desc,
				     const struct xsc_device *xdev)
{
	return xdev->caps.is_vf ? desc->vf_offset : desc->pf_offset;
}

static bool xsc_query_is_supported(enum xsc_query_type type,
				   const struct xsc_caps *caps)
{
	const struct xsc_query_desc *desc = &xsc_queries[type];

	if (desc->feature & ~caps->features)
		return false;
	if (caps->is_vf)
		return desc->on_vf;
	/* Any other PF would be told zeros. */
	return type != XSC_QUERY_GLOBAL || caps->pf_id == 0;
}

static const struct xsc_query_form *
xsc_query_find_form(const struct xsc_query_desc *desc,
		    const struct xsc_device *xdev, unsigned int fallbacks)
{
	unsigned int index = fallbacks;

	if (desc->forms[0].diamond_only && xsc_query_family(xdev) != DIAMOND)
		index++;
	if (index >= ARRAY_SIZE(desc->forms) || !desc->forms[index].reply_len)
		return NULL;
	return &desc->forms[index];
}

/**
 * xsc_query_prepare() - build a query's command
 * @query: with its type set
 * @xdev: the function that will send it
 * @fallbacks: how many forms firmware has refused already
 *
 * Return: false if this function has no way left to ask.
 */
bool xsc_query_prepare(struct xsc_query *query, const struct xsc_device *xdev,
		       unsigned int fallbacks)
{
	const struct xsc_query_desc *desc = &xsc_queries[query->type];
	const struct xsc_query_form *form = xsc_query_find_form(desc, xdev,
								fallbacks);
	u8 *request = query->request;

	if (!form || !xsc_query_is_supported(query->type, &xdev->caps))
		return false;

	memset(request, 0, sizeof(query->request));
	*(struct xsc_request_header *)request = (struct xsc_request_header)
		XSC_REQUEST(desc->opcode, form->version);
	if (query->type == XSC_QUERY_CONGESTION) {
		put_unaligned_be16(desc->opcode, request + XSC_STATS_CC_TAG);
		put_unaligned_be16(sizeof(__be32),
				   request + XSC_STATS_CC_LENGTH);
		put_unaligned_be32(xdev->caps.mac_port,
				   request + XSC_STATS_CC_PORT);
	} else if (query->type != XSC_QUERY_GLOBAL) {
		request[XSC_STATS_PORT] = xdev->caps.mac_port;
	}

	query->cmd = (struct xsc_command){
		.request = request,
		.request_len = desc->request_len,
		.reply = query->reply,
		.reply_len = form->reply_len,
		.urgent = true,
	};
	return true;
}

static unsigned int xsc_query_width(const struct xsc_query *query)
{
	return query->type == XSC_QUERY_CONGESTION ? sizeof(u32) : sizeof(u64);
}

static u64 xsc_query_value(const struct xsc_query *query, unsigned int offset)
{
	if (xsc_query_width(query) == sizeof(u32))
		return get_unaligned_be32(query->reply + offset);
	return get_unaligned_be64(query->reply + offset);
}

/* Versions only append counters, so a newer one is read as the last known. */
static bool xsc_query_has_counter(const struct xsc_query *query,
				  const struct xsc_device *xdev,
				  const struct xsc_counter_desc *desc)
{
	unsigned int offset = xsc_query_offset(desc, xdev);

	if (!offset || offset + xsc_query_width(query) > query->cmd.reply_len)
		return false;
	if (desc->valid & V1 &&
	    !get_unaligned_be16(query->reply + XSC_STATS_RDMA_VERSION))
		return false;
	return desc->valid & xsc_query_family(xdev);
}

/*
 * Works out @rise for a reading that is below the last. Unless the card was
 * reset, a small fall is a torn read, and gives -ERANGE. After a large one a
 * 32-bit counter has wrapped. A 64-bit one has been cleared, but gives -EAGAIN
 * until a second reading confirms that.
 */
static int xsc_query_handle_decrease(const struct xsc_query *query, u64 before,
				     u64 now, bool seen, u64 *rise)
{
	*rise = now;
	if (query->restarted)
		return 0;
	if (xsc_query_width(query) == sizeof(u32)) {
		*rise = (u32)(now - before);
		return before - now < XSC_MAX_NARROW_FALL ? -ERANGE : 0;
	}
	if (now > before / 2)
		return -ERANGE;
	return seen ? 0 : -EAGAIN;
}

static int xsc_query_accumulate(const struct xsc_query *query,
				const struct xsc_device *xdev,
				enum xsc_counter counter,
				struct xsc_totals *totals)
{
	const struct xsc_counter_desc *desc = &xsc_counters[counter];
	u64 before = totals->reading[counter], now, rise;
	bool seen = test_bit(counter, totals->fallen);
	u64 *total = &totals->total[counter];
	int err = 0;

	if (!xsc_query_has_counter(query, xdev, desc))
		return -EPROTO;
	now = xsc_query_value(query, xsc_query_offset(desc, xdev));
	/* A register that does not respond reads as all ones. */
	if (now == U64_MAX)
		return -EPROTO;

	rise = now - before;
	if (now < before)
		err = xsc_query_handle_decrease(query, before, now, seen,
						&rise);
	__assign_bit(counter, totals->fallen, err == -EAGAIN);
	/* Counting goes on once the reading has passed its old mark. */
	if (err)
		return err == -ERANGE ? 0 : err;

	if (check_add_overflow(*total, rise, total))
		*total = U64_MAX;
	totals->reading[counter] = now;
	return 0;
}

/*
 * A reply has no length field, and what firmware leaves out of its blocks reads
 * as zero. If that were taken for cleared counters, the next reply would be
 * counted twice. So zeroed blocks are believed only after a reset, or if the
 * counters in the inline part fell too.
 */
static bool xsc_query_is_truncated(const struct xsc_query *query,
				   const struct xsc_device *xdev,
				   const struct xsc_totals *totals)
{
	bool had_more = false;
	unsigned int counter;

	if (query->restarted || query->cmd.reply_len <= XSC_INLINE_REPLY ||
	    memchr_inv(query->reply + XSC_INLINE_REPLY, 0,
		       query->cmd.reply_len - XSC_INLINE_REPLY))
		return false;

	for_each_set_bit(counter, totals->supplied, XSC_COUNTERS) {
		unsigned int offset = xsc_query_offset(&xsc_counters[counter],
						       xdev);

		if (xsc_counters[counter].query != query->type ||
		    xsc_query_value(query, offset) >= totals->reading[counter])
			continue;
		if (offset < XSC_INLINE_REPLY)
			return false;
		had_more = true;
	}
	return had_more;
}

/**
 * xsc_query_decode() - add a reply to the totals
 * @query: whose command has ended
 * @xdev: the function that sent it
 * @totals: the function's
 *
 * The first good reply after firmware starts settles which counters the
 * function supplies. So a counter is never listed before it has a true value.
 *
 * Return: 0 if all of the query's counters are now up to date, or -EAGAIN if
 * one has to be read again.
 */
int xsc_query_decode(struct xsc_query *query, const struct xsc_device *xdev,
		     struct xsc_totals *totals)
{
	enum xsc_counter counter;
	int err = query->cmd.err;

	if (err)
		return err;
	/* The other form would decode to plausible wrong numbers. */
	if (xsc_queries[query->type].has_is_pf &&
	    query->reply[XSC_STATS_IS_PF] != !xdev->caps.is_vf)
		return -EPROTO;
	if (xsc_query_is_truncated(query, xdev, totals))
		return -EPROTO;

	for (counter = 0; counter < XSC_COUNTERS; counter++) {
		int status;

		if (xsc_counters[counter].query != query->type)
			continue;
		status = xsc_query_accumulate(query, xdev, counter, totals);
		if (query->restarted)
			assign_bit(counter, totals->supplied, !status);
		else if (status && test_bit(counter, totals->supplied))
			err = status;
	}
	query->restarted = false;
	return err;
}

static int xsc_query_compare(const void *a, const void *b, const void *xdev)
{
	const struct xsc_counter_desc *x = &xsc_counters[*(const u8 *)a];
	const struct xsc_counter_desc *y = &xsc_counters[*(const u8 *)b];

	return cmp_int(x->query, y->query) ?:
	       cmp_int(xsc_query_offset(x, xdev), xsc_query_offset(y, xdev)) ?:
	       cmp_int(x, y);
}

unsigned int xsc_totals_list(const struct xsc_totals *totals,
			     const struct xsc_device *xdev,
			     enum xsc_counter_list list, u8 *counters)
{
	unsigned int counter, count = 0;

	for_each_set_bit(counter, totals->supplied, XSC_COUNTERS)
		if (xsc_counters[counter].shown & BIT(list))
			counters[count++] = counter;
	sort_r(counters, count, sizeof(*counters), xsc_query_compare, NULL,
	       xdev);
	return count;
}
