# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
include_directories(.)
add_definitions(-D_GNU_SOURCE)
file(GLOB sources *.c assist/*.c queue/*.c)
rdma_provider(xsc ${sources})
