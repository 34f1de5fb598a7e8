// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: packet_cost udp|tcp NAMESPACE ADDRESS
 *
 * The instructions that the guest executes for the traffic of the interface that has ADDRESS,
 * interrupts and timers included. NAMESPACE is the file of its network namespace. The other end
 * is always xsc1. For tests/bench/ethernet.sh, where the clock counts instructions.
 *
 * The clock also runs while the CPU is idle, so every wait is spent in a loop of known cost.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/meter.h"

#define PEER_NAMESPACE	"/run/netns/peer"
/* Its frames go out on the cable, to a MAC address that no interface has. */
#define NOBODY		"192.0.2.99"
#define PORT		7000

#define SAMPLES		101
#define UDP_BYTES	18
#define WAIT_SPINS	100000

#define TCP_BLOCK	(256 * KIB)
#define TCP_BLOCKS	8
#define TCP_SAMPLES	9

static volatile u64 spins;

static void spin(u64 count)
{
	while (count--)
		spins++;
}

static struct sockaddr_in address_of(const char *text)
{
	struct sockaddr_in address = { AF_INET, htons(PORT) };

	check_equal(inet_pton(AF_INET, text, &address.sin_addr), 1);
	return address;
}

static int open_socket(const char *namespace, int type)
{
	int fd = open(namespace, O_RDONLY), room = 4 * MIB, on = 1;

	check_equal(setns(fd, CLONE_NEWNET), 0);
	close(fd);
	fd = socket(AF_INET, type, 0);
	check_equal(setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof(room)), 0);
	check_equal(setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)), 0);
	check_equal(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)), 0);
	return fd;
}

static int bound_socket(const char *namespace, int type, const char *local)
{
	struct sockaddr_in address = address_of(local);
	int fd = open_socket(namespace, type);

	check_equal(bind(fd, (void *)&address, sizeof(address)), 0);
	return fd;
}

static int connected_socket(const char *namespace, int type, const char *remote)
{
	struct sockaddr_in address = address_of(remote);
	int fd = open_socket(namespace, type);

	check_equal(connect(fd, (void *)&address, sizeof(address)), 0);
	return fd;
}

/* Takes the datagram if one is @awaited, and says whether nothing is left on its way. */
static bool has_finished(int sender, int receiver, bool *awaited)
{
	char data[UDP_BYTES];
	int unsent;

	if (*awaited)
		*awaited = recv(receiver, data, sizeof(data), MSG_DONTWAIT) != sizeof(data);
	check_equal(ioctl(sender, SIOCOUTQ, &unsent), 0);
	return !*awaited && !unsent;
}

/* A sample counts only if the emulated devices did all their work within the fixed wait. */
static double time_datagram(int sender, int receiver, bool really_send)
{
	static const char data[UDP_BYTES];
	double samples[SAMPLES];

	for (int taken = 0, tries = 0; taken < SAMPLES; tries++) {
		bool awaited = receiver >= 0, in_time;
		double start = now();

		check(tries < 100 * SAMPLES);
		if (really_send)
			check_equal(send(sender, data, sizeof(data), 0), sizeof(data));
		spin(WAIT_SPINS);
		in_time = has_finished(sender, receiver, &awaited);
		samples[taken] = (now() - start) * 1e9;
		taken += in_time;

		patiently("the datagram")
			if (has_finished(sender, receiver, &awaited))
				break;
		spin(WAIT_SPINS / 4);
	}
	return median(samples, SAMPLES);
}

/* What the peer spends on sending is measured alone, and taken off the cost of receiving. */
static void count_udp(const char *namespace, const char *address)
{
	int peer_to_nobody = connected_socket(PEER_NAMESPACE, SOCK_DGRAM, NOBODY);
	int peer_to_us = connected_socket(PEER_NAMESPACE, SOCK_DGRAM, address);
	int to_nobody = connected_socket(namespace, SOCK_DGRAM, NOBODY);
	int receiver = bound_socket(namespace, SOCK_DGRAM, address);

	printf("%.0f\n", time_datagram(to_nobody, -1, true) - time_datagram(to_nobody, -1, false));
	printf("%.0f\n", time_datagram(peer_to_us, receiver, true) -
			 time_datagram(peer_to_nobody, -1, true));
}

static double count_stream(int sender, int receiver)
{
	static char block[TCP_BLOCK];
	double samples[TCP_SAMPLES];

	for_each(sample, samples) {
		double start = read_meter();

		for (int i = 0; i < TCP_BLOCKS; i++) {
			check_equal(send(sender, block, TCP_BLOCK, 0), TCP_BLOCK);
			check_equal(recv(receiver, block, TCP_BLOCK, MSG_WAITALL), TCP_BLOCK);
		}
		*sample = read_meter() - start;
	}
	return median(samples, TCP_SAMPLES) / (TCP_BLOCKS * TCP_BLOCK);
}

/* A stream needs both its ends, so these figures include the peer's work. */
static void count_tcp(const char *namespace, const char *address)
{
	int listener = bound_socket(namespace, SOCK_STREAM, address), ours, peers;

	check_equal(listen(listener, 1), 0);
	peers = connected_socket(PEER_NAMESPACE, SOCK_STREAM, address);
	ours = accept(listener, NULL, NULL);
	printf("%.2f\n", count_stream(ours, peers));
	printf("%.2f\n", count_stream(peers, ours));
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "udp"))
		count_udp(argv[2], argv[3]);
	else if (argc == 4 && !strcmp(argv[1], "tcp"))
		count_tcp(argv[2], argv[3]);
	else
		fail("usage: packet_cost udp|tcp NAMESPACE ADDRESS");
	return 0;
}
