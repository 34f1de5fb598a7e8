// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The life of a PCI function: power, resets, and the commands that start it. */

#include "command.h"

#define VENDOR_ID		0x1f67

/* SplitMix64: a test that sets the seed gets the same run again. */
u64 port_random(struct port *port)
{
	u64 z = port->random += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static void port_put(struct port *port)
{
	if (--port->users)
		return;
	if (port->card && !--port->card->users) {
		free(port->card->mtt);
		free(port->card);
	}
	free(port);
}

static void join_port(struct xsc_model *fn, struct port *port)
{
	port->users++;
	fn->port = port;
	fn->set = &port->set;
}

struct xsc_model *xsc_model_new(const struct xsc_model_host *host, void *ctx)
{
	struct xsc_model *fn = zalloc(sizeof(*fn));
	struct port *port = zalloc(sizeof(*port));

	fn->host = host;
	fn->ctx = ctx;
	TAILQ_INIT(&fn->mailbox.pending);

	STAILQ_INIT(&port->inbox);
	TAILQ_INIT(&port->ready);
	TAILQ_INIT(&port->timed);
	port->wake_at = NEVER;
	port->timers_due = NEVER;
	qos_power_on(port);

	join_port(fn, port);
	keys_set_defaults(fn);
	return fn;
}

void xsc_model_free(struct xsc_model *fn)
{
	xsc_model_power_off(fn);
	port_put(fn->port);
	free(fn);
}

static void power_on(struct xsc_model *fn, const u8 *mac)
{
	fn->card = fn->port->card;
	fn->chip = &chips[fn->set->chip];
	fn->port->functions[fn->vport] = fn;
	fn->powered = true;
	memcpy(fn->factory_mac, mac, MAC_SIZE);
	policy_reset(fn);
	nic_reset(fn);
	mailbox_reset(fn, true);
}

bool xsc_model_power_on(struct xsc_model *fn, const uint8_t mac[6], struct xsc_model *first_port,
			struct xsc_model_error *err)
{
	struct port *port = fn->port;

	if (chips[fn->set->chip].diamond && fn->set->bar == BAR_SMALL)
		return refuse(err, "the diamond chips have only the full BAR");
	if (first_port) {
		if (!first_port->powered || first_port->set->pf_id || first_port->card->ports[1])
			return refuse(err, "the first port must be a PF 0 that has no second port");
		if (first_port->set->chip != fn->set->chip)
			return refuse(err, "both ports of a card must have the same chip");
		fn->set->pf_id = 1;
		port->card = first_port->card;
	} else {
		port->card = zalloc(sizeof(*port->card));
		memcpy(port->card->mac, mac, MAC_SIZE);
	}
	port->card->users++;
	port->card->ports[fn->set->pf_id] = port;
	power_on(fn, mac);
	dcqcn_reset(port);
	link_update(port);
	return true;
}

void xsc_model_power_on_vf(struct xsc_model *fn, struct xsc_model *pf, unsigned int index)
{
	u8 mac[MAC_SIZE];

	port_put(fn->port);
	join_port(fn, pf->port);
	fn->vport = index + 1;

	memcpy(mac, pf->factory_mac, MAC_SIZE);
	mac[0] |= 0x02;
	mac[3] ^= 0xf0 + fn->vport;
	power_on(fn, mac);
}

/* What FUNCTION_RESET and a PCI reset have in common. */
static void function_clear(struct xsc_model *fn)
{
	fn->objects_lost |= objects_live(fn);
	fn->sabotaged = false;
	objects_destroy(fn);
	port_forget(fn->port, fn);
	nic_reset(fn);
	counters_reset(fn);
}

void xsc_model_power_off(struct xsc_model *fn)
{
	struct port *port = fn->port;

	if (!fn->powered)
		return;
	function_clear(fn);
	mailbox_reset(fn, true);
	fn->powered = false;
	port->functions[fn->vport] = NULL;
	if (is_vf(fn))
		return;
	port_forget(port, NULL);
	free(port->overtaken);
	port->overtaken = NULL;
	fn->card->ports[fn->set->pf_id] = NULL;
}

static void forget_port_settings(struct port *port)
{
	qos_power_on(port);
	port_end_pacing(port);
	dcqcn_reset(port);
	phy_reset(port);
}

static void function_stop(struct xsc_model *fn)
{
	function_clear(fn);
	mailbox_reset(fn, fn->set->flr_resets_rings);
	fn->msix_enabled = false;
}

/* A PCI reset of a PF clears VF Enable, so its VFs always go with it. */
static void port_reset(struct port *port)
{
	bool forgets = port->set.reset_forgets != FORGETS_NEVER;

	for (u32 vport = 0; vport <= MAX_VFS; vport++) {
		struct xsc_model *fn = port->functions[vport];

		if (fn && forgets)
			policy_reset(fn);
		if (fn)
			function_stop(fn);
	}
	if (!forgets)
		return;
	port->vfs_lost |= port->enabled_vfs;
	port->enabled_vfs = 0;
	port->drop_rule = false;
	port->admin_up = false;
	forget_port_settings(port);
	link_update(port);
}

void xsc_model_reset(struct xsc_model *fn)
{
	if (!fn->powered)
		return;
	if (is_vf(fn))
		function_stop(fn);
	else
		port_reset(fn->port);
	health_reset(fn);
	fn->probes.resets++;
}

struct xsc_model_pci xsc_model_pci(const struct xsc_model *fn)
{
	const struct settings *set = fn->set;
	const struct chip *chip = &chips[set->chip];
	u16 device_id = set->device_id ?: chip->device_id;
	struct xsc_model_link fastest = {
		.generation = set->pcie_max_speed ?: chip->pcie_generation,
		.lanes = set->pcie_max_width,
	};

	return (struct xsc_model_pci) {
		.vendor_id = VENDOR_ID,
		.device_id = device_id + is_vf(fn),
		.subsystem_id = chip->subsystem_id,
		.vf_device_id = device_id + 1,
		.total_vfs = chip->has_vfs && !is_vf(fn) ? set->vfs : 0,
		.vectors = msix_count(fn),
		.max_vectors = is_vf(fn) ? MAX_VF_VECTORS : msix_count(fn),
		.bar_size = full_bar(fn) ? FULL_BAR_SIZE : SMALL_BAR_SIZE,
		.vf_bar_size = SMALL_BAR_SIZE,
		.link.generation = min(set->pcie_speed ?: fastest.generation, fastest.generation),
		.link.lanes = min(set->pcie_width, fastest.lanes),
		.max_link = fastest,
		.flr = set->flr,
		.d3hot = set->d3hot != D3HOT_NONE && !is_vf(fn),
		.d3hot_resets = set->d3hot == D3HOT_RESETS,
		.present = fn->probes.present,
	};
}

u8 function_reset(struct request *req)
{
	if (!own_function(req, 8))
		return STATUS_INVAL_FUNC;
	function_clear(req->fn);
	if (!is_vf(req->fn) && req->fn->set->reset_forgets == FORGETS_ANY)
		forget_port_settings(req->fn->port);
	return STATUS_OK;
}

u8 set_endianness(struct request *req)
{
	return arg(req, 8, 1) ? reject(req, "only little-endian queues are modelled") : STATUS_OK;
}

u8 enable_msix(struct request *req)
{
	struct xsc_model *fn = req->fn;

	/* A driver that only polls has no EQ, and may name its vector afterwards. */
	if (fn->set->strict && fn->async_eq && !fn->mailbox.vector_set)
		complain(fn, "ENABLE_MSIX before VECTOR_ID was written");
	fn->msix_enabled = true;
	fn->objects_lost = false;
	return STATUS_OK;
}
