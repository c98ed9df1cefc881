# shellcheck shell=bash
# alarms SIDE
alarms() {
    local pair status count=0
    for pair in {1..100}; do
        hotsym check "gate/$pair.old" "gate/$pair.$1" --max-slowdown 10% >/dev/null && status=0 || status=$?
        ((status < 2)) || return
        count=$((count + status))
    done
    echo $count
}

if [[ gate =~ ${ONLY:-.} ]]; then
    needs gate
    echo "gate: $(alarms same) false alarms in 100 pairs (at most 2); $(alarms slow) of 100 slowdowns caught (at least 95)"
fi
