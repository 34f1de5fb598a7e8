// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Polling, through ibv_poll_cq() and through the extended interface. */
#include "queue/poll.h"
#include "xsc.h"

#define to_xsc_cq_ex(ptr)	container_of(ptr, struct xsc_cq, vcq.cq_ex)

/* For what the inlined shortcut leaves. Most often that follows unsignalled requests. */
static __always_inline int poll_buffer(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	int found = 0;

	if (xsc_poll_shortcuts(cq->completions.format, &cq->completions, count, wc, &found))
		found += xsc_poll(&cq->completions, count - found, wc + found);
	return found;
}

static __always_inline int poll_sources(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	struct xsc_source *source;
	int found = 0;

	xsc_mutex_lock(&cq->mutex);
	if (unlikely(list_empty(&cq->sources)))
		xsc_reopen_shortcut(cq);
	list_for_each(&cq->sources, source, node) {
		found += source->poll(source, count - found, wc + found);
		if (found == count) {
			xsc_take_turns(&cq->sources, &source->node);
			break;
		}
	}
	xsc_mutex_unlock(&cq->mutex);
	return found;
}

/* The card's buffer and the sources take turns at coming first. */
static __attribute__((noinline)) int poll_both(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	int found = 0;

	cq->sources_first = !cq->sources_first;
	if (cq->sources_first)
		found = poll_sources(cq, count, wc);
	found += poll_buffer(cq, count - found, wc + found);
	if (!cq->sources_first && found < count)
		found += poll_sources(cq, count - found, wc + found);
	return found;
}

static __always_inline int poll_with_sources(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	struct xsc_completions *completions = &cq->completions;

	if (xsc_cqe_is_new(completions->next, completions->owner) ||
	    READ_ONCE(completions->status.flush_list) != XSC_HOST_HAS_MORE)
		return poll_both(cq, count, wc);
	return poll_sources(cq, count, wc);
}

static __always_inline bool has_sources(struct xsc_cq *cq)
{
	return READ_ONCE(cq->completions.shortcut_closed);
}

/* Entered with the lock held. @left of the @count completions are still wanted, from @wc on. */
static __attribute__((noinline)) int poll_rest_of_buffer(struct xsc_cq *cq, int count,
							 struct ibv_wc *wc, int left)
{
	left -= poll_buffer(cq, left, wc);
	xsc_unlock(&cq->completions.lock);
	return count - left;
}

static __attribute__((noinline)) int poll_rest_with_sources(struct xsc_cq *cq, int count,
							    struct ibv_wc *wc, int left)
{
	left -= poll_with_sources(cq, left, wc);
	xsc_unlock(&cq->completions.lock);
	return count - left;
}

static __always_inline int poll_rest(struct xsc_cq *cq, int count, struct ibv_wc *wc, int left)
{
	return has_sources(cq) ? poll_rest_with_sources(cq, count, wc, left) :
				 poll_rest_of_buffer(cq, count, wc, left);
}

static __attribute__((noinline)) int poll_in_full(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	if (count <= 0)
		return 0;
	xsc_lock(&cq->completions.lock);
	return poll_rest(cq, count, wc, count);
}

static __always_inline int poll_cq(const struct xsc_format *format, struct xsc_cq *cq, int count,
				   struct ibv_wc *wc)
{
	enum xsc_shortcut result;
	struct xsc_cqe *next;
	int left;

	if (unlikely(count <= 0 || !xsc_trylock(&cq->completions.lock)))
		return poll_in_full(cq, count, wc);
	next = cq->completions.next;
	for (left = count; left; left--, wc++) {
		result = xsc_poll_from(format, &cq->completions, &next, false, wc);
		if (result == XSC_SHORTCUT_EMPTY)
			break;
		if (result == XSC_SHORTCUT_CLOSED)
			return poll_rest(cq, count, wc, left);
	}
	xsc_unlock(&cq->completions.lock);
	return count - left;
}

/* A batch that fails to start is not ended, so it gives up the lock itself. */
static __always_inline int end_step(struct xsc_cq *cq, bool found, bool starting)
{
	if (found) {
		cq->vcq.cq_ex.wr_id = cq->current.wr_id;
		cq->vcq.cq_ex.status = cq->current.status;
		return 0;
	}
	if (starting)
		xsc_unlock(&cq->completions.lock);
	return ENOENT;
}

static __attribute__((noinline)) int step_in_full(struct xsc_cq *cq, bool starting)
{
	return end_step(cq, has_sources(cq) ? poll_with_sources(cq, 1, &cq->current) :
					      poll_buffer(cq, 1, &cq->current), starting);
}

static __always_inline int step(const struct xsc_format *format, struct xsc_cq *cq, bool starting)
{
	struct xsc_cqe *next = cq->completions.next;
	enum xsc_shortcut result;

	result = xsc_poll_from(format, &cq->completions, &next, false, &cq->current);
	if (result == XSC_SHORTCUT_CLOSED)
		return step_in_full(cq, starting);
	return end_step(cq, result == XSC_SHORTCUT_FOUND, starting);
}

static __always_inline int start_poll(const struct xsc_format *format, struct xsc_cq *cq,
				      const struct ibv_poll_cq_attr *attr)
{
	if (unlikely(attr->comp_mask))
		return EINVAL;

	xsc_lock(&cq->completions.lock);
	return step(format, cq, true);
}

static void end_poll(struct ibv_cq_ex *cq)
{
	xsc_unlock(&to_xsc_cq_ex(cq)->completions.lock);
}

/* Compiled once per generation, with its format as a constant. */
#define DEFINE_POLL(name, generation)							\
static int name##_poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *wc)		\
{											\
	return poll_cq(xsc_format_of(generation), to_xsc_cq(cq), count, wc);		\
}											\
static int name##_start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr)	\
{											\
	return start_poll(xsc_format_of(generation), to_xsc_cq_ex(cq), attr);		\
}											\
static int name##_next_poll(struct ibv_cq_ex *cq)					\
{											\
	return step(xsc_format_of(generation), to_xsc_cq_ex(cq), false);		\
}

DEFINE_POLL(andes, XSC_ANDES)
DEFINE_POLL(diamond, XSC_DIAMOND)
DEFINE_POLL(diamond_next, XSC_DIAMOND_NEXT)

const struct verbs_context_ops xsc_poll_ops[XSC_GENERATIONS] = {
	[XSC_ANDES] = { .poll_cq = andes_poll_cq },
	[XSC_DIAMOND] = { .poll_cq = diamond_poll_cq },
	[XSC_DIAMOND_NEXT] = { .poll_cq = diamond_next_poll_cq },
};

static enum ibv_wc_opcode read_opcode(struct ibv_cq_ex *cq)
{
	return to_xsc_cq_ex(cq)->current.opcode;
}

static uint32_t read_vendor_err(struct ibv_cq_ex *cq)
{
	return to_xsc_cq_ex(cq)->current.vendor_err;
}

static uint32_t read_byte_len(struct ibv_cq_ex *cq)
{
	return to_xsc_cq_ex(cq)->current.byte_len;
}

static __be32 read_imm_data(struct ibv_cq_ex *cq)
{
	return to_xsc_cq_ex(cq)->current.imm_data;
}

static uint32_t read_qp_num(struct ibv_cq_ex *cq)
{
	return to_xsc_cq_ex(cq)->current.qp_num;
}

static unsigned int read_wc_flags(struct ibv_cq_ex *cq)
{
	return to_xsc_cq_ex(cq)->current.wc_flags;
}

/* Only a datagram's completion has the next two. */
static uint32_t read_src_qp(struct ibv_cq_ex *cq)
{
	return read_wc_flags(cq) & IBV_WC_GRH ? to_xsc_cq_ex(cq)->current.src_qp : 0;
}

static uint8_t read_sl(struct ibv_cq_ex *cq)
{
	return read_wc_flags(cq) & IBV_WC_GRH ? to_xsc_cq_ex(cq)->current.sl : 0;
}

/* LIDs are for InfiniBand. */
static uint32_t read_no_u32(struct ibv_cq_ex *cq)
{
	return 0;
}

static uint8_t read_no_u8(struct ibv_cq_ex *cq)
{
	return 0;
}

void xsc_set_poll_ex_ops(struct ibv_cq_ex *cq, enum xsc_generation generation)
{
	static const struct {
		typeof(cq->start_poll) start;
		typeof(cq->next_poll) next;
	} steps[XSC_GENERATIONS] = {
		[XSC_ANDES] = { andes_start_poll, andes_next_poll },
		[XSC_DIAMOND] = { diamond_start_poll, diamond_next_poll },
		[XSC_DIAMOND_NEXT] = { diamond_next_start_poll, diamond_next_next_poll },
	};

	cq->start_poll = steps[generation].start;
	cq->next_poll = steps[generation].next;
	cq->end_poll = end_poll;
	cq->read_opcode = read_opcode;
	cq->read_vendor_err = read_vendor_err;
	cq->read_byte_len = read_byte_len;
	cq->read_imm_data = read_imm_data;
	cq->read_qp_num = read_qp_num;
	cq->read_src_qp = read_src_qp;
	cq->read_wc_flags = read_wc_flags;
	cq->read_slid = read_no_u32;
	cq->read_sl = read_sl;
	cq->read_dlid_path_bits = read_no_u8;
}
