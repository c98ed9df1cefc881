load ../common

P=$DATA/callgrind/parser.out
ROWS='.rows[] | [.name, .self, .total, .calls]'

@test "compressed names, objects, inlined code and namesakes" {
    same "$(query "$ROWS" top "$P")" '["next_token",600,900,30]
["memchr",250,250,60]
["flush [main.c]",100,100,1]
["flush [lexer.c]",50,50,2]
["0x9b000",50,50,1]
["worker",30,80,null]
["main",20,1020,null]'
    same "$(query '[.metric, .total, .unnamed, .warnings, .estimated]' top "$P")" '["Ir",1100,50,[],null]'
    same "$(query '.rows[1] | [.module, .file]' top "$P")" '["libc.so.6",null]'
}

@test "every event is a metric, and so is a sum of them" {
    same "$(query "$ROWS" top "$P" --metric Dr | sed -n 2p)" '["next_token",60,150,30]'
    same "$(query "$ROWS" top "$P" --metric Cost | head -1)" '["next_token",1200,2400,30]'
}

@test "relative positions give lines and addresses" {
    same "$(query '[.rows[] | select(.symbol == "next_token" and .self > 0) | [.address, .file, .line, .self]]' top "$P" --by address)" \
        '[["0x1200","lexer.c",40,300],["0x1204","ctype.h",7,200],["0x1210","lexer.c",42,100]]'
}

@test "parts with a thread: line are threads" {
    same "$(query '[.rows[] | [.id, .self]]' top "$P" --by thread)" '[[1,1020],[2,80]]'
    same "$(query '[.rows[].name]' top "$P" --thread 2)" '["0x9b000","worker"]'
}

@test "edges have their measured costs" {
    # shellcheck disable=SC2016 # jq's variable
    holds "$(query '.rows as $r | .edges[] | [$r[.caller].name, $r[.callee].name, .calls, .total]' graph "$P")" \
        '["next_token","memchr",60,250]'
}

@test "functions that call each other, but never themselves, have exact totals" {
    printf '%s\n' 'main;a 1' 'main;a;b 10' 'main;b 2' 'main;b;a 20' | hotsym export - --to callgrind >out
    same "$(query '[.rows[] | [.name, .total]]' top out --sort total)" '[["main",33],["b",32],["a",31]]'
}

@test "a recursive function's total stops at the cost of its cycle, and that of f'2 at the cost of f" {
    printf '%s\n' 'main 5' 'main;a;b;a;b;a 10' | hotsym export - --to callgrind >out
    same "$(query '[.estimated, (.rows[] | [.name, .total])]' top out --sort name)" '[["total"],["a",10],["b",10],["main",15]]'
    printf '%s\n' 'main;f 1' "main;f;f'2;h;f'2 100" 'main;h 500' | hotsym export - --to callgrind >out
    same "$(query '[.rows[].total]' top out --sort name)" '[101,100,600,601]'
}

@test "every level of a function without a symbol is unnamed" {
    printf '%s\n' 'events: Ir' 'fn=0x1100' '0 1' "cfn=0x1100'2" 'calls=1 0' '0 5' "fn=0x1100'2" '0 5' >out
    same "$(query '[.unnamed, (.rows[] | [.name, .total])]' top out)" '[6,["0x1100",6]]'
}

@test "Xdebug's profiles, with negative costs" {
    same "$(query "$ROWS" top "$DATA/callgrind/xdebug.out")" $'["render",200,230,1]\n["{main}",70,300,null]\n["php::strlen",30,30,1]'
    same "$(figure '{main}' total top "$DATA/callgrind/xdebug.out" --metric 'Memory_(bytes)')" 64
}

@test "Cachegrind's files have no calls" {
    printf 'desc: I1 cache: 65536 B\ncmd: ./a\nevents: Ir Dr \nfl=a.c\nfn=f\n1 5 .\n2 6 1\nsummary: 11 1\n' >out
    same "$(query "$ROWS" top out)" '["f",11,null,null]'
    refused "needs callers" graph out
}

@test "a Cachegrind file that lacks its summary, or differs from it, is reported" {
    printf 'desc: I1 cache: 65536 B\ncmd: ./a\nevents: Ir\nfl=a.c\nfn=f\n1 5\n' >out
    holds "$(query .warnings top out)" "cut short at line 6"
    same "$(query .warnings top - < <(cat out - <<<'summary: 5'))" '[]'
    holds "$(query .warnings top - < <(cat out - <<<'summary: 7'))" "add up to 5, but its summary: line says 7"
}

@test "files add up, though their names are numbered apart and their events differ" {
    printf 'events: Dr Ir\nob=(1) /lib/libc.so.6\nfl=(1) ???\nfn=(1) memchr\n0 1 7\n' >other
    same "$(figure memchr self top "$P" other) $(figure memchr self top "$P" other --metric Dr)" "257 81"
}

@test "CRLF, a byte-order mark, compression and a pipe change nothing" {
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$P"; } >saved
    same "$(gzip <saved | query .rows top -)" "$(query .rows top "$P")"
    tr '\n' '\r' <"$P" >saved
    refused "lines end in CR alone" top saved
}

@test "a cut file is reported, and its last number is not trusted" {
    sed '/^0x1200 40 300/q' "$P" | head -c -5 >short
    holds "$(query .warnings top short)" "cut short at line 31"
    same "$(query .total top short)" 120
    sed 's/^+4 7 200/+4 7 201/' "$P" >changed
    holds "$(query .warnings top changed)" "add up to 1021, but its totals: line says 1020"
}

@test "damage is refused with its line" {
    local lines message
    while IFS='|' read -r lines message; do
        printf 'events: Ir\n%b\n' "$lines" >bad
        refused "$message" top bad
    done <<'END'
fn=(7)|line 2: the name (7) was never defined
1 2|line 2: costs before any fn= line
fn=f\n1 2 3|line 3: more costs than the 1 event
fn=f\n1 2x|line 3: cost 1 is not a whole number
fn=f\n1 9223372036854775808|line 3: cost 1 is not a whole number
fn=f\n1 9223372036854775807\n2 1|add up to more than 2^63
fn=f\ncalls=1 1|line 3: calls= before any cfn= line
fn=f\ncfn=g\ncalls=1 1\nfn=g|line 5: the calls= line before it lacks its costs
fn=f\nhello|line 3: not a line of the callgrind format
END
}
