# The text of `perf script`. heavy/perf.bats tries it with many choices of fields.
load ../common

SCRIPT=$DATA/perf/script.txt
STACKS='[unknown in app];[unknown in app] 4
main;gfx::Mesh::operator()(int) const;schedule 200
main;parse;next_token 1000
main;parse;peek 30'

stacks() {
    hotsym export --to folded "$@" 2>&1
}

@test "chains, periods, inlined frames and punctuation, with no blank line at the end" {
    same "$(stacks "$SCRIPT")" "$STACKS"
    same "$(figure 'gfx::Mesh::operator()(int) const' module top "$SCRIPT")" libgfx.so
    same "$(figure parse self top "$SCRIPT" --no-inlines)" 30
    same "$(figure peek module top "$SCRIPT")" app
}

@test "each event is a metric, and samples counts the first" {
    same "$(query '[.metric, .total]' top "$SCRIPT")" '["cycles:u",1234]'
    same "$(stacks "$SCRIPT" --metric page-faults)" 'main;parse 5'
    same "$(query .total top "$SCRIPT" --metric samples)" 4
}

@test "a thread's name may hold spaces, numbers, brackets and colons" {
    same "$(query '[.rows[] | [.name, .self]]' top "$SCRIPT" --by thread)" '[["app [4101]",1034],["Web 2 [x] 7: [4102]",200]]'
}

@test "a given program names what perf could not, and looks callers up inside their calls" {
    tail -n 3 "$SCRIPT" >unnamed
    same "$(stacks unnamed -e "$DATA/perf/app")" 'main;draw 4'
}

@test "source lines are no frames, and give the lines" {
    same "$(stacks "$DATA/perf/srcline.txt" --metric samples)" $'next_token 1\nparse 2'
    same "$(query '[.rows[].name] | sort' top "$DATA/perf/srcline.txt" --by line)" \
        '["lexer.c:12 next_token","parser.c:40 parse","parser.c:41 parse"]'
}

@test "CRLF, a title, a header, compression and a pipe change nothing" {
    sed 's/$/\r/' "$SCRIPT" >crlf
    { echo 'Profile of the nightly run' && cat "$SCRIPT"; } >titled
    { printf '# ========\n# captured on    : Mon Jan  4\n# ========\n#\n' && cat "$SCRIPT"; } >header
    for file in crlf titled header; do
        same "$(stacks $file)" "$STACKS"
    done
    same "$(xz -c "$SCRIPT" | stacks -)" "$STACKS"
    tr '\n' '\r' <"$SCRIPT" >cr
    refused 'end in CR alone' top cr
}

@test "chains of bare addresses are stacks, not a list of samples" {
    printf '\n\t%16s\n\t%16s\n' 2300 220d 2204 2109 >bare
    same "$(query .total top bare)" 2
}

# Python sums the same stacks. They repeat, so that most are recalled instead of being read, on any number of threads.
@test "a long text of random stacks adds up, and a stray line is reported by its number" {
    python3 - <<'EOF'
import collections, random
rng, sums, lines = random.Random(1), collections.Counter(), []
for i in range(30000):
    thread, period = rng.randrange(3), rng.randrange(1, 99)
    frames = [(f'f{depth}_{rng.randrange(2)}', rng.random() < 0.1 and depth > 0) for depth in range(rng.randrange(1, 6))]
    sums[';'.join([f't{thread} [{thread + 1}]'] + [name for name, inlined in frames if not inlined])] += period
    chain, address = [], 0
    for name, inlined in frames:
        address += not inlined
        chain.insert(0, f"\t{address:16x} {name}+0x1 ({'inlined' if inlined else '/bin/app'})")
    lines += [f't{thread} {thread + 1:5} {i}.000001: {period:10} cycles: ', *chain, '']
open('long', 'w').write('\n'.join(lines) + '\nConnection closed\n')
open('want', 'w').write(''.join(f'{stack} {total}\n' for stack, total in sums.items()))
EOF
    for threads in 1 3; do
        HOTSYM_THREADS=$threads hotsym export long --to folded --by thread --no-inlines 2>warning | sort >got
        same "$(sort want | diff - got | head)" ''
        holds "$(cat warning)" "from line $(wc -l <long)"
    done
}

@test "both Dolphin pipelines are one command" {
    printf '.text\n80003200 00000070 80003200 0 MtxConcat\n' >game.map
    for block in 80003200 00003230 MtxConcat_00003230; do
        printf 'CPU thread 77 1.5: 1 cycles: \n\t%16s JIT_PPC_%s+0xb6 (/tmp/perf-7.map)\n\n' 7f10 $block
    done >dolphin
    printf 'CPU thread 77 1.6: 1 cycles: \n\t%16s Memory::Read+0x1 (/bin/dolphin)\n\t%16s JIT_PPC_00003230 (/tmp/perf-7.map)\n' \
        1234 7f10 >>dolphin
    same "$(query '[.warnings, (.rows[0] | .name, .self, .total)]' top dolphin -e game.map)" '[[],"MtxConcat",3,4]'
}

@test "lost samples are reported" {
    { cat "$SCRIPT" && echo && echo 'app  4101 [000]  5000.006004: PERF_RECORD_LOST lost 12'; } >lost
    holds "$(query .warnings top lost)" 'lost 12 samples'
}

@test "long chains that share their outer parts stay apart, and their lines are counted" {
    python3 -c '
import random, sys
rng, chain = random.Random(1), []
for _ in range(3000):
    chain = rng.choices(range(1, 4), k=rng.randrange(1, 9)) + chain[rng.randrange(9):][-40:]
    print("app 41 1.0: 1 cycles:")
    for n in chain:
        print(f"\t{n:16x} helper{n}+0x1 (inlined)\n" * (n == 3) + f"\t{n:16x} function{n}+0x1 (/opt/demo/app)")
    print()
    print(";".join(f"function{n}" for n in reversed(chain)), 1, file=sys.stderr)' >text 2>want.folded
    same "$(hotsym export text --to folded --no-inlines)" "$(hotsym export want.folded --to folded)"
    echo 'something else' >>text
    holds "$(query .warnings top text)" "from line $(wc -l <text)"
}
