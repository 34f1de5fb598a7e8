# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
include_directories(.)
file(GLOB sources *.c assist/*.c queue/*.c)
rdma_provider(xsc ${sources})
