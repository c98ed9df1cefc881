# Lines, files and inlined calls in profiles, and annotate.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../lines

# Makes app, and `samples`: 1 in inner, 2 in middle, 4 in outer and 16 in main.
build() {
    gcc -O2 -g "$@" main.c lib.c -o app
    marks app | awk 'NR != 4 {for (i = 0; i < 2 ^ (NR - 1); i++) print}' >samples
}

@test "inlined functions have rows of their own, unless --no-inlines folds them" {
    build
    same "$(query '[.rows[] | [.name, .self, (.file | sub(".*/"; ""))]]' top app samples)" \
        '[["main",16,"main.c"],["outer",4,"lib.c"],["middle",2,"util.h"],["inner",1,"util.h"]]'
    same "$(query '[.rows[] | [.name, .self]]' top app samples --no-inlines)" '[["main",16],["outer",7]]'
}

@test "--by line and --by file" {
    build -ffile-prefix-map="$PWD"=/src
    rows='[.rows[] | select(.self > 0) | [.file, .line // empty, .self]]'
    same "$(query "$rows" top app samples --by line)" '[["/src/main.c",7,16],["/src/lib.c",13,4],["/src/util.h",12,2],["/src/util.h",5,1]]'
    same "$(query "$rows" top app samples --by line --no-inlines)" '[["/src/main.c",7,16],["/src/lib.c",13,4],["/src/lib.c",12,3]]'
    same "$(query "$rows" top app samples --by file)" '[["/src/main.c",16],["/src/lib.c",4],["/src/util.h",3]]'
    same "$(query "$rows" top app samples --by file --no-inlines)" '[["/src/main.c",16],["/src/lib.c",7]]'
}

# named_twice NAME: the symbol, line and aliases of a sample in NAME, which has the alias `outer`
named_twice() {
    printf 'int outer(int) __attribute__((alias("%s")));\n#define outer %s\n' "$1" "$1" >alias.h
    gcc -O2 -g -include alias.h -c lib.c
    gcc -O2 -g main.c lib.o -o app
    marks app | sed -n 3p >samples
    query '.rows[0] | [.symbol, .line, .aliases]' top app samples --by line
}

@test "a row has the name that its lines belong to, unless that is a library's inner name" {
    same "$(named_twice longer_name)" '["longer_name",13,["outer"]]'
    same "$(named_twice __libc_outer)" '["outer",13,["__libc_outer"]]'
}

@test "size --by file counts a file's code and its variables together" {
    for flags in -gdwarf-2 -gdwarf-5 '-g -gsplit-dwarf'; do
        # shellcheck disable=SC2086 # several words
        gcc $flags variables.c -o app
        want=$(nm -S -t d app | awk '$4 ~ /^(main|counts|banner|zeroed|calls\..*|__func__\..*)$/ {sum += $2} END {print sum}')
        same "$(query '[.rows[] | select(.name | endswith("variables.c")) | .size]' size app --by file)" "[$want]"
    done
}

@test "annotate shows the source around each cost" {
    build
    run hotsym annotate app samples --function '^outer$' --context 1
    [[ $output =~ 17\.4%\ +4\ .*13\ +MARK\(3\) ]]
    holds "$output" 'if (__builtin_expect'
    [[ $output != *complain* && $output != *main.c* ]]
    same "$(query '[.rows[] | select(.self > 0) | [.name, .line, .self, .source]]' annotate app samples -f 'inner|middle')" \
        '[["middle",12,2,"    MARK(2);"],["inner",5,1,"    MARK(1);"]]'
}

@test "--source-map finds a tree that has moved" {
    build -ffile-prefix-map="$PWD"=/build/app
    run hotsym annotate app samples -f main
    holds "$output" 'Not found: /build/app/main.c'
    holds "$(hotsym annotate app samples -f main --source-map /build/ap=. )" 'Not found'
    holds "$(hotsym annotate app samples -f main --source-map /other=/nowhere --source-map /build/app/=.)" 'MARK(5)'
    refused 'needs OLD=NEW' annotate app samples --source-map /build
}

@test "source with CRLF, a byte-order mark and escape codes is shown as text" {
    build
    { printf '\xef\xbb\xbf' && sed 's/MARK(5);/& \x1b[2J/; s/$/\r/' "$DATA/lines/main.c"; } >main.c
    run hotsym annotate app samples -f main --context 9
    holds "$output" ' #include "mark.h"'
    holds "$output" $'MARK(5); \\x1b[2J\n'
}

@test "source that has changed is pointed out" {
    build
    echo '// shorter' >main.c
    touch -d '+1 hour' main.c
    run --separate-stderr hotsym annotate app samples -f main
    holds "$stderr" 'has fewer lines'
    holds "$output" 'is newer than the program'
}

@test "a source path is read only if it is a regular file, and is never overwritten" {
    build
    refused main.c annotate app samples -o main.c
    cmp main.c "$DATA/lines/main.c"
    rm main.c lib.c
    mkfifo main.c
    mkdir lib.c
    run timeout 10 hotsym annotate app samples
    same "$status" 0
    holds "$output" '2 source files were not found'
}

@test "annotate says what it lacks" {
    build
    refused "no function of the profile matches 'absent'" annotate app samples -f absent
    strip -g app
    refused 'built with -g' annotate app samples
}

@test "annotate's CSV has spaces for tabs, and a function given as a file draws a hint" {
    build
    sed -i 's/^    MARK(5)/\tMARK(5)/' main.c
    holds "$(hotsym annotate app samples -f main --format csv)" '        MARK(5);'
    same "$(query '.rows[0].source' annotate app samples -f main)" $'\tMARK(5);'
    refused "--function outer" annotate app samples outer
}
