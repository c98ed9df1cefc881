# Fresh recordings of real programs, against perf's and pprof's own reports.
# shellcheck disable=SC2016 # the variables of jq and Perl
load ../common

THREADS=$BATS_FILE_TMPDIR/threads
PERL='my %h; $h{$_ % 5000} .= sprintf("%d", $_) for 1 .. 600000'
PYTHON='import json; [json.loads(json.dumps([{"a": str(j)} for j in range(1000)])) for i in range(150)]'
export DEBUGINFOD_URLS=''

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    options=(-O2 -g -fno-omit-frame-pointer "$DATA/perf/threads.cpp")
    g++ "${options[@]}" -DLIBRARY -shared -fPIC -o libwork.so
    g++ "${options[@]}" -pthread -L. -lwork -Wl,-rpath,"$PWD" -o threads
}

record() {
    perf record -q -N -e cpu-clock -o probe.data true >/dev/null 2>&1 || skip 'this machine forbids perf_event_open'
    perf record -q -N -e cpu-clock -F 2000 "$@"
}

agrees() {
    python3 "$BATS_TEST_DIRNAME/perf_agrees.py" perf.data
}

# reaches FUNCTION PERCENT ARG...: at least that share of the samples have the function on their stack
reaches() {
    share=$(query "([.rows[] | select(.name == \"$1\") | .total] | add) * 100 / .total | floor" top perf.data "${@:3}")
    ((share >= $2)) || same "$1 has $share%" "at least $2%"
}

@test "frame pointers: self counts equal perf report's, and stacks reach main" {
    record -g -- perl -e "$PERL" && agrees
    record -g -- /usr/bin/python3 -c "$PYTHON" && agrees
    record -g -- "$THREADS" && agrees
    reaches sorter 90 --thread 'sort er' --focus introsort_loop
    printf 'volatile int n; void spin(void) { while (n < 50000000) n++; } int main(void) { spin(); }' | gcc -xc - -o spin
    record -g -- ./spin
    reaches main 90
}

@test "DWARF: self counts equal perf report's, and stacks reach main, through a signal handler and the vdso" {
    record --call-graph dwarf -- perl -e "$PERL" && agrees
    reaches main 95
    record --call-graph dwarf,32768 -- /usr/bin/python3 -c "$PYTHON" && agrees
    reaches Py_BytesMain 90
    record --call-graph dwarf -- "$THREADS" && agrees
    reaches main 95 --focus 'count_words|clock_gettime'
    reaches on_signal 100 --focus count_words
    reaches sorter 100 --focus sort_numbers
}

@test "a compressed recording, a pipe, and programs that a shell starts" {
    record -z -g -- sh -c "'$THREADS' & perl -e '$PERL'; wait" && agrees
    holds "$(query '[.rows[].name]' top perf.data --by thread)" '"sort er ['
    record -g -o - -- "$THREADS" >perf.data && agrees
}

@test "a folder from --threads, compressed or not" {
    record --threads -g -- "$THREADS" && agrees
    record --threads -z -g -- "$THREADS" && agrees
}

@test "perf script gives the figures of its recording, whichever fields it prints" {
    figures='[.total, ([.rows[] | select(.name | test("^(main|sorter|sort_numbers|count_words)$")) | [.name, .self, .total]] | sort)]'
    for chains in '' -g; do
        record $chains -F 500 -d --sample-cpu -k mono -- "$THREADS"
        want=$(query "$figures" top perf.data --no-inlines --metric samples)
        for fields in '' --header --ns '-F +pid,+misc,+tod' '-F +addr' '-F -time' '-F -period,-event' '-F -comm,-dso' \
            '-F ip,sym' '-F tid,ip,sym' '-F comm,ip,sym,dso' '--show-mmap-events --show-task-events'; do
            # shellcheck disable=SC2086 # it is a list
            perf script -i perf.data --no-inline $fields >text 2>/dev/null
            same "$fields $(query "$figures" top text --metric samples)" "$fields $want"
        done
    done
}

@test "AArch64: a real stack is unwound from .eh_frame or .debug_frame, or by frame pointers, with signed addresses too" {
    for options in -fomit-frame-pointer '-mbranch-protection=pac-ret' '-g -gz -fno-asynchronous-unwind-tables -fno-unwind-tables'; do
        # shellcheck disable=SC2086 # it is a list
        aarch64-linux-gnu-gcc -O2 -static $options "$DATA/perf/snapshot.c" -o snapshot
        qemu-aarch64 ./snapshot >state
        scenes=(aarch64)
        [[ $options == -g* ]] && scenes+=(aarch64_frame_pointers)
        for scene in "${scenes[@]}"; do
            python3 -B "$ROOT/tests/perf_scenes.py" "$scene" <state >perf.data
            holds "$(hotsym export perf.data snapshot --to folded)" ';main;descend;descend;sized_at_run_time;leaf '
        done
    done
}

# pprof_flat ARG...: each function's own samples, as pprof counts them
pprof_flat() {
    go tool pprof -top -sample_index=0 -nodefraction=0 "$@" 2>/dev/null | awk '$2 ~ /%$/ && $1 + 0 > 0 {print $6, $1}' | sort
}

@test "Go's CPU profile equals pprof's report" {
    cat >main.go <<'EOF'
package main

import ("os"; "runtime/pprof"; "sort"; "strconv")

func main() {
	pprof.StartCPUProfile(os.Stdout)
	defer pprof.StopCPUProfile()
	words := []string{}
	for i := 0; i < 1500000; i++ { words = append(words, strconv.Itoa(i * 7919 % 1000003)) }
	sort.Strings(words)
}
EOF
    GOCACHE=$PWD/cache go run main.go >cpu.pb.gz
    same "$(query '.rows[] | select(.self > 0) | "\(.symbol) \(.self)"' top cpu.pb.gz --metric samples | sort)" \
        "$(pprof_flat cpu.pb.gz)"
}

@test "gperftools' profile has all its samples, under their callers" {
    g++ -O2 -g "$DATA/perf/threads.cpp" -pthread -L"$BATS_FILE_TMPDIR" -lwork -Wl,-rpath,"$BATS_FILE_TMPDIR" \
        -Wl,--no-as-needed -lprofiler -o threads
    CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=1000 ./threads 2>summary
    same "$(query '[.total, .warnings]' top cpu.prof)" "[$(sed -E 's|.* = ([0-9]+)/.*|\1|' summary),[]]"
    same "$(query '.total > 0 and .total == (.rows[] | select(.name == "sorter") | .total)' top cpu.prof --focus sort_numbers)" true
}
