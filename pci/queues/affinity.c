// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A completion vector starts on a CPU of its own, and then stays where it is
 * put, although each reset gives it a new interrupt.
 */
#include <linux/interrupt.h>

#include "../function.h"

struct xsc_affinity {
	struct irq_affinity_notify notify;
	struct cpumask cpus;
};

/* The interrupt's own mask is no record: a move may await the next event. */
static void xsc_affinity_changed(struct irq_affinity_notify *notify,
				 const cpumask_t *cpus)
{
	struct xsc_affinity *affinity;

	affinity = container_of(notify, struct xsc_affinity, notify);
	cpumask_copy(&affinity->cpus, cpus);
}

/* The record outlives the interrupt, and goes when the function is unbound. */
static void xsc_affinity_release(struct kref *ref)
{
}

void xsc_affinity_start(struct xsc_function *fn, unsigned int index, int irq)
{
	int cpu = cpumask_local_spread(index, dev_to_node(xsc_dev(fn)));
	struct xsc_affinity **kept = &fn->eqs.affinities[index];

	irq_set_affinity_and_hint(irq, cpumask_of(cpu));
	if (!*kept)
		*kept = devm_kzalloc(xsc_dev(fn), sizeof(**kept), GFP_KERNEL);
	if (!*kept)
		return;
	if (cpumask_intersects(&(*kept)->cpus, cpu_online_mask))
		irq_set_affinity(irq, &(*kept)->cpus);
	(*kept)->notify.notify = xsc_affinity_changed;
	(*kept)->notify.release = xsc_affinity_release;
	irq_set_affinity_notifier(irq, &(*kept)->notify);
}

void xsc_affinity_stop(int irq)
{
	irq_set_affinity_notifier(irq, NULL);
	irq_update_affinity_hint(irq, NULL);
}
