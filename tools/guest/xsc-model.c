// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Steers an emulated card from inside the guest, through QEMU's monitor on a serial port. */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <json-c/json.h>

#define PCI_DEVICES	"/sys/bus/pci/devices/"

static const char usage[] = "usage: xsc-model DEVICE get KEY...\n"
			    "       xsc-model DEVICE set KEY=VALUE...\n"
			    "DEVICE is an RDMA device, a netdev or a PCI address.";

static FILE *monitor;

static int follow(char *target, const char *prefix, const char *name, const char *suffix)
{
	char *path;

	return asprintf(&path, "%s%s%s", prefix, name, suffix) >= 0 && realpath(path, target);
}

static void name_pf(char *object, unsigned int card, unsigned int port)
{
	sprintf(object, "/machine/peripheral/card%up%u", card, port);
}

static void name_function(char *object, const char *device, const char *function)
{
	char parent[PATH_MAX], sibling[PATH_MAX], link[32];
	unsigned int bus, port;

	if (!follow(parent, "", function, "/physfn")) {
		if (sscanf(strrchr(function, '/'), "/0000:%x:00.%u", &bus, &port) != 2 || !bus)
			errx(1, "%s is not an emulated card", device);
		name_pf(object, bus - 1, port);
		return;
	}

	name_function(object, device, parent);
	for (unsigned int vf = 0;; vf++) {
		sprintf(link, "/virtfn%u", vf);
		if (!follow(sibling, "", parent, link))
			errx(1, "%s has gone", device);
		if (!strcmp(sibling, function)) {
			sprintf(object + strlen(object), "/vf%u", vf);
			return;
		}
	}
}

static void name_object(char *object, const char *device)
{
	char function[PATH_MAX], rest;
	unsigned int n;

	if (follow(function, "/sys/class/infiniband/", device, "/device") ||
	    follow(function, "/sys/class/net/", device, "/device") ||
	    follow(function, PCI_DEVICES, device, "") ||
	    follow(function, PCI_DEVICES "0000:", device, ""))
		name_function(object, device, function);
	/* The standard names also work with no driver bound, and from any namespace. */
	else if (sscanf(device, "xscale_%u%c", &n, &rest) == 1 ||
		 sscanf(device, "xsc%u%c", &n, &rest) == 1)
		name_pf(object, n % 2, n / 2);
	else
		errx(1, "no such device: %s", device);
}

static void open_monitor(void)
{
	int lock = open("/proc/self/exe", O_RDONLY);
	glob_t port;

	/* The port takes one user at a time. */
	if (lock < 0 || flock(lock, LOCK_EX))
		err(1, "waiting for other callers");
	if (glob("/dev/vport*p1", 0, NULL, &port))
		errx(1, "this is not a guest of tools/vm");
	monitor = fopen(port.gl_pathv[0], "r+");
	if (!monitor)
		err(1, "%s", port.gl_pathv[0]);
	dprintf(fileno(monitor), "{\"execute\": \"qmp_capabilities\"}\n");
}

static void add_string(json_object *object, const char *key, const char *value)
{
	json_object_object_add(object, key, json_object_new_string(value));
}

/* Sets @key, or without a @value, prints it. */
static void access_key(const char *object, const char *key, const char *value)
{
	json_object *request = json_object_new_object(), *arguments = json_object_new_object();
	json_object *reply = NULL, *error;
	char *line = NULL;
	size_t size;

	add_string(arguments, "path", object);
	add_string(arguments, "property", key);
	if (value)
		add_string(arguments, "value", value);
	add_string(request, "execute", value ? "qom-set" : "qom-get");
	json_object_object_add(request, "arguments", arguments);
	json_object_object_add(request, "id", json_object_new_int(getpid()));
	dprintf(fileno(monitor), "%s\n", json_object_to_json_string(request));

	/* Events and the replies to killed callers come in between. */
	while (json_object_get_int(json_object_object_get(reply, "id")) != getpid()) {
		if (getline(&line, &size, monitor) < 0)
			errx(1, "QEMU's monitor has closed");
		reply = json_tokener_parse(line);
	}

	error = json_object_object_get(reply, "error");
	if (error)
		errx(1, "%s", json_object_get_string(json_object_object_get(error, "desc")));
	if (!value)
		puts(json_object_get_string(json_object_object_get(reply, "return")));
}

int main(int argc, char **argv)
{
	char object[64];

	if (argc < 4 || (strcmp(argv[2], "get") && strcmp(argv[2], "set"))) {
		fprintf(stderr, "%s\n", usage);
		return 2;
	}

	name_object(object, argv[1]);
	open_monitor();
	for (int i = 3; i < argc; i++) {
		char *value = argv[i];
		char *key = strcmp(argv[2], "set") ? NULL : strsep(&value, "=");

		if (!value)
			errx(2, "%s: expected KEY=VALUE", key);
		access_key(object, key ?: value, key ? value : NULL);
	}
	return 0;
}
