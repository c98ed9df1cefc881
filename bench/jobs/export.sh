# shellcheck shell=bash disable=SC2154 # bench/run sets $root
needs perf stacks
job flame within 10 'hotsym export perf.folded --to svg' 'wc -l perf.folded'
job flame-10x within 10 'hotsym export big.folded --to svg' 'wc -l big.folded'
job flame-small within - 'hotsym export thousand.folded --to svg' 'wc -l thousand.folded'
job flame-unsorted within - 'hotsym export million.folded --to svg' 'wc -l million.folded'
for format in folded pprof callgrind speedscope dot; do
    job export-$format within - "hotsym export perf.folded --to $format" 'wc -l perf.folded'
done
job report-perf within - 'hotsym report perf.data' 'hotsym top perf.data'
for size in thousand tenth million; do
    job report-$size within - "hotsym report $size.folded" "hotsym top $size.folded"
done

# A million distinct stacks must give a page of at most 10 MB that is usable within a second.
if [[ page-million =~ ${ONLY:-.} ]]; then
    hotsym report million.folded -o million.html
    for _ in 1 2 3; do node "$root/web/bench/open.js" million.html; done | sort -n |
        awk -v bytes="$(wc -c <million.html)" 'NR == 2 {
            printf "%-26s %9.1f  to open %.1f MB; sort %d ms, search %d ms, zoom %d ms  %s\n", "page-million", $1,
                bytes / 1e6, $2, $3, $4, $1 <= 1000 && bytes <= 1e7 ? "met" : "MISSED"
        }'
fi
