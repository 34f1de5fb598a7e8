// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Follows the order in which a driver starts a function. */

#include "command.h"

enum {
	QUERY_HCA_CAP = 0x100,
	FUNCTION_RESET = 0x10c,
	QUERY_GUID = 0x113,
	ACTIVATE_HW_CONFIG = 0x114,
	QUERY_READ_FLUSH = 0x115,
	FUNCTION_RESET_LITE = 0x11c,
	CREATE_EQ = 0x301,
	ALLOC_MSIX_RES = 0x851,
};

#define OPENEULER_CAP_VERSION	4

/* What openEuler's driver always sends between QUERY_HCA_CAP and its first EQ. */
static const u16 steps[] = {
	QUERY_HCA_CAP, QUERY_READ_FLUSH, FUNCTION_RESET, FUNCTION_RESET_LITE, ALLOC_MSIX_RES,
};

/* The step that a command has to come straight after, or 0. */
static u16 step_before(u16 opcode)
{
	if (opcode == QUERY_GUID || opcode == ACTIVATE_HW_CONFIG)
		return FUNCTION_RESET;
	return opcode == CREATE_EQ ? ALLOC_MSIX_RES : 0;
}

/*
 * No other driver has run a diamond chip, or a VF with interrupts. A command counts
 * whether or not firmware has it.
 */
void start_observe(const struct request *req)
{
	struct xsc_model *fn = req->fn;
	u16 before = step_before(req->opcode);
	u32 done = fn->start_steps;

	if (req->opcode == QUERY_HCA_CAP)
		fn->start_steps = req->version == OPENEULER_CAP_VERSION;
	else if (done && done < ARRAY_SIZE(steps) && req->opcode == steps[done])
		fn->start_steps++;

	if (before && fn->set->strict && (fn->chip->diamond || is_vf(fn)) &&
	    (!done || steps[done - 1] != before))
		complain(fn, "command %#x is out of the order in which the vendor starts this chip",
			 req->opcode);
}
