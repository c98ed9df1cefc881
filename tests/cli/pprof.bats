# pprof and gperftools profiles whose samples were chosen in pprof_file.py. heavy/perf.bats has real ones.
load ../common

APP=$DATA/perf/app
STACKS='_start;main;draw 20
_start;main;parse 10
_start;main;parse;next_token 30'

stacks() {
    hotsym export --to folded "$@" 2>&1
}

@test "pprof: addresses are named through their mapping, and the last type is the default" {
    same "$(gzip -c "$DATA/perf/addresses.pb" | stacks - -e "$APP" --metric samples)" "$STACKS"
    same "$(query '[.metric, .unit, .total]' top "$DATA/perf/addresses.pb" "$APP")" '["cpu","nanoseconds",600000000]'
    same "$(query '[.rows[] | [.name, .symbol]]' top "$DATA/perf/addresses.pb")" '[["[unknown in app]",null]]'
}

@test "pprof: a profile of several batches adds up on any number of threads" {
    python3 -B "$ROOT/tests/pprof_file.py" long | gzip -1 >long.pb.gz
    for threads in 1 2; do
        same "$(HOTSYM_THREADS=$threads stacks long.pb.gz "$APP" --metric samples | cut -d ' ' -f 2 | xargs)" \
            '1000000 500000 1500000'
    done
}

@test "pprof: another build is refused" {
    sed 's/00112233445566/ff112233445566/' "$DATA/perf/addresses.pb" >other.pb
    refused 'another build' top other.pb "$APP"
}

@test "pprof: symbols, inlined calls, namesakes, threads and a stated default" {
    named=$DATA/perf/named.pb
    same "$(stacks "$named")" 'main 50
main;load [io.c];grow 400
main;load [ui.c] 16'
    same "$(figure 'load [io.c]' self top "$named" --no-inlines --metric objects)" 4
    same "$(figure 'vec.h:7 grow' self top "$named" "$named" --by line)" 800
    same "$(query .total top "$named" --thread io --metric freed)" -5
}

@test "pprof: damage is refused with its cause" {
    python3 -B "$ROOT/tests/pprof_file.py" missing >missing.pb
    refused 'refers to a location that it does not hold' top missing.pb
    head -c -3 "$DATA/perf/named.pb" >cut.pb
    refused 'cut short' top cut.pb
}

@test "gperftools: any word size and byte order" {
    python3 -B "$ROOT/tests/pprof_file.py" gperftools-32-big >big.prof
    for profile in "$DATA/perf/cpu.prof" big.prof; do
        same "$(stacks "$profile" "$APP")" "$STACKS"
    done
    same "$(hotsym top big.prof "$APP" | head -n 1)" 'big.prof: 600 ms in 60 samples'
}

@test "gperftools: a cut file says so, and a base makes up for its lost mappings" {
    head -c 150 "$DATA/perf/cpu.prof" >cut.prof
    run stacks cut.prof -e "$APP@55d0c0de0000"
    holds "$output" 'cut short after 40 samples'
    holds "$output" '_start;main;parse;next_token 30'
}

@test "gperftools: a program that is newer than its profile is not used" {
    cp "$APP" app
    LC_ALL=C sed "s|/opt/demo|$PWD|" "$DATA/perf/cpu.prof" >cpu.prof
    same "$(stacks cpu.prof)" "$STACKS"
    touch -d '1 hour ago' cpu.prof
    holds "$(stacks cpu.prof)" 'app has changed since it was profiled'
    same "$(query '[.rows[].symbol] | unique' top cpu.prof)" '[null]'
}
