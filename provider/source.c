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

static int poll_sources(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	struct xsc_source *source;
	int found = 0;

	pthread_mutex_lock(&cq->mutex);
	list_for_each(&cq->sources, source, node) {
		found += source->poll(source, count - found, wc + found);
		if (found == count) {
			/* A busy source must not starve those behind it. */
			list_del(&source->node);
			list_add_tail(&cq->sources, &source->node);
			break;
		}
	}
	pthread_mutex_unlock(&cq->mutex);
	return found;
}

/* Needs the CQ's lock. The card's buffer and the sources take turns at coming first. */
int xsc_poll_all(struct xsc_cq *cq, int count, struct ibv_wc *wc)
{
	int found = 0;

	if (likely(!READ_ONCE(cq->completions.shortcut_closed)) || count <= 0)
		return xsc_poll(&cq->completions, count, wc);

	cq->sources_first = !cq->sources_first;
	if (cq->sources_first)
		found = poll_sources(cq, count, wc);
	found += xsc_poll(&cq->completions, count - found, wc + found);
	if (!cq->sources_first && found < count)
		found += poll_sources(cq, count - found, wc + found);
	return found;
}

/* Follows the arming of the CQ itself. */
void xsc_arm_sources(struct xsc_cq *cq, enum xsc_arm arm)
{
	struct xsc_source *source;
	bool due = false;

	pthread_mutex_lock(&cq->mutex);
	list_for_each(&cq->sources, source, node)
		due |= source->arm(source, arm);
	pthread_mutex_unlock(&cq->mutex);
	if (due)
		xsc_host_wake(&cq->completions.buffer);
}
