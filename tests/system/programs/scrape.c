// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads every file of a counter directory, over and over, as an exporter would. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/check.h"

static unsigned int sweep(DIR *directory)
{
	unsigned int files = 0;
	struct dirent *entry;
	char text[32];

	rewinddir(directory);
	while ((entry = readdir(directory))) {
		int fd;

		if (entry->d_type != DT_REG)
			continue;
		fd = openat(dirfd(directory), entry->d_name, O_RDONLY);
		check(fd >= 0);
		check(read(fd, text, sizeof(text)) > 0);
		close(fd);
		files++;
	}
	return files;
}

int main(int argc, char **argv)
{
	double start, duration;
	DIR *directory;
	u64 files = 0;

	if (argc != 3)
		fail("usage: scrape DIRECTORY MILLISECONDS (prints nanoseconds per file)");
	directory = must(opendir(argv[1]));
	duration = parse_number(argv[2]) / 1e3;

	start = now();
	do {
		files += sweep(directory);
	} while (now() - start < duration);
	check(files);
	printf("%.0f\n", (now() - start) * 1e9 / files);
	return EXIT_SUCCESS;
}
