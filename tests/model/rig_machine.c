// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "rig.h"

#define MEMORY_SIZE	(64 << 20)
#define MEMORY_BASE	0x1122330000000ULL
#define NEVER		UINT64_MAX

static u8 memory[MEMORY_SIZE] __attribute__((aligned(PAGE)));
static size_t memory_used;
static struct node nodes[8];
static unsigned int node_count;
static u64 now, random_state;

void rig_fail(const char *file, int line, const char *format, ...)
{
	va_list args;

	printf("# %s:%d: ", file, line);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	for (struct node *node = nodes; node < nodes + node_count; node++)
		if (node->complaints)
			printf("\n# complaint: %s", get(node, "last_complaint"));
	puts("");
	fflush(stdout);
	abort();
}

void rig_check_eq(const char *file, int line, const char *what, u64 got, u64 wanted)
{
	if (got != wanted)
		rig_fail(file, line, "%s is %#llx, not %#llx", what, (unsigned long long)got,
			 (unsigned long long)wanted);
}

void rig_check_text(const char *file, int line, const char *got, const char *part)
{
	if (!strstr(got, part))
		rig_fail(file, line, "\"%s\" lacks \"%s\"", got, part);
}

void *dma_pages(size_t size)
{
	u8 *pages = memory + memory_used;

	memory_used += div_round_up(size, PAGE) * PAGE;
	CHECK(memory_used <= MEMORY_SIZE);
	return pages;
}

void dma_give_back(void *first)
{
	size_t kept = (u8 *)first - memory;

	memset(first, 0, memory_used - kept);
	memory_used = kept;
}

u64 bus_address(const void *pointer)
{
	return MEMORY_BASE + ((const u8 *)pointer - memory);
}

static enum xsc_model_dma dma(struct node *node, u64 address, void *buf, size_t length, bool write)
{
	u64 offset = address - MEMORY_BASE;

	if (!node->bus_master)
		return XSC_MODEL_DMA_DISABLED;
	if (offset > memory_used || length > memory_used - offset)
		return XSC_MODEL_DMA_FAULT;
	memcpy(write ? memory + offset : buf, write ? buf : memory + offset, length);
	return XSC_MODEL_DMA_DONE;
}

static enum xsc_model_dma host_read(void *node, u64 address, void *buf, size_t length)
{
	return dma(node, address, buf, length, false);
}

static enum xsc_model_dma host_write(void *node, u64 address, const void *buf, size_t length)
{
	return dma(node, address, (void *)buf, length, true);
}

static void host_interrupt(void *ctx, unsigned int entry)
{
	struct node *node = ctx;

	CHECK(entry < ARRAY_SIZE(node->interrupts));
	node->interrupts[entry]++;
}

static void host_pcie_error(void *ctx, enum xsc_model_aer severity)
{
	((struct node *)ctx)->pcie_errors |= BIT(severity);
}

static void host_log(void *ctx, const char *line)
{
	((struct node *)ctx)->complaints += !strncmp(line, "complaint: ", 11);
}

static void host_transmit(void *ctx, const u8 *frame, size_t length)
{
	struct node *sender = ctx;

	sender->frames_sent++;
	sender->last_frame_length = length;
	memcpy(sender->last_frame, frame, length);
	for (struct node *node = nodes; node < nodes + node_count; node++)
		if (node != sender && !node->is_vf)
			xsc_model_receive(node->model, frame, length);
}

static u64 host_now(void *ctx)
{
	return now;
}

static void host_run_soon(void *ctx)
{
	((struct node *)ctx)->wants_run = true;
}

static void host_run_at(void *ctx, u64 when)
{
	((struct node *)ctx)->run_at = when;
}

static const struct xsc_model_host host = {
	.dma_read = host_read,
	.dma_write = host_write,
	.interrupt = host_interrupt,
	.pcie_error = host_pcie_error,
	.log = host_log,
	.transmit = host_transmit,
	.now = host_now,
	.run_soon = host_run_soon,
	.run_at = host_run_at,
};

static struct node *new_node(void)
{
	struct node *node = &nodes[node_count++];

	*node = (struct node) {
		.mac = { 0x02, 0x11, 0x22, 0x33, 0x44, node_count },
		.bus_master = true,
		.run_at = NEVER,
	};
	node->model = xsc_model_new(&host, node);
	return node;
}

struct node *plug(const char *settings, struct node *first_port)
{
	struct node *node = new_node();
	struct xsc_model_error err;

	set(node, settings);
	CHECK(xsc_model_power_on(node->model, node->mac, first_port ? first_port->model : NULL,
				 &err));
	return node;
}

struct node *plug_vf(struct node *pf, unsigned int index)
{
	struct node *node = new_node();

	node->is_vf = true;
	xsc_model_power_on_vf(node->model, pf->model, index);
	return node;
}

void unplug_all(void)
{
	for (struct node *node = nodes; node < nodes + node_count; node++)
		CHECK_EQ(node->complaints, 0);
	while (node_count)
		xsc_model_free(nodes[--node_count].model);
	memset(memory, 0, memory_used);
	memory_used = 0;
	now = 0;
}

/* Runs the cards until they have nothing to do at the present time. */
void settle(void)
{
	for (bool again = true; again;) {
		again = false;
		for (struct node *node = nodes; node < nodes + node_count; node++) {
			if (!node->wants_run && node->run_at > now)
				continue;
			if (node->run_at <= now)
				node->run_at = NEVER;
			node->wants_run = false;
			xsc_model_run(node->model);
			again = true;
		}
	}
}

void pass_time(u64 nanoseconds)
{
	u64 end = now + nanoseconds;

	for (settle(); now < end; settle()) {
		now = end;
		for (struct node *node = nodes; node < nodes + node_count; node++)
			now = min(now, node->run_at);
	}
}

void stall_host(u64 nanoseconds)
{
	now += nanoseconds;
}

void set(struct node *node, const char *settings)
{
	struct xsc_model_error err;

	if (!xsc_model_set(node->model, "settings", settings, &err))
		rig_fail(__FILE__, __LINE__, "%s", err.text);
}

const char *get(struct node *node, const char *key)
{
	static char *value;
	struct xsc_model_error err;

	free(value);
	value = xsc_model_get(node->model, key, &err);
	CHECK(value);
	return value;
}

u64 get_value(struct node *node, const char *key)
{
	return strtoull(get(node, key), NULL, 10);
}

u64 get_counter(struct node *node, const char *name)
{
	const char *line = get(node, "counters");
	size_t length = strlen(name);

	while (strncmp(line, name, length) || line[length] != ' ') {
		line = strchr(line, '\n');
		CHECK(line++);
	}
	return strtoull(line + length, NULL, 10);
}

void expect_complaint(struct node *node, const char *part)
{
	CHECK_EQ(node->complaints, 1);
	node->complaints = 0;
	CHECK_TEXT(get(node, "last_complaint"), part);
}

void rig_seed(u64 seed)
{
	random_state = seed;
}

u32 rig_random(u32 limit)
{
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (random_state >> 32) * limit >> 32;
}
