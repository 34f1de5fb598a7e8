# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The link and its module, and the receive hash, through ethtool.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

link_shows() {
	[[ $(ethtool xsc0) =~ $1 ]]
}

test_speed_and_autonegotiation() {
	defer wait_for answers 192.0.2.2
	defer ethtool -s xsc0 autoneg on
	expect_match "$(ethtool xsc0)" '25000baseCR/.*100000baseCR4/.*Auto-negotiation: on.*Direct Attach'

	ethtool -s xsc0 speed 40000
	wait_for link_shows 'Advertised link modes: +40000baseCR4/Full.*Speed: 40000Mb/s'
	ethtool -s xsc0 autoneg off speed 25000
	wait_for link_shows 'Speed: 25000Mb/s.*Auto-negotiation: off'
	wait_for prints '25 Gb/sec (1X EDR)' cat /sys/class/infiniband/xscale_0/ports/1/rate

	expect_refusal Invalid ethtool -s xsc0 speed 400000
	expect_refusal Invalid ethtool -s xsc0 autoneg on speed 1000
	expect_refusal Invalid ethtool -s xsc0 duplex half
	link_shows 'Speed: 25000Mb/s.*Auto-negotiation: off'
}

# Each fault is cured as its reason suggests.
test_reasons_for_a_link_being_down() {
	defer wait_for answers 192.0.2.2
	defer ethtool --set-fec xsc0 encoding auto
	defer ethtool -s xsc0 autoneg on

	model_set xsc0 module=none
	wait_for link_shows 'detected: no \(No cable\)'
	expect_refusal 'No module' ethtool -m xsc0
	xsc-model xsc0 set module=copper

	ethtool -s xsc0 autoneg off speed 100000
	model_set xsc0 partner_megabits=25000
	wait_for link_shows 'detected: no \(Bad signal integrity, Unsupported rate\)'
	ethtool -s xsc0 speed 25000
	wait_for link_shows 'detected: yes'

	ethtool --set-fec xsc0 encoding rs
	model_set xsc0 partner_fec=baser
	wait_for link_shows 'detected: no \(Logical mismatch, .. FEC is not locked\)'
	ethtool --set-fec xsc0 encoding baser
	wait_for link_shows 'detected: yes'
	expect_match "$(ethtool --show-fec xsc0)" 'Configured FEC encodings: BaseR.*Active FEC encoding: BaseR'
	expect_refusal Invalid ethtool --set-fec xsc0 encoding rs baser
}

test_optics_show_temperature_and_power() {
	local kind

	defer wait_for answers 192.0.2.2
	model_set xsc0 module=copper
	model_set xsc0 module_celsius=61
	model_set xsc0 module_rx_uw=250
	for kind in sfp qsfp cmis; do
		xsc-model xsc0 set module=$kind
		ethtool -m xsc0 >shown
		grep 'Module temperature *: 61.00 degrees C' shown
		grep -E '(Rcvr|Receiver) signal .*: 0.2500 mW' shown
	done
	wait_for link_shows 'baseSR.*Port: FIBRE'
	expect_refusal 'bank 0' ethtool -m xsc0 hex on offset 128 length 8 page 0x11 bank 1
}

test_led_blinks_until_stopped() {
	local before

	before=$(on_card xsc0 port_settings led)
	background ethtool -p xsc0
	wait_for prints on on_card xsc0 port_settings led
	kill $!
	wait_for prints "$before" on_card xsc0 port_settings led
}

soak_rss_fields_and_key_steer_flows() {
	local key

	key=$(in_peer ethtool -x xsc1 | grep -E '^(..:){51}..$')
	expect_eq "$(on_card xscale_1 rss key)" "${key//:/}"

	defer in_peer ethtool -N xsc1 rx-flow-hash tcp4 sdtfn
	in_peer ethtool -N xsc1 rx-flow-hash tcp4 sd
	expect_failure grep L4 <(in_peer ethtool -n xsc1 rx-flow-hash udp4)
	expect_eq "$(receive_queues 192.0.2.2) $(receive_queues 2001:db8::2)" '1 2' queues

	defer in_peer ethtool -X xsc1 hkey "$key"
	in_peer ethtool -X xsc1 hkey "$(rss_key 00)"
	expect_eq "$(receive_queues 2001:db8::2)" 1 queues

	expect_refusal Invalid in_peer ethtool -N xsc1 rx-flow-hash tcp4 sdm
	expect_unsupported in_peer ethtool -X xsc1 hfunc crc32
	xsc-model xscale_1 set fault=fail:opcode=0x812
	expect_failure in_peer ethtool -X xsc1 hkey "$key"
	expect_match "$(in_peer ethtool -x xsc1)" "$(rss_key 00)"
}

soak_firmware_without_the_optional_commands() {
	local link=0x805+0x834+0x835+0x836+0x839+0x1228+0x1800+0x812

	defer reload_driver
	model_set xsc0 unsupported=$link+0x100a+0x100b+0x1015+0x1500+0x1501+0x1042
	reload_driver
	expect_unsupported ethtool -s xsc0 autoneg off speed 25000
	expect_unsupported ethtool --show-fec xsc0
	expect_unsupported ethtool -m xsc0
	expect_unsupported ethtool -p xsc0 1
	expect_unsupported ethtool -X xsc0 hkey "$(rss_key 01)"
	expect_failure ethtool --get-tunable xsc0 pfc-prevention-tout
	expect_unsupported set_congestion 0000:01:00.0 cnp_dscp 40
	expect_failure dcb maxrate set dev xsc0 tc-maxrate 3:1000Bps
	expect_failure dcb dcbx set dev xsc0 lld-managed ieee

	dcb dcbx set dev xsc0 host ieee
	dcb pfc show dev xsc0
	expect_match "$(devlink dev param show)" shared_doorbells
	transfer
	model_set xsc0 link=down
	wait_for link_shows 'detected: no$'
}
