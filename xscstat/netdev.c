// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Asks rtnetlink, ethtool and dcbnl. Only another network namespace takes privilege. */
#include <errno.h>
#include <glob.h>
#include <linux/dcbnl.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "netdev.h"
#include "netlink.h"

/* The kernel writes as many as it has, whatever was asked for. The driver has under 300. */
#define MAX_STATISTICS	4096

struct search {
	const char *pci_address;
	struct netdev *netdev;
};

static const struct nlattr *of_link(const struct nlmsghdr *message, __u16 type)
{
	return in_message(message, sizeof(struct ifinfomsg), type);
}

static int parse_link(const struct nlmsghdr *message, void *data)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct interface interface = {
		.index = header->ifi_index,
		.mtu = number_in(of_link(message, IFLA_MTU)),
		.up = header->ifi_flags & IFF_UP,
		.has_carrier = header->ifi_flags & IFF_LOWER_UP,
	};
	struct search *search = data;
	struct netdev *netdev = search->netdev;
	char text[TEXT_SIZE];

	copy_text(interface.name, of_link(message, IFLA_IFNAME));
	copy_text(text, in_nest(of_link(message, IFLA_LINKINFO), IFLA_INFO_KIND));
	interface.is_vlan = !strcmp(text, "vlan");
	if (!of_link(message, IFLA_LINK_NETNSID))
		interface.parent = number_in(of_link(message, IFLA_LINK));

	copy_text(text, of_link(message, IFLA_PARENT_DEV_NAME));
	if (!strcmp(text, search->pci_address))
		netdev->own = interface;
	else if (interface.parent && interface.up)
		APPEND(netdev->uppers, netdev->upper_count, interface);
	return MNL_CB_OK;
}

static bool search_namespace(const char *namespace, const char *pci_address, struct netdev *netdev)
{
	struct nlmsghdr *request = start_request(RTM_GETLINK, NLM_F_DUMP);
	struct search search = { pci_address, netdev };
	size_t kept = 0;

	free(netdev->uppers);
	*netdev = (struct netdev){};
	mnl_nlmsg_put_extra_header(request, sizeof(struct ifinfomsg));
	mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	if (!ask(namespace, NETLINK_ROUTE, request, parse_link, &search))
		return false;

	for (size_t i = 0; i < netdev->upper_count; i++)
		if (netdev->uppers[i].parent == netdev->own.index)
			netdev->uppers[kept++] = netdev->uppers[i];
	netdev->upper_count = kept;
	snprintf(netdev->namespace, sizeof(netdev->namespace), "%s", namespace);
	errno = ENODEV;
	return netdev->own.index;
}

/* Most processes share a few namespaces. */
static bool is_new_namespace(const char *path, struct json_object *seen)
{
	char key[TEXT_SIZE];
	struct stat status;

	if (stat(path, &status))
		return false;
	snprintf(key, sizeof(key), "%ju", (uintmax_t)status.st_ino);
	return !json_object_object_get_ex(seen, key, NULL) &&
	       !json_object_object_add(seen, key, NULL);
}

bool find_netdev(const char *pci_address, struct netdev *netdev)
{
	bool found = false, refused = false;
	struct json_object *seen;
	glob_t paths;

	*netdev = (struct netdev){};
	if (search_namespace(THIS_NAMESPACE, pci_address, netdev))
		return true;

	seen = json_object_new_object();
	glob("{/run/netns/*,/proc/[0-9]*/ns/net}", GLOB_BRACE, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
		if (!is_new_namespace(paths.gl_pathv[i], seen))
			continue;
		found = search_namespace(paths.gl_pathv[i], pci_address, netdev);
		refused |= !found && errno == EPERM;
	}
	globfree(&paths);
	json_object_put(seen);
	errno = refused ? EPERM : ENODEV;
	return found;
}

static int parse_link_state(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *state = in_message(message, GENL_HDRLEN,
						ETHTOOL_A_LINKSTATE_EXT_STATE);
	struct link_reason *reason = data;

	if (state)
		reason->state = number_in(state);
	reason->substate = number_in(in_message(message, GENL_HDRLEN,
						ETHTOOL_A_LINKSTATE_EXT_SUBSTATE));
	return MNL_CB_OK;
}

struct link_reason read_link_reason(const struct netdev *netdev)
{
	struct link_reason reason = { .state = -1 };
	struct nlmsghdr *request;
	struct nlattr *header;

	request = start_generic_request(ETHTOOL_GENL_NAME, ETHTOOL_MSG_LINKSTATE_GET, 0);
	header = mnl_attr_nest_start(request, ETHTOOL_A_LINKSTATE_HEADER);
	mnl_attr_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, netdev->own.index);
	mnl_attr_nest_end(request, header);
	ask(netdev->namespace, NETLINK_GENERIC, request, parse_link_state, &reason);
	return reason;
}

/* Of several entries for one DSCP, the driver takes the highest priority. */
static void parse_dscp_map(const struct nlattr *table, struct priorities *priorities)
{
	const struct nlattr *entry;

	mnl_attr_for_each_nested(entry, table) {
		const struct dcb_app *app = mnl_attr_get_payload(entry);

		if (app->selector == IEEE_8021QAZ_APP_SEL_DSCP && app->protocol < DSCPS &&
		    app->priority > priorities->of_dscp[app->protocol])
			priorities->of_dscp[app->protocol] = app->priority;
	}
}

static int parse_dcb(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *ieee = in_message(message, sizeof(struct dcbmsg), DCB_ATTR_IEEE);
	const struct nlattr *trust = in_nest(ieee, DCB_ATTR_DCB_APP_TRUST_TABLE);
	const struct nlattr *map = in_nest(ieee, DCB_ATTR_IEEE_APP_TABLE);
	const struct nlattr *pfc = in_nest(ieee, DCB_ATTR_IEEE_PFC);
	struct priorities *priorities = data;

	/* The kernel leaves out what the driver could not get from firmware. */
	if (pfc)
		priorities->lossless = ((struct ieee_pfc *)mnl_attr_get_payload(pfc))->pfc_en;
	if (!pfc || !map || (priorities->lossless && !trust)) {
		errno = ENODATA;
		return MNL_CB_ERROR;
	}
	priorities->trusts_pcp = number_in(in_nest(trust, DCB_ATTR_DCB_APP)) == DCB_APP_SEL_PCP;
	parse_dscp_map(map, priorities);
	return MNL_CB_OK;
}

bool read_priorities(const struct netdev *netdev, struct priorities *priorities)
{
	struct nlmsghdr *request = start_request(RTM_GETDCB, 0);
	struct dcbmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*priorities = (struct priorities){};
	header->cmd = DCB_CMD_IEEE_GET;
	mnl_attr_put_strz(request, DCB_ATTR_IFNAME, netdev->own.name);
	return ask(netdev->namespace, NETLINK_ROUTE, request, parse_dcb, priorities);
}

/* A driver's own statistics are still only to be had through the ioctl. */
static bool call_ethtool(const struct netdev *netdev, void *command)
{
	int link = socket_in(netdev->namespace, NETLINK_ROUTE), result;
	struct ifreq request = { .ifr_ifindex = netdev->own.index };

	if (link < 0)
		return false;
	result = ioctl(link, SIOCGIFNAME, &request);
	request.ifr_data = command;
	result = result ?: ioctl(link, SIOCETHTOOL, &request);
	close(link);
	return !result;
}

bool add_ethtool_counters(const struct netdev *netdev, struct json_object *counters)
{
	struct ethtool_gstrings *names = allocate(sizeof(*names) +
						  MAX_STATISTICS * ETH_GSTRING_LEN);
	struct ethtool_stats *values = allocate(sizeof(*values) + MAX_STATISTICS * sizeof(__u64));
	bool done;

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	values->cmd = ETHTOOL_GSTATS;
	done = call_ethtool(netdev, names) && call_ethtool(netdev, values);
	if (done && names->len != values->n_stats) {
		errno = EAGAIN;
		done = false;
	}

	for (__u32 i = 0; done && i < names->len; i++) {
		char name[TEXT_SIZE];

		snprintf(name, sizeof(name), "%.*s", ETH_GSTRING_LEN,
			 names->data + i * ETH_GSTRING_LEN);
		if (!has_counter(counters, name))
			add_count(counters, name, values->data[i]);
	}
	free(names);
	free(values);
	return done;
}
