#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# Mach-O files, thin and universal, and their dSYMs.
load ../common
load ../native

# dsym BUNDLE NAME
dsym() {
    mkdir -p "$1/Contents/Resources/DWARF"
    cp "$NATIVE/shapes.dwarf" "$1/Contents/Resources/DWARF/$2"
}

@test "symbols lose one underscore, and end where the next function starts" {
    same "$(functions -e "$NATIVE/shapes" --arch arm64 100000388 1000003ab)" "geo::Box::area geo::Box::area"
    same "$(query '[.rows[] | select(.name == "_hidden" or .name == "start") | .size]' \
        size "$NATIVE/shapes" --arch arm64 --by symbol)" "[60,56]"
}

@test "the debug map gives each function's object" {
    holds "$(query '.rows[].name' size "$NATIVE/shapes" --arch x86_64 --by object)" x86_64.o
}

@test "a universal file says that it has several slices, until one is chosen" {
    run --separate-stderr hotsym info "$NATIVE/shapes"
    holds "$output" x86-64
    holds "$stderr" "(x86_64, arm64)"
    holds "$(hotsym info "$NATIVE/shapes" --arch arm64)" AArch64
    refused "only for x86_64, arm64" info "$NATIVE/shapes" --arch ppc
}

@test "a dSYM gives llvm-symbolizer's lines, alone or beside its program" {
    dsym shapes.dSYM shapes
    agrees arm64.lines -e shapes.dSYM --arch arm64
    cp "$NATIVE/shapes" .
    agrees arm64.lines -e shapes --arch arm64
}

@test "a stripped program names nothing, until the slice of its UUID is found in a dSYM" {
    mkdir -p Shapes.app/Contents/MacOS
    cp "$NATIVE/stripped" Shapes.app/Contents/MacOS/Shapes
    run --separate-stderr hotsym addr -e Shapes.app/Contents/MacOS/Shapes 100000388
    holds "$output" "??"
    holds "$stderr" "put its dSYM beside it"
    dsym Shapes.app.dSYM Shapes
    agrees arm64.lines -e Shapes.app/Contents/MacOS/Shapes
}

@test "a file that is cut short is refused" {
    head -c 40000 "$NATIVE/shapes" >universal
    refused "past its end" addr -e universal 0
    head -c 300 "$NATIVE/stripped" >thin
    refused "cut short" addr -e thin 0
}

@test "llvm-symbolizer's --default-arch chooses the slice" {
    same "$(hotsym as llvm-symbolizer --default-arch=arm64 -f=short --obj="$NATIVE/shapes" 0x1000003ab 2>&1 | head -1)" geo::Box::area
}
