#!/usr/bin/env bats
# `hotsym filter` on programs built here. tests/data/logs/spellings.txt has each spelling on its own.
# shellcheck disable=SC2154,SC2094 # bats sets $stderr, and cmp only reads
load ../common
load ../logs

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build gcc app -rdynamic
    build gcc fixed -no-pie -Wl,-Map=fixed.map
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{app,fixed,fixed.map} .
}

@test "a glibc backtrace names the caller of a function that never returns" {
    ./app give-up 2>log
    grep -q '(innocent+0x0)' log
    named
    has "^./app\(innocent\+0x0\)\[0x[0-9a-f]+\] \[give_up\+0x[0-9a-f]+ at .*$(at give_up)\]$"
    has "\[main\+0x[0-9a-f]+ at .*$(at main-give-up)\]$"
    sed -E 's/ \[[^0].*//' named | cmp - log
    STRINGS=1 ./app give-up 2>log
    named
    has "\[give_up\+.*$(at give_up)\]$"
    ./fixed give-up 2>log
    named
    has "^./fixed\[0x[0-9a-f]+\] \[give_up\+.*$(at give_up)\]$"
    named fixed.map
    has '\[give_up\+0x[0-9a-f]+\]$'
}

@test "a static program's frames are bare addresses" {
    build gcc static -static
    ./static give-up 2>log
    named -e static --strict
    has "^\[0x[0-9a-f]+\] \[give_up\+.*$(at give_up)\]$"
}

@test "the frame that a signal interrupted is exact, and shows its inlined call" {
    ./app signal 2>log
    named
    has "\[peek at .*$(at peek), inlined in load\+0x[0-9a-f]+ at .*$(at load)\]$"
    run ! grep -q 'warning' messages
}

@test "a stripped program is matched to its symbols by build ID or code, by folder, or as the only file" {
    for style in none sha1; do
        build gcc app -rdynamic -Wl,--build-id=$style
        strip -o shipped app
        ./shipped give-up 2>log
        named -e app
        has "give_up\+.*$(at give_up)"
    done
    mkdir symbols
    cp app symbols/shipped
    rm shipped
    named --symbol-path symbols
    has "give_up\+.*$(at give_up)"
    named -e app
    has "give_up\+.*$(at give_up)"
    holds "$(<messages)" 'took app for the program ./shipped'
}

@test "the summary says what stayed unnamed and why, and --strict fails on it" {
    ./app give-up 2>&1 | grep -v libc >log
    run --separate-stderr hotsym filter --strict log
    same "$status:$stderr" 0:
    run --separate-stderr hotsym filter --strict --no-search log
    same "$status:$output" "1:$(<log)"
    holds "$stderr" '4 addresses in ./app left unnamed: no symbols were found; pass the file with -e'
    strip app
    run --separate-stderr hotsym filter --strict <<<"./app(+0x$(printf %x $(($(symbol "$BATS_FILE_TMPDIR/app" race) + 1)))) [0x1000]"
    same "$status" 1
    holds "$stderr" '1 address in ./app left unnamed: no function lies there; it is stripped'
}

@test "a program without a build ID is not the one whose ID the log gives" {
    build gcc app -Wl,--build-id=none
    echo "    #0 0x1 (app+$(symbol app load)) (BuildId: 0123456789abcdef)" >log
    named -e app
    cmp named log
    holds "$(<messages)" 'its build ID is absent, not 0123456789abcdef'
    named
    cmp named log
}

@test "another build ID stops the naming of that module alone, with one warning" {
    local address
    address=$(symbol app load)
    printf '    #%d 0x1 (app+%s) (BuildId: 0123456789abcdef)\n' 0 "$address" 1 "$address" >log
    echo "    #2 0x1  (fixed+$(symbol fixed load))" >>log
    named -e app -e fixed
    same "$(head -n 2 named)" "$(head -n 2 log)"
    has '#2 0x1 in load '
    same "$(grep -c 'warning: app is another build' messages)" 1
    holds "$(<messages)" '2 addresses in app left unnamed: the symbols are from another build'
    named -e app --force
    has '#0 0x1 in load '
}

@test "a program that was built again since it wrote the log names none of it, unless it is forced" {
    ./fixed give-up 2>log
    build gcc fixed -no-pie -O0
    named
    same "$(grep fixed named)" "$(grep fixed log)"
    same "$(grep -c warning messages)" 1
    holds "$(<messages)" 'warning: ./fixed is another build than the log'"'"'s: it has no calls where'
    holds "$(<messages)" '4 addresses in ./fixed left unnamed: the symbols are from another build'
    named --force
    has '^./fixed.*\] \[[a-z_]+\+0x'
}

@test "the top frame of a sanitizer is not named from a build that its callers contradict" {
    local innocent=$(($(symbol fixed innocent))) add=$(($(symbol fixed add)))
    printf '    #%d %#x  (fixed+%#x)\n' 0 $add $add 1 $((innocent - 1)) $((innocent - 1)) >log
    named -e fixed
    has '#0 0x[0-9a-f]+ in add '
    printf '    #2 0x1  (fixed+%#x)\n' "$(symbol fixed shared)" $((add - 1)) >>log # pointers that were on the stack
    named -e fixed
    has '#0 0x[0-9a-f]+ in add '
    run ! grep -q warning messages
    printf '    #%d %#x  (fixed+%#x)\n' 0 $add $add 1 $((add + 2)) $((add + 2)) >log
    named -e fixed
    cmp log named
}

@test "frames that a signal may explain draw a warning at most" {
    local innocent=$(($(symbol fixed innocent))) add=$(($(symbol fixed add)))
    printf './fixed[%#x]\n' $((add + 3)) $innocent >log
    named
    has '\[add\+0x3 '
    same "$(<messages)" ''
    printf './fixed[%#x]\n' $((add + 3)) $((add + 4)) >log
    named
    has '\[add\+0x3 '
    holds "$(<messages)" 'warning: ./fixed is probably another build'
    printf './fixed(+%#x)[0x1000]\n' $((add + 3)) "$(symbol fixed shared)" >log # no signal explains one in data
    named
    cmp log named
    build gcc static -static
    ./static signal 2>&1 | sed 's|^|./static|' >log
    named
    has "\[peek at .*$(at peek), inlined in load"
    same "$(<messages)" ''
}

@test "wherever a signal stopped the program, that frame is no evidence, even behind a stripped trampoline" {
    echo 'static __attribute__((used)) void trampoline(void) { __asm__(".fill 16, 1, 0x90"); }' >signal.c
    gcc -shared -fPIC signal.c -o libsignal.so
    local trampoline=$(($(symbol libsignal.so trampoline) + 12)) innocent=$(($(symbol fixed innocent)))
    local add=$(($(symbol fixed add)))
    strip libsignal.so
    printf '    #%d 0x1  (%s+%#x)\n' 0 ./fixed $add 1 ./libsignal.so $trampoline 2 ./fixed $((add + 2)) >log
    named
    has '#2 0x1 in add '
    run ! grep -q warning messages
    printf '    #%d 0x1  (%s+%#x)\n' 1 ./libsignal.so $trampoline 2 ./fixed $((add + 2)) >log
    named
    has '#2 0x1 in add '
    printf '%s(+%#x)[0x1000]\n' ./fixed $innocent ./libsignal.so $trampoline ./fixed "$(symbol fixed shared)" >log
    named
    has '^./fixed.*\] \[[a-z_]+\+0x'
    run ! grep -q warning messages
}

@test "the only given file stands in for the program of each log" {
    cp app shipped
    ./shipped give-up 2>log
    rm shipped
    same "$(hotsym filter -e app log log | grep -c 'give_up+')" 2
}

@test "an oops gains its lines, and a function of another size stops the naming" {
    local size
    size=$(nm -S fixed | awk '$4 == "give_up" {sub(/^0+/, "", $2); print $2}')
    printf '[ 1.5] RIP: 0010:give_up+0x0/0x%s\n[ 1.5]  ? give_up+0x%s/0x%s [my_drv]\n' "$size" "$size" "$size" >log
    cp fixed my-drv.ko
    named -e fixed -e my-drv.ko --strict
    has "RIP: 0010:give_up\+0x0/0x$size \[give_up\+0x0 at .*crash.c:[0-9]+\]$"
    has "\[my_drv\] \[give_up\+0x$size at .*$(at give_up)\]$"
    printf 'give_up+0x0/0x%s\ngive_up+0x1/0x4000\nload+0x1/0x4000\n' "$size" >log
    named -e fixed
    cmp log named
    same "$(grep -c 'warning: fixed is another build.*give_up is not 0x4000 bytes long' messages)" 1
}

@test "to the kernel, a label inside a function ends it and starts another" {
    printf '%s\n' '.globl entry, after_frame' '.type entry, @function' 'entry: nop' nop 'after_frame: nop' nop ret \
        '.size entry, .-entry' >entry.s
    gcc -g -nostdlib -static -Wl,-e,entry entry.s -o vmlinux
    local step=$((($(symbol vmlinux after_frame) - $(symbol vmlinux entry)) / 2))
    printf ' entry+%#x/%#x\n after_frame+%#x/%#x\n' $step $((2 * step)) $step $((3 * step)) >log
    named -e vmlinux --strict
    has '^ entry.* at .*entry.s:3\]$'
    has '^ after_frame.* at .*entry.s:5\]$'
}

@test "the call trace of an oops may repeat the faulting instruction, which is no return address" {
    printf '%s\n' '.globl entry' '.type entry, @function' 'entry: nop' nop nop ret '.size entry, .-entry' >entry.s
    gcc -g -nostdlib -static -Wl,-e,entry entry.s -o vmlinux
    local size=$((0x$(nm -S vmlinux | awk '$4 == "entry" {print $2}')))
    printf "%sentry+%#x/$(printf %#x $size)%s\n" 'pc : ' $((size / 4)) '' ' ' $((size / 4)) '' ' ' $((size / 2)) '' \
        ' ' $((size / 2)) ' (P)' >log
    named -e vmlinux
    same "$(grep -o 'entry.s:[0-9]*' named | xargs)" 'entry.s:4 entry.s:4 entry.s:4 entry.s:5'
}

@test "the kernel's line about a segfault gives the mapping of the code" {
    local offset page size
    offset=$(($(symbol app load)))
    read -r page size < <(readelf -lW app | awk '$1 == "LOAD" && / E / {print $3, $5}')
    size=$(((page % 4096 + size + 4095) / 4096 * 4096)) page=$((page / 4096 * 4096))
    printf 'app[7]: segfault at 0 ip %016x sp 00007ffc00000000 error 4 in app[%x+%x]\n' \
        $((0x55e0a4c00000 + offset)) $((0x55e0a4c00000 + page)) $size >log
    printf 'app[7]: segfault at 0 ip %016x sp 00007ffc00000000 error 4 in app[%x,%x+%x] likely\n' \
        $((0x56e0a4c00000 + offset)) $offset $((0x56e0a4c00000 + page)) $size >>log
    named -e app
    same "$(grep -c 'load+0x0 at' named)" 2
}

@test "an ESP-IDF report is checked against the hash of the ELF file that follows it" {
    printf 'Backtrace: 0x%08x:0x3ffb4e10\n\nELF file SHA256: %s\n\nRebooting...\n' \
        "$(symbol fixed add)" 0123456789 "$(symbol fixed add)" "$(sha256sum fixed | cut -c1-9)" >log
    named -e fixed
    same "$(grep -n 'add+0x0' named | cut -d: -f1)" 6
    holds "$(<messages)" 'fixed is another build than the log'"'"'s: its SHA-256 starts with'
    printf 'abort() was called at PC 0x%08x on core 0\n\nELF file SHA256: 0123456789\n' "$(symbol fixed add)" >log
    named -e fixed
    cmp log named
}

@test "a chain of perf script holds file offsets, and stays a chain" {
    local address offset
    address=$(($(symbol fixed load)))
    offset=$(objdump -dF --start-address=$address --stop-address=$((address + 1)) fixed | sed -n 's/.*<load> (File Offset: 0x\(.*\)):/\1/p')
    printf 'fixed 7 1.0: 1 cpu-clock:\n\t%16s [unknown] (./fixed)\n\nfixed 7 1.1: 1 cpu-clock:\n\t%16x [unknown] (./fixed)\n\n' \
        "$offset" $((0x$offset + $(symbol fixed innocent) - address)) >log
    named
    has "$offset load\+0x0 \(./fixed\)$"
    has "$offset peek\+0x0 \(inlined\)$"
    same "$(figure innocent self top named)" 1
}

@test "folded stacks keep their addresses, unless they are to merge" {
    printf 'main;%s;%s 3\n' "$(symbol fixed innocent)" "$(symbol fixed add)" >log
    named -e fixed
    same "$(<named)" "main;give_up@$(symbol fixed innocent);add@$(symbol fixed add) 3"
    named -e fixed --merge
    same "$(<named)" 'main;give_up;add 3'
    { yes "$(symbol fixed innocent)" | head -n 500 | tr '\n' ';' && echo 'leaf 3'; } >log
    named -e fixed --merge
    same "$(tr ';' '\n' <named | grep -c '^give_up$')" 500
}

@test "a bare address that both starts a function and follows a call gets both readings" {
    printf 'at %s and %s\n' "$(symbol fixed innocent)" "$(symbol fixed add)" >log
    named -e fixed
    has "\[innocent\+0x0 at [^ ]*, or the return to give_up\+0x[0-9a-f]+ at .*$(at give_up)\] and 0x[0-9a-f]+ \[add\+0x0 at [^ ]*\]$"
}

@test "a program's own map beside it is no rival, but another program is" {
    echo 'int first(void) { return 1; } static int hidden(void) { return 2; } int main(void) { return hidden(); }' |
        gcc -xc -no-pie -Wl,-Map=two.map -o two -
    printf 'pc 0x%x\n' $((0x$(nm two | awk '$3 == "hidden" { print $1 }') + 1)) >log
    holds "$(hotsym filter -e two.map -e two log)" '[hidden+0x1'
    same "$(query .symbol addr -e two.map -e two "$(cut -d' ' -f2 log)")" hidden
    sed s/two/other/ two.map >other.map
    holds "$(hotsym filter -e other.map -e two log 2>&1)" 'several symbols fit'
}

@test "@auto finds the base of a raw backtrace" {
    RAW=1 ./app give-up 2>log
    named -e app@auto
    has "give_up\+.*$(at give_up)"
    holds "$(<messages)" 'app: chose the base 0x'
}

@test "--pattern teaches a private spelling" {
    local innocent
    innocent=$(symbol fixed innocent)
    printf 'a <<%s>> caller=%s.\nin app at %s\n<<fff>>\n' "${innocent#0x}" "${innocent#0x}" "$(symbol app add)" >log
    named -e fixed -e app --pattern '<<([0-9a-f]+)>>' --return-pattern 'caller=([0-9a-f]+)' --pattern '^in ([a-z]+) at (0x.*)$'
    has '>> \[innocent\+0x0 .* caller=[0-9a-f]+ \[give_up\+[^,]*\]\.$'
    has '^in app at 0x[0-9a-f]+ \[add\+0x0 '
    holds "$(<messages)" '1 address left unnamed'
    refused 'is not a regular expression' filter --pattern '(' log
}

@test "a live log is answered line by line, and a prompt is shown" {
    local answer
    coproc hotsym filter -e "$DATA/logs/firmware.nm"
    local id=$COPROC_PID to=${COPROC[1]} from=${COPROC[0]}
    echo 'PC=0x08001a20' >&"$to"
    read -r -t 5 answer <&"$from"
    same "$answer" 'PC=0x08001a20 [innocent+0x0]'
    printf 'uart:~$ LR=0x0800' >&"$to"
    read -r -t 5 -N 11 answer <&"$from"
    same "$answer" 'uart:~$ LR='
    printf '1a21\r' >&"$to"
    read -r -t 5 -d $'\r' answer <&"$from"
    same "$answer" '0x08001a21 [give_up+0x20]'
    printf '0 firmware 0x08001a24 0x08001000 + 2596\n' >&"$to"
    read -r -t 5 answer <&"$from" # a frame that looks for its list of images does not wait for ever
    holds "$answer" '0 firmware 0x08001a24'
    exec {to}>&-
    wait "$id"
}

@test "any bytes pass through, from files, pipes and archives" {
    { printf '\357\273\277\0\377\r\n'; cat fixed; printf '\nno line end 0x'; } >log
    hotsym filter --no-search log 2>/dev/null | cmp - log
    gzip <log | hotsym filter --no-search 2>/dev/null | cmp - log
    hotsym filter </dev/null | cmp - /dev/null
    echo 'PC=0x08001a20' | iconv -t UTF-16 >log
    same "$(hotsym filter -e "$DATA/logs/firmware.nm" log log)" $'PC=0x08001a20 [innocent+0x0]\nPC=0x08001a20 [innocent+0x0]'
    refused 'would overwrite an input' filter log -o log
    refused 'missing: cannot open' filter missing
}

@test "an endless line takes little memory, and a reader that leaves ends the run" {
    (ulimit -d 65536 && hotsym --version) &>/dev/null && ulimit -d 65536 # a sanitizer cannot start under this
    same "$(yes 'JIT_PPC_80003230 and some more text' | tr -d '\n' | hotsym filter -e "$DATA/dolphin/saved.map" | head -c 100M | wc -c)" $((100 << 20))
}

@test "names from a binary stay text, and a device that a log names is not opened" {
    printf '00001000 00000010 T a\033[2J]"b\n00001010 00000010 T c\n' >odd.nm
    echo '{"at": "0x00001004"}' >log
    named -e odd.nm
    same "$(jq -r .at named)" "0x00001004 [a/x1b[2J]'b+0x4]"
    printf '80003200 00000100 T Mtx\033[2JConcat\n' >odd.nm
    same "$(hotsym filter -e odd.nm <<<JIT_PPC_80003230)" 'JIT_PPC_Mtx\x1b[2JConcat'
    mkfifo pipe
    echo '    #0 0x1000  (./pipe+0x1000)' >log
    timeout 5 hotsym filter log | cmp - log
}
