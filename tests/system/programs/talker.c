// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A job that sends from device A when it is told to. It takes one command a line, and answers each
 * with a line: the numbers of its RC QPs on A.
 *
 *	connect COUNT	add so many QPs
 *	class CLASS	give later ones this traffic class
 *	write BYTES	WRITE so much from each
 *	datagram BYTES	send one datagram
 *	reconnect	take each through RESET
 *	destroy		destroy the newest
 *	register COUNT	add so many regions of 256 KiB, in small pages
 *	name TEXT	rename the process
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "lib/datagram.h"

#define MAX_PAIRS 400

static struct pair pairs[MAX_PAIRS];
static int count, traffic_class;

static void add_pair(void)
{
	struct pair *pair = &pairs[count++];

	check(count <= MAX_PAIRS);
	*pair = new_unconnected_pair((struct options){ .depth = 4 });
	pair->a.attr.ah_attr.grh.traffic_class = traffic_class;
	connect_ends(&pair->a, &pair->b);
}

static void send_one_datagram(u32 bytes)
{
	static struct route route;

	if (!route.ah)
		route = new_route((struct options){});
	check_datagram(&route, bytes);
}

static void write_from_each(u32 bytes)
{
	for (int i = 0; i < count; i++) {
		post_simple(&pairs[i], IBV_WR_RDMA_WRITE, bytes, 1);
		expect_sent(&pairs[i].a, 1);
	}
}

static void obey(const char *command, const char *argument)
{
	if (!strcmp(command, "connect")) {
		for (u64 more = parse_number(argument); more; more--)
			add_pair();
	} else if (!strcmp(command, "class")) {
		traffic_class = parse_number(argument);
	} else if (!strcmp(command, "write")) {
		write_from_each(parse_number(argument));
	} else if (!strcmp(command, "datagram")) {
		send_one_datagram(parse_number(argument));
	} else if (!strcmp(command, "reconnect")) {
		for (int i = 0; i < count; i++)
			reconnect(&pairs[i]);
	} else if (!strcmp(command, "destroy")) {
		destroy_end(&pairs[--count].a);
	} else if (!strcmp(command, "register")) {
		prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
		for (u64 more = parse_number(argument); more; more--)
			new_region(device_a()->pd, 256 * KIB, ALL_ACCESS);
	} else {
		check(!strcmp(command, "name"));
		prctl(PR_SET_NAME, argument);
	}
}

int main(void)
{
	char line[100];

	while (fgets(line, sizeof(line), stdin)) {
		char *argument = line, *command;

		line[strcspn(line, "\n")] = '\0';
		command = strsep(&argument, " ");
		obey(command, argument);
		for (int i = 0; i < count; i++)
			printf("%u ", pairs[i].a.qp->qp_num);
		printf("\n");
		fflush(stdout);
	}
	return 0;
}
