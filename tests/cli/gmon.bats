load ../common
G=$DATA/gmon

# self_samples ARG...: "function samples" for each function that has any, as samples.tsv lists them
self_samples() {
    query '.rows[] | select(.self > 0) | "\(.name) \(.self)"' top "$@" | awk '{printf "%s %.2f\n", $1, $2}' | sort
}

counted() {
    awk 'NR > 1 && $1 != "TOTAL" && $2 > 0 {printf "%s %.2f\n", $1, $2}' "$1" | sort
}

arcs() {
    # shellcheck disable=SC2016 # a variable of jq
    query '.rows as $r | .edges[] | [$r[.caller].name, $r[.callee].name, .calls] | @tsv' graph "$@" | sort
}

@test "samples and calls are exact on every word size and byte order" {
    for target in i686 powerpc x86_64-pie aarch64; do
        same "$(self_samples "$G/$target/gmon.out" "$G/$target/calls")" "$(counted "$G/$target/samples.tsv")"
        same "$(arcs "$G/$target/calls" "$G/$target/gmon.out")" "$(tail -n +2 "$G/arcs.tsv" | sort)"
    done
}

@test "every layout of one profile gives the same answer" {
    for file in "$G"/variants/*.{bsd-old,bsd44,two-ranges,same-range-twice,basic-blocks*,runtime-addresses}.gmon; do
        target=$(basename "$file")
        target=$G/${target%%.*}
        same "$(self_samples "$file" "$target/calls")" "$(counted "$target/samples.tsv")"
        same "$(arcs "$file" "$target/calls")" "$(tail -n +2 "$G/arcs.tsv" | sort)"
    done
}

@test "a bin is split among the functions that it covers" {
    same "$(self_samples "$G/variants/i686.wide-bins.gmon" "$G/i686/calls" | grep -v '^\[')" \
        "$(counted "$G/variants/i686.wide-bins.samples.tsv" | grep -v '^[<[(]')"
}

@test "dietlibc's faulty header is seen through, with only an nm listing" {
    same "$(self_samples "$G/dietlibc/gmon.out" "$G/dietlibc/symbols.nm")" "$(counted "$G/dietlibc/samples.tsv")"
}

@test "totals are gprof's, and are labelled as estimates" {
    same "$(query '.rows[] | "\(.name) \(.total | round)"' top "$G"/i686/{gmon.out,calls} | sort)" \
        "$(awk '/^\[/ && !/as a whole/ {printf "%s %.0f\n", $5 ~ /^[0-9]/ ? $6 : $5, $2 * 0.96}' "$G/i686/gprof.txt" | sort)"
    same "$(query '[.estimated, [.rows[] | select(.cycle) | .name]]' top "$G"/i686/{gmon.out,calls})" '[["total"],["ping","pong"]]'
}

@test "several files add up past 16 bits" {
    mapfile -t copies < <(yes "$G/i686/gmon.out" | head -n 1200)
    same "$(figure hot self top "${copies[@]}" -e "$G/i686/calls")" $((57 * 1200))
}

@test "what the file does not hold is absent, not 0" {
    same "$(figure hot '"self"' top "$G/variants/i686.arcs-only.gmon" "$G/i686/calls")" null
    same "$(figure hot calls top "$G/variants/i686.hist-only.gmon" "$G/i686/calls")" null
    same "$(figure main calls top "$G"/i686/{gmon.out,calls})" null
}

@test "a firmware image is not taken for the old BSD layout" {
    printf '\x00\x50\x00\x08\xc1\x50\x10\x08\x00\x10\x08\x00%64s' '' >image.bin
    refused 'not a profile, program or linker map' top image.bin
}

@test "a cut file and another build draw a warning; another machine is refused" {
    same "$(query '.warnings' top "$G"/i686/{gmon.out,calls})" '[]'
    holds "$(query '.warnings[]' top "$G/variants/i686.truncated.gmon" "$G/i686/calls")" 'cut short'
    holds "$(query '.warnings[]' top "$G/x86_64-pie/gmon.out" "$G/aarch64/calls")" 'another build'
    refused '32-bit little-endian' top "$G/i686/gmon.out" "$G/powerpc/calls"
}

# tight PADDING: runs 40 small functions that each call `leaf`, with no alignment between them
tight() {
    [[ $(uname -m) == x86_64 ]] || skip 'the padding is x86 code'
    {
        echo 'volatile int sink; void leaf(void) { sink++; }'
        for i in {1..40}; do echo "void f$i(void) { leaf(); __asm__(\".skip $(($1 + i % 3)),0x90\"); }"; done
        echo "int main(void) { $(printf 'f%d();' {1..40}) }"
    } | gcc -xc -Os -fno-inline -fno-ipa-icf -pg -mfentry -fno-pie -no-pie -o tight -
    ./tight
}

@test "a caller that glibc rounded into its neighbour is settled from the code" {
    tight 6
    same "$(arcs tight gmon.out | awk '$2 == "leaf" {print $1}' | sort -V | xargs)" "$(echo f{1..40})"
    same "$(query 'any(.edges[]; .uncertain)' graph tight gmon.out)" false
}

@test "callers that glibc rounded into one arc are marked uncertain" {
    tight 1
    same "$(query '[.edges[] | select(.calls > 1) | .uncertain] | unique' graph tight gmon.out)" '[true]'
}

@test "more arcs than one thread takes at a time all find their ends" {
    [[ $(uname -m) == x86_64 ]] || skip 'the program is x86 code'
    python3 -B "$ROOT/bench/generators/gen_pg.py" 4000 >many.s
    gcc -pg -o many "$ROOT/bench/generators/pg_main.c" many.s
    ./many 1 0
    awk '/^[a-z0-9_]+: push/ { caller = substr($1, 1, length($1) - 1) } /; call / { print caller "\t" $NF }' many.s |
        sort -u >want
    for threads in 1 3; do
        HOTSYM_THREADS=$threads arcs many gmon.out | grep -v ^main | cut -f 1,2 | sort | cmp - want
    done
}

@test "dprof lists each arc record, then the functions by time" {
    run hotsym as dprof "$G"/i686/{gmon.out,calls}
    holds "$output" 'main called weak_hook 7 times'
    holds "$output" $'#Calls\nhot             59.38    00.57        1\n'
}

@test "esize agrees with nm" {
    same "$(hotsym as esize "$G/powerpc/calls" | awk '{print $1, $3}' | sort)" \
        "$(readelf -sW "$G/powerpc/calls" | awk '/.symtab/ {on = 1} on && $3 > 0 && $7 != "UND" && $4 ~ /FUNC|OBJECT/ {print $8, $3}' | sort)"
}

@test "an average below one stored unit keeps its digits" {
    cp "$G/i686/gmon.out" many.gmon
    python3 -c 'import struct, sys
sys.stdout.buffer.write(struct.pack("<BIII", 1, int(sys.argv[1], 16) + 32, int(sys.argv[2], 16) + 20, 189999999))' \
        "$(nm "$G/i686/calls" | awk '$3 == "main" {print $1}')" "$(nm "$G/i686/calls" | awk '$3 == "hot" {print $1}')" >>many.gmon
    holds "$(hotsym top many.gmon "$G/i686/calls" --wide -n 1)" '190,000,000   3.00 ns'
}
