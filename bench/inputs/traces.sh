# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
# The part `classic` makes driver.prof, and `trace` a recording by uftrace with as many records.
part_long_traces() {
    needs classic trace
    head -c 1600000 driver.prof >driver-small.prof
    uftrace record --no-libcall --no-event -d uftrace-small.data ./pg2k 3 0
    uftrace record --no-libcall --no-event -d uftrace-2m.data ./pg2k 25 0
    uftrace dump --chrome -d uftrace-2m.data >uftrace.json
    printf '#include <regex>\nbool f(const char *s) { return std::regex_match(s, std::regex("a.c")); }\n' >regex.cc
    clang++-19 -O1 -ftime-trace -ftime-trace-granularity=0 -c regex.cc
    rm -f gmon.out
}

part_callgrind() {
    local script='import json, re, decimal; print(json.dumps([str(decimal.Decimal(i) ** 3) for i in range(2000)]))'
    valgrind -q --tool=callgrind --callgrind-out-file=small.callgrind ls / >/dev/null
    valgrind -q --tool=callgrind --callgrind-out-file=clang.callgrind --dump-instr=yes --cache-sim=yes \
        clang-19 -cc1 -O2 -emit-obj -o /dev/null -x c - <<<'int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }'
    valgrind -q --tool=callgrind --callgrind-out-file=callers.callgrind --separate-callers=5 \
        /usr/bin/python3 -c "$script" >/dev/null
}

# Pairs of inputs, the second about ten times the first.
part_tenfold() {
    needs long_traces stacks recorder
    local size depth
    head -n $(($(wc -l <uftrace.json) / 10)) uftrace.json >uftrace-tenth.json
    for size in tenth million; do hotsym export $size.folded --to callgrind -o $size.callgrind; done
    for depth in 16 19; do
        hotsym record -o paths.data -- ./call-paths $depth 1
        basenc --base16 paths.data >paths-$depth.hex
        rm paths.data
    done
}

part_kprofiler() {
    "$gen/kprofiler_set.py" 2000 kprf-small
    "$gen/kprofiler_set.py" 50000 kprf-large
    "$gen/kprofiler_set.py" 500000 kprf-10x
}
