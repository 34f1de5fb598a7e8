// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the card makes of WQEs that are written by hand. Each completion is printed in full. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/raw.h"
#include "lib/work.h"

#define SEGMENT		16
#define CQE_BYTES	32
#define OWNER		0x80
#define SIGNALLED	2

enum { WRITE = 1, ANDES_MAD = 3, RAW = 7, DIAMOND_MAD = 30 };

struct ring {
	struct xsc_ib_geometry geometry;
	struct raw_qp qp;
	struct end peer;
	u32 posted;
};

static struct ring new_ring(void)
{
	struct ring ring = { .peer = new_end(device_b(), (struct options) {}) };
	int fd = open_raw();
	struct ibv_qp name;
	struct end self;

	ring.geometry = raw_get_context(fd).geometry;
	close(fd);
	ring.qp = new_raw_qp();
	memset(ring.qp.cqes, OWNER, RAW_BUFFER_BYTES - PAGE);

	name = (struct ibv_qp) { .qp_num = ring.qp.number };
	self = (struct end) { .device = device_a(), .qp = &name, .attr = ring.peer.attr };
	aim_at(&ring.peer, &self);
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		move_to(&ring.peer, state);
	raw_connect(ring.qp.handle, &ring.peer);
	return ring;
}

static const u8 *await_cqe(const struct ring *ring, u32 index)
{
	const u8 *cqe = ring->qp.cqes + index * ring->geometry.cqe_size;

	patiently("a completion")
		if (!(__atomic_load_n(&cqe[CQE_BYTES - 1], __ATOMIC_ACQUIRE) & OWNER))
			break;
	for (int i = 0; i < CQE_BYTES; i++)
		printf("%02x%c", cqe[i], i < CQE_BYTES - 1 ? ' ' : '\n');
	fflush(stdout);
	return cqe;
}

/* Posts a signalled WQE, with @data as its one segment unless that is empty. Returns its CQE. */
static const u8 *execute(struct ring *ring, u8 opcode, struct ibv_sge data)
{
	const struct xsc_ib_geometry *geometry = &ring->geometry;
	u32 id = ring->posted * geometry->send_segs;
	bool wide_id = geometry->generation == XSC_DIAMOND;
	const u32 words[] = {
		opcode | !!data.length << 11 | (wide_id ? 0 : id << 16),
		data.length,
		0,
		SIGNALLED | (wide_id ? id << 12 : 0),
		data.length << (geometry->generation == XSC_ANDES),
		data.lkey,
		data.addr,
		data.addr >> 32,
	};
	u32 *wqe = (u32 *)(ring->qp.wqes + (RAW_DEPTH * geometry->recv_segs + id) * SEGMENT);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		wqe[i] = htole32(words[i]);
	ring_qp(&ring->qp, XSC_DB_SEND, id + geometry->send_segs);
	return await_cqe(ring, ring->posted++);
}

static bool has_failed(const struct ring *ring, const u8 *cqe)
{
	return cqe[0] & (ring->geometry.generation == XSC_ANDES ? 0x80 : 0xff);
}

/* The vendor's sources disagree on where diamond-next has it. */
static void id_comes_back_where_we_put_it(void)
{
	struct ring ring = new_ring();

	for (u32 i = 0; i < 3; i++) {
		const u8 *cqe = execute(&ring, WRITE, (struct ibv_sge) {});
		u32 narrow = cqe[22] | cqe[23] << 8, wide = le32toh(*(const u32 *)(cqe + 24)) >> 12;

		check(!has_failed(&ring, cqe));
		check_equal(ring.geometry.generation == XSC_DIAMOND ? wide : narrow,
			    i * ring.geometry.send_segs);
	}
}

/* Ethernet and QP1 send from DMA addresses with no key. The test module tells a harmless one. */
static void frame_opcodes_do_not_skip_the_key_check(void)
{
	static const u8 opcodes[] = { RAW, ANDES_MAD, DIAMOND_MAD };
	static const u32 keys[] = { 0, 0xffffffff };
	u64 address = parse_number(must(getenv("KERNEL_ADDRESS")));

	for_each(opcode, opcodes) {
		for_each(key, keys) {
			struct ring ring = new_ring();
			const u8 *cqe;

			trying("opcode %u, key %#x", *opcode, *key);
			post_receive(&ring.peer, 0, 64, 1);
			cqe = execute(&ring, *opcode, (struct ibv_sge) { address, 64, *key });
			check(has_failed(&ring, cqe));
		}
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(id_comes_back_where_we_put_it),
		CASE(frame_opcodes_do_not_skip_the_key_check),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
