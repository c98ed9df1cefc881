# shellcheck shell=bash
# Every command on every format of profile: the milliseconds of one run each, or - where the format lacks what the
# command needs. It finds slow paths; the other groups give the figures.
needs gprof perf_forms gperftools stacks long_traces callgrind kprofiler pc_lists dolphin_blocks recorder
commands=(top 'top --format json' 'top --by line' 'top --focus 1' graph tree 'tree --invert' 'annotate --function 12$' info
    'report -o matrix.html' 'export --to '{svg,folded,pprof,callgrind,speedscope,chrome,dot})

# milliseconds ARG...
milliseconds() {
    local start=${EPOCHREALTIME/./}
    hotsym "$@" &>/dev/null || (($? == 1)) || { printf '%7s' - && return; }
    printf '%7d' $(((${EPOCHREALTIME/./} - start) / 1000))
}

# row PROFILE [SYMBOLS]
row() {
    [[ matrix-$1 =~ ${ONLY:-.} ]] || return 0
    local command words
    hotsym top "$@" >/dev/null
    printf '%-20s' "$1"
    for command in "${commands[@]}"; do
        read -ra words <<<"$command"
        milliseconds "${words[@]}" "$@"
    done
    milliseconds diff --old "$@" --new "$@"
    milliseconds check --old "$@" --new "$@" --max-slowdown 10%
    echo
}

printf '%-20s' ''
printf '%7s' top json line focus graph tree invert annot info report svg folded pprof cgrind sscope chrome dot diff check
echo
for n in 2k 20k 100k; do row pg$n.gmon pg$n.g; done
for profile in {small,perf}.{data,script} {small,big}.pb.gz {thousand,tenth,million}.folded {small,clang}.callgrind \
    regex.json uftrace.json sampled.gperftools; do
    row "$profile"
done
for profile in driver{-small,}.prof {small,driver}.pcs driver.log; do row "$profile" driver.map; done
for size in small large 10x; do row kprf-$size.kPrf2 kprf-$size.nm; done
row guest.blocks guest.map
for depth in 10 16 19; do
    hotsym record -o depth-$depth.data -- ./call-paths $depth 1 2>/dev/null
    row depth-$depth.data
    rm depth-$depth.data
done
