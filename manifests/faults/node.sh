#!/usr/bin/env bash
# node.sh ACTION [CONTAINER [VALUE]]: breaks or fixes the cluster from inside a kind node.
set -euo pipefail
action=$1 container=${2-} value=${3-}
hubble=/var/run/cilium/hubble.sock

# await_agent ARGUMENTS CHECK: sets pid, once the container has such an agent for which CHECK passes.
await_agent() {
	local process words
	while ((SECONDS < 120)); do
		for process in /proc/[0-9]*; do
			if mapfile -d '' words <"$process/cmdline" && [[ ${words[*]} == "/agent $1" ]] &&
				grep -q "$container" "$process/cgroup" && "$2" "$process"; then
				pid=${process#/proc/}
				return
			fi
		done 2>/dev/null
		sleep 0.02
	done
	echo "the container $container has no process '/agent $1' that passes $2" >&2
	return 1
}

awaits_an_answer() { grep -qE '^ *[0-9]+: \S+ \S+ 02 ' "$1/net/tcp"; }

# Connections made, less those taken: a port-forward is one of each.
dials() { awk '/^Tcp: [0-9]/ { print $6 - $7 }' "$1/net/snmp"; }

has_dialled() { [[ $(dials "$1") != "$dials_before" ]]; }

case $action in
hide-hubble)
	mv "$hubble" "$hubble.hidden"
	;;
restore-hubble)
	[[ -e $hubble ]] || mv "$hubble.hidden" "$hubble"
	;;
cut-busy-hubble)
	# Hubble is subscribed to before any probe is sent.
	await_agent listen true
	dials_before=$(dials "/proc/$pid")
	await_agent listen has_dialled
	mv "$hubble" "$hubble.hidden"
	# The value is the port on which the node's agent relays it.
	ss --kill --tcp state established sport = ":$value"
	;;
kill-dialling-agent)
	await_agent listen awaits_an_answer
	kill -KILL "$pid"
	;;
reserve-ports-below)
	await_agent listen true
	nsenter --target "$pid" --net tee /proc/sys/net/ipv4/ip_unprivileged_port_start <<<"$value"
	;;
*)
	echo "unknown action $action" >&2
	exit 2
	;;
esac
