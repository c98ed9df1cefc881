# shellcheck disable=SC2154 # bats sets $stderr
load ../common

# stacks TEXT ARG...: what TEXT, with its escapes, comes back as
stacks() {
    printf %b "$1" | hotsym export - --to folded "${@:2}"
}

@test "recursion counts once in a total" {
    same "$(query '[.total, .warnings]' top "$DATA/folded/compiler.folded")" '[1000,[]]'
    same "$(figure expression self top "$DATA/folded/compiler.folded")" 150
    same "$(figure expression total top "$DATA/folded/compiler.folded")" 350
}

@test "lines in any order add up" {
    same "$(stacks 'a;b 1\na;bc 2\na 4\na;b;c 8\na;b 16\na;bc 32\n')" $'a 4\na;b 17\na;b;c 8\na;bc 34'
}

@test "long stacks give the same figures sorted, shuffled and repeated" {
    python3 -B "$ROOT/bench/generators/gen_stacks.py" 3000 | sed 's/^main/&;&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&&/' >made.folded
    local want
    want=$(LC_ALL=C sort made.folded)
    for order in cat tac 'env LC_ALL=C sort'; do
        same "$($order made.folded | hotsym export - --to folded | LC_ALL=C sort)" "$want"
    done
    same "$(cat made.folded made.folded | hotsym export - --to folded | awk '{print $1, $2 / 2}' | LC_ALL=C sort)" "$want"
}

@test "a frame that begins like its neighbour stays apart from it" {
    same "$(stacks 'a;b 1\na;b.c 2\na;b;c 4\na;b c 8\n')" $'a;b 1\na;b;c 4\na;b c 8\na;b.c 2'
}

@test "files as editors save them read like clean ones" {
    local want=$'a;b 1\na;c d 2' text
    for text in 'a;b 1\r\na;c d 2\r\n' '\xef\xbb\xbfa;b 1\na;c d 2' '\n a;b\t1 \n\n# note\na; c d  2\n' 'a;b; 1\n;a;;c d 2\n'; do
        same "$(stacks "$text" 2>&1)" "$want"
    done
    same "$(echo "$want" | iconv -t UTF-16 | gzip | hotsym export - --to folded 2>&1)" "$want"
}

@test "fractions, exponents and 63-bit counts stay exact" {
    same "$(stacks 'a;b 0.1\na;b 0.2\na;c 1.5e3\na;d -2\n')" $'a;b 0.3\na;c 1500\na;d -2'
    same "$(stacks 'a;b 9007199254740993\n')" 'a;b 9007199254740993'
    echo 'a;b 99999999999999999999' >large.folded
    refused 'line 1: the count does not fit' top large.folded
}

@test "a line without a count is reported, and the rest is kept" {
    run --separate-stderr stacks 'a;b 1\na;c 2\na;d 3\na;e'
    same "$output" $'a;b 1\na;c 2\na;d 3'
    holds "$stderr" 'line 4 is not a stack and a count'
}

@test "the two counts of difffolded.pl get a warning" {
    holds "$(stacks 'a;b 1 2\na;c 3 4\n' 2>&1)" 'hotsym diff'
}

@test "text without stacks is refused" {
    echo 'nothing here' >words.txt
    refused 'no line is a stack and a count' top words.txt --from folded
    printf 'a;b 1\ra;c 2\r' >returns.folded
    refused 'CR alone' top returns.folded
}

@test "raw addresses are named, callers one byte earlier" {
    printf '%s\n' '00001000 00000010 T first' '00001010 00000010 T second' >app.nm
    same "$(stacks '0x1010;0x1010 5\n' -e app.nm 2>/dev/null)" 'first;second 5'
    same "$(stacks 'z;z 1\n0x1010 2\n0x1010;a 4\n0x1010; 8\n' -e app.nm 2>/dev/null)" $'first;a 4\nsecond 10\nz;z 1'
}

@test "--rate turns counts into time" {
    same "$(query .seconds_per_unit top "$DATA/folded/compiler.folded" --rate 250)" 0.004
}

@test "a very deep stack is read, and a deeper one refused" {
    python3 -c 'print("f;" * 200000 + "g 1")' >deep.folded
    same "$(figure f total top deep.folded)" 1
    same "$(echo 'z;z 1' | cat - deep.folded deep.folded | figure f total top -)" 2
    hotsym report deep.folded -o deep.html
    hotsym export deep.folded -o deep.svg
    python3 -c 'print("f;" * 1100000 + "g 1")' >deeper.folded
    refused 'a stack is deeper than' top deeper.folded
}
