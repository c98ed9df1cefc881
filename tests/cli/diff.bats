load ../common

verdicts() {
    query '[.rows[] | "\(.name) \(.old) \(.new) \(.verdict)"] | sort | join(", ")' diff "$@"
}

# program NAME BYTES: an object whose `table` has that size
program() {
    echo "const char table[$2] = {1}; int counter = 1; char scratch[300]; ${3:-}" | gcc -xc -c -o "$1.o" -
    printf 'MEMORY { FLASH : ORIGIN = 0, LENGTH = 4000\n RAM : ORIGIN = 0x10000, LENGTH = 1000 }
        SECTIONS { .rodata : { *(.rodata) } >FLASH .data : { *(.data) } >RAM AT>FLASH .bss : { *(.bss) } >RAM
        /DISCARD/ : { *(*) } }' >script
    ld -T script -Map "$1.map" -o "$1" "$1.o"
}

@test "figures are absolute, so an untouched function does not move" {
    printf 'main;a 1000\nmain;b 1001\nmain;old 300\n' >old
    printf 'main;a 1000\nmain;b 3001\nmain;fresh 200\n' >new
    same "$(verdicts old new)" 'a 1000 1000 within noise, b 1001 3001 slower, fresh 0 200 slower, main 0 0 within noise, old 300 0 faster'
    same "$(figure main '"old_total", .new_total' diff old new | xargs)" '2301 4201'
    holds "$(hotsym diff old new --format markdown)" ' | 1,001 | 3,001 | +2,000 | '
}

@test "clones are joined with their function, and a call between them counts once" {
    printf 'main;f 501\n' >old
    printf 'main;f.isra.0 300\nmain;f.isra.0;f.isra.0.cold 203\n' >new
    same "$(verdicts old new)" 'f 501 503 within noise, main 0 0 within noise'
    same "$(figure f new_total diff old new)" 503
}

@test "folded counts are samples, unless they must be periods" {
    printf 'a 1000\nb 4000\n' >old
    printf 'a 1400\nb 4000\n' >new
    same "$(figure a verdict diff old new)" slower
    for jitter in 0 1; do # a fixed period and a varying one: 30 samples against 36
        for count in 30 36; do
            { echo "a $((count * 10101010))" && for i in {1..30}; do echo "f$i $((10101010 + jitter * i))"; done; } >$count
        done
        same "$(figure a verdict diff 30 36)" 'within noise'
    done
}

@test "the spread between runs widens the noise" {
    for n in 10001 14001 12001 11001 15001 13001; do printf 'f %d\ng 7\n' $n >$n; done
    same "$(figure f verdict diff 12001 13001)" slower
    same "$(figure f '"old", .new, .verdict' diff --old 10001 14001 12001 --new 11001 15001 13001 | xargs)" '12001 13001 within noise'
}

@test "each side may have its own symbols" {
    G=$DATA/gmon
    same "$(figure hot '"old", .new' diff --old "$G"/i686/{calls,gmon.out} --new "$G"/x86_64-pie/{calls,gmon.out} | xargs)" \
        "$(awk '$1 == "hot" {print $2 + 0}' "$G"/{i686,x86_64-pie}/samples.tsv | xargs)"
}

@test "each side may be a pipe, but one pipe cannot serve both" {
    same "$(verdicts <(echo 'f 1000') <(echo 'f 3000'))" 'f 1000 3000 slower'
    G=$DATA/gmon/i686
    refused 'can be read only once' diff "$G/gmon.out" "$G/gmon.out" -e <(nm "$G/calls")
    refused 'can be read only once' diff --old "$G/gmon.out" --new "$G/gmon.out" -e <(nm "$G/calls")
    refused 'can be read only once' diff - - <<<'f 1'
}

@test "sizes are compared by symbol, from binaries and from maps" {
    program old 1000
    program new 1500 'const char extra[64] = {1};'
    same "$(figure table '"old", .new, .verdict' diff old new | xargs)" '1000 1500 larger'
    same "$(figure extra status diff old new)" new
    same "$(query .change diff old.map new.map)" "$(query .change diff old new)"
}

@test "sizes are compared at the levels of size, and profiles at their own" {
    program old 100
    program new 356
    same "$(figure .rodata 'old, .new' diff old.map new.map --by section | xargs)" '100 356'
    for by in object library region section,symbol namespace template file; do
        same "$(query '[.rows[] | .new - .old] | add' diff old.map new.map --by $by)" 256
    done
    echo 'f 1' >profile
    refused "cannot be 'object' for profiles" diff profile profile --by object
}

@test "a compiler's temporary objects are one object on both sides" {
    for size in 100 200; do
        echo "const char table[$size] = {1}; int main(void) { return 0; }" >app.c
        TMPDIR=/tmp gcc app.c -Wl,-Map=$size.map
    done
    local rows='[.rows[] | select(.name | test("^cc|temporary")) | [.name, .new - .old >= 100]]'
    same "$(query "$rows" diff 100.map 200.map --by object)" '[["[temporary object]",true]]'
}

@test "check fails on a slowdown, and names it" {
    printf 'main;a 4001\nmain;b 1000\n' >old
    printf 'main;a 3801\nmain;b 1400\n' >new
    run -1 hotsym check --old old --new new --max-slowdown 10% --format json
    same "$(jq -c '[.rows[] | select(.result == "over") | .name]' <<<"$output")" '["b"]'
    hotsym check --old old --new new --max-slowdown 50%
    hotsym check --old old --new new --max-slowdown 10% --function '^a$'
}

@test "check never passes on missing or scant data" {
    printf 'main;a 4001\nmain;rare 2\n' >old
    printf 'main;a 40\nmain;b 1\n' >few
    printf '[unknown] 4001\n[unknown];[unknown] 2\n' >nameless
    : >empty
    refused 'too few' check --old old --new few --max-slowdown 10%
    refused 'empty' check --old old --new empty --max-slowdown 10%
    refused 'cannot open' check --old old --new missing --max-slowdown 10%
    refused 'has a name' check --old old --new nameless --max-slowdown 10%
    refused 'matches no function' check --old old --new old --max-slowdown 10% --function typo
    refused 'too few' check --old old --new old --max-slowdown 10% --function rare
    refused 'give a limit' check --old old --new old
    refused 'percentage' check --old old --new old --max-slowdown fast
}

@test "a function that one side may hold without its name has no verdict" {
    printf 'main;a 1000\nmain;b 1001\nmain;c 9000\n' >named
    printf 'main;a 1000\nmain;0x1234 1001\n' >partly
    same "$(verdicts named partly)" '0x1234 0 1001 unknown, a 1000 1000 within noise, b 1001 0 unknown, c 9000 0 faster, main 0 0 within noise'
    same "$(figure b verdict diff partly named)" unknown
    holds "$(hotsym diff partly named)" 'Pass its symbols after --old'
    printf 'main;a 1000\nmain;b 1001\n' >named
    refused 'after --old' check partly named --max-slowdown 10%
    refused 'after --new' check named partly --max-slowdown 10%
}

@test "a caller that lost its name has no verdict on its total" {
    printf 'main;draw;memcpy 1001\n' >old
    printf 'main;0x1234;memcpy 1001\n' >new
    same "$(figure draw total_verdict diff old new)" unknown
}

@test "unnamed cost that both sides have leaves the verdicts alone" {
    printf 'main;a 1001\nmain;0x1234 5000\n' >old
    printf 'main;b 1001\nmain;0x1234 5020\n' >new
    same "$(verdicts old new)" '0x1234 5000 5020 within noise, a 1001 0 faster, b 0 1001 slower, main 0 0 within noise'
}

@test "stripping a program does not make its symbols smaller" {
    program old 1000
    strip -o stripped old
    same "$(figure table verdict diff old stripped)" unknown
    same "$(figure '[no symbol in .rodata]' verdict diff stripped old)" unknown
    holds "$(hotsym diff old stripped)" 'stripped may hold symbols that it does not name; it is stripped'
}

@test "nor does it make its namespaces, templates or files smaller" {
    echo 'namespace n { template <int N> int f() { return N; } } int main() { return n::f<0>(); }' >app.cpp
    g++ -g app.cpp -o app
    strip -o stripped app
    strip -g -o bare app
    changed='[.rows[] | select(.old != .new) | .verdict] | unique'
    for by in namespace template file section,namespace file,symbol; do
        same "$(query "$changed" diff app stripped --by $by)" '["unknown"]'
        same "$(query "$changed" diff stripped app --by $by)" '["unknown"]'
    done
    same "$(query "$changed" diff app bare --by file)" '["unknown"]'
    holds "$(query .doubt diff app bare --by file)" 'bare has no debug data'
}

@test "check says how much it could not check by function" {
    printf 'main;a 750\nmain;0x1234 250\n' >part
    printf 'main;a 995\nmain;0x1234 5\n' >most
    holds "$(hotsym check part part --max-slowdown 10% 2>&1)" 'part: 25.0% is unnamed'
    [[ $(hotsym check most most --max-slowdown 10% 2>&1) != *unnamed* ]]
}

@test "check holds growth and the use of regions to their limits" {
    program old 1000
    program new 1600
    hotsym check --old old.map --new new.map --max-growth FLASH=600 --max-growth RAM=1% --max-used FLASH=41%
    run -1 hotsym check --old old.map --new new.map --max-growth FLASH=599
    holds "$output" FLASH
    run -1 hotsym check --old old --new new --max-growth 10%
    run -1 hotsym check new.map --max-used FLASH=40% # 1,604 of 4,000 bytes, with the initial value of `counter`
    holds "$output" ' 40.1% '
    refused 'it has FLASH, RAM' check new.map --max-used ROM=90%
    refused 'no capacity' check "$DATA/maps/keil-4.map" --max-used ER_RO=90%
    refused 'no memory region' check new --max-used 90%
}
