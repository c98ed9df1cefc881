# ELF symbol tables of this machine; tests/heavy/elf_machines.bats has the others.
# shellcheck disable=SC2046 # lists of addresses are split into words
load ../common
load ../symbols

library() {
    gcc -O1 -shared -fPIC -fno-toplevel-reorder "$@" "$DATA/elf/traits.c" -o lib.so
}

@test "global, local and weak functions, and data" {
    library
    names_traits lib.so
}

@test "of several names, the plainest is shown and the others are aliases" {
    library
    same "$(hotsym addr -e lib.so "$(address_of lib.so __copy)" --format json | jq -c '[.symbol, (.aliases | sort)]')" \
        '["copy",["__copy","copy_bytes","cp"]]'
}

@test "a stripped library keeps its exports, and what lies between them is unknown" {
    library
    strip lib.so -o stripped.so
    same "$(symbols_at stripped.so $(address_of lib.so global_one; address_of lib.so local_one; address_of lib.so weak_one))" \
        'global_one+0 ?? weak_one+0'
}

@test "compiler clones keep their suffixes" {
    gcc -O2 -fipa-cp-clone -fopenmp -fPIC -c "$DATA/elf/clones.c"
    ld -shared clones.o -o lib.so
    objcopy --redefine-sym use=use.part.0 lib.so
    for name in first_of.isra.0 scaled.constprop.0 use.cold use._omp_fn.0 use.part.0; do
        same "$(symbols_at lib.so "$(address_of lib.so $name 1)")" "$name+1"
    done
}

@test "assembly without sizes ends at the next symbol or the end of its section" {
    as "$DATA/elf/sizeless.s" -o sizeless.o
    ld -Ttext=0x10000 sizeless.o -o app
    same "$(symbols_at app 1000f 10010 1001f 10030 10040 1005f 10060 "$(address_of app in_data 15)")" \
        '_start+15 unsized+0 unsized+15 sized+16 ?? last+15 ?? in_data+15'
}

@test "PLT stubs of every layout are named by their relocations" {
    for flags in -Wl,-z,lazy -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=gold; do
        # shellcheck disable=SC2086 # several words
        library -DIMPORTS $flags
        same "$flags: $(symbols_at lib.so $(call_targets lib.so caller))" "$flags: imported_a@plt+0 imported_b@plt+0 local_one+0"
    done
}

@test "an indirect function names its resolver and its stub" {
    for flags in -pie -static; do
        gcc -O1 $flags "$DATA/elf/ifunc.c" -o app
        same "$(symbols_at app "$(address_of app choose)" $(call_targets app main))" 'chosen_at_load+0 chosen_at_load@plt+0'
    done
}

@test "an nm listing gives the same names as its binary" {
    library
    addresses=$(for name in global_one local_one weak_one copy table; do address_of lib.so $name 2; done)
    for flags in -n -S; do
        nm $flags lib.so >listing
        # shellcheck disable=SC2086 # several words
        same "$(symbols_at listing $addresses)" 'global_one+2 local_one+2 weak_one+2 copy+2 table+2'
    done
}

@test "C++, Rust and D names are demangled" {
    printf '%s: .fill 16\n' _ZN3gfx4Mesh4drawEi _ZN4core3fmt5write17h0123456789abcdefE _RNvCs1234_5crate4main _D4demo4workFiZi >names.s
    as names.s -o names.o
    same "$(hotsym addr -e names.o 0 10 20 30 --format json | jq -rs 'map(.frames[0].function) | join(" ")')" \
        'gfx::Mesh::draw core::fmt::write crate::main demo.work'
}

@test "more sections than a header can count" {
    seq 66000 | awk '{print ".section .text." $1 ",\"ax\"\nf" $1 ": .byte 0"}' | as -o many.o
    same "$(symbols_at many.o 0 "$(printf %x 65999)")" 'f1+0 f66000+0'
}

@test "a file that was cut short is refused" {
    library
    head -c 5000 lib.so >cut.so
    refused 'cut short' addr -e cut.so 0
    head -c 20 lib.so >cut.so
    refused 'damaged ELF header' addr -e cut.so 0
}

@test "main.cold+1 is in that function, though the program is called main" {
    printf '%s\n' '.globl main' 'main: ret' '.type main.cold, @function' 'main.cold: nop; ret' '.size main.cold, 2' |
        gcc -xassembler - -Wa,--noexecstack -o main
    same "$(query '[.symbol, .offset]' addr -e main main.cold+1)" '["main.cold",1]'
}

@test "a variable beats a label in a section that also holds code, and a linker's veneer is in no object" {
    cat >app.s <<'END'
    .file "last.c"
    .globl main, _sdata
main: ret
    .type __erase_veneer, @function
__erase_veneer: ret
    .size __erase_veneer, 1
    .type helper, @function
helper: ret
    .size helper, 1
_sdata:
    .type counter, @object
counter: .long 0
    .size counter, 4
END
    gcc app.s -Wa,--noexecstack -o app
    same "$(query '[.symbol, .aliases]' addr -e app counter+0)" '["counter",["_sdata"]]'
    same "$(hotsym as addr2line -e app helper __erase_veneer)" $'last.c:?\n??:?'
}

@test "an address that two libraries claim is unknown, until one has a base" {
    printf '%s\n' '.globl one' 'one: .fill 64, 1, 0x90' >one.s
    printf '%s\n' '.globl pad, two' 'pad: nop' 'two: .fill 63, 1, 0x90' >two.s
    for name in one two; do
        gcc -shared -nostdlib -Wa,--noexecstack -Wl,-Ttext=0x1000,-Map=$name.map $name.s -o $name.so
    done
    same "$(query .symbol addr -e one.so -e two.so 1010)" null
    same "$(query .symbol addr -e one.so -e two.so@0 1010)" two
    same "$(query .symbol addr -e one.map -e one.so 1010)" one
}
