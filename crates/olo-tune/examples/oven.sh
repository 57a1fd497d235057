#!/bin/sh
# Tunes a simulated oven from a shell: first with `ask` and `tell`, then with `run`.
# Usage: oven.sh [PATH_TO_OLO]
set -eu
olo=${1:-olo}
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
state=$folder/oven.state

# The plant: the share of loaves that are spoilt, at a temperature and a time.
spoilt='BEGIN { print 0.02 + ((ARGV[1] - 215) / 60)^2 + ((ARGV[2] - 32) / 25)^2 }'
export LC_ALL=C

"$olo" tune init "$state" --knob celsius=150:260:180 --knob minutes=15:60 --resolution celsius=1

for _ in $(seq 30); do
    read -r id celsius minutes <<END
$("$olo" tune ask "$state" --plain)
END
    "$olo" tune tell "$state" "$id" "$(awk "$spoilt" "$celsius" "$minutes")"
done

"$olo" tune run "$state" --ticks 120 -- awk "$spoilt" '{celsius}' '{minutes}' >/dev/null
"$olo" tune status "$state"
