// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The addresses that a function receives at besides its own. */

#include "command.h"
#include "keys.h"

#define FIRST_HANDLE	0x140

static const u8 no_mac[MAC_SIZE];

bool has_extra_address(const struct xsc_model *fn, const u8 *mac)
{
	for (u32 i = 0; i < fn->nic.extra_end; i++)
		if (same_mac(mac, fn->nic.extra_macs[i]))
			return is_unicast(mac);
	return false;
}

static u8 add_unicast(struct request *req, const u8 *mac)
{
	struct nic *nic = &req->fn->nic;

	if (!is_unicast(mac))
		return reject(req, "the address is not a unicast one");
	if (!may_use_address(req->fn, mac))
		return STATUS_FAIL;
	for (u32 i = 0; i < req->fn->set->unicast_limit; i++) {
		if (is_unicast(nic->extra_macs[i]))
			continue;
		memcpy(nic->extra_macs[i], mac, MAC_SIZE);
		nic->extra_end += i == nic->extra_end;
		reply(req, 8, 2, FIRST_HANDLE + i);
		return STATUS_OK;
	}
	return STATUS_NO_RES;
}

static u8 remove_unicast(struct request *req, const u8 *mac)
{
	u32 handle = arg(req, 8, 2), i = handle - FIRST_HANDLE;
	struct xsc_model *fn = req->fn;

	if (i >= MAX_EXTRA_MACS || !is_unicast(fn->nic.extra_macs[i]))
		return fn->objects_lost || fn->sabotaged ? STATUS_BAD_PARAM :
		       reject(req, "there is no address with handle %#x", handle);
	if (!same_mac(mac, no_mac) && !same_mac(mac, fn->nic.extra_macs[i]))
		return reject(req, "handle %#x belongs to another address", handle);
	memset(fn->nic.extra_macs[i], 0, MAC_SIZE);
	return STATUS_OK;
}

u8 modify_unicast(struct request *req)
{
	u32 add = arg(req, 10, 1);

	if (add > 1)
		return reject(req, "the action is neither add nor remove");
	return (add ? add_unicast : remove_unicast)(req, req->in + 11);
}

u8 *nic_group(const struct xsc_model *fn, const u8 *mac)
{
	for (u32 i = 0; i < MAX_GROUPS; i++)
		if (!memcmp(fn->nic.groups[i], mac, MAC_SIZE))
			return (u8 *)fn->nic.groups[i];
	return NULL;
}

u8 modify_multicast(struct request *req)
{
	const u8 *mac = req->in + 9;
	u8 *entry = nic_group(req->fn, mac);
	bool join = arg(req, 8, 1);

	if (!is_group(mac))
		return reject(req, "the address is not a multicast one");
	if (join && !entry)
		entry = nic_group(req->fn, no_mac);
	if (entry)
		memcpy(entry, join ? mac : no_mac, MAC_SIZE);
	return join && !entry ? STATUS_NO_RES : STATUS_OK;
}

static void print_addresses(FILE *out, const char *kind, const u8 *mac, u32 count)
{
	for (; count--; mac += MAC_SIZE) {
		if (same_mac(mac, no_mac))
			continue;
		fprintf(out, "%s ", kind);
		print_mac(out, mac);
		fputc('\n', out);
	}
}

void get_filters(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct nic *nic = &fn->nic;

	print_addresses(out, "address", nic->mac, 1);
	print_addresses(out, "unicast", (const u8 *)nic->extra_macs, MAX_EXTRA_MACS);
	print_addresses(out, "multicast", (const u8 *)nic->groups, MAX_GROUPS);
	for (u32 vlan = 1; vlan < VLAN_IDS; vlan++)
		if (nic->vlans[vlan / 64] & BIT(vlan % 64))
			fprintf(out, "vlan %u\n", vlan);
	fprintf(out, "promiscuous %s\nallmulti %s", on_off(nic->promiscuous),
		on_off(nic->all_multicast));
}
