// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* None of these requests needs privilege. */
#include <errno.h>
#include <linux/devlink.h>
#include <linux/genetlink.h>
#include <string.h>

#include "devlink.h"
#include "netlink.h"

#define INITIAL_NAMESPACE	"/proc/1/ns/net"

struct resource_query {
	const char *name;
	struct resource *share;
};

static bool ask_devlink_in(const char *namespace, const char *pci_address, __u8 command,
			   __u16 name_type, const char *name, mnl_cb_t parse, void *data)
{
	struct nlmsghdr *request = start_generic_request(DEVLINK_GENL_NAME, command, 0);

	mnl_attr_put_strz(request, DEVLINK_ATTR_BUS_NAME, "pci");
	mnl_attr_put_strz(request, DEVLINK_ATTR_DEV_NAME, pci_address);
	if (name)
		mnl_attr_put_strz(request, name_type, name);
	return ask(namespace, NETLINK_GENERIC, request, parse, data);
}

/* The devlink device stays in the initial namespace, wherever its netdev goes. */
static bool ask_devlink(const char *pci_address, __u8 command, __u16 name_type, const char *name,
			mnl_cb_t parse, void *data)
{
	return ask_devlink_in(THIS_NAMESPACE, pci_address, command, name_type, name, parse, data) ||
	       (errno == ENODEV &&
		ask_devlink_in(INITIAL_NAMESPACE, pci_address, command, name_type, name, parse,
			       data));
}

static int parse_health(const struct nlmsghdr *message, void *healthy)
{
	const struct nlattr *reporter = in_message(message, GENL_HDRLEN,
						   DEVLINK_ATTR_HEALTH_REPORTER);

	*(bool *)healthy = !number_in(in_nest(reporter, DEVLINK_ATTR_HEALTH_REPORTER_STATE));
	return MNL_CB_OK;
}

bool read_health(const char *pci_address, const char *reporter, bool *healthy)
{
	return ask_devlink(pci_address, DEVLINK_CMD_HEALTH_REPORTER_GET,
			   DEVLINK_ATTR_HEALTH_REPORTER_NAME, reporter, parse_health, healthy);
}

static int parse_switch(const struct nlmsghdr *message, void *on)
{
	const struct nlattr *parameter = in_message(message, GENL_HDRLEN, DEVLINK_ATTR_PARAM);
	const struct nlattr *value = in_nest(in_nest(parameter, DEVLINK_ATTR_PARAM_VALUES_LIST),
					     DEVLINK_ATTR_PARAM_VALUE);

	if (!value) {
		errno = ENODATA;
		return MNL_CB_ERROR;
	}
	*(bool *)on = in_nest(value, DEVLINK_ATTR_PARAM_VALUE_DATA);
	return MNL_CB_OK;
}

bool read_switch(const char *pci_address, const char *parameter, bool *on)
{
	return ask_devlink(pci_address, DEVLINK_CMD_PARAM_GET, DEVLINK_ATTR_PARAM_NAME, parameter,
			   parse_switch, on);
}

static const struct nlattr *find_resource(const struct nlattr *list, const char *name)
{
	const struct nlattr *resource;
	char text[TEXT_SIZE];

	if (!list)
		return NULL;
	mnl_attr_for_each_nested(resource, list) {
		copy_text(text, in_nest(resource, DEVLINK_ATTR_RESOURCE_NAME));
		if (!strcmp(text, name))
			return resource;
	}
	return NULL;
}

static int parse_resources(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *list = in_message(message, GENL_HDRLEN, DEVLINK_ATTR_RESOURCE_LIST);
	struct resource_query *query = data;
	const struct nlattr *share;

	list = in_nest(find_resource(list, query->name), DEVLINK_ATTR_RESOURCE_LIST);
	share = find_resource(list, "user");
	if (in_nest(share, DEVLINK_ATTR_RESOURCE_OCC)) {
		query->share->used = number_in(in_nest(share, DEVLINK_ATTR_RESOURCE_OCC));
		query->share->size = number_in(in_nest(share, DEVLINK_ATTR_RESOURCE_SIZE));
	}
	return MNL_CB_OK;
}

bool read_users_share(const char *pci_address, const char *name, struct resource *share)
{
	struct resource_query query = { name, share };

	*share = (struct resource){};
	if (!ask_devlink(pci_address, DEVLINK_CMD_RESOURCE_DUMP, 0, NULL, parse_resources, &query))
		return false;
	errno = EOPNOTSUPP;
	return share->size;
}
