#!/usr/bin/env bats
# An installed tree that was then moved: the program, the libraries, and the examples built against them.
load ../common
load ../install

V1=$DATA/recorder/version1

setup_file() {
    build_what_is_installed
    cmake --install "$BUILD" --prefix "$BATS_FILE_TMPDIR/first"
    export PREFIX=$BATS_FILE_TMPDIR/moved
    mv "$BATS_FILE_TMPDIR/first" "$PREFIX"
    LIBRARIES=$(dirname "$(find "$PREFIX" -name libhotsym.a)")
    export LIBRARIES PKG_CONFIG_PATH=$LIBRARIES/pkgconfig EXAMPLES=$PREFIX/share/hotsym/examples/library
}

@test "top, report, record and the tools' links work there" {
    works_from "$PREFIX"
}

@test "only hotsym is on the path; pages, completions and notices are in their places" {
    same "$(ls "$PREFIX/bin")" hotsym
    same "$(LC_ALL=C ls "$PREFIX/libexec/hotsym")" "$(hotsym help as --format names | LC_ALL=C sort)"
    cd "$PREFIX/share"
    ls man/man1/hotsym{,-top,-record,-as-addr2line}.1 bash-completion/completions/hotsym zsh/site-functions/_hotsym \
        fish/vendor_completions.d/hotsym.fish doc/hotsym/{LICENSE,THIRD-PARTY.md}
    gcc -ffreestanding -c hotsym/recorder/hotsym_recorder.c -o /dev/null
}

@test "both libraries export the functions of the header, and nothing else" {
    local declared
    declared=$(gcc -E "$PREFIX/include/hotsym.h" | grep -oP 'hotsym_\w+(?=\()' | sort)
    holds "$declared" hotsym_resolve
    same "$(nm -D --defined-only -j "$LIBRARIES/libhotsym.so" | sort)" "$declared"
    same "$(nm -g --defined-only -j "$LIBRARIES/libhotsym.a" | grep -v -e '^$' -e ':$' | sort)" "$declared"
}

@test "the header is clean C99 and C++11" {
    gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -xc "$PREFIX/include/hotsym.h"
    g++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -xc++ "$PREFIX/include/hotsym.h"
}

@test "the examples build through pkg-config" {
    # shellcheck disable=SC2046,SC2086 # lists of flags
    gcc $SANITIZE "$EXAMPLES/resolve.c" $(pkg-config --cflags --libs hotsym) -o resolve
    same "$(awk '$4 == "step" { print $1 "\n1" }' "$V1/powerpc.nm" | LD_LIBRARY_PATH=$LIBRARIES ./resolve "$V1/powerpc.nm" |
        cut -d' ' -f2 | xargs)" 'step ??'
}

@test "a program names its own stack, wherever it was loaded" {
    local flag line
    line=$(grep -n '= print_stack()' "$EXAMPLES/backtrace.c" | cut -d: -f1)
    for flag in -pie -no-pie; do
        # shellcheck disable=SC2046,SC2086 # lists of flags
        gcc $SANITIZE -g -O1 $flag "$EXAMPLES/backtrace.c" $(pkg-config --cflags --libs hotsym) -o backtrace
        holds "$(LD_LIBRARY_PATH=$LIBRARIES ./backtrace)" " main at $EXAMPLES/backtrace.c:$line"
    done
}

@test "the static library links into a C++ program that uses its inner names" {
    cat >user.cpp <<'SOURCE'
#include <hotsym.h>
#include <iostream>
extern "C" int demangle, error_new, cplus_demangle;
int demangle, error_new, cplus_demangle;
int main() { static char *a = hotsym_demangle("?draw@Mesh@gfx@@QAEXH@Z", 0), *b = hotsym_demangle("_ZN1a1bEv", 0); std::cout << a << ' ' << b; }
SOURCE
    # shellcheck disable=SC2046,SC2086 # lists of flags
    g++ $SANITIZE user.cpp $(pkg-config --static --cflags --libs hotsym | sed 's/-lhotsym/-l:libhotsym.a/') -o user
    same "$(./user)" 'gfx::Mesh::draw a::b'
}

@test "the examples build through CMake" {
    cmake -S "$EXAMPLES" -B . -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_C_FLAGS="-Wall -Wextra -Werror $SANITIZE"
    cmake --build .
    same "$(REPORT=report.html ./hottest "$V1"/powerpc.{data,nm} | xargs)" \
        '90500 ticks spend 77 ticks run 45 ticks step 40 ticks handler'
    cmp report.html <(hotsym report "$V1"/powerpc.{data,nm})
    run -2 ./resolve missing
    holds "$output" 'missing: '
}
