// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A function's addresses, receive mode and RSS settings. */

#include "command.h"
#include "keys.h"
#include "queues.h"

enum {
	CAP_PARSE_HEADER = BIT(0),
	CAP_RSS = BIT(1),
	CAP_BYPASS = BIT(2),
	CAP_DROP_RULE = BIT(3),
	CAP_ISOLATE = BIT(4),
	CAP_VLAN_STRIP = BIT(5),
	CAPS_KNOWN = BIT(6) - 1,
};

enum {
	CHANGE_KEY = BIT(0),
	CHANGE_FIELDS = BIT(1),
	CHANGE_FUNCTION = BIT(2),
	CHANGE_QUEUES = BIT(3),
	CHANGE_DROP = BIT(4),
};

enum {
	SELECT_PROMISCUOUS = BIT(0),
	SELECT_ALL_MULTICAST = BIT(1),
	SELECT_PERMANENT = BIT(2),
	SELECT_CURRENT = BIT(3),
	SELECT_LIST = BIT(4),
	SELECT_SPOOF_CHECK = BIT(6),
	SELECT_TRUST = BIT(7),
};

#define NO_BOND			0xffff
#define LIST_OF_VLANS		2
#define LIST_OF_PORT_VLAN	3
#define DEFAULT_FRAME_LIMIT	1518
#define FRAME_OVERHEAD		18
#define HASH_FIELDS_ALL		0x1ff
/* QUERY_NIC_VPORT_CONTEXT gives the fields of the other command this much earlier. */
#define QUERY_SHIFT		16

static const u8 usual_hash_key[RSS_KEY_SIZE] = {
	0x6d, 0x5a, 0x56, 0xda, 0x25, 0x5b, 0x0e, 0xc2, 0x41, 0x67, 0x25, 0x3d, 0x43, 0xa3,
	0x8f, 0xb0, 0xd0, 0xca, 0x2b, 0xcb, 0xae, 0x7b, 0x30, 0xb4, 0x77, 0xcb, 0x2d, 0xa3,
	0x80, 0x30, 0xf2, 0x0c, 0x6a, 0x42, 0xb7, 0x3b, 0xbe, 0xac, 0x01, 0xfa,
};

void nic_reset(struct xsc_model *fn)
{
	struct nic *nic = &fn->nic;

	*nic = (struct nic) { .frame_limit = DEFAULT_FRAME_LIMIT };
	memcpy(nic->mac, fn->policy.permanent_mac, MAC_SIZE);
	memcpy(nic->hash_key, usual_hash_key, RSS_KEY_SIZE);
}

struct xsc_model *vport_named(struct request *req)
{
	u32 word = get_le(req->in + 8, 4);
	u32 vport = __builtin_bswap16(bits(word, 16, 1));
	struct xsc_model *fn = req->fn;

	if (!(word & 1) && !vport)
		return fn;
	if (word & 1 && vport <= fn->port->enabled_vfs && fn->port->functions[vport] &&
	    (!is_vf(fn) || vport == fn->vport))
		return fn->port->functions[vport];
	reject(req, "the vport word %#x names no port of this function", word);
	return NULL;
}

u8 query_mac(struct request *req)
{
	memcpy(req->out + 8, req->fn->policy.permanent_mac, MAC_SIZE);
	return STATUS_OK;
}

u8 set_mtu(struct request *req)
{
	u32 limit = arg(req, 8, 2);

	if (limit < 68 + FRAME_OVERHEAD || limit > FRAME_MAX)
		return reject(req, "a frame size of %u", limit);
	if (!own_mac_port(req, 12, 1))
		return STATUS_BAD_PARAM;
	req->fn->nic.frame_limit = limit;
	return STATUS_OK;
}

u8 query_mtu(struct request *req)
{
	reply(req, 8, 2, DEFAULT_FRAME_LIMIT - FRAME_OVERHEAD);
	return STATUS_OK;
}

static bool caps_ok(struct request *req, u32 caps)
{
	if (caps & ~CAPS_KNOWN || (is_vf(req->fn) && caps & (CAP_DROP_RULE | CAP_ISOLATE)))
		return !reject(req, "caps %#x are not for this function", caps);
	return true;
}

static void apply_caps(struct nic *nic, u32 caps, u32 mask)
{
	if (mask & CAP_PARSE_HEADER)
		nic->parse_header = caps & CAP_PARSE_HEADER;
	if (mask & CAP_VLAN_STRIP)
		nic->strip_vlan = caps & CAP_VLAN_STRIP;
}

static bool set_queues(struct request *req)
{
	struct xsc_model *fn = req->fn;
	u32 base = fn->set->rss_base + arg(req, 22, 2), count = arg(req, 24, 2);

	for (u32 i = 0; i < (count ?: 1); i++) {
		const struct qp *qp = object_named(fn, OBJ_QP, base + i, req->name);

		if (!qp)
			return false;
		if (qp->type != QP_RAW || !count)
			return !reject(req, "rqn_base and rqn_num do not name receive queues");
	}
	fn->nic.rq_base = base;
	fn->nic.rq_count = count;
	fn->nic.dropping = false;
	return true;
}

static bool hash_ok(struct request *req, u32 function, u32 fields)
{
	return (function <= 2 && fields <= HASH_FIELDS_ALL) ||
	       !reject(req, "bad hfunc or hash_tmpl");
}

/* No driver is known to lift it from a VF, the host side of a DPU or a diamond chip. */
static bool controls_drop_rule(const struct xsc_model *fn)
{
	u16 device_id = xsc_model_pci(fn).device_id;

	return device_id == 0x1011 || device_id == 0x1111;
}

/* The rules for the VLANs named the old address. */
static void set_address(struct nic *nic, const u8 *mac)
{
	if (memcmp(nic->mac, mac, MAC_SIZE))
		memset(nic->vlans, 0, sizeof(nic->vlans));
	memcpy(nic->mac, mac, MAC_SIZE);
}

u8 enable_nic(struct request *req)
{
	u32 caps = arg(req, 8, 2), mask = arg(req, 10, 2);
	struct nic *nic = &req->fn->nic;

	if (!caps_ok(req, caps) || !hash_ok(req, arg(req, 21, 1), arg(req, 28, 4)))
		return STATUS_BAD_PARAM;
	if (!(mask & CAP_RSS) || arg(req, 20, 1) != 1)
		return reject(req, "RSS is not selected, so no queue would receive");
	if (controls_drop_rule(req->fn) && !(caps & mask & CAP_DROP_RULE))
		return reject(req, "the port's drop rule is not lifted");
	if (!is_unicast(req->in + 12))
		return reject(req, "the address is not a unicast one");
	if (!set_queues(req))
		return STATUS_BAD_PARAM;
	apply_caps(nic, caps, mask);
	if (may_use_address(req->fn, req->in + 12))
		set_address(nic, req->in + 12);
	nic->hash_function = arg(req, 21, 1);
	nic->hash_fields = arg(req, 28, 4);
	nic->enabled = true;
	if (caps & mask & CAP_DROP_RULE)
		req->fn->port->drop_rule = false;
	return STATUS_OK;
}

u8 disable_nic(struct request *req)
{
	if (!caps_ok(req, arg(req, 8, 2)))
		return STATUS_BAD_PARAM;
	req->fn->nic.enabled = false;
	if (arg(req, 8, 2) & CAP_DROP_RULE)
		req->fn->port->drop_rule = true;
	return STATUS_OK;
}

u8 modify_nic(struct request *req)
{
	u32 caps = arg(req, 8, 2), mask = arg(req, 10, 2), change = arg(req, 20, 1);
	struct nic *nic = &req->fn->nic;

	if (!caps_ok(req, caps) || !hash_ok(req, arg(req, 26, 1), arg(req, 28, 4)))
		return STATUS_BAD_PARAM;
	if (change && (!(caps & mask & CAP_RSS) || arg(req, 21, 1) != 1))
		return reject(req, "an RSS change without the RSS bit and rss_en");
	if (change & CHANGE_QUEUES && !set_queues(req))
		return STATUS_BAD_PARAM;
	apply_caps(nic, caps, mask);
	if (change & CHANGE_KEY)
		memcpy(nic->hash_key, req->in + 32, RSS_KEY_SIZE);
	if (change & CHANGE_FIELDS)
		nic->hash_fields = arg(req, 28, 4);
	if (change & CHANGE_FUNCTION)
		nic->hash_function = arg(req, 26, 1);
	if (change & CHANGE_DROP)
		nic->dropping = true;
	return STATUS_OK;
}

static u8 check_rule(struct request *req, bool sets_address)
{
	u32 caps = arg(req, 12, 2), mask = arg(req, 14, 2), vlan = arg(req, 74, 2);
	u32 port_caps = CAP_DROP_RULE | CAP_ISOLATE;

	if (!caps_ok(req, caps))
		return STATUS_BAD_PARAM;
	if (req->in_length < 98 || vlan >= VLAN_IDS)
		return reject(req, "the list is missing, or names no VLAN");
	if (sets_address && arg(req, 16, 2) != NO_BOND)
		return reject(req, "there is no bond with lag_id %u", (u32)arg(req, 16, 2));
	if (sets_address && !(arg(req, 68, 1) & LIST_ALLOWED))
		return reject(req, "an address without vlan_allowed");
	if (!sets_address && (!vlan || arg(req, 16, 2)) &&
	    unheard_of(req, "VLAN 0, or a VLAN with a lag_id"))
		return STATUS_BAD_PARAM;
	if (controls_drop_rule(req->fn) && (caps & mask & port_caps) != port_caps &&
	    unheard_of(req, "an address or a VLAN without caps bits 3 and 4"))
		return STATUS_BAD_PARAM;
	return STATUS_OK;
}

static u8 change_address(struct request *req, struct xsc_model *fn, u32 select)
{
	const u8 *mac = req->in + (select & SELECT_CURRENT ? 83 : 77), *permanent = req->in + 77;
	u32 vlan = arg(req, 74, 2), port_vlan = fn->policy.vlan_tci % VLAN_IDS;
	bool by_pf = fn != req->fn;

	if (!(select & SELECT_PERMANENT))
		permanent = fn->policy.permanent_mac;
	if (is_group(mac) || is_group(permanent))
		return reject(req, "the address is a multicast one");
	if (by_pf && port_vlan && !vlan && unheard_of(req, "an address without the port VLAN"))
		return STATUS_BAD_PARAM;
	if (!by_pf && (!may_use_address(fn, mac) || !may_use_address(fn, permanent)))
		return STATUS_FAIL;

	/* All zeros takes back what was assigned. */
	if (by_pf)
		fn->policy.address_assigned = is_unicast(mac);
	memmove(fn->policy.permanent_mac, is_unicast(permanent) ? permanent : fn->factory_mac,
		MAC_SIZE);
	set_address(&fn->nic, is_unicast(mac) ? mac : fn->policy.permanent_mac);
	if (!by_pf)
		bitmap_fill(fn->nic.vlans, vlan, 1, true);
	return STATUS_OK;
}

/* Sets the address, or adds or removes a VLAN. An address comes with one VLAN, or with 0. */
static u8 change_rule(struct request *req, struct xsc_model *fn)
{
	u32 select = arg(req, 21, 1), flags = arg(req, 68, 1);
	bool sets_address = select & (SELECT_PERMANENT | SELECT_CURRENT);
	u8 status;

	if (!(select & SELECT_LIST))
		return sets_address ? reject(req, "an address without addresses_list") : STATUS_OK;
	if (!sets_address && bits(flags, 7, 5) == LIST_OF_PORT_VLAN)
		return set_port_vlan(req, fn);
	if (!sets_address && bits(flags, 7, 5) != LIST_OF_VLANS)
		return req->fn->set->unsupported_status;
	status = check_rule(req, sets_address);
	if (status)
		return status;
	if (sets_address)
		return change_address(req, fn, select);
	bitmap_fill(fn->nic.vlans, arg(req, 74, 2), 1, flags & LIST_ALLOWED);
	return STATUS_OK;
}

u8 modify_vport_context(struct request *req)
{
	u32 select = arg(req, 21, 1), flags = arg(req, 68, 1);
	struct xsc_model *fn = vport_named(req);
	struct nic *nic;

	if (!fn)
		return STATUS_BAD_PARAM;
	if (select & (SELECT_SPOOF_CHECK | SELECT_TRUST) && is_vf(req->fn))
		return reject(req, "only a PF sets spoof checking and trust");
	nic = &fn->nic;
	if (select & SELECT_PROMISCUOUS)
		nic->promiscuous = flags & BIT(2);
	if (select & SELECT_ALL_MULTICAST)
		nic->all_multicast = flags & BIT(3);
	if (select & SELECT_SPOOF_CHECK)
		fn->policy.spoof_check = flags & BIT(0);
	if (select & SELECT_TRUST)
		fn->policy.trusted = flags & BIT(1);
	return change_rule(req, fn);
}

u8 query_vport_context(struct request *req)
{
	const struct xsc_model *fn = vport_named(req);

	if (!fn)
		return STATUS_BAD_PARAM;
	reply(req, 68 - QUERY_SHIFT, 1,
	      fn->policy.spoof_check | fn->policy.trusted << 1 | fn->nic.promiscuous << 2 |
	      fn->nic.all_multicast << 3);
	reply(req, 72 - QUERY_SHIFT, 2, fn->policy.vlan_protocol);
	reply(req, 74 - QUERY_SHIFT, 2, fn->policy.vlan_tci % VLAN_IDS);
	reply(req, 76 - QUERY_SHIFT, 1, fn->policy.vlan_tci >> 13);
	memcpy(req->out + 77 - QUERY_SHIFT, fn->policy.permanent_mac, MAC_SIZE);
	memcpy(req->out + 83 - QUERY_SHIFT, fn->nic.mac, MAC_SIZE);
	return STATUS_OK;
}

void get_rss(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct nic *nic = &fn->nic;

	fprintf(out, "queues %u\nfunction %u\nfields %#x\nkey ", nic->rq_count, nic->hash_function,
		nic->hash_fields);
	print_hex(out, nic->hash_key, RSS_KEY_SIZE);
}
