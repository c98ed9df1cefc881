#!/usr/bin/env bats
# A map and its binary give the same function for every code address that the map can name.
load ../common

agree() {
    python3 "$BATS_TEST_DIRNAME/maps_agree.py" "$@"
}

# compile SEED COMPILER FLAG...
compile() {
    python3 "$BATS_TEST_DIRNAME/maps_program.py" "$1"
    "${@:2}" -O2 -c part?.c classes.cc
    rm -f libparts.a
    llvm-ar-22 rc libparts.a part2.o part3.o
}

sections() {
    query '.rows[] | "\(.name) \(.size) \(.file_size)"' size "$1" --by section | sort
}

@test "GNU ld, gold, lld and mold, with a section for each function" {
    for seed in 1 2; do
        compile $seed gcc -ffunction-sections -fdata-sections -fPIE
        for linker in bfd gold lld mold; do
            g++ -fuse-ld=$linker -Wl,-Map=app.map,--gc-sections "$( ((seed == 1)) && echo -pie || echo -no-pie)" \
                classes.o part0.o part1.o libparts.a -o app
            agree app.map app 95
            same "$(sections app.map)" "$(sections app)"
        done
    done
}

@test "without such sections, GNU ld and gold are unsure but never wrong" {
    compile 3 gcc
    for linker in bfd:0 gold:0 lld:95 mold:95; do
        g++ -fuse-ld="${linker%:*}" -Wl,-Map=app.map classes.o part0.o part1.o libparts.a -o app
        agree app.map app "${linker#*:}"
    done
}

@test "a static program with the C and C++ libraries" {
    echo '#include <iostream>
        int main() { std::cout << 1.5 << std::endl; }' | g++ -O2 -xc++ -c - -o app.o
    for linker in bfd:30 gold:30 lld:95 mold:95; do
        g++ -static -B/usr/lib/llvm-22/bin -fuse-ld="${linker%:*}" -Wl,-Map=app.map app.o -o app
        strip --strip-debug app # with it, a clone has the name of its source function
        agree app.map app "${linker#*:}" 101
    done
}

@test "Thumb code, by GNU ld and lld" {
    compile 4 clang-22 --target=thumbv7m-none-eabi -ffunction-sections -fno-exceptions
    for linker in arm-none-eabi-ld ld.lld-22; do
        $linker -e main -Map=app.map --gc-sections classes.o part0.o part1.o libparts.a -o app
        agree app.map app 95
    done
}

@test "lld-link, with /map and /lldmap" {
    for target in x86_64:140000000 i686:400000; do
        compile 5 clang-22 --target="${target%:*}-pc-windows-msvc" -ffunction-sections -gcodeview -g
        lld-link-22 /nodefaultlib /entry:main /subsystem:console /debug /opt:ref,noicf /map:app.map /lldmap:app.lldmap \
            /out:app.exe classes.o part0.o part1.o libparts.a
        agree app.map app.exe 95
        agree "app.lldmap@${target#*:}" app.exe 95
    done
}
