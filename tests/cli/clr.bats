#!/usr/bin/env bats
# CLR Profiler logs, rewritten and as profiles.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and mangled names hold a $
load ../common

CLR=$DATA/clr
HEADER='z 0x120f24db CLRProfiler_WriteHeader'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$CLR"/app.{log,map} .
}

# record ADDRESS
record() {
    printf 'f 0 Function_EIP_%s (UNKNOWN ARGUMENTS) 0 0\r\n' "$1"
}

@test "ProfMap and filter write what the old tool wrote, with the log's own line ends" {
    hotsym as ProfMap app.log app.map | cmp - "$CLR/app.stdout"
    sed 's/$/\r/' "$CLR/app.lognew" | cmp - app.lognew
    hotsym filter -e app.map --strict app.log | cmp - app.lognew
    hotsym filter -e app.map app.lognew | cmp - app.lognew
}

@test "an address is a return address, and one outside the code is left and counted" {
    { echo "$HEADER" && record 0x120f0080 && record 0x120f0081 && record 0x120ee000; } >app.log
    run --separate-stderr hotsym as ProfMap --readable app.log app.map
    same "$(tr -d '\r' <app.lognew | tail -n 3)" \
        "f 0 Microsoft.Singularity.WebServer.ByteParser.Flush (UNKNOWN ARGUMENTS) 0x120f0040 1 
f 0 System.Math.Abs (UNKNOWN ARGUMENTS) 0x120f0080 1 
f 0 Function_EIP_0x120ee000 (UNKNOWN ARGUMENTS) 0 0"
    holds "$stderr" '1 address left unnamed'
}

@test "a readable name has no blank that the CLR Profiler would end it at" {
    sed -i 's/?g_Abs@Class_System_Math@@SINN@Z/??2?$Pool@HH@@SAPAXI@Z/' app.map
    { echo "$HEADER" && record 0x120f0081 && printf 't 0 T\nn 0 1 0 8 0\n! 1 0x100 0\n'; } >app.log
    hotsym as ProfMap --readable app.log app.map
    same "$(query '.rows[0].name' top app.lognew)" 'Pool<int, int>::operator_new'
}

@test "a run that cannot tell the load address fails and leaves no file, unless it is given" {
    record 0x120f0081 >app.log
    refused 'as FILE@BASE' as ProfMap app.log app.map
    [[ ! -e app.lognew ]]
    run --separate-stderr hotsym filter -e app.map app.log
    same "$status:$output" "2:$(<app.log)"
    hotsym as ProfMap app.log app.map@120ef000
    holds "$(<app.lognew)" '?g_Abs@Class_System_Math@@SINN@Z (UNKNOWN ARGUMENTS) 0x120f0080 1 '
    cp app.lognew kept
    grep -v WriteHeader "$CLR/app.map" >app.map
    cp "$CLR/app.log" .
    refused 'has no CLRProfiler.WriteHeader' as ProfMap app.log app.map
    cmp app.lognew kept
    refused 'name a log and a map' as ProfMap app.log
    refused 'missing.log: cannot open' as ProfMap missing.log app.map
}

@test "each run in one log has its own load address" {
    { echo "$HEADER" && record 0x120f0081 && echo "${HEADER/120f/130f}" && record 0x130f0081; } >app.log
    same "$(hotsym filter -e app.map app.log | grep -c g_Abs)" 2
}

# sums TABLE KEY COLUMN: the table's column, summed by the last frame of a stack or by type
sums() {
    awk -F'\t' -v key="$2" -v column="$3" 'NR > 1 {sub(/.*;/, "", $1); sum[$key] += $column}
        END {for (name in sum) print name "\t" sum[name]}' "$CLR/$1" | sort
}

# selves KEY ARG...
selves() {
    query ".rows[] | select(.self > 0) | \"\(.$1)\t\(.self)\"" top "${@:2}" | sort
}

@test "bytes, objects and calls go to their functions and types" {
    same "$(selves symbol app.log app.map)" "$(sums app.allocs.tsv 1 4)"
    same "$(selves symbol app.log app.map --metric objects)" "$(sums app.allocs.tsv 1 3)"
    same "$(selves name app.log app.map --by type)" "$(sums app.allocs.tsv 2 4)"
    same "$(selves symbol "$CLR/app.lognew")" "$(sums app.allocs.tsv 1 4)"
    same "$(selves name "$CLR/desktop.log")" "$(sums desktop.allocs.tsv 1 4)"
    same "$(selves name "$CLR/desktop.log" --by type --metric objects)" "$(sums desktop.allocs.tsv 2 3)"
    same "$(selves name "$CLR/desktop.log" --metric calls)" "$(sums desktop.calls.tsv 1 2)"
    same "$(hotsym export "$CLR/desktop.log" --metric calls --to folded | sort)" "$(tail -n +2 "$CLR/desktop.calls.tsv" | tr '\t' ' ' | sort)"
}

@test "older stacks, escapes, overloads and sparse ids are read" {
    printf '%s\n' 'f 1 Caf\u00e9 void () 0 0' 'f 900000000 Put void (int) 0 0' 'F 0x3 Put void (long x) 0 0' 't 1 0 My Type' \
        's 1 1 24 1 900000000' 's 2 1 3' 'a 0x100 1' 'A 0x200 1' 'c 7 2' >old.log
    same "$(selves name old.log)" $'Put void (int)\t48'
    same "$(figure Café total top old.log --metric calls)" 1
    same "$(selves name old.log --by type)" $'My Type\t48'
}

@test "a cut log loses its last record, and a damaged one names the line" {
    head -n 40 "$CLR/desktop.log" | head -c -3 >cut.log
    holds "$(query '.warnings[0]' top cut.log)" 'middle of a line'
    printf 'f 1 A () 0 0\nt 1 T\nn 1 1 1 8 2\n' >bad.log
    refused 'line 3: function 2 is used but was never defined' top bad.log
    printf 'f 1 A () 0 0\nt 1 T\nn 1 1 1 8 1\n! 1 0x10 2\n! 1 0x20 1\n' >bad.log
    refused 'line 4: stack 2 is used but was never defined' top bad.log
}

@test "a stack that is defined again counts anew from there" {
    printf 'f 1 A () 0 0\nf 2 B () 0 0\nt 1 T\nn 1 1 1 8 1\n! 1 0x10 1\nn 1 1 1 4 2\n! 1 0x20 1\n' >twice.log
    same "$(selves name twice.log)" $'A\t8\nB\t4'
}

@test "a long log is read on all cores, with the same figures and line numbers" {
    awk -v header="$HEADER" 'BEGIN { print header; print "t 0 T"
        for (i = 0; i < 30000; i++) # blanks stretch it over more than one block
            printf "f %d Function_EIP_%#x (UNKNOWN ARGUMENTS) 0 0%300s\nn %d 1 0 8 %d\n! 1 0x1000 %d\n",
                i, 302973057 + i % 2, "", i, i, i / 2
    }' >long.log
    same "$(HOTSYM_THREADS=3 selves name long.log app.map)" $'System.Math.Abs\t240000'
    same "$(HOTSYM_THREADS=3 query '.rows | length' top long.log app.map --by address)" 2
    sed -i '80000s/.*/! 1 0x1000/' long.log
    HOTSYM_THREADS=3 refused 'line 80000: the record lacks its stack' top long.log app.map
    sed -i '70000s/.*/c 1 99999/' long.log
    HOTSYM_THREADS=3 refused 'line 70000: stack 99999 is used but' top long.log app.map
}

@test "runs that were loaded in different places add up" {
    local run=('t 0 T' 'n 0 1 0 8 0' '! 1 0x10 0')
    { echo "$HEADER" && record 0x120f0081 && printf '%s\n' "${run[@]}"; } >first.log
    { echo "${HEADER/120f/130f}" && record 0x130f0081 && printf '%s\n' "${run[@]}"; } >second.log
    cat first.log second.log >both.log
    same "$(selves name both.log first.log app.map)" $'System.Math.Abs\t24'
}
