# shellcheck shell=bash
# Ten times the code of win.exe, in ten objects.
part_pdb_large() {
    local i
    needs pdb
    for i in {1..9}; do
        clang-19 --target=x86_64-pc-windows-msvc -O1 -w -g -gcodeview -Dapp="app$i" -Dmain="main$i" -c -o "win$i.obj" win.cc
    done
    lld-link-19 /nodefaultlib /entry:main /subsystem:console /debug /force:multiple /out:wide.exe win.obj win[1-9].obj 2>/dev/null
    awk 'BEGIN {srand(1); for (i = 0; i < 100000; i++) printf "0x140%06x\n", 4096 + rand() * 4500000}' >wide.100k
}
