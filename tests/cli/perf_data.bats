# perf.data files whose samples were chosen; perf_scenes.py says which. heavy/perf.bats has real ones.
load ../common

APP=$DATA/perf/app
CHAINS='_start;main;draw 20
_start;main;parse 10
_start;main;parse;next_token 30'

scene() {
    python3 -B "$ROOT/tests/perf_scenes.py" "$@" >"$1.data"
}

# stacks ARG...: folded, in samples, after any messages
stacks() {
    hotsym export --to folded --metric samples "$@" 2>&1
}

@test "file and pipe forms, compressed or not, in either byte order, read alike" {
    for form in '' pipe zstd 'pipe zstd' big 'big pipe'; do
        # shellcheck disable=SC2086 # it is a list
        scene chains $form
        same "$(stacks chains.data -e "$APP")" "$CHAINS"
        same "$(gzip -c chains.data | stacks - -e "$APP")" "$CHAINS"
    done
    same "$(query '[.metric, .unit, .total]' top chains.data -e "$APP")" '["cpu-clock","nanoseconds",60000000]'
    same "$(figure parse self top chains.data chains.data -e "$APP")" 20000000
}

@test "threads have their names, and a new one starts at exec or when an id is used again" {
    same "$(query '[.rows[] | [.name, .self]]' top "$DATA/perf/chains.data" "$APP" --by thread --metric samples)" \
        '[["app [41]",40],["render 1 [42]",20]]'
    scene forked
    same "$(query '[.rows[] | [.name, .self]]' top forked.data "$APP" --by thread --metric samples)" \
        '[["app [41]",4],["other [50]",3],["app [50]",2],["again [50]",1]]'
}

@test "a child inherits the mappings, and exec ends them" {
    scene forked
    same "$(stacks forked.data "$APP")" '[unknown in unmapped memory] 3
_start;main;draw 3
_start;main;parse 4'
}

@test "deep chains that share their outer parts stay apart" {
    scene deep 2>want.folded
    same "$(stacks deep.data "$APP")" "$(stacks want.folded)"
    install -D "$APP" root/opt/demo/app # a module that is found is read while the samples still are
    for threads in 1 2 3; do
        same "$(HOTSYM_THREADS=$threads stacks deep.data --sysroot root)" "$(stacks want.folded)"
    done
}

@test "a sample sees the mappings of its time, whatever the order in the file" {
    for form in '' zstd; do
        scene remapped $form
        same "$(stacks remapped.data "$APP")" '_start;draw 5
_start;main;parse 1
_start;next_token 2'
    done
}

@test "a folder from --threads is put in order as a whole" {
    mkdir threads.data
    for form in '' zstd; do
        (cd threads.data && python3 -B "$ROOT/tests/perf_scenes.py" remapped threads $form >data)
        same "$(stacks threads.data "$APP")" '_start;draw 5
_start;main;parse 1
_start;next_token 2'
    done
    refused 'overwrite an input' top threads.data "$APP" -o threads.data/data.1
    truncate -s -8 threads.data/data.1
    holds "$(stacks threads.data "$APP")" 'cut short'
    cp threads.data/data alone
    refused 'pass the whole folder' top alone
}

@test "each event is a metric of summed periods, and the first is the default" {
    scene events
    same "$(query '[.metric, [.rows[] | select(.self > 0) | [.name, .self]]]' top events.data "$APP")" \
        '["cycles:u",[["draw",300],["parse",100]]]'
    same "$(query .total top events.data "$APP" --metric page-faults)" 14
    same "$(query .total top events.data "$APP" --metric samples)" 2
    scene group
    same "$(query '[.rows[] | [.name, .self]]' top group.data "$APP" --metric instructions)" '[["draw",860],["parse",40]]'
}

@test "one event on two kinds of core adds up" {
    scene hybrid
    same "$(query '[.metric, .total]' top hybrid.data "$APP")" '["cycles:P",414]'
    same "$(query .total top hybrid.data "$APP" --metric samples)" 4
    same "$(query .total top hybrid.data "$APP" --metric cpu_core/cycles/P)" 14
}

@test "samples without chains or periods take the event's period, and the report says what totals lack" {
    scene flat
    same "$(query '[.total, .warnings]' top flat.data "$APP")" '[21,[]]'
    holds "$(hotsym top flat.data "$APP")" 'no call chains'
    holds "$(hotsym info flat.data "$APP")" 'self cost, threads'
}

@test "the report says so if most chains lack their callers, and only then" {
    scene frameless
    holds "$(hotsym top frameless.data "$APP")" 'Most stacks lack their callers'
    [[ $(hotsym top "$DATA/perf/chains.data" "$APP") != *callers* ]]
}

@test "branch records give a stack" {
    scene branches
    same "$(stacks branches.data "$APP")" '_start;main;parse;next_token 6'
}

@test "copies of the stack are unwound, and one that is too short is counted" {
    scene dwarf
    run stacks dwarf.data "$APP"
    holds "$output" '1 of 8 stacks are deeper than perf copied'
    same "$(grep -v ^hotsym <<<"$output")" '_start;main;parse 2
_start;main;parse;next_token 5
parse;next_token 1'
}

@test "another build is refused if given and passed over if found, and perf's cache has the right one" {
    cache=.debug/.build-id/00/112233445566778899aabbccddeeff00112233
    mkdir -p root/opt/demo $cache
    python3 -c 'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().replace(b"\x88\x99\xaa\xbb", b"else"))' \
        <"$APP" >root/opt/demo/app
    refused 'another build' top "$DATA/perf/chains.data" -e root/opt/demo/app
    run stacks "$DATA/perf/chains.data" --sysroot root
    holds "$output" 'another build'
    holds "$output" '[unknown in app] 30'
    cp "$APP" "$cache/elf"
    same "$(HOME=$PWD stacks "$DATA/perf/chains.data" --sysroot root)" "$CHAINS"
}

@test "a kernel is named by its kallsyms, and never by the running one's" {
    scene kernel
    same "$(stacks kernel.data "$APP" "$DATA/perf/kallsyms")" '_start;main;draw;bpf_prog_filter 1
_start;main;draw;crypt_convert 2
_start;main;draw;do_syscall_64;schedule 4'
    same "$(query '[.rows[] | select(.module == "[kernel.kallsyms]") | .symbol]' top kernel.data "$APP")" '[null]'
    holds "$(hotsym top kernel.data "$APP")" "pass that kernel's vmlinux"
}

@test "a vmlinux or the kallsyms of another boot is moved to where the kernel was, and names no module" {
    scene kernel
    sed 's/^ffffffff9a/ffffffff81/' "$DATA/perf/kallsyms" >other-boot
    printf '.type %s, @function\n%s: .skip %s\n.size %s, %s\n' startup{,} 0x100 startup 0x100 do_exit{,} 0xf00 \
        do_exit 0xf00 do_syscall_64{,} 0x1000 do_syscall_64 0x1000 schedule{,} 0x2000 schedule 0x2000 | as -o vmlinux.o
    ld -Ttext=0xffffffff81000000 -e 0 vmlinux.o -o vmlinux
    for symbols in other-boot vmlinux; do
        same "$(stacks kernel.data "$APP" $symbols | tail -n 3)" '_start;main;draw;[unknown in dm-crypt.ko] 2
_start;main;draw;bpf_prog_filter 1
_start;main;draw;do_syscall_64;schedule 4'
    done
    scene cached_kernel
    ld -Ttext=0xffffffff81000000 -e 0 --build-id vmlinux.o -o vmlinux
    refused 'vmlinux is another build' top cached_kernel.data vmlinux
}

@test "the kallsyms in perf's cache serves, though it is of another boot" {
    scene cached_kernel
    cache=.debug/.build-id/ab/$(printf 'ab%.0s' {1..19})
    mkdir -p "$cache"
    sed 's/^ffffffff9a/ffffffff81/' "$DATA/perf/kallsyms" >"$cache/kallsyms"
    same "$(HOME=$PWD stacks cached_kernel.data "$APP")" '_start;main;draw;do_syscall_64;schedule 4'
    same "$(HOME=$PWD stacks cached_kernel.data{,} "$APP")" '_start;main;draw;do_syscall_64;schedule 8'
}

@test "the running kernel serves after a reboot has moved it" {
    [[ $(grep ' _text$' /proc/kallsyms) == f* && -r /sys/kernel/notes ]] || skip "this machine hides its kernel's addresses"
    scene rebooted
    same "$(HOME=$PWD stacks rebooted.data)" 'schedule 1'
    same "$(HOME=$PWD stacks rebooted.data{,,})" 'schedule 3'
}

@test "JIT code is named by perf-PID.map, and a guest's blocks by its own map" {
    scene jit
    mkdir -p root/tmp
    printf '7f0000000000 100 JIT_PPC_00003204\n0x7f0000000100 100 JIT_PPC_Concat_00003210\n' >root/tmp/perf-41.map
    printf '.text\n80003200 00000070 80003200 0 MtxConcat\n' >game.map
    want='JIT_PPC_00003204 3
JIT_PPC_Concat_00003210;draw 2
[unknown in perf-41.map] 1'
    same "$(stacks jit.data "$APP" --sysroot root)" "$want"
    same "$(stacks jit.data "$APP" root/tmp/perf-41.map)" "$want"
    cp root/tmp/perf-41.map saved.map
    same "$(stacks jit.data "$APP" saved.map)" "${want/perf-41/saved}"
    same "$(figure MtxConcat 'self, .total' top jit.data "$APP" --sysroot root -e game.map --metric samples | xargs)" '3 5'
    same "$(stacks jit.data --sysroot root -e game.map | grep app)" 'MtxConcat;[unknown in app] 2'
}

@test "lost samples and a cut file are reported with what is whole" {
    scene lost
    holds "$(query .warnings top lost.data "$APP")" 'lost 17 samples'
    scene chains pipe
    head -c -20 chains.data >cut.data
    same "$(query '.total' top cut.data "$APP" --metric samples)" 59
    holds "$(query .warnings top cut.data "$APP")" 'cut short'
    head -c 3000 "$DATA/perf/chains.data" >cut.data
    holds "$(query .warnings top cut.data "$APP")" 'cut short'
}

@test "a hardware trace and a damaged header are refused with the reason" {
    scene traced
    refused 'hardware trace' top traced.data
    head -c 60 "$DATA/perf/chains.data" >short.data
    refused 'short.data: truncated header' top short.data
}

@test "with no argument, perf.data is taken from the current folder" {
    cp "$DATA/perf/chains.data" perf.data
    run --separate-stderr hotsym top -e "$APP" </dev/null
    holds "$output" next_token
    # shellcheck disable=SC2154 # run sets it
    holds "$stderr" 'reading perf.data from the current folder'
}

@test "a long read shows its progress on a terminal, and nowhere else" {
    scene chains pipe
    python3 -c 'import sys; sys.stdout.buffer.write(b"\x44\0\0\0\0\0\x08\0" * 400000)' >rounds
    slowly="(cat chains.data rounds; sleep 0.7; cat rounds) | hotsym top - -e '$APP' >report"
    holds "$(python3 -c 'import pty, sys; pty.spawn(["bash", "-c", sys.argv[1]])' "$slowly" </dev/null)" ' MB '
    same "$(bash -c "$slowly" 2>&1)" ''
    holds "$(cat report)" next_token
}
