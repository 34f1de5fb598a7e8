// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The counters that speak of errors or congestion. Documentation/counters.rst says more. */
#include <string.h>

#include "xscstat.h"

static const struct {
	const char *name;
	const char *meaning;
} meanings[] = {
	{ "np_ecn_marked_roce_packets", "a switch on the way here is congested" },
	{ "np_cnp_sent", "this card is asking senders to slow down" },
	{ "rp_cnp_handled", "this card is slowing down for a congested path" },
	{ "rp_cnp_ignored", "asked to slow down, but congestion control is off" },
	{ "read_rsp_out_of_seq", "READ responses are lost or reordered on the way here" },
	{ "implied_nak_seq_err", "READ responses were lost and are being asked for again" },
	{ "out_of_sequence", "packets are lost or reordered on the way here" },
	{ "out_of_sequence_sr", "packets are lost or reordered on the way here" },
	{ "packet_seq_err", "packets are lost or reordered on the way to a peer" },
	{ "packet_seq_err_sr", "packets are lost or reordered on the way to a peer" },
	{ "out_of_buffer", "an application here posts receives too slowly" },
	{ "rnr_nak_retry_err", "an application on a peer posts receives too slowly" },
	{ "local_ack_timeout_err", "a peer is not answering: loss, or a dead path" },
	{ "duplicate_request", "a peer is resending what has already arrived" },
	{ "rdma_ndp_rx_trimmed_pkts", "a congested switch is cutting packets short" },
	{ "rdma_ndp_trimmed_pkts_sr", "packets that a switch cut short are being resent" },
	{ "rx_icrc_encapsulated", "packets arrive corrupted at this port" },
	{ "global_rx_icrc_encapsulated", "packets arrive corrupted at this card" },
	{ "global_req_cqe_error", "work requests are failing: see the application's log" },
	{ "global_resp_cqe_error", "receives are failing: see the application's log" },
	{ "global_cqe_msg_code_error", "the card was given an operation that it does not know" },
	{ "cnp_handled", "the rate was cut in answer to congestion" },
	{ "link_downed", "the link went down: check the cable and the switch port" },
	{ "port_rcv_errors", "frames arrive damaged, or find no buffer: see ethtool -S" },
	{ "ud_tx_dropped", "datagrams cannot be sent: is the link paused?" },
	{ "ud_rx_malformed", "a peer is sending faulty datagrams" },
	{ "ud_rx_no_qp", "datagrams arrive for a QP or an address that is not here" },
	{ "ud_rx_bad_qkey", "datagrams arrive with the wrong Q_Key" },
	{ "ud_rx_no_buffer", "an application here posts UD receives too slowly" },
	{ "ud_rx_too_long", "datagrams are longer than the receives posted for them" },
	{ "stats_query_errors", "firmware is not answering, so these figures are stale" },
};

const char *counter_meaning(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (!strcmp(meanings[i].name, name))
			return meanings[i].meaning;
	return NULL;
}
