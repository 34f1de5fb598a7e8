/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The interface's extra unicast addresses. All of this needs the RTNL. */
#ifndef XSC_ADDRESSES_H
#define XSC_ADDRESSES_H

#include "eth.h"

int xsc_sync_addresses(struct xsc_eth *eth, bool *complete);
void xsc_withdraw_addresses(struct xsc_eth *eth);
void xsc_forget_addresses(struct xsc_eth *eth);

#endif
