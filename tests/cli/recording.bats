#!/usr/bin/env bats
# Reading recordings: the permanent files of version 1, and dumps from a serial line.
load ../common

V1=$DATA/recorder/version1
FIGURES='.rows[] | [.name, .calls, .self, .total, .self_min, .self_max, .total_min, .total_max]'

# is_scripted ARG...: the figures are those that scripted.c constructs
is_scripted() {
    same "$(query "$FIGURES" top --sort name "$@")" '["handler",1,40,540,40,40,540,540]
["run",1,77,90122,77,77,90122,90122]
["spend",4,90500,90500,500,60000,500,60000]
["step",3,45,90045,15,15,10015,60015]'
}

# poke FILE OFFSET BYTES
poke() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "version 1 from big-endian firmware of both word sizes" {
    is_scripted "$V1/powerpc.data" "$V1/powerpc.nm"
    is_scripted "$V1/powerpc.log" "$V1/powerpc.nm"
    is_scripted "$V1/powerpc64.data" "$V1/powerpc64.nm"
    same "$(query '[.rows[] | [.name, .self]]' top "$V1"/powerpc.{data,nm} --by thread)" \
        '[["main [0]",90122],["interrupt [15]",540]]'
}

@test "version 1 from Linux" {
    same "$(query "$FIGURES" top "$V1/linux.data" "$V1/linux" --sort name | tail -n 2)" \
        '["spend",3,600,600,100,300,100,300]
["step",3,45,645,15,15,115,315]'
    same "$(figure main total top "$V1/linux.data" "$V1/linux")" 8328
}

@test "version 1 from a Cortex-M, with the ELF file or only the map" {
    local symbols ticks
    ticks=$(($(sed -n 's/^ticks: //p' "$V1/cortex-m.log")))
    for symbols in "$V1"/cortex-m.{elf,map}; do
        same "$(query '[.warnings[], (.rows[] | "\(.name):\(.calls)")] | join(" ")' top "$V1/cortex-m.log" "$symbols" --sort name)" \
            "crc32:200 feed_watchdog:$ticks log_frame:200 median:200 on_tick:$ticks read_sensor:3200"
    done
}

@test "today's firmware recorder gives the same figures, wherever it was loaded" {
    gcc -O2 -finstrument-functions -I"$ROOT/recorder" "$DATA/recorder/scripted.c" "$ROOT/recorder/hotsym_recorder.c" -o app
    ./app >data 2>log
    is_scripted data app
    is_scripted log app
}

@test "a firmware clock that stands still or counts down is pointed out" {
    local build=(gcc -finstrument-functions -I"$ROOT/recorder" "$DATA/recorder/bad_clock.c" "$ROOT/recorder/hotsym_recorder.c")
    "${build[@]}" -DSTEP=0 -o still && ./still >log
    holds "$(query .warnings top log still)" 'never advanced'
    "${build[@]}" -DSTEP=-40 -o down && ./down >log
    holds "$(query .warnings top log down)" 'seems to count down'
}

@test "symbols of another build are refused" {
    cp "$V1/cortex-m.elf" other.elf
    poke other.elf $(($(grep -aboP 'GNU\x00' other.elf | head -n 1 | cut -d: -f1) + 4)) '\xff\xff'
    refused build top "$V1/cortex-m.log" other.elf
    awk '{ print $4 == "step" ? sprintf("%s %s", substr($1, 1, 6) "00", "00000400 T step") : $0 }' "$V1/powerpc.nm" |
        grep -e step -e hotsym_start >moved.nm
    refused 'another build' top "$V1/powerpc.data" moved.nm
}

@test "a function that the symbols omit is unknown, and not part of the one before it" {
    sed 's/^CALLED void step/static &/' "$DATA/recorder/scripted.c" >app.c
    gcc -finstrument-functions -I"$ROOT/recorder" app.c "$ROOT/recorder/hotsym_recorder.c" -Wl,-Map=app.map -o app
    ./app >data 2>log
    same "$(query '[.warnings[], (.rows[] | [.symbol, .calls])]' top data app.map)" \
        '[["spend",4],["run",1],[null,3],["handler",1]]'
}

@test "a dump may have time stamps, other output, capitals and any line ends" {
    { echo 'booting'; sed 's/^/[12:00:01.5] /; 5a some other task speaks' "$V1/powerpc.log"; echo 'done'; } >stamped
    is_scripted stamped "$V1/powerpc.nm"
    tr -d '\r' <"$V1/powerpc.log" | tr a-f A-F >capitals
    is_scripted capitals "$V1/powerpc.nm"
    tr -d '\n' <"$V1/powerpc.log" >returns
    is_scripted returns "$V1/powerpc.nm"
    iconv -t UTF-16 "$V1/powerpc.log" | gzip >packed
    is_scripted packed "$V1/powerpc.nm"
}

@test "a dump is found after a long log" {
    { seq -f 'sensor %g is ready' 20000 && cat "$V1/powerpc.log"; } >long
    is_scripted long "$V1/powerpc.nm"
}

@test "plain hexadecimal, and a whole buffer with its unused end" {
    od -An -v -tx1 "$V1/powerpc.data" >plain
    is_scripted plain "$V1/powerpc.nm"
    { cat "$V1/powerpc.data" && head -c 999 "$V1/cortex-m.elf"; } >buffer
    is_scripted buffer "$V1/powerpc.nm"
}

@test "a changed or lost line is refused, by number" {
    sed '7s/:\(........\):../:\1:5a/' "$V1/powerpc.log" >changed
    refused 'line 7: the data does not match its check' top changed "$V1/powerpc.nm"
    sed 7d "$V1/powerpc.log" >lost
    refused 'line 7: the dump goes on at byte 224, but byte 192 was due' top lost "$V1/powerpc.nm"
}

@test "of several dumps, the last whole one counts" {
    cat "$V1/cortex-m.log" "$V1/powerpc.log" >two
    is_scripted two "$V1/powerpc.nm"
    head -n 9 "$V1/cortex-m.log" >>two
    is_scripted two "$V1/powerpc.nm"
    holds "$(query .warnings top two "$V1/powerpc.nm")" 'damaged or cut short'
}

@test "recordings add up" {
    same "$(query '.rows[] | select(.name == "step") | [.calls, .total, .total_max]' top "$V1"/powerpc.{data,log,nm})" \
        '[6,180090,60015]'
    refused 'clock differs' top "$V1/powerpc.data" "$V1/linux.data"
}

@test "a cut recording reports what is whole, with a warning" {
    head -c 700 "$V1/powerpc.data" >short
    holds "$(query .warnings top short "$V1/powerpc.nm")" 'cut short'
    same "$(figure step calls top short "$V1/powerpc.nm")" 3
}

@test "times are called rough if the hooks' deducted cost rivals them" {
    cp "$V1/linux.data" data
    poke data 24 '\x00\x00\x00\x00\x00\x00\x00\x00'
    [[ $(hotsym top data "$V1/linux") != *rough* ]]
    poke data 24 '\xff\xff\xff\x7f'
    holds "$(hotsym top data "$V1/linux")" 'times are rough'
}

@test "a later version and a damaged record are refused; an unknown record is skipped" {
    cp "$V1/powerpc.data" later
    poke later 8 '\x02'
    refused 'format version 2' top later
    cp "$V1/powerpc.data" damaged
    poke damaged 74 '\x00\x03'
    refused 'impossible size at byte 72' top damaged
    { cat "$V1/powerpc.data" && printf '\x00\x63\x00\x08abcd'; } >extended
    poke extended 16 '\x00\x00\x04\x30'
    is_scripted extended "$V1/powerpc.nm"
    same "$(query .warnings top extended "$V1/powerpc.nm")" '[]'
}
