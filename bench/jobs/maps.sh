# shellcheck shell=bash
needs classic maps pc_lists deep_stacks elf
job map-open within 10 'hotsym addr -e driver.map 0x10400000' 'wc -l driver.map'
for map in small.msvc small.gnu-ld large.* huge.gnu-ld; do
    [[ $map == *.truth ]] || job "map-${map/./-}" within - "hotsym addr -e $map 0x402000" "wc -l $map"
done

job pc-list within 15 'hotsym top driver.pcs -e driver.map' 'wc -l driver.pcs driver.map'
for list in small.pcs huge.pcs driver.csv driver.stacks driver.deep; do
    job "pc-list-${list/./-}" within - "hotsym top $list -e driver.map" "wc -l $list driver.map"
done
job pc-list-auto within - 'hotsym top driver.pcs -e driver.map@auto' 'wc -l driver.pcs driver.map'

theirs='llvm-symbolizer-19 --no-demangle --no-inlines'
job addr-names faster 7 'hotsym addr -e libjvm.sym <libjvm.1m' "$theirs --obj=libjvm.sym <libjvm.1m"
job addr-names-1 faster - 'hotsym addr -e libjvm.sym <libjvm.1' "$theirs --obj=libjvm.sym <libjvm.1"
job addr-names-vmlinux faster - 'hotsym addr -e vmlinux.sym <vmlinux.1m' "$theirs --obj=vmlinux.sym <vmlinux.1m"

job size faster 2.5 'hotsym size libjvm --by symbol -n 0' 'nm --size-sort -S -C libjvm'
for binary in python vmlinux; do
    job size-$binary faster - "hotsym size $binary --by symbol -n 0" "nm --size-sort -S -C $binary"
done
job size-map within - 'hotsym size large.gnu-ld --by library,object,symbol' 'wc -l large.gnu-ld'
for level in symbol section object template; do
    job "size-map-$level" within - "hotsym size large.gnu-ld --by $level" 'wc -l large.gnu-ld'
done
