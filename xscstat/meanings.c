// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The counters that speak of errors or congestion. Documentation/counters.rst says more.
 * A meaning has at most 41 characters, so that --watch fits 80 columns.
 */
#include <string.h>

#include "xscstat.h"

#define CHECK_PFC	"check that RoCE's priority has PFC at every hop, and look for discards"
#define POST_RECEIVES	"have it post more receives"
#define READ_LOG	"look up the status of the completion in the application's log"
#define FIND_DAMAGE	"replace the cable if rx_fcs_errors rises too, or else suspect a switch"
#define FIND_SENDER	"find the sender, which is faulty or hostile"

static const struct meaning meanings[] = {
	{ "np_ecn_marked_roce_packets", "a switch on the way here is congested", NULL },
	{ "np_cnp_sent", "this card is asking senders to slow down", NULL },
	{ "rp_cnp_handled", "this card is slowing down for congestion", NULL },
	{ "cnp_handled", "the rate was cut in answer to congestion", NULL },
	{ "rdma_ndp_rx_trimmed_pkts", "a congested switch is trimming packets", NULL },
	{ "rdma_ndp_trimmed_pkts_sr", "trimmed packets are being resent", NULL },
	{ "out_of_sequence_sr", "packets are lost or sprayed on the way in", NULL },
	{ "packet_seq_err_sr", "packets to a peer are lost or sprayed", NULL },
	{ "qp_late_samples", "qp_bytes may have missed some traffic", NULL },

	{ "rp_cnp_ignored", "requests to slow down are being ignored",
	  "turn on the devlink parameter dcqcn_rp_enable" },
	{ "read_rsp_out_of_seq", "READ responses are lost or reordered", CHECK_PFC },
	{ "implied_nak_seq_err", "READ responses were lost", CHECK_PFC },
	{ "out_of_sequence", "incoming packets are lost or reordered", CHECK_PFC },
	{ "packet_seq_err", "outgoing packets are lost or reordered", CHECK_PFC },
	{ "duplicate_request", "a peer resends what has already arrived", CHECK_PFC },
	{ "local_ack_timeout_err", "a peer is not answering",
	  "check that the peer is up, and that every hop takes the MTU" },
	{ "out_of_buffer", "an application here is short of receives", POST_RECEIVES },
	{ "rnr_nak_retry_err", "a peer's application is short of receives", POST_RECEIVES },
	{ "rx_icrc_encapsulated", "packets arrive corrupted at this port", FIND_DAMAGE },
	{ "global_rx_icrc_encapsulated", "packets arrive corrupted at this card", FIND_DAMAGE },
	{ "global_req_cqe_error", "work requests are failing", READ_LOG },
	{ "global_resp_cqe_error", "receives are failing", READ_LOG },
	{ "global_cqe_msg_code_error", "the card was given an unknown operation",
	  "look for an application that overwrites its queues" },

	{ "link_down_cnt", "the link went down", "check the cable, and the switch's log" },
	{ "rx_fcs_errors", "frames arrive damaged",
	  "clean or replace the cable or the optics, and match the switch's FEC" },
	{ "rx_discards", "frames are dropped for want of a buffer",
	  "turn on PFC for their priority, here and on the switch" },
	{ "rx_out_of_buffer", "Ethernet frames find a receive ring empty",
	  "enlarge the rings with ethtool -G" },
	{ "tx_pause_storm_triggered", "the card paused the switch for too long",
	  "look for PCIe errors in the kernel log" },

	{ "ud_tx_dropped", "datagrams cannot be sent",
	  "look for pauses in ethtool -S, and at the kernel log" },
	{ "ud_rx_malformed", "a peer is sending faulty datagrams", FIND_SENDER },
	{ "ud_rx_no_qp", "datagrams arrive for no QP or address",
	  "stop the sender, unless a job is just starting or ending" },
	{ "ud_rx_bad_qkey", "datagrams arrive with the wrong Q_Key", "give both ends one Q_Key" },
	{ "ud_rx_no_buffer", "a UD application is short of receives", POST_RECEIVES },
	{ "ud_rx_too_long", "datagrams are longer than their receives",
	  "post receives with 40 bytes for the GRH besides the payload" },
	{ "ud_rx_overload", "datagrams arrive too fast to be delivered",
	  "slow the senders, or move their bulk data to RC" },
	{ "ud_rx_ring_full", "a flood of datagrams may delay rdma_cm",
	  "slow the senders, and leave a CPU free of real-time tasks" },
	{ "stats_query_errors", "firmware fails, so the figures are stale",
	  "read the kernel log, and reload the function with devlink if it lasts" },
};

const struct meaning *counter_meaning(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (!strcmp(meanings[i].name, name))
			return &meanings[i];
	return NULL;
}
