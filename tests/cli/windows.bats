#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# PE files and PDBs.
load ../common
load ../native

@test "lines and inlined calls equal llvm-symbolizer's, from a PDB and from MinGW's DWARF" {
    for program in x86_64 i686 mingw; do
        agrees $program.lines -e "$NATIVE/$program.exe"
    done
}

@test "a PDB alone counts from the base that it is given, else from 0" {
    agrees x86_64.lines -e "$NATIVE/x86_64.pdb@140000000"
    agrees i686.lines -e "$NATIVE/i686.pdb@400000"
    same "$(frames -e "$NATIVE/x86_64.pdb" 100e)" "geo::twice:8 geo::Box::rim:18 geo::Box::area:26"
}

@test "a PDB and the map name every public function alike" {
    for address in 140001000 140001020 140001030 140001080 140003004; do
        same "$(query '[.symbol, .aliases]' addr -e "$NATIVE/x86_64.exe" $address)" \
            "$(query '[.symbol, .aliases]' addr -e "$NATIVE/x86_64.map" $address)"
    done
    same "$(query .symbol addr -e "$NATIVE/i686.exe" 401030)" _present@4
}

@test "static functions and variables are named, underscore and all, and padding is not" {
    same "$(functions -e "$NATIVE/x86_64.exe" 140001050 140003000 14000102e)" "_hidden calls -"
    same "$(functions -e "$NATIVE/i686.exe" 401050 401030)" "_hidden present"
}

@test "a folded function comes with its own line" {
    same "$(frames -e "$NATIVE/x86_64.exe" 140001020)" twin:39
    same "$(frames -e "$NATIVE/i686.exe" 401020)" twin:39
}

@test "size charges an object's code to it" {
    same "$(figure geo::Box::area size size "$NATIVE/x86_64.pdb" --by symbol)" 32
    holds "$(query '.rows[].name' size "$NATIVE/x86_64.exe" --by object)" x86_64.obj
}

@test "a PDB is found on the symbol path, in a symbol store, and under the program's new name" {
    mkdir bin flat renamed
    cp "$NATIVE/x86_64.exe" bin
    cp "$NATIVE/x86_64.pdb" flat
    agrees x86_64.lines -e bin/x86_64.exe --symbol-path flat
    key=$(python3 -c 'import sys, uuid
image = open(sys.argv[1], "rb").read()
print(uuid.UUID(bytes_le=image[image.index(b"RSDS") + 4:][:16]).hex.upper() + "1")' bin/x86_64.exe)
    mkdir -p "store/x86_64.pdb/$key"
    cp flat/x86_64.pdb "store/x86_64.pdb/$key"
    agrees x86_64.lines -e bin/x86_64.exe --symbol-path store
    cp bin/x86_64.exe renamed/game.exe
    cp flat/x86_64.pdb renamed/game.pdb
    agrees x86_64.lines -e renamed/game.exe
}

@test "a program and its PDB may both be given, in either order" {
    cp "$NATIVE/x86_64.exe" .
    agrees x86_64.lines -e x86_64.exe -e "$NATIVE/x86_64.pdb"
    agrees x86_64.lines -e "$NATIVE/x86_64.pdb" -e x86_64.exe
    agrees x86_64.lines -e "$NATIVE/x86_64.exe" -e "$NATIVE/x86_64.pdb"
    same "$(functions -e x86_64.exe -e "$NATIVE/x86_64.pdb@7ff600000000" 7ff600001050 x86_64.exe+1050)" "_hidden _hidden"
    printf '140001050\n140001051\n140001080\n' >samples
    same "$(figure _hidden self top samples "$NATIVE/x86_64.pdb" x86_64.exe)" 2
}

@test "a PDB of another GUID or age is not used" {
    cp "$NATIVE/x86_64.pdb" .
    for offset in 4 20; do
        python3 -c 'import sys
image = bytearray(open(sys.argv[1], "rb").read())
image[image.index(b"RSDS") + int(sys.argv[2])] ^= 2
open("x86_64.exe", "wb").write(image)' "$NATIVE/x86_64.exe" $offset
        run --separate-stderr functions -e x86_64.exe 140001050
        same "$output" -
        holds "$stderr" "x86_64.pdb is another build"
        refused "is another build" addr -e x86_64.exe -e x86_64.pdb 140001050
        same "$(functions --force -e x86_64.exe -e x86_64.pdb 140001050)" _hidden
    done
}

@test "without its PDB a program says which file it wants" {
    cp "$NATIVE/x86_64.exe" .
    run --separate-stderr hotsym addr -e x86_64.exe 140001050
    holds "$output" "??"
    holds "$stderr" "put x86_64.pdb beside it"
}

@test "an export does not swallow the unexported function after it" {
    same "$(functions -e "$NATIVE/i686.dll" 10001030 1000104c 10001050 10001080)" "present present - start"
    same "$(figure present size size "$NATIVE/aarch64.dll" --by symbol)" 48
}

@test "MinGW's gmon.out has its calls, wherever Windows loaded the program" {
    python3 -c 'import struct, sys
data = bytearray(open(sys.argv[1], "rb").read())
arcs = range(struct.unpack_from("<I", data, 16)[0], len(data), 24)
for offset in [0, 8, *arcs, *(arc + 8 for arc in arcs)]:
    struct.pack_into("<Q", data, offset, struct.unpack_from("<Q", data, offset)[0] + 0x7ff512340000)
open("moved.gmon", "wb").write(data)' "$NATIVE/calls.gmon"
    for profile in "$NATIVE/calls.gmon" moved.gmon; do
        same "$(query '[.warnings, (.rows[] | select(.calls) | [.name, .calls, .self])]' top "$NATIVE/calls.exe" "$profile")" \
            '[[],["inner",15,87],["outer",3,0]]'
    done
}

@test "files that are cut short or of another kind are refused, with the remedy" {
    head -c 30000 "$NATIVE/x86_64.pdb" >cut.pdb
    refused "copy it again" addr -e cut.pdb 1000
    head -c 1100 "$NATIVE/x86_64.exe" >cut.exe
    refused "past the end of the file" addr -e cut.exe 140001000
    printf 'BSJB\1\0\1\0' >managed.pdb
    refused "portable PDB" addr -e managed.pdb 1000
    printf 'Microsoft C/C++ program database 2.00\r\n\32JG\0\0' >old.pdb
    refused "/MAP" addr -e old.pdb 1000
}

@test "a PDB stands for its program, but a program does not for a library of the same stem" {
    same "$(query .symbol addr -e "$NATIVE/x86_64.pdb" x86_64.exe+0x1050)" _hidden
    same "$(query .symbol addr -e "$NATIVE/x86_64.exe" x86_64.dll+0x1050)" null
}
