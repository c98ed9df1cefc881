# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
# How often `check --max-slowdown 10%` fails on pairs of real perf recordings, of about 5,000 samples each.
part_gate() {
    local pair side
    mkdir -p gate
    gcc -O1 -fno-ipa-icf -o gate/fifths "$gen/fifths.c"
    for pair in {1..100}; do
        for side in old:100 same:100 slow:140; do
            perf record -q -N -B --no-bpf-event -e cpu-clock:u -F 20000 -o "gate/$pair.${side%:*}" gate/fifths "${side#*:}"
        done
    done
}
