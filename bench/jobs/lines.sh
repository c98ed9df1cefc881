# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
# Files, lines and inlined calls from DWARF.
needs elf
ours='hotsym as addr2line -afi -e'
llvm='llvm-symbolizer-19 -a --no-demangle'

job lines-1 faster 2.5 "$ours libjvm <libjvm.1" 'eu-addr2line -afi -e libjvm <libjvm.1'
job lines-zlib faster 3 "$ours libjvm.z <libjvm.1" "$llvm --obj=libjvm.z <libjvm.1"
job lines-10k faster 8 "$ours libjvm <libjvm.10k" "$llvm --obj=libjvm <libjvm.10k"
job lines-1m faster 15 "$ours libjvm <libjvm.1m" "$llvm --obj=libjvm <libjvm.1m"

# The worst case of a compressed file: the highest address is in one of the last units.
awk '{print length, $0}' libjvm.10k | sort -k1,1n -k2 | awk 'END {print $2}' >libjvm.last
job lines-zlib-last faster - "$ours libjvm.z <libjvm.last" "$llvm --obj=libjvm.z <libjvm.last"
job lines-zlib-10k faster - "$ours libjvm.z <libjvm.10k" "$llvm --obj=libjvm.z <libjvm.10k"

for binary in python vmlinux; do
    job lines-1-$binary faster - "$ours $binary <$binary.1" "eu-addr2line -afi -e $binary <$binary.1"
    job lines-10k-$binary faster - "$ours $binary <$binary.10k" "$llvm --obj=$binary <$binary.10k"
    job lines-1m-$binary faster - "$ours $binary <$binary.1m" "$llvm --obj=$binary <$binary.1m"
done

# One address at a time over a pipe.
for binary in python libjvm; do
    ask="python3 $gen/ask_each.py"
    job lines-pipe-$binary faster - "$ask hotsym as llvm-symbolizer --obj=$binary <$binary.10k" \
        "$ask llvm-symbolizer-19 --obj=$binary <$binary.10k"
done

needs merged
job lines-1-merged faster - "$ours merged <merged.1" 'eu-addr2line -afi -e merged <merged.1'
