// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completions that software makes, and that join those of a CQ's own buffer. */
#include "queue/poll.h"
#include "xsc.h"

/* Needs the CQ's mutex, as does removal. */
void xsc_add_source(struct xsc_cq *cq, struct xsc_source *source)
{
	list_add_tail(&cq->sources, &source->node);
	xsc_cq_close_shortcut(&cq->completions);
}

void xsc_remove_source(struct xsc_source *source)
{
	list_del(&source->node);
}

/* For the poller, under the mutex, once the last source has gone. */
void xsc_reopen_shortcut(struct xsc_cq *cq)
{
	WRITE_ONCE(cq->completions.shortcut_closed, false);
	cmpxchg(&cq->completions.status.flush_list, XSC_HOST_HAS_MORE, 0);
}

/* Follows the arming of the CQ itself. */
void xsc_arm_sources(struct xsc_cq *cq, enum xsc_arm arm)
{
	struct xsc_source *source;
	bool due = false;

	xsc_mutex_lock(&cq->mutex);
	list_for_each(&cq->sources, source, node)
		due |= source->arm(source, arm);
	xsc_mutex_unlock(&cq->mutex);
	if (due)
		xsc_host_wake(&cq->completions.buffer);
}
