# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
# The inputs that several jobs share. Each part writes its files to the current folder.

# deb PACKAGE: its path, downloaded once
deb() {
    mkdir -p debs
    compgen -G "debs/$1_*.deb" >/dev/null || (cd debs && apt-get download "$1" >&2)
    compgen -G "debs/$1_*.deb" | tail -n 1
}

# member PACKAGE PATTERN: the first file of the package that matches
member() {
    tar xO --wildcards --occurrence=1 "$2" < <(dpkg-deb --fsys-tarfile "$(deb "$1")" 2>/dev/null)
}

# Three real programs with debug data, and addresses in them. About 600 MB to download.
part_elf() {
    local kernel id binary
    member python3.11-dbg ./usr/bin/python3.11d >python
    kernel=$(apt-cache depends linux-image-cloud-amd64-dbg | awk '/Depends/ && !seen++ {print $2}')
    member "$kernel" './usr/lib/debug/boot/vmlinux-*' >vmlinux
    member openjdk-17-jre-headless '*/lib/server/libjvm.so' >libjvm.stripped
    id=$(readelf -n libjvm.stripped | awk '/Build ID/ {print $3}')
    member openjdk-17-dbg "./usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" >libjvm.z # compressed, as shipped
    objcopy --decompress-debug-sections libjvm.z libjvm
    for binary in python vmlinux libjvm; do
        python3 "$gen/gen_addrs.py" $binary 1000000 >$binary.1m
        head -n 10000 $binary.1m >$binary.10k
        head -n 1 $binary.1m >$binary.1
        llvm-objcopy-19 --strip-debug -R .note.gnu.build-id -R .gnu_debuglink $binary $binary.sym
    done
}

part_gprof() {
    local n
    for n in 2 20 100; do
        python3 "$gen/gen_pg.py" ${n}000 >pg${n}k.s
        gcc -O1 -g -pg -o pg${n}k.g "$gen/pg_main.c" pg${n}k.s
        rm pg${n}k.s
        objcopy --strip-debug pg${n}k.g pg${n}k
        nm -n pg${n}k | grep ' [tT] ' >pg${n}k.nm
        ./pg${n}k $((100 / n)) 1000
        mv gmon.out pg${n}k.gmon
    done
}

part_perf() {
    local i
    python3 "$gen/gen_sampled.py" >sampled.cc
    g++ -O1 -g -fno-omit-frame-pointer -o sampled sampled.cc
    perf record -q -N -e cpu-clock -F 25000 -g -o perf.data -- ./sampled 11
    perf script -i perf.data >perf.script
    python3 "$gen/fold.py" <perf.script >perf.folded
    for i in {0..9}; do sed "s/^/host$i;/" perf.folded; done >big.folded
    python3 "$gen/folded2pprof.py" <big.folded >big.pb.gz
}

part_trace() {
    needs gprof
    gcc -O2 -o calls "$gen/calls.c"
    gcc -O2 -pg -o calls-pg "$gen/calls.c"
    uftrace record --no-libcall --no-event -d uftrace.data ./pg2k 256 0 # about 20 million records
    rm -f gmon.out
}

part_names() {
    local scheme
    needs elf
    nm -p libjvm | awk '$NF ~ /^_Z/ {print $NF}' >itanium.1x
    python3 "$gen/gen_msvc_names.py" | clang-19 --target=x86_64-pc-windows-msvc -xc++ -c -o msvc.obj -
    nm -p msvc.obj | awk '$NF ~ /^\?/ {print $NF}' >msvc.1x
    for scheme in itanium msvc; do for _ in {1..10}; do cat $scheme.1x; done >$scheme.names; done
}

# The sampled program again, as a Windows executable that is never run.
part_pdb() {
    {
        echo 'extern "C" { int _fltused; long clock(); double atof(const char *); }'
        echo '#define CLOCKS_PER_SEC 1000'
        python3 "$gen/gen_sampled.py" | grep -v '^#include' | sed 's/noipa/noinline/; s/unsigned long/unsigned long long/g'
        echo 'long clock() { return 0; } double atof(const char *) { return 1; }'
    } >win.cc
    clang-19 --target=x86_64-pc-windows-msvc -O1 -g -gcodeview -c -o win.obj win.cc
    lld-link-19 /nodefaultlib /entry:main /subsystem:console /debug /out:win.exe win.obj
    objdump -h win.exe | awk '$2 == ".text" {print $3, $4}' | python3 -c 'import os, random
size, start = (int(x, 16) for x in input().split())
rng = random.Random(int(os.environ.get("SEED", 1)))
for _ in range(1000000): print(hex(start + rng.randrange(size)))' >win.1m
    head -n 10000 win.1m >win.10k
    head -n 1 win.1m >win.1
}

part_classic() {
    python3 "$gen/gen_classic.py"
}
