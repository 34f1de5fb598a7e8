// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * failing_write N FILE TEXT: writes while the kernel's Nth allocation fails. Prints 0 if there
 * were that many, and exits with the outcome of the write.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/inject.h"

int main(int argc, char **argv)
{
	bool failed;
	int file;

	check_equal(argc, 4);
	file = open(argv[2], O_WRONLY);
	check(file >= 0);
	fail_allocation(parse_number(argv[1]));
	failed = write(file, argv[3], strlen(argv[3])) < 0;
	printf("%d\n", fail_allocation(0));
	return failed;
}
