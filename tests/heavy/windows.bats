#!/usr/bin/env bats
# Windows programs that use the C++ library, built here and checked against LLVM's tools.
load ../common

program() {
    cat <<'END'
#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>
int main(int count, char **words) {
    std::map<std::string, std::vector<int>> places;
    for (int i = 0; i < count; i++)
        places[words[i]].push_back(i);
    std::vector<std::pair<std::string, std::vector<int>>> rows(places.begin(), places.end());
    std::stable_sort(rows.begin(), rows.end(), [](auto &a, auto &b) { return a.second.size() > b.second.size(); });
    std::function<int(int)> place = [&](int i) { return rows.at(i).second[0]; };
    return place(count);
}
END
}

@test "procedures, publics, lines and inlined calls equal llvm-pdbutil's and llvm-symbolizer's" {
    library=$(dirname "$(x86_64-w64-mingw32-g++-win32 -print-libgcc-file-name)")
    program | clang++-22 --target=x86_64-w64-mingw32 -O2 -w -g -gcodeview -xc++ - -o app.exe -fuse-ld=lld -Wl,--pdb=app.pdb \
        -isystem "$library/include/c++" -isystem "$library/include/c++/x86_64-w64-mingw32" -L "$library"
    python3 "$ROOT/tests/heavy/pdb_agrees.py" "$HOTSYM" app.exe app.pdb
}

@test "MinGW's weak functions are named" {
    echo 'volatile int s; __attribute__((weak)) int hook(int x) { return x * s; } int main() { return hook(3); }' |
        x86_64-w64-mingw32-gcc-win32 -O1 -xc - -o app.exe
    address=$(x86_64-w64-mingw32-nm app.exe | awk '$3 ~ /^\.weak\.hook/ {print $1}')
    same "$(query '.frames[0].function' addr -e app.exe "$address")" hook
}

@test "MSVC names come out as llvm-undname has them" {
    python3 "$ROOT/bench/generators/gen_msvc_names.py" | head -n 601 |
        clang-22 --target=x86_64-pc-windows-msvc -xc++ -c -o names.obj -
    llvm-nm-22 -j names.obj | grep '^?' >mangled
    same "$(wc -l <mangled)" 3000
    llvm-undname-22 <mangled | grep -v -e '^?' -e '^$' >want
    hotsym demangle <mangled | diff - want
}

@test "as llvm-symbolizer, MSVC names have the real one's form" {
    python3 "$ROOT/bench/generators/gen_msvc_names.py" | head -n 41 |
        clang-22 --target=x86_64-pc-windows-msvc -xc++ -g -gcodeview -c -o names.obj -
    lld-link-22 /dll /noentry /nodefaultlib /debug /force /opt:noref /map:names.map names.obj
    awk '$1 ~ /^0001:/ && $2 ~ /^\?/ {print "0x" $3}' names.map >addresses
    [[ $(wc -l <addresses) -gt 100 ]]
    llvm-symbolizer-22 --obj=names.dll <addresses >want
    hotsym as llvm-symbolizer --obj=names.dll <addresses | diff - want
}

@test "the fixtures' recipe works" {
    "$DATA/native/make.sh" .
    load ../native
    NATIVE=$PWD agrees aarch64.lines -e aarch64.exe
}
