// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes connections, uses them and destroys them: churn COUNT. */
#include "lib/work.h"

int main(int argc, char **argv)
{
	check_equal(argc, 2);
	for (u64 left = parse_number(argv[1]); left; left--) {
		struct pair pair = new_pair((struct options){});

		check_traffic(&pair);
		post_simple(&pair, IBV_WR_RDMA_READ, 64 * KIB, 1);
		destroy_end(&pair.a);
		destroy_end(&pair.b);
	}
	return 0;
}
