# shellcheck shell=bash disable=SC2154 # bench/run sets root
# The programs of examples/library, against the shared library.
needs elf gprof perf classic
for example in resolve hottest; do
    gcc -O2 -I"$root/include" -o $example "$root/examples/library/$example.c" "${HOTSYM%/*}/libhotsym.so" -Wl,-rpath,"${HOTSYM%/*}"
done
job library-names faster 2 './resolve libjvm.sym <libjvm.1m' 'llvm-symbolizer-19 --no-inlines --obj=libjvm.sym <libjvm.1m'
for n in 1 10k 1m; do
    job library-lines-$n faster 2 "./resolve libjvm <libjvm.$n" "llvm-symbolizer-19 -a --obj=libjvm <libjvm.$n"
done
for n in 2k 100k; do
    job library-gmon-$n faster 2 "./hottest pg$n.gmon pg$n.g" "gprof -b -p pg$n.g pg$n.gmon"
done
job library-perf faster 2 './hottest perf.data' \
    'perf report -i perf.data --stdio --no-children -g none --max-stack 1 --no-inline -s sym'
job library-trace within - './hottest driver.prof driver.map' 'hotsym top driver.prof driver.map'
job library-report within - 'REPORT=report.html ./hottest perf.data' 'hotsym report perf.data -o report.html'
