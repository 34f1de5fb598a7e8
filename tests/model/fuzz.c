// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A libFuzzer target. The build defines TARGET as one of the functions of hostile.c. */

#include "rig.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	TARGET(data, size);
	return 0;
}
