#!/usr/bin/env bats
load ../common

@test "arguments are demangled one a line, and what does not parse is kept" {
    same "$(hotsym demangle _ZNK3geo3Box4areaEv '?draw@Mesh@gfx@@QAEXH@Z' __dt__6CActorFv _Z3 main)" \
        "geo::Box::area() const
public: void __thiscall gfx::Mesh::draw(int)
CActor::~CActor()
_Z3
main"
    same "$(hotsym demangle --short _ZNK3geo3Box4areaEv)" geo::Box::area
}

@test "the filter changes nothing but names" {
    printf 'at _Z4drawv+0x1c\r\n\377\0 root@42 what? <a>\n\n(?f@@YAXXZ)' | hotsym demangle --short >got
    printf 'at draw+0x1c\r\n\377\0 root@42 what? <a>\n\n(f)' | cmp - got
}

@test "the filter answers a line before the next one comes" {
    mkfifo questions answers
    hotsym demangle <questions >answers 3>&- &
    exec {ask}>questions {hear}<answers
    echo _Z4drawv >&$ask
    read -r -t 5 answer <&$hear
    exec {ask}>&-
    wait $!
    same "$answer" "draw()"
}

@test "the C++ library's names come out as nm -C has them, on any number of threads" {
    library=$(g++ -print-file-name=libstdc++.so)
    paste <(nm -Dp "$library") <(nm -DpC "$library") | grep -vP '\t.* _Z' >known # nm gives up on `requires`
    cut -f1 known >mangled
    cut -f2 known >want
    [[ $(grep -c _Z mangled) -gt 1000 ]]
    hotsym demangle <mangled | diff - want
    HOTSYM_THREADS=1 hotsym demangle <mangled | diff - want
}

@test "a constraint that GCC 16 mangles is shown" {
    same "$(hotsym demangle _Z4drawIiEvT_Q8integralIS0_E)" 'void draw<int>(int) requires integral<int>'
}

@test "c++filt's -t and -p mean the same" {
    same "$(hotsym demangle -t N3geo3BoxE PKc St6vectorIiSaIiEE _Z4drawv main)" \
        "$(c++filt -t N3geo3BoxE PKc St6vectorIiSaIiEE _Z4drawv main)"
    same "$(hotsym demangle -p _Z4drawi)" draw
    refused "as arguments" demangle --types
}
