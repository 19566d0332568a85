#!/usr/bin/env bash
# pilot_delay.sh [MILLISECONDS]   times sweeps with the coordinator in one new network namespace and the banks in
# another, and this delay in each direction. It needs root, iproute2, iputils-ping, vde-switch and vde-wirefilter.
set -euo pipefail
hub=hanse-hub-$$
banks=hanse-banks-$$
folder=$(mktemp -d)
helpers=()
clean_up() {
  [ ${#helpers[@]} = 0 ] || kill "${helpers[@]}" 2>/dev/null || true
  wait
  ip netns delete "$hub" || true
  ip netns delete "$banks" || true
  rm -r "$folder"
}
trap clean_up EXIT

# await COMMAND...
await() {
  for _ in $(seq 100); do
    if "$@"; then return; fi
    sleep 0.1
  done
  cat "$folder/log" >&2
  exit 1
}
is_attached() { ip netns exec "$hub" grep -qsx 1 "/sys/class/net/$1/carrier"; }

ip netns add "$hub"
ip netns add "$banks"
for tap in near far; do
  ip -n "$hub" tuntap add "$tap" mode tap
  ip -n "$hub" link set "$tap" up
done

# Both programs end with their standard input, so they get one that stays open.
mkfifo "$folder/input"
ip netns exec "$hub" vde_switch --hub --tap near --sock "$folder/switch" <>"$folder/input" >>"$folder/log" 2>&1 &
helpers+=($!)
await test -S "$folder/switch/ctl"
ip netns exec "$hub" wirefilter -v "$folder/switch:tap://far" -d "${1:-50}" <>"$folder/input" >>"$folder/log" 2>&1 &
helpers+=($!)
await is_attached far

ip -n "$hub" link set far netns "$banks"
ip -n "$hub" link set lo up
ip -n "$hub" address add 10.77.0.1/30 dev near
ip -n "$banks" address add 10.77.0.2/30 dev far
ip -n "$banks" link set far up
ip netns exec "$hub" "$(dirname "$0")/pilot_figures.py" --repeats 3 delay "$banks" 10.77.0.1
