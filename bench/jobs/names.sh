# shellcheck shell=bash
# Demangling, and lines from a PDB.
needs names
head -n 1 itanium.1x >itanium.1
head -n 1 msvc.1x >msvc.1
for size in 1 1x names; do
    job demangle-itanium-$size faster - "hotsym demangle <itanium.$size" "c++filt <itanium.$size"
    job demangle-msvc-$size faster - "hotsym demangle <msvc.$size" "llvm-undname-19 <msvc.$size"
done
job demangle-llvm faster - 'hotsym demangle <itanium.names' 'llvm-cxxfilt-19 <itanium.names'
job demangle-short faster - 'hotsym demangle --short <itanium.names' 'c++filt -p <itanium.names'

needs pdb pdb_large
ours='hotsym as addr2line -afi -e'
job lines-pdb faster 200 "$ours win.exe <win.10k" 'llvm-symbolizer-19 -a --obj=win.exe <win.10k'
job lines-pdb-1 faster 2 "$ours win.exe <win.1" 'llvm-symbolizer-19 -a --obj=win.exe <win.1'
job lines-pdb-1-large faster 2 "$ours wide.exe <win.1" 'llvm-symbolizer-19 -a --obj=wide.exe <win.1'
job lines-pdb-large within 10 "$ours wide.exe <wide.100k" "$ours win.exe <win.10k"
job lines-pdb-1m within 100 "$ours win.exe <win.1m" "$ours win.exe <win.10k"
