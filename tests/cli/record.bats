#!/usr/bin/env bats
# `hotsym record` on programs whose calls and times are known by construction.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local build=("${RECORDED_CC:-gcc}" "${RECORDED_LEVEL:--O2}" -finstrument-functions)
    "${build[@]}" -rdynamic -pthread "$DATA/recorder/counts.c" -o counts
    "${build[@]}" -rdynamic "$DATA/recorder/virtual_clock.c" -o virtual_clock
    "${build[@]}" "$DATA/recorder/exceptions.cpp" -lstdc++ -o exceptions
    "${build[@]}" -shared -fPIC -DNAME=first "$DATA/recorder/plugin.c" -o first.so
    "${build[@]}" -shared -fPIC -DNAME=other "$DATA/recorder/plugin.c" -o other.so
    export PROGRAMS=$PWD
}

# record CASE [ARG...]
record() {
    hotsym record -- "$PROGRAMS/counts" "$@"
}

calls() {
    figure "$1" calls top "${2:-hotsym.data}"
}

# of_row FUNCTION FILTER ARG...
of_row() {
    query ".rows[] | select(.name == \"$1\") | $2" "${@:3}"
}

# Each "caller>callee:calls", in order of name.
edges() {
    # shellcheck disable=SC2016 # jq's variable
    query '.rows as $rows | [.edges[] | "\($rows[.caller].name)>\($rows[.callee].name):\(.calls)"] | sort | join(" ")' \
        graph hotsym.data
}

has_no_warning() {
    same "$(query .warnings top hotsym.data)" '[]'
}

@test "four threads of a million calls each are counted exactly, in a few kilobytes" {
    record threads
    same "$(edges)" 'main>threads:1 repeat>leaf:4000000 worker>repeat:4'
    same "$(query '[.rows[] | select(.name | startswith("worker"))] | length' top hotsym.data --by thread)" 4
    (($(stat -c %s hotsym.data) < 10000))
    has_no_warning
    holds "$(hotsym top hotsym.data)" 'wall time'
}

@test "the counts survive SIGKILL, even of hotsym itself" {
    run -137 record killed
    holds "$output" 'ended by signal 9'
    same "$(calls leaf)" 4000000
    record seven
    run -137 record killed with-parent
    same "$(echo *)" 'hotsym.data hotsym.data.old'
    same "$(calls leaf)" 4000000
    has_no_warning
}

@test "the counts survive a crash, and the open call has time but no duration" {
    ulimit -c 0
    run -139 record crash
    same "$(calls leaf)" 10
    same "$(of_row crash '[.calls, .self > 0, .total_max]' top hotsym.data)" '[1,true,null]'
    holds "$(hotsym info hotsym.data)" 'signal 11'
}

@test "with a virtual clock, every time is the one constructed" {
    hotsym record --clock system -- "$PROGRAMS/virtual_clock"
    same "$(query '.rows[] | [.name, .calls, .self, .total, .self_min, .self_max, .total_min, .total_max]' \
        top hotsym.data --sort name)" '["catcher",1,80,680,80,80,680,680]
["handler",1,50000,50000,50000,50000,50000,50000]
["interrupted",1,4000,4000,4000,4000,4000,4000]
["jumper",1,600,600,600,600,600,600]
["main",1,3,8328,3,3,8328,8328]
["recurse",3,3000,3000,1000,1000,1000,3000]
["spend",3,600,600,100,300,100,300]
["step",3,45,645,15,15,115,315]'
    holds "$(hotsym info hotsym.data)" '14.0 ns a call'
}

@test "the real clock is in nanoseconds, and waiting counts" {
    record nap
    same "$(of_row nap '.total >= 49000000 and .total < 20000000000' top hotsym.data)" true
}

@test "threads that leave through pthread_exit finish their calls" {
    record brief_threads
    same "$(of_row quitter '[.calls, .total_max != null]' top hotsym.data)" '[200,true]'
    same "$(calls leaf)" 600
}

@test "fork, vfork and exec: each call counts once, under its real caller" {
    record family
    same "$(edges)" 'family>repeat:4 main>family:1 main>seven:3 repeat>leaf:326 seven>repeat:3'
    has_no_warning
}

@test "programs that a script starts are recorded, from any folder" {
    hotsym record -- sh -c "cd / && '$PROGRAMS/counts' seven && '$PROGRAMS/counts' seven"
    same "$(calls leaf)" 14
}

@test "libraries that take each other's place keep their own names" {
    cp "$PROGRAMS"/*.so .
    record plugins ./first.so first ./other.so other ./first.so first
    same "$(edges)" \
        'first>helper [first.so]:4 main>plugins:1 other>helper [other.so]:2 plugins>first:2 plugins>other:1'
}

# build_app STYLE SOURCE: with that style of build ID
build_app() {
    gcc -xc -finstrument-functions -Wl,--build-id="$1" -o app - <<<"$2 int main(void) { return first(); }"
}

@test "a program that was rebuilt since is not used for names, with a build ID or without" {
    for styles in 'sha1 sha1' 'sha1 none' 'none none'; do
        build_app "${styles% *}" 'int first(void) { return 0; }'
        hotsym record -- ./app
        build_app "${styles#* }" 'volatile int v; int other(void) { return v + v + v + v; } int first(void) { return 0; }'
        same "$(query '[.rows[].symbol] | unique' top hotsym.data)" '[null]'
        refused 'another build' top hotsym.data -e app
        same "$(figure other calls top hotsym.data -e app --force)" 2
    done
}

@test "without a build ID, a newer program whose functions start alike is not used either" {
    build_app none 'int first(void) { return 0; } int other(void) { return 1; }'
    hotsym record -- ./app
    has_no_warning
    mkdir kept
    cp app kept
    build_app none 'int other(void) { return 1; } int first(void) { return 0; }'
    touch -d '1 minute' app kept/app
    holds "$(query '.warnings[]' top hotsym.data)" 'has changed since'
    same "$(query '[.rows[].symbol] | unique' top hotsym.data)" '[null]'
    refused 'has changed since' top hotsym.data -e app
    same "$(figure other calls top hotsym.data --force)" 1
    same "$(figure first calls top hotsym.data -e kept/app)" 1
    same "$(figure first calls top hotsym.data --symbol-path kept)" 1
}

@test "signals that arrive inside the hooks lose no call, on either stack" {
    local stack leaves signals
    for stack in '' alternate; do
        read -r leaves signals <<<"$(record storm $stack)"
        same "$(edges)" "handler>in_handler:$signals main>storm:1 storm>leaf:$leaves"
        same "$(calls handler)" "$signals"
        has_no_warning
    done
}

@test "after longjmp, also out of a handler, calls have their real callers" {
    record jumps
    same "$(edges)" 'dive>dive:300 handler>in_handler:50 jumps>after:100 jumps>dive:100 main>jumps:1'
    has_no_warning
}

@test "a handler may jump out of the middle of a hook" {
    record ambush
    same "$(edges | tr -d :0-9)" 'ambush>repeat handler>in_handler main>ambush repeat>leaf'
    same "$(calls handler)" 500
    has_no_warning
}

@test "after an exception, calls have their real callers" {
    hotsym record -- "$PROGRAMS/exceptions"
    same "$(edges)" 'main>outer:100 main>recover:50 middle>Guard::~Guard:100 middle>thrower:100 outer>middle:100'
    has_no_warning
}

@test "coroutines keep exact counts, and are warned of" {
    record coroutines
    same "$(calls leaf) $(calls yield) $(calls resume)" '1000 1000 1000'
    holds "$(query .warnings top hotsym.data)" coroutines
}

@test "calls below the deepest level are counted as lost, and recording goes on" {
    record deep
    same "$(calls dive)" $((16384 - 2))
    holds "$(query .warnings top hotsym.data)" "$((20000 - 16382)) calls lay too deep"
    holds "$(edges)" 'deep>after:1'
}

@test "a full recording accounts for every call" {
    run -0 hotsym record --limit 1 -- "$PROGRAMS/counts" wide
    [[ $output =~ ([0-9]+)\ calls\ found ]]
    same "$((BASH_REMATCH[1] + $(query '[.rows[].calls] | add' top hotsym.data)))" $((65535 + 2))
    (($(stat -c %s hotsym.data) <= 1 << 20))
}

@test "a limit on file sizes does not kill the program" {
    ulimit -f 64
    run -0 record wide
    holds "$output" 'found the recording or the disk full'
}

@test "a program that closes every descriptor is still recorded, and errno is left alone" {
    record detached
    same "$(($(calls left) + $(calls right)))" 1023
}

@test "streams and exit status pass through" {
    run --separate-stderr -42 record streams <<<'some input'
    same "$output" 'some input'
    holds "$stderr" 'to stderr'
}

@test "a signal that is sent to hotsym reaches the program" {
    mkfifo ready
    hotsym record -- "$PROGRAMS/counts" patient >ready 3>&- &
    read -r <ready
    same "$(calls patient)" 1
    kill -TERM $!
    wait $! || same $? 143
    holds "$(hotsym info hotsym.data)" 'signal 15'
}

@test "a recording can be read while it grows" {
    mkfifo ready
    hotsym record -- "$PROGRAMS/counts" spreading >ready 3>&- &
    read -r <ready
    local earlier=0 now
    while kill -0 $! 2>/dev/null; do
        now=$(calls fork_left)
        ((now >= earlier))
        earlier=$now
    done
    wait $!
    same "$(calls fork_left)" 65536
}

@test "a program that outlives its recording does not write into the next" {
    mkfifo go finished
    hotsym record -- sh -c "'$PROGRAMS/counts' seven; (read x <go; '$PROGRAMS/counts' seven; echo >finished) &" 3>&-
    hotsym record -- sh -c "'$PROGRAMS/counts' seven; echo >go; read x <finished"
    same "$(calls leaf) $(calls leaf hotsym.data.old)" '7 14'
}

@test "the earlier recording is kept as .old" {
    record seven
    record brief_threads
    record jumps
    same "$(calls leaf hotsym.data.old) $(calls after) $(echo *)" '600 100 hotsym.data hotsym.data.old'
}

@test "an uninstrumented program is told the flag, and costs no recording" {
    record seven
    record brief_threads
    run -3 hotsym record -- sh -c 'exit 3'
    holds "$output" -finstrument-functions
    same "$(calls leaf hotsym.data.old) $(calls leaf)" '7 600'
}

@test "a static program is told why it was not recorded" {
    gcc -static -finstrument-functions -xc - -o app <<<'int main(void) { return 0; }'
    run -0 hotsym record ./app
    holds "$output" 'without -static'
}

@test "hotsym finds its library in a folder with a space in its name" {
    mkdir 'my tools'
    cp "$HOTSYM" "$(dirname "$HOTSYM")/libhotsym-recorder.so" 'my tools'
    'my tools/hotsym' record -o 'my data' -- "$PROGRAMS/counts" seven
    same "$(calls leaf 'my data')" 7
    rm 'my tools'/*.so
    run -2 'my tools/hotsym' record -- "$PROGRAMS/counts" seven
    holds "$output" 'cannot find libhotsym-recorder.so'
}

@test "mistakes are refused before anything is lost" {
    cp "$PROGRAMS/counts" app
    refused 'no program' record
    refused 'write ./app' record app
    refused 'would replace' record -o app ./app
    refused 'not a regular file' record -o . ./app
    refused 'cannot go to a stream' record -o - ./app
    refused 'cannot create' record -o missing/data ./app
    refused '--limit' record --limit 5000 ./app
    same "$(echo app* hotsym*)" 'app hotsym*'
}
