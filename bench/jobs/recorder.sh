# shellcheck shell=bash disable=SC2154 # bench/run sets $root
# record_job NAME TARGET COMMAND: both tools record the same instrumented program
record_job() {
    job "$1" faster "$2" "hotsym record -o recorded.data -- $3" "uftrace record --no-libcall --no-event -d traced.data $3"
}

# read_job NAME DEPTH ROUNDS
read_job() {
    [[ $1 =~ ${ONLY:-.} ]] || return 0
    hotsym record -o recorded.data -- ./call-paths "$2" "$3" 2>/dev/null
    uftrace record --no-libcall --no-event -d traced.data ./call-paths "$2" "$3"
    job "$1" faster 2 'hotsym top recorded.data' 'uftrace report -d traced.data --no-pager'
    job "${1/top/tree}" faster 2 'hotsym tree recorded.data' 'uftrace graph -d traced.data --no-pager'
}

needs recorder
record_job record-1k 2 './calls-hooked 1000'
record_job record-1m 2.5 './calls-hooked 1000000'
record_job record-10m 2.5 './calls-hooked 10000000'
record_job record-paths-8k 2.5 './call-paths 12 1000'
record_job record-paths-130k 2 './call-paths 16 64'
record_job record-paths-once - './call-paths 19 1'
read_job recording-top-8k 12 1
read_job recording-top-130k 16 1
read_job recording-top-1m 19 1
rm -rf recorded.data{,.old} traced.data{,.old}

if [[ record-thumb-bytes =~ ${ONLY:-.} ]]; then
    arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -Os -c -o thumb.o "$root/recorder/hotsym_recorder.c"
    arm-none-eabi-size thumb.o |
        awk 'NR == 2 { printf "%-26s %9d bytes %44s  %s\n", "record-thumb-bytes", $1, "< 2048", $1 < 2048 ? "met" : "MISSED" }'
fi
