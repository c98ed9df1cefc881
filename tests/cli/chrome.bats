load ../common

U=$DATA/chrome/uftrace.json
C=$DATA/chrome/clang.json
ROWS='[.rows[] | [.name, .self, .total, .calls]]'

# events WORD...: a trace of one thread. A word is NAME:PHASE:TIME, or NAME:X:TIME:DURATION.
events() {
    jq -n '$ARGS.positional | map(split(":") | {name: .[0], ph: .[1], ts: (.[2] | tonumber), dur: .[3]})' --args "$@" >t.json
}

@test "uftrace: recursion, fractions, threads, and an end of pre-emption without its begin" {
    same "$(query "$ROWS" top "$U")" '[["parse",44.75,50,2],["main",30,100,1],["write_log",30,30,1],["read",25.25,25.25,2]]'
    same "$(query '[.unit, .total, .warnings]' top "$U")" '["microseconds",130,[]]'
    same "$(query '.rows[0] | [.self_min, .self_max, .total_min, .total_max]' top "$U")" '[14.75,30,20,50]'
    same "$(query '[.rows[] | [.name, .self]]' top "$U" --by thread)" '[["server [700]",100],["logger [702]",30]]'
}

@test "clang: inner events first, includes as asynchronous pairs, and totals that are no calls" {
    same "$(hotsym export "$C" --to folded | sed 's/^[^E]*//' | sort)" 'ExecuteCompiler 2000
ExecuteCompiler;Backend;Optimizer 3000
ExecuteCompiler;Frontend 1000
ExecuteCompiler;Frontend;Source 1000
ExecuteCompiler;Frontend;Source;ParseClass 2000
ExecuteCompiler;Frontend;Source;Source 1000'
    same "$(query .warnings top "$C")" '[]'
    same "$(query '[.rows[] | [.name, .self, .total]]' top "$C" --by file --show '^Source$')" '[["mesh.h",3000,4000],["util.h",1000,1000]]'
}

@test "the order of events, a pipe, compression and CRLF change nothing" {
    local want
    want=$(query .rows top "$U")
    jq '.traceEvents |= reverse' "$U" >reversed.json
    gzip -k reversed.json
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$U"; } >saved.json
    for file in reversed.json reversed.json.gz saved.json; do
        same "$(query .rows top $file)" "$want"
        same "$(query .rows top - <$file)" "$want"
    done
}

@test "a long pipe is summed as it comes, so an event out of order late in it needs a file" {
    awk 'BEGIN {print "["; for (i = 0; i < 270000; i++) printf "{\"name\":\"a\",\"ph\":\"%s\",\"ts\":%d},\n", i % 2 ? "E" : "B", i}' >t.json
    same "$(query "$ROWS" top - <t.json)" '[["a",135000,135000,135000]]'
    echo '{"name":"main","ph":"X","ts":0,"dur":270000}]' >>t.json
    refused "save the trace to a file" top - <t.json
    same "$(figure main self top t.json)" 135000
}

@test "a long file gives the same on any number of cores, though texts and arguments look like events" {
    python3 - >t.json <<'END'
import json
fake = [{"name": "fake", "ph": "X", "ts": 0, "dur": 1}] * 9
events = [{"name": "a", "ph": "X", "ts": 9 * i, "dur": 2, "args": {"list": fake} if i % 9000 < 3000 else {"text": "},{ "}}
          for i in range(18000)]
print(json.dumps({"traceEvents": events, "other": fake * 3000}))
END
    for threads in 1 2 7; do
        same "$(HOTSYM_THREADS=$threads query "[.warnings, $ROWS]" top t.json)" '[[],[["a",36000,36000,18000]]]'
    done
    sed -i 's/"ts": 63000,/"ts": 63000;/' t.json
    HOTSYM_THREADS=7 refused "byte $(grep -bo ';' t.json | cut -d: -f1): not valid JSON" top t.json
}

@test "complete events and pairs nest in each other, and an end needs no name" {
    events a:B:0 b:X:10:50 c:B:20 :E:30 a:E:100
    same "$(query "$ROWS" top t.json)" '[["a",50,100,1],["b",40,50,1],["c",10,10,1]]'
}

@test "times keep their nanoseconds, however large or however spelled" {
    echo '[{"name":"a","ph":"B","ts":1700000000000000.001},{"ph":"E","ts":1700000000000000.004},
           {"name":"b","ph":"X","ts":"-2e1","dur":1.5E1,"tid":"render"}]' >t.json
    same "$(query "$ROWS" top t.json)" '[["b",15,15,1],["a",0.003,0.003,1]]'
    holds "$(query '.rows[0].name' top t.json --by thread)" render
}

@test "an array may lack its bracket, or end in a comma" {
    for ending in '' ',' ',]' ']'; do
        echo "[{\"name\":\"a\",\"ph\":\"X\",\"ts\":1,\"dur\":2}$ending" >t.json
        same "$(query '[.total, .warnings]' top t.json)" '[2,[]]'
    done
}

@test "what had to be mended is counted" {
    events a:B:0 b:B:10 c:B:20 a:E:30
    holds "$(query .warnings top t.json)" "2 calls had no exit"
    events z:E:0 a:B:0 b:B:10 b:E:30
    holds "$(query .warnings top t.json)" "skipped 1 exit"
    holds "$(query .warnings top t.json)" "1 call had not returned"
    same "$(query '.rows[1] | [.name, .total, .total_max]' top t.json)" '["a",30,null]'
    events a:X:0:100 b:X:50:60
    holds "$(query .warnings top t.json)" "shortened 1 event"
    head -c -330 "$U" >short.json
    holds "$(query .warnings top short.json)" "the JSON is cut short"
}

@test "bad input is refused with its place" {
    echo '[{"name":"a","ph":"X","ts":1,"dur":2} {"ph":"X"}]' >t.json
    refused "byte 38: not valid JSON" top t.json
    echo '[{"name":"a","ph":"X","ts":"soon"}]' >t.json
    refused "a time that is no number" top t.json
    echo '{"traceEvents":[{"name":"a","ph":"C","ts":1}]}' >t.json
    refused "holds no calls" top t.json
    printf '{"traceEvents":%s' "$(printf '[%.0s' {1..1001})" >t.json
    refused "nests more than 1000 deep" top t.json
}
