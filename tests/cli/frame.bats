# What every command shares: usage, files in, tables and files out.
load ../common

stacks() {
    printf 'main;parse;scan 60\nmain;parse 10\nmain;draw 30\n'
}

commands() {
    hotsym --help | awk '/^Commands/ {on = 1; next} !NF {on = 0} on {print $1}'
}

@test "every command has help with an example" {
    (($(commands | wc -l) >= 15))
    for command in $(commands); do
        holds "$(hotsym "$command" --help | sed -n '/^Example/,$p')" "hotsym $command"
    done
}

@test "a mistake suggests the remedy" {
    stacks >a.folded
    refused 'did you mean top' tpo
    refused 'did you mean --format' top a.folded --fromat json
    refused 'json' top a.folded --format jsno
    refused '-e needs a value' top a.folded -e
    refused 'hotsym top app gmon.out' top
    refused 'missing: cannot open' top missing
    refused 'it has' top a.folded --metric nonsense
    : >empty
    refused 'empty: the file is empty' top empty
    printf '\0\1\2\3junk' >junk
    refused 'hotsym help formats' top junk
}

@test "an argument in the wrong place is pointed out" {
    stacks >a.folded
    echo 0x8000010 >list.txt
    cp "$DATA/maps/sensor.map" .
    refused 'hotsym --version' version
    refused 'options go after the command' -n 3 top
    refused 'list.txt: this is a pc-list profile' top sensor.map -e list.txt
    refused 'a.folded: this is a folded profile' diff a.folded a.folded -e a.folded
    refused 'not an address' addr -e 0x8000010 sensor.map
    refused 'a hexadecimal address or auto' addr -e sensor.map@flash 0
    refused 'write <list.txt' addr -e sensor.map list.txt
    refused 'write --focus parse' graph a.folded parse
    refused 'write --function parse' annotate a.folded parse
    refused '--sort calls needs' top a.folded --sort calls
    [[ $(hotsym annotate missing.data 2>&1) != *--function* ]]
}

@test "an option that can do nothing draws a warning, or is not offered" {
    stacks >a
    same "$(query '.warnings[]' top a --symbol-path .:lost --sysroot gone)" '--symbol-path lost: there is no such folder
--sysroot gone: there is no such folder'
    same "$(HOTSYM_SYMBOL_PATH=lost query .warnings top a --symbol-path . --sysroot .)" '[]'
    holds "$(query .warnings diff "$DATA"/maps/sensor.map{,} --focus main)" '--focus is for profiles'
    same "$(query .warnings diff "$DATA"/maps/sensor.map{,} --by object)" '[]'
    [[ $(hotsym help annotate) != *--by* ]]
}

@test "a file named as a page or a picture never gets something else" {
    stacks >a
    refused 'hotsym report' top a -o out.html
    refused 'hotsym export' tree a -o out.svg
    refused 'diff writes no SVG' diff a a -o out.svg
    refused 'report writes no SVG' report a -o out.SVG
    refused 'draws no page' size "$DATA/maps/sensor.map" --why crc_table -o out.html
    same "$(echo out*)" 'out*'
    hotsym top a --format text -o out.html
    same "$(cat out.html)" "$(hotsym top a)"
    hotsym top a -o OUT.JSON
    same "$(jq .total OUT.JSON)" 100
}

@test "no line of help ends in a blank" {
    same "$(for command in $(commands); do hotsym help "$command"; done | grep ' $')" ''
}

@test "files give one result however they are saved" {
    stacks >plain
    want=$(query .rows top plain)
    sed 's/$/\r/' plain >crlf
    { printf '\xef\xbb\xbf' && cat plain; } >bom
    iconv -t UTF-16 crlf >utf16
    sed G plain >spaced
    gzip -k plain utf16
    xz -k plain
    zstd -q plain
    for file in crlf bom utf16 spaced plain.gz plain.xz plain.zst utf16.gz; do
        same "$(query .rows top $file)" "$want"
        same "$(query .rows top - < <(cat $file))" "$want"
    done
    same "$(stacks | query .rows top)" "$want"
}

# shellcheck disable=SC2154 # bats sets $stderr
@test "without a file, the profile in the current folder is read, and that is said" {
    cp "$DATA/gmon/i686/gmon.out" .
    run --separate-stderr hotsym top -e "$DATA/gmon/i686/calls" </dev/null
    holds "$stderr" 'reading gmon.out'
    holds "$output" ' hot'
    stacks >hotsym.data
    touch -d '2020-01-01 12:00:00.1' gmon.out
    touch -d '2020-01-01 12:00:00.9' hotsym.data
    holds "$(hotsym top 2>&1 </dev/null)" 'reading hotsym.data'
}

@test "names stay text in a terminal, a spreadsheet and Markdown" {
    printf '=cmd(),"x" 3\nred\033[31m 2\na|b<i> 1\n' >names
    holds "$(hotsym top names --format csv)" "\"'=cmd(),\"\"x\"\"\""
    holds "$(hotsym top names)" 'red\x1b[31m'
    holds "$(hotsym top names --format markdown)" $'\x60a\\|b<i>\x60'
    same "$(query '.rows[1].name' top names)" $'red\033[31m'
}

@test "integers are exact to 64 bits, and a sum past that is refused" {
    echo 'a 9007199254740993' >large
    holds "$(hotsym top large --format csv)" ',9007199254740993'
    printf 'a 9000000000000000000\nb 9000000000000000000\n' >larger
    refused '2^63' top larger
}

@test "colour and bars appear only on a terminal" {
    stacks >a
    on_terminal() {
        TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' hotsym top a --no-pager
    }
    [[ $(hotsym top a) != *[$'\033'█]* ]]
    holds "$(on_terminal)" $'\033[1m'
    holds "$(on_terminal)" █
    [[ $(NO_COLOR=1 on_terminal) != *$'\033'* ]]
    echo 'main;work 1000000000000000000' >a # figures that leave no room for bars
    holds "$(on_terminal)" work
    [[ $(on_terminal) != *█* ]]
}

@test "a failed run leaves the old output whole, and an input is never overwritten" {
    stacks >a
    echo old >out.json
    refused 'it has' top a --metric nonsense -o out.json
    refused 'overwrite an input' top a -o ./a
    seq 20000 | sed 's/.*/f& 1/' >many
    run bash -c 'ulimit -f 8; hotsym top many -o out.json'
    same "$status" 2
    same "$(cat out.json) $(echo out*)" 'old out.json'
    hotsym top a -o out.json
    same "$(jq .total out.json)" 100
}

@test "-o /dev/stdout adds to a log, and does not replace it" {
    echo 'f 1' >a
    echo earlier >log
    hotsym export a --to folded -o /dev/stdout >>log
    same "$(cat log)" $'earlier\nf 1'
}

@test "a full disk is an error, and a reader that leaves is not" {
    seq 50000 | sed 's/.*/f& 1/' >many
    run bash -c 'hotsym top many >/dev/full'
    same "$status" 2
    holds "$output" 'No space left'
    refused 'error: /dev/full: cannot write' top many -o /dev/full
    same "$(hotsym top many -n 0 2>errors | head -n 1 >/dev/null; echo "${PIPESTATUS[0]}") $(cat errors)" '0 '
}

@test "an interrupt leaves no output file" {
    mkfifo log
    python3 -c 'import os, signal, subprocess
child = subprocess.Popen(["hotsym", "top", "log", "-o", "out.txt"])
with open("log", "w") as log:
    log.write("main;f 1\n" * 100000)
    log.flush()
    child.send_signal(signal.SIGTERM)
    child.wait()'
    same "$(echo *)" log
}

@test "gzip may come in several members, and a byte at a time" {
    stacks >a
    gzip -c a a >two.gz
    same "$(query .total top two.gz)" 200
    same "$(python3 -c 'import os, time
for byte in open("two.gz", "rb").read():
    os.write(1, bytes([byte]))
    time.sleep(0.002)' | query '[.total, .warnings]' top -)" '[200,[]]'
    { head -c -8 two.gz && printf 'checksum'; } >damaged.gz
    refused 'damaged gzip' top damaged.gz
}

@test "a compression bomb is refused, and cut compressed data is reported" {
    head -c 1G /dev/zero | zstd -q -1 >bomb
    refused 'bomb' top bomb --from folded
    seq 200000 | sed 's/.*/f& 1/' | gzip | head -c 200000 >cut.gz
    holds "$(query '.warnings[]' top cut.gz)" 'cut short'
}

@test "output does not depend on the number of threads" {
    seq 30000 | awk '{print "main;g" $1 % 97 ";f" $1, $1 % 13 + 1}' >many
    for command in top graph tree; do
        same "$(HOTSYM_THREADS=7 hotsym $command many -n 0 | cksum)" "$(HOTSYM_THREADS=1 hotsym $command many -n 0 | cksum)"
    done
}

@test "info says what a file is" {
    run hotsym info "$DATA"/gmon/powerpc/{calls,gmon.out}
    holds "$output" 'GNU, 32-bit, big-endian'
    holds "$output" PowerPC
}

@test "the largest count of rows keeps them all" {
    stacks >a
    for command in top graph tree; do
        same "$(hotsym $command a -n 18446744073709551615)" "$(hotsym $command a -n 0)"
    done
}
