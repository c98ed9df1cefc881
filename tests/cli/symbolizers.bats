# hotsym as addr2line, and as llvm-symbolizer.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../lines
load ../symbols

setup_file() {
    cd "$BATS_FILE_TMPDIR" && cp "$DATA"/lines/*.{c,cpp,h} .
    gcc -O2 -g -Wl,-Map=app.map main.c lib.c -o app
    g++ -O0 -g nested.cpp -o nested
    gcc -O0 -g variables.c -o variables
    marks app >addresses
}

setup() {
    cd "$BATS_FILE_TMPDIR" && inner=$(head -1 addresses)
}

llvm() {
    hotsym as llvm-symbolizer "$@"
}

@test "addr2line prints what GNU addr2line prints" {
    # GNU gives an inlined C++ function without a linkage name the name of its caller, so the second mark is left out.
    for program in app nested; do
        { marks $program | sed 2d && address_of $program _start && address_of $program frame_dummy && printf '0\n,\n\n'; } >questions
        for flags in '' -f -afi -Cfip -aps '--functions --demangle=auto --inlines --basenames'; do
            # shellcheck disable=SC2086 # several words
            diff <(hotsym as addr2line $flags -e $program <questions) <(addr2line $flags -e $program <questions)
        done
    done
}

@test "addr2line names a PLT stub, but gives it GNU's place, by which perf knows to name it too" {
    gcc -O2 -g spin.c -o spin
    stub=$(objdump -d spin | awk '/<clock@plt>:/ {print $1}')
    same "$(hotsym as addr2line -f -e spin "$stub")" "clock@plt"$'\n'"$(addr2line -e spin "$stub")"
}

@test "addr2line takes arguments, @FILE, SYMBOL+OFFSET, and a.out by default" {
    echo "-s -e app" >options
    same "$(hotsym as addr2line @options "$inner" "${inner#0x}" "outer+$((inner - $(address_of app outer)))")" \
        $'util.h:5\nutil.h:5\nutil.h:5'
    cp app a.out
    same "$(hotsym as addr2line -s "$inner")" util.h:5
}

@test "addresses with CRLF, a byte-order mark and capitals" {
    same "$(printf '\xef\xbb\xbf0X%X\r\n  %016x \r\n%x' "$inner" "$inner" "$inner" | hotsym as addr2line -s -e app)" \
        $'util.h:5\nutil.h:5\nutil.h:5'
}

@test "a map and a load address serve both tools" {
    address=$(printf 0x%x $((0x7f0000000000 + inner)))
    same "$(hotsym as addr2line -f -e app.map@7f0000000000 "$address")" $'outer\n??:?'
    same "$(llvm -ps --no-inlines --obj=app@7f0000000000 "$address")" 'outer at util.h:5:5'
}

@test "links act as the tools, under a toolchain's names too" {
    ln -sf "$HOTSYM" arm-none-eabi-addr2line
    ln -sf "$HOTSYM" llvm-symbolizer-22
    same "$(./arm-none-eabi-addr2line -s -e app "$inner")" util.h:5
    holds "$(./llvm-symbolizer-22 -s "app $inner")" $'inner\nutil.h:5:5'
}

@test "each answer comes before the next question is read" {
    for tool in 'addr2line -s -e app' 'llvm-symbolizer -s -f=none --no-inlines --output-style=GNU --obj=app'; do
        # shellcheck disable=SC2086 # several words
        coproc hotsym as $tool 3>&-
        pid=$! questions=${COPROC[1]} answers=''
        while read -r address; do
            echo "$address" >&"$questions"
            read -r -t 10 answer <&"${COPROC[0]}"
            answers+="$answer "
        done <addresses
        exec {questions}>&-
        wait $pid
        same "$answers" 'util.h:5 util.h:12 lib.c:13 lib.c:16 main.c:7 '
    done
}

@test "a long list keeps its order, from a file and from a pipe" {
    awk '{all[NR] = $0} END {for (i = 0; i < 400000; i++) print all[i * 3 % 5 + 1]}' addresses >many
    want=$(awk 'BEGIN {split("util.h:5 util.h:12 lib.c:13 lib.c:16 main.c:7", all); for (i = 0; i < 400000; i++) print all[i * 3 % 5 + 1]}' | cksum)
    same "$(hotsym as addr2line -s -e app <many | cksum)" "$want"
    same "$(cat <many | hotsym as addr2line -s -e app | cksum)" "$want"
}

@test "addr2line says what is wrong" {
    refused 'missing: cannot open' as addr2line -e missing 0
    refused 'has no section .nowhere' as addr2line -e app -j .nowhere 0
}

@test "llvm-symbolizer answers in three styles" {
    same "$(llvm -s --obj=app "$inner" 0x5; echo end)" $'inner\nutil.h:5:5\nmiddle\nutil.h:11:9\nouter\nlib.c:12:9\n\n??\n??:0:0\n\nend'
    same "$(llvm -pas --output-style=GNU -e app "$inner")" \
        "$inner: inner at util.h:5"$'\n (inlined by) middle at util.h:11\n (inlined by) outer at lib.c:12'
    same "$(echo "app $inner" | llvm -s --output-style=JSON | jq -c '[.Address, .ModuleName, (.Symbol[] | [.FunctionName, .FileName, .Line, .StartLine])]')" \
        '["'"$inner"'","app",["inner","util.h",5,3],["middle","util.h",11,9],["outer","lib.c",12,10]]'
    same "$(llvm --output-style=JSON --obj=app "$inner" "$inner" | jq length)" 2
}

@test "llvm-symbolizer shows names, paths and source as it is told" {
    echo '00001000 00000010 T ?draw@Mesh@gfx@@QAEXH@Z' >msvc.nm
    area=$(marks nested | head -1)
    same "$(llvm --obj=nested "$area" | head -1)" 'shapes::Circle::area() const'
    same "$(llvm --obj=msvc.nm 0x1000 | head -1)" 'gfx::Mesh::draw(int)'
    same "$(llvm -demangle=false --obj=nested "$area" | head -1)" _ZNK6shapes6Circle4areaEv
    same "$(llvm -f=none --no-inlines --obj=app "$inner")" "$PWD/util.h:5:5"
    same "$(llvm -f=none --no-inlines --relativenames --print-source-context-lines=3 --obj=app "$inner")" \
        $'util.h:5:5\n4  : {\n5 >:     MARK(1);\n6  :     return x + 3;'
    holds "$(llvm --verbose --obj=app "$inner")" $'Function start line: 10\n  Function start address: '"$(address_of app outer)"$'\n  Line: 12'
}

@test "llvm-symbolizer says where data is defined" {
    same "$(llvm -s "DATA variables $(address_of variables counts 8)")" $'counts\n'"$(($(address_of variables counts))) 4000"$'\nvariables.c:2'
    for pair in banner:3 zeroed:4 "$(nm variables | grep -o 'calls\..*'):8"; do
        same "$(llvm -s "DATA variables $(address_of variables "${pair%:*}")" | sed -n 3p)" "variables.c:${pair#*:}"
    done
}

@test "llvm-symbolizer goes on past a module that it cannot read" {
    cp app 'my app'
    [[ -p pipe ]] || mkfifo pipe
    run --separate-stderr llvm -ps --no-inlines <<<"missing 0x10
missing 0x20
CODE pipe 0x10
CODE \"my app\" $inner"
    same "$status ${lines[*]}" '0 ?? at ??:0:0 ?? at ??:0:0 ?? at ??:0:0 outer at util.h:5:5'
    same "$(grep -c missing <<<"$stderr")" 1
}
