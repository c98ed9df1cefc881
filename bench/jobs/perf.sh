# shellcheck shell=bash
needs perf_forms perf_cache gperftools
flat='--stdio --no-children -g none --max-stack 1 --no-inline -s sym'
folded='--stdio --no-children --no-inline -g folded,0,caller,count -s comm'
job perf-flat faster 2 'hotsym top perf.data' "perf report -i perf.data $flat"
for name in small zstd many perf-10x; do
    job "perf-flat-${name#perf-}" faster - "hotsym top $name.data" "perf report -i $name.data $flat"
done
# `perf record` keeps a copy of the kernel's symbols unless it is given -N. These jobs are with that copy and without.
for name in perf small zstd; do
    for cache in cached uncached; do
        job "perf-flat-$name-$cache" faster - "HOME=$PWD/$cache hotsym top $name.data" \
            "HOME=$PWD/$cache perf report -i $name.data $flat"
    done
done
job perf-folded faster 6 'hotsym export perf.data --to folded' "perf report -i perf.data $folded"
job perf-by-line within 2 'hotsym top perf.data --by line' 'hotsym top perf.data'
# The same stacks ten times over, whose peak memory is to be that of the baseline.
job perf-10x within 10 'hotsym top perf-10x.data' 'hotsym top perf.data'
for name in dwarf python; do
    job perf-unwind-$name faster 5 "hotsym export $name.data --to folded" "perf script -i $name.data --no-inline"
done
job perf-script within 6 'hotsym export perf.script --to folded' 'wc -l perf.script'
job perf-script-small within - 'hotsym export small.script --to folded' 'wc -l small.script'
job perf-script-10x within 10 'cat perf.script{,,,,,,,,,} | hotsym top -' 'cat perf.script | hotsym top -'
job gperftools within - 'hotsym top sampled.gperftools' 'wc -l sampled.gperftools'
job pprof within 3 'hotsym top big.pb.gz' 'gzip -dc big.pb.gz'
job pprof-small within - 'hotsym top small.pb.gz' 'gzip -dc small.pb.gz'
