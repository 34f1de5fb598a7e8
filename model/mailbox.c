// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The command queue: two rings, chains of blocks, and the faults that a test asks for. */

#include "command.h"

#define ENTRY_SIZE		64
#define ENTRY_TYPE		7
#define REQUEST_INLINE		32
#define RESPONSE_INLINE		56
#define BLOCK_DATA		512
#define BLOCK_SIZE		576
#define BLOCK_ALIGN		64
#define BLOCK_NEXT		560
#define BLOCK_NUMBER		568
#define BLOCK_OWNER		572

#define ERROR_FETCH		BIT(0)
#define ERROR_REQ_PID		BIT(2)
#define ERROR_RSP_CID		BIT(3)

struct command {
	TAILQ_ENTRY(command) link;
	u8 entry[ENTRY_SIZE];
	u32 instance;
	u64 due;
	/* The length of the longest chain of commands that ends with this one. */
	u64 round_trip;
	enum command_action fault;
	u8 fault_status;
	u64 fault_delay;
	/* If set, this is only a second copy of a response, which @entry holds. */
	bool echo;
};

static u32 slots_between(u32 from, u32 to)
{
	return (to - from) % COMMAND_SLOTS;
}

void mailbox_rewind(struct xsc_model *fn)
{
	struct mailbox *mb = &fn->mailbox;

	mb->request_pid = fn->set->ring_start;
	mb->request_cid = mb->request_pid;
	mb->response_pid = mb->request_pid;
	mb->response_cid = mb->request_pid;
	mb->owner = fn->set->ring_owner;
}

void mailbox_reset(struct xsc_model *fn, bool rewind)
{
	struct mailbox *mb = &fn->mailbox;
	struct command *command;

	while ((command = TAILQ_FIRST(&mb->pending))) {
		TAILQ_REMOVE(&mb->pending, command, link);
		free(command);
	}
	mb->request_base_set = false;
	mb->response_base_set = false;
	mb->vector_set = false;
	mb->doorbell = false;
	mb->errors = 0;
	mb->outstanding = 0;
	mb->lagging_until = 0;
	if (rewind)
		mailbox_rewind(fn);
}

static void command_interrupt(struct xsc_model *fn)
{
	if (fn->mailbox.vector_set)
		interrupt(fn, fn->mailbox.vector - msix_base(fn));
}

static void transport_error(struct xsc_model *fn, u32 error)
{
	fn->mailbox.errors |= error;
	command_interrupt(fn);
}

u32 mailbox_read(struct xsc_model *fn, enum reg reg)
{
	struct mailbox *mb = &fn->mailbox;

	switch (reg) {
	case REG_REQ_PID:
		return mb->request_pid;
	case REG_REQ_CID:
		return mb->request_cid;
	case REG_RSP_PID:
		return mb->response_pid;
	case REG_RSP_CID:
		return mb->response_cid;
	case REG_ERR_STS:
		return mb->errors;
	case REG_ELEMENT_SZ:
		return 6;
	default:
		complain(fn, "read of write-only register number %u", reg);
		return 0;
	}
}

static void write_base(struct xsc_model *fn, u64 *base, bool *is_set, bool high, u32 value)
{
	*base = high ? (u64)value << 32 | (u32)*base : *base >> 32 << 32 | value;
	*is_set |= !high;
	if (!high && value % PAGE_SIZE)
		complain(fn, "a command ring at %#x is not aligned to 4 KiB", value);
	fn->mailbox.instance++;
	fn->mailbox.outstanding = 0;
}

static void write_request_pid(struct xsc_model *fn, u32 value)
{
	struct mailbox *mb = &fn->mailbox;

	if (value >= COMMAND_SLOTS) {
		complain(fn, "REQ_PID %#x is not a slot", value);
		transport_error(fn, ERROR_REQ_PID);
		return;
	}
	if (slots_between(mb->request_cid, value) < slots_between(mb->request_cid, mb->request_pid))
		complain(fn, "REQ_PID moves back, or onto REQ_CID with requests waiting");
	mb->request_pid = value;
	mb->doorbell = true;
	port_wake(fn->port);
}

static void write_response_cid(struct xsc_model *fn, u32 value)
{
	struct mailbox *mb = &fn->mailbox;
	u32 waiting = slots_between(mb->response_cid, mb->response_pid);

	if (value >= COMMAND_SLOTS || slots_between(mb->response_cid, value) > waiting) {
		/* A reset may have moved the indices under a driver that is still at work. */
		if (mb->response_base_set)
			complain(fn, "RSP_CID %#x is not between the old one and RSP_PID", value);
		transport_error(fn, ERROR_RSP_CID);
		return;
	}
	mb->response_cid = value;
	if (!TAILQ_EMPTY(&mb->pending))
		port_wake(fn->port);
}

void mailbox_write(struct xsc_model *fn, enum reg reg, u32 value)
{
	struct mailbox *mb = &fn->mailbox;

	switch (reg) {
	case REG_REQ_BASE_H:
	case REG_REQ_BASE_L:
		write_base(fn, &mb->request_base, &mb->request_base_set, reg == REG_REQ_BASE_H,
			   value);
		break;
	case REG_RSP_BASE_H:
	case REG_RSP_BASE_L:
		write_base(fn, &mb->response_base, &mb->response_base_set, reg == REG_RSP_BASE_H,
			   value);
		break;
	case REG_REQ_PID:
		write_request_pid(fn, value);
		break;
	case REG_RSP_CID:
		write_response_cid(fn, value);
		break;
	case REG_ERR_STS:
		mb->errors &= ~value;
		break;
	case REG_VECTOR_ID:
		if (value - msix_base(fn) >= msix_count(fn))
			complain(fn, "VECTOR_ID %#x is not one of this function's vectors", value);
		mb->vector = value;
		mb->vector_set = true;
		break;
	case REG_DEPTH:
		if (value != COMMAND_SLOTS)
			complain(fn, "DEPTH %u is not 32", value);
		break;
	default:
		complain(fn, "write to read-only register number %u", reg);
	}
}

static void check_entry(struct xsc_model *fn, const u8 *entry)
{
	struct mailbox *mb = &fn->mailbox;
	u32 index = entry[62];

	if (entry[63] != ENTRY_TYPE || entry[61] != 0xff || get_be(entry, 4))
		complain(fn, "a request entry has a bad type, signature or reserved word");
	else if (index >= COMMAND_SLOTS)
		complain(fn, "a request has idx %u", index);
	else if (mb->outstanding & BIT(index))
		complain(fn, "idx %u is used again before its command was answered", index);
	else
		mb->outstanding |= BIT(index);
}

static void accept_command(struct xsc_model *fn, const u8 *entry)
{
	struct command *command = zalloc(sizeof(*command));
	struct probes *probes = &fn->probes;
	u16 opcode = get_be(entry + 16, 2);
	u32 in_flight;

	check_entry(fn, entry);
	memcpy(command->entry, entry, ENTRY_SIZE);
	command->instance = fn->mailbox.instance;
	command->due = fn->port->now + fn->set->firmware_latency_us * US;
	command->round_trip = probes->round_trips + 1;
	if (!probes->fault.opcode || probes->fault.opcode == opcode)
		command->fault = rule_apply(&probes->fault);
	command->fault_status = probes->fault.status;
	command->fault_delay = probes->fault.delay_ms * MS;
	if (command->due < fn->boots_until)
		command->due = fn->boots_until;
	if (command->fault == FAULT_DELAY)
		command->due += command->fault_delay;
	TAILQ_INSERT_TAIL(&fn->mailbox.pending, command, link);

	probes->recent_opcodes[probes->fetched++ % COMMAND_SLOTS] = opcode;
	in_flight = __builtin_popcount(fn->mailbox.outstanding);
	if (in_flight > probes->peak_commands)
		probes->peak_commands = in_flight;
}

static void fetch_requests(struct xsc_model *fn)
{
	struct mailbox *mb = &fn->mailbox;
	u8 entry[ENTRY_SIZE];

	mb->doorbell = false;
	while (mb->request_cid != mb->request_pid) {
		if (fn->probes.transport_error) {
			fn->probes.transport_error--;
			transport_error(fn, ERROR_FETCH);
			return;
		}
		if (!mb->request_base_set ||
		    !dma_read(fn, mb->request_base + mb->request_cid * ENTRY_SIZE, entry,
			      ENTRY_SIZE, "a request entry")) {
			transport_error(fn, ERROR_FETCH);
			return;
		}
		mb->request_cid = (mb->request_cid + 1) % COMMAND_SLOTS;
		accept_command(fn, entry);
	}
}

static bool read_block(struct xsc_model *fn, u64 address, u32 number, u8 *block)
{
	if (!address || address % BLOCK_ALIGN) {
		complain(fn, "mailbox block %u is missing or not aligned to %u", number,
			 BLOCK_ALIGN);
		return false;
	}
	if (!dma_read(fn, address, block, BLOCK_SIZE, "a mailbox block"))
		return false;
	if (get_be(block + BLOCK_NUMBER, 4) != number) {
		complain(fn, "mailbox block %u carries another block_num", number);
		return false;
	}
	return true;
}

static bool read_request(struct xsc_model *fn, const u8 *entry, u8 *in, u32 length)
{
	u64 address = get_be(entry + 8, 8);
	u8 block[BLOCK_SIZE];

	memcpy(in, entry + 16, min(length, REQUEST_INLINE));
	for (u32 done = REQUEST_INLINE, number = 0; done < length; done += BLOCK_DATA, number++) {
		if (!read_block(fn, address, number, block))
			return false;
		memcpy(in + done, block, min(length - done, BLOCK_DATA));
		address = get_be(block + BLOCK_NEXT, 8);
	}
	return true;
}

static bool write_reply(struct xsc_model *fn, const u8 *entry, const u8 *out, u32 length)
{
	u64 address = get_be(entry + 48, 8);
	const u8 filled = 1;
	u8 block[BLOCK_SIZE];

	for (u32 done = RESPONSE_INLINE, number = 0; done < length; done += BLOCK_DATA, number++) {
		if (!read_block(fn, address, number, block))
			return false;
		if (block[BLOCK_OWNER])
			complain(fn, "response block %u has a stale owner_status", number);
		dma_write(fn, address, out + done, min(length - done, BLOCK_DATA), "a reply");
		if (fn->set->mark_blocks)
			dma_write(fn, address + BLOCK_OWNER, &filled, 1, "a reply");
		address = get_be(block + BLOCK_NEXT, 8);
	}
	return true;
}

static u8 execute(struct xsc_model *fn, const struct command *command, struct request *req)
{
	u8 status = STATUS_BAD_INBUF;
	u8 *in;

	if (command->fault == FAULT_FAIL)
		return command->fault_status;
	if (fn->probes.firmware == FIRMWARE_FAIL)
		return STATUS_FAIL;
	if (req->in_length < HEADER_SIZE || req->in_length > max_request_length(fn)) {
		complain(fn, "command %#x has a request of %u bytes", req->opcode, req->in_length);
		return STATUS_BAD_INBUF;
	}
	if (req->out_length < HEADER_SIZE || req->out_length > MAX_REPLY_LENGTH) {
		complain(fn, "command %#x declares %u reply bytes", req->opcode, req->out_length);
		return STATUS_BAD_OUTBUF;
	}
	in = zalloc(req->in_length);
	req->in = in;
	if (read_request(fn, command->entry, in, req->in_length))
		status = firmware_execute(req);
	free(in);
	return status;
}

static void land_response(struct xsc_model *fn)
{
	struct mailbox *mb = &fn->mailbox;

	mb->lagging_until = 0;
	if (mb->response_base_set)
		dma_publish(fn, mb->lagging_address, mb->lagging, ENTRY_SIZE, "a response entry");
}

static void post_response(struct xsc_model *fn, const u8 *entry)
{
	struct mailbox *mb = &fn->mailbox;

	memcpy(mb->lagging, entry, ENTRY_SIZE);
	mb->lagging[63] = mb->owner << 7 | ENTRY_TYPE;
	mb->lagging_address = mb->response_base + mb->response_pid * ENTRY_SIZE;
	if (fn->set->reply_lag_us)
		mb->lagging_until = fn->port->now + fn->set->reply_lag_us * US;
	else
		land_response(fn);

	mb->response_pid = (mb->response_pid + 1) % COMMAND_SLOTS;
	mb->owner ^= !mb->response_pid;
	command_interrupt(fn);
}

static void answer(struct xsc_model *fn, const struct command *command)
{
	u8 out[MAX_REPLY_LENGTH] = {}, response[ENTRY_SIZE] = {};
	const u8 *entry = command->entry;
	struct probes *probes = &fn->probes;
	struct request req = {
		.fn = fn,
		.opcode = get_be(entry + 16, 2),
		.version = get_be(entry + 22, 2),
		.in_length = get_be(entry + 4, 4),
		.out = out,
		.out_length = get_be(entry + 56, 4),
		.reissue = command->fault == FAULT_REISSUE,
	};
	u32 length = min(req.out_length, MAX_REPLY_LENGTH);

	if (command->instance == fn->mailbox.instance && entry[62] < COMMAND_SLOTS)
		fn->mailbox.outstanding &= ~BIT(entry[62]);
	fn->sabotaged |= command->fault || probes->firmware == FIRMWARE_FAIL;
	start_observe(&req);
	if (command->fault == FAULT_DROP)
		return;
	out[0] = execute(fn, command, &req);
	if (command->fault == FAULT_LOSE)
		return;
	for (u32 i = 1; command->fault == FAULT_GARBLE && i < length; i++)
		out[i] = port_random(fn->port);
	if (command->fault != FAULT_SHORT && !write_reply(fn, entry, out, length))
		out[0] = out[0] ?: STATUS_BAD_OUTBUF;

	memcpy(response + 4, out, min(length, RESPONSE_INLINE));
	response[60] = entry[60];
	response[62] = command->fault == FAULT_BAD_INDEX ? 0xa5 : entry[62];
	probes->commands++;
	if (command->round_trip > probes->round_trips)
		probes->round_trips = command->round_trip;
	post_response(fn, response);

	if (command->fault == FAULT_REPEAT) {
		struct command *echo = zalloc(sizeof(*echo));

		memcpy(echo->entry, response, ENTRY_SIZE);
		echo->echo = true;
		echo->due = fn->port->now + command->fault_delay;
		TAILQ_INSERT_HEAD(&fn->mailbox.pending, echo, link);
	}
}

/* In reverse order, the newest command goes first and the others wait for it. */
static struct command *next_due(struct xsc_model *fn)
{
	struct command *command, *chosen = NULL;
	struct port *port = fn->port;

	TAILQ_FOREACH(command, &fn->mailbox.pending, link) {
		bool ready = command->due <= port->now;

		if (!ready)
			port_wake_at(port, command->due);
		if (!fn->set->reverse_replies && ready)
			return command;
		if (ready || (command->fault != FAULT_DELAY && !command->echo))
			chosen = ready ? command : NULL;
	}
	return chosen;
}

void mailbox_run(struct xsc_model *fn)
{
	struct mailbox *mb = &fn->mailbox;
	struct command *command;

	if (mb->doorbell)
		fetch_requests(fn);
	if (mb->lagging_until && mb->lagging_until <= fn->port->now)
		land_response(fn);

	while (fn->probes.firmware != FIRMWARE_HANG && !mb->lagging_until &&
	       slots_between(mb->response_cid, mb->response_pid) < COMMAND_SLOTS - 1 &&
	       (command = next_due(fn))) {
		TAILQ_REMOVE(&mb->pending, command, link);
		if (command->echo)
			post_response(fn, command->entry);
		else
			answer(fn, command);
		free(command);
	}
	if (mb->lagging_until)
		port_wake_at(fn->port, mb->lagging_until);
}
