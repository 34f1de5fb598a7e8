// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The hash by which the card spreads flows over the channels. No command reads
 * it back, so each open sets all of it, the key included.
 */
#include "eth.h"

#define XSC_RXH_PORTS	(RXH_L4_B_0_1 | RXH_L4_B_2_3)

/* The card has one choice of fields for each IP version, for TCP and UDP. */
static const struct xsc_hash_field {
	bool ipv6;
	u16 ethtool;
	u16 card;
} xsc_hash_fields[] = {
	{ false, RXH_IP_SRC,	XSC_HASH_IPV4_SOURCE },
	{ false, RXH_IP_DST,	XSC_HASH_IPV4_DESTINATION },
	{ false, RXH_L3_PROTO,	XSC_HASH_IPV4_PROTOCOL },
	{ false, RXH_L4_B_0_1,	XSC_HASH_IPV4_SOURCE_PORT },
	{ false, RXH_L4_B_2_3,	XSC_HASH_IPV4_DESTINATION_PORT },
	{ true, RXH_IP_SRC,	XSC_HASH_IPV6_SOURCE },
	{ true, RXH_IP_DST,	XSC_HASH_IPV6_DESTINATION },
	{ true, RXH_L4_B_0_1,	XSC_HASH_IPV6_SOURCE_PORT },
	{ true, RXH_L4_B_2_3,	XSC_HASH_IPV6_DESTINATION_PORT },
};

static bool xsc_eth_flow_has_field(u32 flow_type,
				   const struct xsc_hash_field *field)
{
	switch (flow_type) {
	case TCP_V4_FLOW:
	case UDP_V4_FLOW:
		return !field->ipv6;
	case TCP_V6_FLOW:
	case UDP_V6_FLOW:
		return field->ipv6;
	case IPV4_FLOW:
		return !field->ipv6 && !(field->ethtool & XSC_RXH_PORTS);
	case IPV6_FLOW:
		return field->ipv6 && !(field->ethtool & XSC_RXH_PORTS);
	default:
		return false;
	}
}

void xsc_eth_rss_init(struct xsc_eth *eth)
{
	struct xsc_hash *hash = &eth->rss.hash;

	hash->fields = XSC_HASH_ALL_FIELDS;
	hash->function = XSC_HASH_TOEPLITZ;
	netdev_rss_key_fill(hash->key, sizeof(hash->key));
}

/* While the port is closed, the hash waits for the next open. */
static int xsc_eth_send_hash(struct xsc_eth *eth, const struct xsc_hash *hash)
{
	int err;

	if (!eth->caps.rss)
		return -EOPNOTSUPP;
	err = eth->channels ? xsc_eth_set_hash(eth->xdev, hash) : 0;
	if (!err)
		eth->rss.on_card = true;
	return err;
}

/* Unless the user chose the hash, firmware's own will do if this fails. */
int xsc_eth_restore_rss(struct xsc_eth *eth)
{
	int err;

	eth->rss.on_card = false;
	err = xsc_eth_send_hash(eth, &eth->rss.hash);
	return eth->rss.chosen ? xsc_restored(eth->xdev, "the hash", err) : 0;
}

/* Keeps ethtool from showing a hash that the card does not use. */
static int xsc_eth_confirm_hash(struct xsc_eth *eth)
{
	return eth->rss.on_card ? 0 : xsc_eth_send_hash(eth, &eth->rss.hash);
}

static int xsc_eth_change_hash(struct xsc_eth *eth, const struct xsc_hash *hash)
{
	int err = xsc_eth_send_hash(eth, hash);

	if (err)
		return err;
	eth->rss.hash = *hash;
	eth->rss.chosen = true;
	return 0;
}

u32 xsc_eth_get_rxfh_key_size(struct net_device *netdev)
{
	return XSC_HASH_KEY_LEN;
}

int xsc_eth_get_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_hash *hash = &eth->rss.hash;

	rxfh->hfunc = hash->function == XSC_HASH_XOR ? ETH_RSS_HASH_XOR :
						       ETH_RSS_HASH_TOP;
	if (rxfh->key)
		memcpy(rxfh->key, hash->key, sizeof(hash->key));
	return xsc_eth_confirm_hash(eth);
}

int xsc_eth_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
		     struct netlink_ext_ack *extack)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_hash hash = eth->rss.hash;

	/* The card has no indirection table. */
	if (rxfh->indir)
		return -EOPNOTSUPP;

	if (rxfh->hfunc == ETH_RSS_HASH_TOP)
		hash.function = XSC_HASH_TOEPLITZ;
	else if (rxfh->hfunc == ETH_RSS_HASH_XOR)
		hash.function = XSC_HASH_XOR;
	else if (rxfh->hfunc != ETH_RSS_HASH_NO_CHANGE)
		return -EOPNOTSUPP;

	if (rxfh->key)
		memcpy(hash.key, rxfh->key, sizeof(hash.key));
	return xsc_eth_change_hash(eth, &hash);
}

int xsc_eth_get_rxfh_fields(struct net_device *netdev,
			    struct ethtool_rxfh_fields *flow)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	flow->data = 0;
	for (int i = 0; i < ARRAY_SIZE(xsc_hash_fields); i++) {
		const struct xsc_hash_field *field = &xsc_hash_fields[i];

		if (xsc_eth_flow_has_field(flow->flow_type, field) &&
		    eth->rss.hash.fields & field->card)
			flow->data |= field->ethtool;
	}
	return xsc_eth_confirm_hash(eth);
}

int xsc_eth_set_rxfh_fields(struct net_device *netdev,
			    const struct ethtool_rxfh_fields *flow,
			    struct netlink_ext_ack *extack)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_hash hash = eth->rss.hash;
	u32 possible = 0;

	for (int i = 0; i < ARRAY_SIZE(xsc_hash_fields); i++) {
		const struct xsc_hash_field *field = &xsc_hash_fields[i];

		if (!xsc_eth_flow_has_field(flow->flow_type, field))
			continue;
		possible |= field->ethtool;
		if (flow->data & field->ethtool)
			hash.fields |= field->card;
		else
			hash.fields &= ~field->card;
	}
	if (!flow->data || flow->data & ~possible) {
		NL_SET_ERR_MSG_MOD(extack, "The card cannot hash those fields");
		return -EINVAL;
	}
	return xsc_eth_change_hash(eth, &hash);
}
