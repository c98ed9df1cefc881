#!/usr/bin/env bats
load ../common

MAPS=$DATA/maps

@test "every dialect of a large map names every function, on any number of threads" {
    python3 "$ROOT/bench/generators/gen_maps.py" 16000 app
    cut -d' ' -f1 app.truth >addresses
    for map in app.*; do
        [[ $map == app.truth ]] && continue
        [[ $map == app.lldmap ]] && map+=@400000
        for threads in 1 5; do
            HOTSYM_THREADS=$threads hotsym addr -e "$map" --format csv <addresses 2>messages >answers
            same "$map $(cat messages)" "$map "
            tail -n +2 answers | cut -d, -f1,4 | tr , ' ' | cmp - app.truth
        done
    done
}

@test "a map is recognised by content, also compressed, piped or in UTF-16" {
    gzip -c "$MAPS/msvc.map" >packed
    { printf '\xff\xfe' && iconv -t UTF-16LE "$MAPS/msvc.map"; } >wide
    for map in packed wide <(cat "$MAPS/msvc.map"); do
        same "$(query .symbol addr -e "$map" 401044)" _helper
    done
}

@test "maps that have line numbers give them" {
    same "$(query '.frames' addr -e "$MAPS/msvc.map" 401010)" \
        '[{"function":"main","file":"C:\\Program Files (x86)\\game\\main.c","line":11}]'
    same "$(query '.frames[0].line' addr -e "$MAPS/msvc.map" 401060)" null
    same "$(query '.frames[0].line' addr -e "$MAPS/delphi.map" 0001:000000A0)" 13
}

@test "a file that is no map names the flag that makes one" {
    echo '{"version":3,"sources":["a.js"],"mappings":"AAAA"}' >app.js.map
    refused -Wl,-Map=app.map addr -e app.js.map 0x10
    refused -Wl,-Map=app.map size app.js.map
}

@test "bare carriage returns and a lost heading are refused, not misread" {
    tr '\n' '\r' <"$MAPS/codewarrior.map" >mac.map
    refused "CR alone" addr -e mac.map 0x10
    tr '\n' '\r' <"$MAPS/samples.txt" >samples
    refused "CR alone" top samples
    tail -n +2 "$MAPS/lldmap.map" >headless.map
    refused "not a program" addr -e headless.map 0x1000
}

@test "a map that is cut short draws a warning" {
    for map in sensor gold lld-thumb mold; do
        head -c $(($(wc -c <"$MAPS/$map.map") * 3 / 4)) "$MAPS/$map.map" >cut.map
        holds "$(query .warnings size cut.map)" "cut short"
    done
}

@test "info says what a map holds" {
    run hotsym info "$MAPS/sensor.map"
    [[ $output =~ Format\ +gnu-ld-map.*Module\ +sensor.elf.*Machine\ +Arm.*Functions\ +4.*Regions\ +2.*Sound\ +yes ]]
}

@test "a static destructor is not named after the section .text.exit" {
    echo 'volatile int v; __attribute__((destructor)) static void leave(void) { v = 1; } int main(void) { return 0; }' |
        gcc -xc -O2 -no-pie -Wl,-Map=app.map -o app -
    holds "$(<app.map)" ' .text.exit '
    same "$(query .symbol addr -e app.map "$(nm app | awk '$3 == "leave" { print $1 }')")" null
}
