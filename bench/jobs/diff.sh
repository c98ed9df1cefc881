# shellcheck shell=bash
needs perf gprof elf
job diff-folded within 1.25 'hotsym diff big.folded perf.folded' 'hotsym top big.folded; hotsym top perf.folded'
job diff-perf within 1.25 'hotsym diff perf.data perf.data' 'hotsym top perf.data; hotsym top perf.data'
job diff-gmon within 1.25 'hotsym diff --old pg20k pg20k.gmon --new pg100k pg100k.gmon' \
    'hotsym top pg20k pg20k.gmon; hotsym top pg100k pg100k.gmon'
job diff-size within 1.25 'hotsym diff python.sym libjvm.sym' 'hotsym size python.sym --by symbol; hotsym size libjvm.sym --by symbol'
job diff-size-alike within 1.25 'hotsym diff libjvm.sym libjvm.sym' \
    'hotsym size libjvm.sym --by symbol; hotsym size libjvm.sym --by symbol'
