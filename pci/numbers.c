// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Tracks the object numbers that firmware has given out. A number that it gives
 * twice is refused, since any command with it would act on the first holder's
 * object.
 */
#include "function.h"

/*
 * Making a queue hands its ring to the card, which may have put it in place of
 * the first holder's. Only a reset takes it back. A PD or a key is just a name
 * at this point, and can be done without.
 */
static const struct {
	const char *message;
	bool needs_reset;
} xsc_repeats[XSC_OBJECT_KINDS] = {
	[XSC_OBJECT_EQ] = { "firmware gave out an EQ number twice", true },
	[XSC_OBJECT_CQ] = { "firmware gave out a CQ number twice", true },
	[XSC_OBJECT_QP] = { "firmware gave out a QP number twice", true },
	[XSC_OBJECT_PD] = { "firmware gave out a PD number twice" },
	[XSC_OBJECT_KEY] = { "firmware gave out a key index twice" },
};

static int xsc_pci_refuse_duplicate(struct xsc_function *fn,
				    enum xsc_object_kind kind)
{
	if (xsc_repeats[kind].needs_reset)
		xsc_fail(&fn->xdev, xsc_repeats[kind].message);
	else
		dev_warn_ratelimited(xsc_dev(fn), "%s\n",
				     xsc_repeats[kind].message);
	return -EIO;
}

/*
 * Claims all of them or none. After -ENOMEM the objects are the caller's to
 * destroy. After -EIO they are not: one of the numbers is somebody else's.
 */
int xsc_claim_numbers(struct xsc_device *xdev, enum xsc_object_kind kind,
		      u32 first, u32 count)
{
	struct xsc_function *fn = xsc_function_of(xdev);
	struct ida *in_use = &fn->numbers[kind];

	if (ida_find_first_range(in_use, first, first + count - 1) >= 0)
		return xsc_pci_refuse_duplicate(fn, kind);

	for (u32 number = first; number < first + count; number++) {
		int ret = ida_alloc_range(in_use, number, number, GFP_KERNEL);

		if (ret >= 0)
			continue;
		while (number > first)
			ida_free(in_use, --number);
		if (ret == -ENOMEM)
			return ret;
		return xsc_pci_refuse_duplicate(fn, kind);
	}
	return 0;
}
EXPORT_SYMBOL_GPL(xsc_claim_numbers);

/* Call before destroying the object, after which its number can be reused. */
void xsc_disclaim_number(struct xsc_device *xdev, enum xsc_object_kind kind,
			 u32 number)
{
	ida_free(&xsc_function_of(xdev)->numbers[kind], number);
}
EXPORT_SYMBOL_GPL(xsc_disclaim_number);

bool xsc_holds_number(struct xsc_device *xdev, enum xsc_object_kind kind,
		      u32 number)
{
	return ida_exists(&xsc_function_of(xdev)->numbers[kind], number);
}
EXPORT_SYMBOL_GPL(xsc_holds_number);

void xsc_pci_forget_numbers(struct xsc_function *fn)
{
	for (int kind = 0; kind < XSC_OBJECT_KINDS; kind++)
		ida_destroy(&fn->numbers[kind]);
}
