#!/usr/bin/env bats
load ../common

MAPS=$DATA/maps

@test "addresses are taken as people paste them" {
    # shellcheck disable=SC2016 # these are debuggers' words
    for spelling in 0x401044 401044 0X00401044 401044h '00000000`00401044' game+0x1044 GAME.EXE+1044 helper+0x4 \
        _helper+4 'game!helper+0x4' 0001:00000044 PC=0x401044 '[<00401044>]' '<helper+4>' '$1 = (void *) 0x401044 <x>'; do
        same "$spelling $(query '[.address, .symbol, .offset]' addr -e "$MAPS/msvc.map" "$spelling")" \
            "$spelling "'["0x401044","_helper",4]'
    done
    same "$(query .symbol addr -e "$MAPS/msvc.map" <<<'0x401000, 0x401044' | xargs)" "_main _helper"
    refused "is not an address" addr -e "$MAPS/msvc.map" "12 monkeys"
    refused "name a program or a map" addr 0x10
    refused "nosuch.map: cannot open" addr nosuch.map 0x10
}

@test "several files lie at their own bases" {
    same "$(query '[.module, .symbol]' addr -e "$MAPS/msvc.map@0x10000000" -e "$MAPS/lld-link.map@7ff600000000" \
        10001044 7ff6000010a4 401044 | tr -d '\n')" '["game","_helper"]["x64","main"][null,null]'
}

@test "an address at which two files disagree gets no name" {
    echo '00001000 00000040 T parse' >a.nm
    echo '00001010 00000040 T draw' >b.nm
    same "$(hotsym addr -e a.nm -e b.nm 1020)" "0x1020  ?? (in several files; say where each was loaded with -e FILE@BASE)"
    same "$(query .symbol addr -e a.nm -e b.nm 1004 1044 | xargs)" "parse draw"
    printf '%s\n' 0x1004 0x1020 0x1044 >samples
    holds "$(hotsym top samples -e a.nm -e b.nm 2>&1)" "in several of the given files"
}

@test "a program's own map beside it draws no warning, but a file that holds none of the samples does" {
    echo 'int main(void) { return 0; }' | gcc -xc -g -no-pie -Wl,-Map=app.map -o app -
    nm app | awk '$3 == "main" {print "0x" $1}' >samples
    same "$(query .warnings top samples app.map app)" '[]'
    holds "$(query '.warnings[]' top samples "$MAPS/sensor.map" app)" 'nothing in the profile lies in'
}

@test "an address in no symbol is unknown, with the reason" {
    run hotsym addr -e "$MAPS/iar.map" 0x80000a2 0x80000c4 0x1234 nosuch+0x4 main+0x400
    same "${lines[0]}" "0x80000a2  ?? (padding in .text)"
    same "${lines[1]}" "0x80000c4  ?? (unnamed, in .text of main.o)"
    same "${lines[2]}" "0x1234  ?? (outside iar.map)"
    holds "${lines[3]}" "no symbol or module has that name"
    holds "${lines[4]}" "has another size"
    same "$(query '[.symbol, .frames]' addr -e "$MAPS/iar.map" 0x1234)" '[null,[]]'
}

@test "an address in no section of firmware is told by its memory" {
    run hotsym addr -e "$MAPS/sensor.map" 0x80002bc 0x20001ff0 0xfffffff9
    same "${lines[0]}" "0x80002bc  ?? (the stored copy of 0x20000000 in .data)"
    same "${lines[1]}" "0x20001ff0  ?? (in RAM, but in no section)"
    holds "${lines[2]}" "returns from an exception"
}

@test "the other names of a function are those that read differently" {
    printf '00001000 00000010 T %s\n' _ZN4UartC1Ei _ZN4UartC2Ei >app.nm
    printf '00001010 00000010 T %s\n' _Z3putc _Z3puth _ZN4PortC1Ev _ZN4PortC2Ev >>app.nm
    run hotsym addr -e app.nm 1000 1010
    same "${lines[0]}" "0x1000  Uart::Uart"
    same "${lines[1]}" "0x1010  put (also put(unsigned char), Port::Port)"
}

@test "a handler that many vectors share goes by its own name in a map" {
    echo 'void Default_Handler(void) {} int main(void) { return 0; }' >app.c
    printf 'void %s(void) __attribute__((weak, alias("Default_Handler")));\n' nmi adc can spi usb >>app.c
    gcc -ffunction-sections app.c -o app -Wl,-Map=app.map
    same "$(query .symbol addr -e app.map usb)" Default_Handler
}

@test "a map without statics says what it cannot tell, and how to get a better one" {
    run --separate-stderr hotsym addr -e "$MAPS/sensor.map" 0x8000090
    same "$output" "0x8000090  checksum+0x8, or an unlisted static after it, in libcrc.a(checksum.o)"
    # shellcheck disable=SC2154 # run sets it
    holds "$stderr" -ffunction-sections
    same "$(query .uncertain addr -e "$MAPS/sensor.map" 0x8000090 0x8000030 | xargs)" "true null"
}

@test "--explain shows the steps to an answer, or to none" {
    run hotsym addr -e "$MAPS/sensor.map@0x1000" --explain 0x8001010 0x5
    holds "$output" "so the link address is 0x8000010"
    holds "$output" "in input section .text.read_sensor of main.o, 0x8000008 to 0x8000024"
    holds "$output" "the name comes from a section's name"
    holds "$output" "if it was loaded elsewhere, say where with -e FILE@BASE"
}

@test "--return names the call before an address" {
    same "$(query .symbol addr -e "$MAPS/sensor.map" --return 0x8000025)" read_sensor
    same "$(query .symbol addr -e "$MAPS/sensor.map" 0x8000024)" smooth
}

@test "a pipe is answered line by line" {
    coproc hotsym addr -e "$MAPS/sensor.map"
    local pid=$COPROC_PID questions=${COPROC[1]} answer
    for pair in 8000008=read_sensor 8000024=smooth; do
        echo "${pair%=*}" >&"$questions"
        read -r -t 20 answer <&"${COPROC[0]}"
        same "$answer" "0x${pair%=*}  ${pair#*=} in main.o"
    done
    exec {questions}>&-
    wait "$pid"
}

@test "a list of addresses is a profile" {
    same "$(query '[.rows[] | [.name, .self]]' top "$MAPS/samples.txt" "$MAPS/sensor.map")" \
        '[["checksum",58],["read_sensor",25],["smooth",9],["main",7],["[unknown in table.o]",1]]'
    same "$(figure main total top "$MAPS/stacks.csv" "$MAPS/sensor.map")" 100
    same "$(figure radio self top "$MAPS/stacks.csv" "$MAPS/sensor.map" --by thread)" 66
}

@test "a long list of stacks gives the same profile on any number of threads, however it is spaced" {
    awk 'BEGIN {
        for (i = 0; i < 60000; i++) {
            for (depth = int(rand() * 5); depth--;) printf "%#x ", 134217736 + 4 * int(rand() * 40)
            printf "%#x %d\n", 134217736 + 4 * int(rand() * 40), 1 + i % 3
        }
        print "halted"
    }' >samples
    run --separate-stderr hotsym top samples "$MAPS/sensor.map" --format json
    holds "$stderr" "skipped 1 line with no sample, starting at line 60001"
    same "$(jq .total <<<"$output")" 120000
    HOTSYM_THREADS=1 hotsym export samples "$MAPS/sensor.map" --to pprof -o plain
    sed -i 's/ /  /g' samples
    hotsym export samples "$MAPS/sensor.map" --to folded >spaced
    hotsym export plain --to folded | cmp - spaced
    for threads in 1 5; do
        HOTSYM_THREADS=$threads hotsym export samples "$MAPS/sensor.map" --to pprof -o $threads
    done
    cmp 1 5
}

@test "a list of several blocks keeps its counts and its line numbers" {
    awk 'BEGIN { for (i = 0; i < 20000; i++) printf "%s\n# %900s\n", i == 19500 ? "halted" : "0x8000008", "" }' >samples
    HOTSYM_THREADS=3 run --separate-stderr hotsym top samples "$MAPS/sensor.map" --format json
    holds "$stderr" "skipped 1 line with no sample, starting at line 39001"
    same "$(jq .total <<<"$output")" 19999
}

@test "a list of addresses keeps the functions that were inlined" {
    cat >app.c <<'END'
volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { sink = 1; sink = 2; sink = 3; }
int main(void) { sink = 0; inner(); return sink; }
END
    gcc -O1 -g app.c -o app
    read -r start size _ < <(nm -S app | grep ' main$')
    for ((i = 0; i < 0x$size; i++)); do printf '%#x\n' $((0x$start + i)); done >samples
    same "$(figure inner self top samples app)" "$(addr2line -f -e app <samples | grep -c '^inner$')"
}

@test "@auto on a long list gives what the base would" {
    for _ in {1..4}; do printf '%s\n' 0x7ff6a1b21004 0x7ff6a1b21044 0x7ff6a1b21048; done >few
    awk '{for (i = 0; i < 30000; i++) print}' few >samples
    same "$(query '[.rows[] | [.name, .self]]' top samples -e "$MAPS/msvc.map@auto")" '[["helper",240000],["main",120000]]'
}

@test "@auto says what it chose, and refuses when several bases fit" {
    printf '%s\n' 0x7ff6a1b21004 0x7ff6a1b21044 0x7ff6a1b21064 0x7ff6a1b21048 >samples
    run --separate-stderr hotsym top samples -e "$MAPS/msvc.map@auto" --format json
    holds "$stderr" "chose the base 0x7ff6a1b20000"
    same "$(jq -c '.rows[0] | [.name, .self]' <<<"$output")" '["helper",2]'
    refused "bases, such as" addr -e "$MAPS/sensor.map@auto" 0x9000010
    printf '%s\n' 0x5004 0x5ff4 0x15004 0x25004 0x35004 0x9f00 >scattered
    refused "FILE@BASE" top scattered -e "$MAPS/msvc.map@auto"
}

@test "when every address misses the file, a base is suggested" {
    holds "$(hotsym addr -e "$DATA/native/x86_64.exe" 7ff6a2b41010 2>&1)" 'write -e FILE@BASE'
    [[ $(hotsym addr -e "$DATA/native/x86_64.exe" 7ff6a2b41010 140001010 2>&1) != *@BASE* ]]
    [[ $(hotsym addr -e "$DATA/native/x86_64.exe@10000" 7ff6a2b41010 2>&1) != *@BASE* ]]
}
