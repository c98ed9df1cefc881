# shellcheck shell=bash
needs long_traces callgrind kprofiler tenfold
report='uftrace report --no-pager -d'
job trace faster 15 'hotsym top driver.prof -e driver.map' "$report uftrace.data"
job trace-small faster - 'hotsym top driver-small.prof' "$report uftrace-small.data"
# One stream of ten times the records, whose peak memory is to be that of the baseline.
job trace-10x within 10 'cat driver.prof{,,,,,,,,,} | hotsym top - -e driver.map' 'cat driver.prof | hotsym top - -e driver.map'
job trace-tree faster 2 'hotsym tree driver.prof -e driver.map' 'uftrace graph --no-pager -d uftrace.data'
job trace-win32kprof faster 15 'hotsym as win32kprof -m driver.map driver.prof' "$report uftrace.data"
job chrome-uftrace faster 2 'hotsym top uftrace.json' 'jq empty uftrace.json'
job chrome-clang faster 2 'hotsym top regex.json' 'jq empty regex.json'
for name in small clang callers; do
    job callgrind-$name faster 20 "hotsym top $name.callgrind" "callgrind_annotate --auto=no $name.callgrind"
done
job kprofiler-10x within - 'hotsym top kprf-10x.{kPrf2,nm}' 'hotsym top kprf-large.{kPrf2,nm}'
job chrome-10x within - 'hotsym top uftrace.json' 'hotsym top uftrace-tenth.json'
job callgrind-10x within - 'hotsym top million.callgrind' 'hotsym top tenth.callgrind'
job recording-text-8x within - 'hotsym top paths-19.hex' 'hotsym top paths-16.hex'
