# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
# The part `perf` makes perf.data, perf.script and big.pb.gz.
part_perf_forms() {
    local record='perf record -q -N -e cpu-clock'
    needs perf
    $record -F 4000 -g -o small.data -- ./sampled 0.3
    perf script -i small.data >small.script
    python3 "$gen/fold.py" <small.script | python3 "$gen/folded2pprof.py" >small.pb.gz
    $record -F 25000 -g -z -o zstd.data -- ./sampled 4
    $record -F 10000 --call-graph dwarf,4096 -o dwarf.data -- ./sampled 3
    $record -F 4000 --call-graph dwarf -o python.data -- /usr/bin/python3 -c \
        'import json; [json.loads(json.dumps([{"a": str(j)} for j in range(1000)])) for i in range(2000)]'
    $record -F 10000 -g -o many.data -- bash -c 'for i in {1..300}; do ls -lR /usr/include/linux | sort | gzip; done' >/dev/null
    python3 "$gen/repeat_perf.py" 10 <perf.data >perf-10x.data
}

part_gperftools() {
    needs perf
    python3 "$gen/script2gperftools.py" sampled <perf.script >sampled.gperftools
}

part_perf_cache() {
    needs perf
    mkdir -p cached uncached
    HOME=$PWD/cached perf record -q -e cpu-clock -g -o cached/perf.data -- ./sampled 0.1
}
