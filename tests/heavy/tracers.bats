# Fresh output of Valgrind, uftrace and clang, against those tools' own reports.
# shellcheck disable=SC2016 # the variables of awk and jq
load ../common

SOURCE=$DATA/tracers/calls.cpp
PROGRAM=$BATS_FILE_TMPDIR/calls
KNOWN='[.rows[] | select(.name | test("^(fib|is_even|is_odd|descend|tally)$")) | [.name, .calls]] | sort'
KNOWN_CALLS='[["descend",4],["fib",1973],["is_even",51],["is_odd",50],["tally",2]]'

setup_file() {
    g++ -O0 -g "$SOURCE" -o "$PROGRAM"
}

callgrind() {
    valgrind -q --tool=callgrind --callgrind-out-file=out "$@" "$PROGRAM"
}

# Turns lines of a cost and a function into each function's sum.
sums() {
    awk -F '\t' '$1 > 0 {sum[$2] += $1} END {for (name in sum) printf "%.0f %s\n", sum[name], name}' | sort
}

# annotated FILE EVENT [OPTION]: the costs of callgrind_annotate, which lists a function once for each of its files
annotated() {
    callgrind_annotate --auto=no --threshold=100 --show-percs=no --show="$2" --sort="$2" "${@:3}" "$1" |
        sed -nE 's/ \[\/[^]]*\]$//; s/^ *([0-9,]+) +[^ :]+:(.*)$/\1\t\2/p' | grep -v $'\t0x' |
        awk -F '\t' -v OFS='\t' '{gsub(",", "", $1)} 1'
}

@test "callgrind: self costs equal callgrind_annotate's, with every kind of detail switched on" {
    callgrind --cache-sim=yes --branch-sim=yes --dump-instr=yes --collect-jumps=yes
    for event in Ir D1mr Bcm; do
        same "$(query '.rows[] | select(.symbol) | "\(.self)\t\(.symbol)"' top out --metric $event | sums)" \
            "$(annotated out $event | sums)"
    done
    local total
    total=$(awk '/^totals:/ {print $2}' out)
    for by in function line address file module; do
        same "$(query '[(.rows | map(.self) | add), .warnings]' top out --by $by)" "[$total,[]]"
    done
    same "$(figure main total top out)" "$(annotated out Ir --inclusive=yes | awk -F '\t' '$2 == "main" {print $1; exit}')"
}

@test "callgrind: calls are the true ones, from one file, from parts and from threads" {
    callgrind --separate-recs=1
    same "$(query "$KNOWN" top out)" "$KNOWN_CALLS"
    callgrind --separate-recs=1 --dump-every-bb=100000 --combine-dumps=yes --compress-strings=no --compress-pos=no
    same "$(query "$KNOWN" top out)$(query .warnings top out)" "${KNOWN_CALLS}[]"
    callgrind --separate-recs=1 --separate-threads=yes
    same "$(query "$KNOWN" top out-0?)" "$KNOWN_CALLS"
    same "$(query '.rows | sort_by(.id)[] | .self' top out-0? --by thread)" "$(awk '/^totals:/ {print $2}' out-0?)"
}

@test "callgrind: a stripped program is named by its unstripped copy" {
    mkdir stripped
    strip "$PROGRAM" -o stripped/calls
    PROGRAM=stripped/calls callgrind
    same "$(figure fib calls top out)" ""
    same "$(figure fib calls top out -e "$PROGRAM")" 1973
}

@test "cachegrind: the total is its summary" {
    valgrind -q --tool=cachegrind --cachegrind-out-file=out "$PROGRAM"
    same "$(query '[.total, .warnings]' top out)" "[$(awk '/^summary:/ {print $2}' out),[]]"
}

@test "uftrace: calls are the true ones, and times equal its report's" {
    g++ -O0 -pg "$SOURCE" -o traced
    uftrace record --no-event --no-libcall ./traced
    uftrace dump --chrome >trace.json
    same "$(query "$KNOWN" top trace.json)$(query .warnings top trace.json)" "${KNOWN_CALLS}[]"
    same "$(query '[.rows[].name | sub(" .*"; "")]' top trace.json --by thread)" '["traced","traced"]'
    # uftrace cuts a time to three decimals of its unit.
    local shown='def shown: if . < 1000 then . * 1000 | round elif . < 1000000 then floor else . / 1000 | floor end;'
    for name in main fib is_odd tally; do
        same "$(query "$shown"'.rows[] | select(.name == "'$name'") | "\(.total | shown) \(.self | shown)"' top trace.json)" \
            "$(uftrace report --no-pager | tr -d . | awk -v name=$name '$6 == name {print $1 + 0, $3 + 0}')"
    done
}

@test "clang -ftime-trace: totals equal its own" {
    for clang in clang++ clang++-22; do
        $clang -ftime-trace -ftime-trace-granularity=0 -c "$SOURCE" -o calls.o
        hotsym top calls.json --format json >ours.json
        same "$(jq -c .warnings ours.json)" '[]'
        # clang sums nanoseconds but writes each event in microseconds.
        for name in ExecuteCompiler Frontend Backend Source ParseClass InstantiateFunction; do
            jq -e --arg name $name --slurpfile ours ours.json '
                (.traceEvents[] | select(.name == "Total " + $name)) as $own | $ours[0].rows[] | select(.name == $name)
                | (.total - $own.dur | fabs) <= 2 * .calls + $own.dur / 100' calls.json
        done
    done
}
