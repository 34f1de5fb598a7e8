// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a PF decides for its VFs. */

#include "command.h"
#include "keys.h"

#define SWITCH_LEGACY		1
#define ETHERTYPE_SERVICE_VLAN	0x88a8
#define STATUS_STRIPPING	16
#define TAG_OFFSET		(2 * MAC_SIZE)

void policy_reset(struct xsc_model *fn)
{
	fn->policy = (struct policy) { .vport_state = VPORT_AUTO, .vectors = MIN_VF_VECTORS };
	memcpy(fn->policy.permanent_mac, fn->factory_mac, MAC_SIZE);
}

u32 vf_vector_pool(const struct xsc_model *fn)
{
	return xsc_model_pci(fn).total_vfs && fn->set->cap_level >= 7 ? fn->set->vf_vector_pool : 0;
}

u8 enable_hca(struct request *req)
{
	struct port *port = req->fn->port;
	u32 vfs = arg(req, 8, 2);

	if (vfs > xsc_model_pci(req->fn).total_vfs)
		return reject(req, "%u VFs are more than max_vfs", vfs);
	if (arg(req, 15, 1) != SWITCH_LEGACY)
		return reject(req, "the switch mode is not legacy");
	if (arg(req, 16, 1) && !vf_vector_pool(req->fn))
		return reject(req, "the capabilities offer no dynamic vectors");
	port->enabled_vfs = vfs;
	port->vfs_lost = false;
	port->dynamic_vectors = arg(req, 16, 1);
	return STATUS_OK;
}

u8 disable_hca(struct request *req)
{
	struct port *port = req->fn->port;

	port->enabled_vfs = 0;
	for (u32 vport = 1; vport <= MAX_VFS; vport++)
		if (port->functions[vport] && port->set.reset_forgets != FORGETS_NEVER)
			policy_reset(port->functions[vport]);
	return STATUS_OK;
}

/* For the commands that have a flag for "another function" at 8, and its vport at 10. */
static struct xsc_model *vf_named(struct request *req)
{
	const struct port *port = req->fn->port;
	u32 vport = arg(req, 10, 2);

	if (arg(req, 8, 1) == 1 && vport && vport <= port->enabled_vfs && port->functions[vport])
		return port->functions[vport];
	reject(req, "vport %u is not an enabled VF", vport);
	return NULL;
}

u8 set_vf_vectors(struct request *req)
{
	const struct port *port = req->fn->port;
	u32 count = arg(req, 12, 2), total = count;
	struct xsc_model *vf = vf_named(req);

	if (!vf)
		return STATUS_BAD_PARAM;
	if (!port->dynamic_vectors)
		return reject(req, "ENABLE_HCA did not ask for dynamic vectors");
	if (count < MIN_VF_VECTORS || count > MAX_VF_VECTORS)
		return reject(req, "%u vectors are outside the capabilities' range", count);
	for (u32 vport = 1; vport <= port->enabled_vfs; vport++)
		if (port->functions[vport] && vport != vf->vport)
			total += port->functions[vport]->policy.vectors;
	if (total > vf_vector_pool(req->fn))
		return STATUS_NO_RES;
	if (vf->live[OBJ_EQ] && count != vf->policy.vectors)
		return STATUS_BUSY;
	vf->policy.vectors = count;
	return STATUS_OK;
}

u8 set_vf_rate(struct request *req)
{
	struct xsc_model *vf = vf_named(req);

	if (!vf)
		return STATUS_BAD_PARAM;
	vf->policy.rate = (struct rate_limit) { .kilobits = arg(req, 16, 4) * 1000 };
	port_end_pacing(vf->port);
	return STATUS_OK;
}

u8 set_port_vlan(struct request *req, struct xsc_model *vf)
{
	u32 protocol = arg(req, 72, 2), id = arg(req, 74, 2), priority = arg(req, 76, 1);
	bool applies = arg(req, 68, 1) & LIST_ALLOWED;

	if (vf == req->fn || req->in_length < 98)
		return reject(req, "a port VLAN is for a PF to give a VF, in 98 bytes");
	if (applies && (id >= VLAN_IDS || priority >= PRIORITIES ||
			(protocol != ETHERTYPE_VLAN && protocol != ETHERTYPE_SERVICE_VLAN)))
		return reject(req, "bad protocol, id or priority of a port VLAN");
	if (applies && vf->nic.strip_vlan)
		return STATUS_STRIPPING;
	vf->policy.vlan_protocol = applies ? protocol : 0;
	vf->policy.vlan_tci = applies ? priority << 13 | id : 0;
	return STATUS_OK;
}

static bool is_guarded(const struct xsc_model *fn, u32 guard)
{
	return is_vf(fn) && !fn->policy.trusted && fn->set->trust_guards >= guard;
}

bool may_use_address(const struct xsc_model *fn, const u8 *mac)
{
	return !is_guarded(fn, GUARDS_ADDRESS) || !fn->policy.address_assigned ||
	       same_mac(mac, fn->nic.mac) || same_mac(mac, fn->policy.permanent_mac);
}

bool is_promiscuous(const struct xsc_model *fn)
{
	return fn->nic.promiscuous && !is_guarded(fn, GUARDS_ALL);
}

const struct packet *port_vlan_push(const struct xsc_model *fn, const struct packet *packet,
				    struct retagged *room)
{
	u8 *tag = room->frame + TAG_OFFSET;

	if (!fn->policy.vlan_protocol)
		return packet;
	if (packet->length + VLAN_TAG > FRAME_MAX)
		return NULL;
	memcpy(room->frame, packet->frame, TAG_OFFSET);
	put_be(tag, 2, fn->policy.vlan_protocol);
	put_be(tag + 2, 2, fn->policy.vlan_tci);
	memcpy(tag + VLAN_TAG, packet->frame + TAG_OFFSET, packet->length - TAG_OFFSET);
	packet_parse(&room->packet, room->frame, packet->length + VLAN_TAG);
	return &room->packet;
}

const struct packet *port_vlan_pop(const struct xsc_model *fn, const struct packet *packet,
				   struct retagged *room)
{
	const u8 *tag = packet->frame + TAG_OFFSET;
	u32 id = fn->policy.vlan_tci % VLAN_IDS;

	if (!fn->policy.vlan_protocol)
		return packet;
	/* VLAN 0 only carries a priority, so the answers need no tag. */
	if (packet->length < ETH_HEADER + VLAN_TAG || get_be(tag, 2) != fn->policy.vlan_protocol ||
	    get_be(tag + 2, 2) % VLAN_IDS != id)
		return id ? NULL : packet;
	memcpy(room->frame, packet->frame, TAG_OFFSET);
	memcpy(room->frame + TAG_OFFSET, tag + VLAN_TAG, packet->length - TAG_OFFSET - VLAN_TAG);
	packet_parse(&room->packet, room->frame, packet->length - VLAN_TAG);
	return &room->packet;
}

void get_vf_settings(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct policy *policy = &fn->policy;

	fprintf(out, "address ");
	print_mac(out, policy->permanent_mac);
	fprintf(out, "\nvlan %u\nqos %u\nproto %#x\nspoofchk %s\ntrust %s\n",
		policy->vlan_tci % VLAN_IDS, policy->vlan_tci >> 13, policy->vlan_protocol,
		on_off(policy->spoof_check), on_off(policy->trusted));
	fprintf(out, "max_tx_rate %u\nvectors %u\nstate ", (u32)(policy->rate.kilobits / 1000),
		msix_count(fn));
	print_choice(out, "disable|enable|auto", policy->vport_state);
}
