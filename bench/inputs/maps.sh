# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
part_maps() {
    python3 "$gen/gen_maps.py" 500 small msvc gnu-ld
    python3 "$gen/gen_maps.py" 500000 large
    python3 "$gen/gen_maps.py" 5000000 huge gnu-ld
}

part_pc_lists() {
    needs classic
    head -n 5000 driver.pcs >small.pcs
    for _ in {1..10}; do cat driver.pcs; done >huge.pcs
    awk 'BEGIN {print "time,pc,count"} {print NR "," $1 "," NR % 7 + 1}' driver.pcs >driver.csv
    head -n 3000000 driver.pcs | awk '{print $1, caller[NR % 50], outer; if (NR <= 50) caller[NR % 50] = outer = $1}' >driver.stacks
}

# Half a million stacks of 20 frames, as a program makes them: a few thousand call paths, and any address in the leaf.
part_deep_stacks() {
    needs classic
    head -n 500000 driver.pcs | awk '{
        if (NR <= 4096) site[NR - 1] = $1
        printf "%s", $1
        path = NR * NR % 4096
        for (depth = 1; depth < 20; depth++) printf " %s", site[int(path / depth)]
        print ""
    }' >driver.deep
}
