#!/usr/bin/env bats
# `hotsym filter` on the logs of real programs.
# shellcheck disable=SC2016 # WinDbg puts a backtick in its numbers
load ../common
load ../logs

export ASAN_OPTIONS_FOR_CRASH=symbolize=0:color=always DEBUGINFOD_URLS=''

# crash ARG...: runs a sanitized program into `log`. Some runtimes cannot cope with all of today's randomisation.
crash() {
    ASAN_OPTIONS=$ASAN_OPTIONS_FOR_CRASH TSAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0:print_stacktrace=1 \
        timeout 30 "${fixed_addresses[@]}" "$@" 2>log || true
}

fixed_addresses=(setarch -R)
setarch -R true 2>/dev/null || fixed_addresses=(env)

@test "ASan from GCC and Clang, position-independent or not, with either linker" {
    local compiler flags
    for compiler in gcc 'gcc -no-pie' clang 'clang -fuse-ld=lld -no-pie'; do
        read -r compiler flags <<<"$compiler"
        # shellcheck disable=SC2086 # several flags
        build "$compiler" app -fsanitize=address $flags
        crash ./app freed
        named --strict
        has "#0 0x[0-9a-f]+ in peek .*$(at peek)[: ].*\(.*app\+0x"
        has "#0 0x[0-9a-f]+ in load .*$(at load)[: ]"
        has "#1 0x[0-9a-f]+ in main .*$(at free)[: ]"
        has "SUMMARY.*\[peek at .*$(at peek), inlined in load"
        same "$(grep -Ev '#[0-9]|SUMMARY' named)" "$(grep -Ev '#[0-9]|SUMMARY' log)"
        same "$(grep -c warning messages)" 0
        crash ./app null
        named
        has "#0 0x[0-9a-f]+ in peek .*$(at peek)[: ]"
    done
}

@test "asan_symbolize can still read the result, and agrees with it" {
    build gcc app -fsanitize=address
    ASAN_OPTIONS_FOR_CRASH=symbolize=0 crash ./app freed
    named
    places() { grep -Eo '#[0-9]+ 0x[0-9a-f]+ in [a-z_]+ [^ ]*crash.c:[0-9]+' | sed -E 's/^#[0-9]+ //; s/ [^ ]*crash.c/ /' | sort -u; }
    same "$(places <named)" "$(asan_symbolize <log | places)"
    same "$(asan_symbolize <named | places)" "$(places <named)"
}

@test "Clang's build ID keeps a rebuilt program from naming the log" {
    build clang app -fsanitize=address -Wl,--build-id
    crash ./app freed
    cp app old
    build clang app -fsanitize=address -Wl,--build-id -O0
    named
    run ! grep -q crash.c named
    same "$(grep -c 'warning.*another build' messages)" 1
    named -e old
    has "in peek .*$(at peek)"
}

@test "UBSan and TSan from GCC and Clang" {
    local compiler
    for compiler in gcc clang; do
        build $compiler app -fsanitize=undefined
        crash ./app overflow
        named
        has "#0 0x[0-9a-f]+ in add .*$(at add)[: ]"
        build $compiler app -fsanitize=thread
        crash ./app race
        named -e app --symbol-path "$(dirname "$(gcc -print-file-name=libtsan.so.2)")"
        has "#0 main .*$(at main-race)[: ].*\(app\+0x"
        has "#0 race .*$(at race)[: ]"
        [[ $compiler == gcc ]] || has 'Location is global .* \[shared\+0x0\]' # GCC's prints no such line
        same "$(grep -c warning messages)" 0
    done
}

@test "a panic of a stripped Rust program gives no load address, and is named all the same" {
    rustc -g -C opt-level=1 "$DATA/logs/panic.rs" -o app
    strip -o shipped app
    RUST_BACKTRACE=full ./shipped 2>first || true
    RUST_BACKTRACE=full ./shipped 2>second || true
    cat first second >log
    grep -q '<unknown>' log
    named -e app
    same "$(grep -A1 -- '- panic::fail$' named | grep -c "$(at fail panic.rs):")" 2
    same "$(grep -A1 -- '- panic::main$' named | grep -c "$(at main panic.rs):")" 2
    build gcc other
    named -e other
    cmp log named
}

@test "gdb on a stripped program, alone or with its mappings" {
    local flag
    for flag in -pie -no-pie; do
        build gcc app $flag
        strip -o shipped app
        timeout 60 gdb -nx -batch -ex run -ex bt --args ./shipped null >log 2>&1 || true
        grep -q 'in ?? ()' log || skip 'this machine forbids ptrace'
        grep -q 'Error disabling address space' log && [[ $flag == -pie ]] || {
            named -e app
            has "^#0  0x[0-9a-f]+ in peek \(\) at .*$(at peek)$"
            has "^#1  0x[0-9a-f]+ in main \(\) at .*$(at main-load)$"
        }
        timeout 60 gdb -nx -batch -ex 'set disable-randomization off' -ex run -ex bt -ex 'info proc mappings' \
            --args ./shipped null >log 2>&1
        named -e app
        has "^#0  0x[0-9a-f]+ in load \(\) at .*$(at load)$"
    done
}

@test "a Cortex-M fault under qemu is named from its map alone" {
    arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -Os -g -fno-toplevel-reorder -ffunction-sections -nostdlib \
        -T "$DATA/logs/fault.ld" -Wl,-Map=fault.map "$DATA/logs/fault.c" -o fault.elf
    timeout 30 qemu-system-arm -machine mps2-an385 -nic user,restrict=on -monitor none -display none -no-reboot \
        -serial file:log -kernel fault.elf
    # LR is the address of the next function, which R0 also points to.
    same "$(sed -n 's/.*LR=\(0x[0-9a-f]*\).*/\1/p' log)" "$(sed -n 's/R0=\(0x[0-9a-f]*\).*/\1/p' log)"
    named -e fault.map --strict
    has '^HardFault: PC=0x[0-9a-f]{8} \[explode\+0x0\] LR=0x[0-9a-f]{8} \[give_up\+0x[0-9a-f]+\] xPSR=0x[0-9a-f]{8}.$'
    same "$(tail -n 1 named)" "$(tail -n 1 log)"
    named -e fault.elf
    has '\[give_up\+0x[0-9a-f]+ at .*fault.c:[0-9]+\]'
}

@test "a Go panic is left alone" {
    printf 'package main\nfunc main() { var p *int; *p = 1 }\n' >main.go
    GOCACHE=${GOCACHE:-$PWD/cache} GOTOOLCHAIN=local go build -o app main.go
    GOTRACEBACK=single ./app 2>log || true
    grep -q 'pc=0x' log
    named -e app --strict
    cmp log named
}

@test "markup finds its module by build ID alone" {
    build gcc app -Wl,--build-id
    local id address
    id=$(readelf -n app | awk '/Build ID/ {print $3}')
    address=$(printf '%#x' $((0x55e0a4c00000 + $(symbol app innocent))))
    mkdir -p ".build-id/${id:0:2}"
    mv app ".build-id/${id:0:2}/${id:2}.debug"
    printf '%s\n' "{{{module:0:app:elf:$id}}}" '{{{mmap:0x55e0a4c00000:0x5000:load:0:rx:0x0}}}' "{{{bt:0:$address}}}" >log
    named --symbol-path .
    has "\[give_up\+.*$(at give_up)\]"
}

@test "perf script of a stripped program is named as perf names the whole one" {
    printf '%s\n' 'volatile int n;' '__attribute__((noipa)) static void spin(void) { for (int i = 0; i < 99999999; i++) n++; }' \
        'int main(void) { spin(); return n == 1; }' >spin.c
    local flag option
    for flag in -pie -no-pie; do
        gcc -O0 $flag -fuse-ld=lld -Wl,--build-id spin.c -o app
        cp app shipped
        perf record -q -N -e cpu-clock:u -g -o perf.data ./shipped || skip 'this machine forbids perf_event_open'
        for option in --show-mmap-events '--show-mmap-events -G'; do
            cp app shipped
            # shellcheck disable=SC2086 # several options
            perf script -i perf.data $option >whole
            strip shipped
            # shellcheck disable=SC2086
            perf script -i perf.data $option >log
            grep -q 'unknown.*shipped' log
            named -e app
            same "$(grep -E '(spin|main)\+.*shipped' named)" "$(grep -E '(spin|main)\+.*shipped' whole)"
        done
    done
}

@test "Windows and macOS frames get their lines from a PDB and a dSYM, and a wrong UUID stops it" {
    printf '%s\n' 'volatile int n;' 'static inline __attribute__((always_inline)) void inner(void) { n++; }' \
        'void outer(void) { inner(); }' 'int main(void) { return n; }' >game.c
    clang --target=x86_64-pc-windows-msvc -O1 -g -gcodeview -c game.c -o game.obj
    lld-link /nodefaultlib /entry:main /subsystem:console /debug /opt:noref /out:game.exe game.obj
    printf 'game.exe+0x1000\n00 000000d4`1c2ff8a0 00007ff6`a1b21075 game!outer+0x0\n' >log
    named -e game.exe
    same "$(grep -c '\[inner at .*game.c:2, inlined in outer+0x0' named)" 2
    clang --target=arm64-apple-macos11 -O1 -g -c game.c -o game.o
    clang --target=arm64-apple-macos11 -fuse-ld=lld -nostdlib -Wl,-platform_version,macos,11,11 game.o -o Game
    dsymutil Game
    local uuid offset
    uuid=$(llvm-dwarfdump --uuid Game | cut -d' ' -f2)
    offset=$((0x$(llvm-nm Game | awk '$3 == "_outer" {print $1}') - 0x100000000 + 4))
    printf '0   Game  \t0x%016x 0x104a28000 + %d\n\nBinary Images:\n  0x104a28000 -  0x104a2ffff Game (*) <%s> /Applications/Game\n' \
        $((0x104a28000 + offset)) $offset "$uuid" >log
    named -e Game.dSYM
    has '\[inner at .*game.c:2, inlined in outer\+0x4 at .*game.c:3\]'
    sed -i 's/<......../<01234567/' log
    named -e Game.dSYM
    cmp log named
    holds "$(<messages)" 'its UUID is'
    printf '{"frames":[{"imageOffset":%d,"imageIndex":0}],\n"usedImages":[{"uuid":"%s","name":"Game"}]}\n' $offset "$uuid" >log
    named -e Game.dSYM
    same "$(jq -c '[.frames[] | [.symbol, .sourceLine, .inline, .imageIndex]]' named)" '[["inner",2,true,0],["outer",3,null,0]]'
}
