# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
part_filter_texts() {
    needs classic
    head -n 1000 guest.txt >guest.small
    for _ in {1..10}; do cat guest.txt; done >guest.10x
    for _ in {1..3000}; do cat /usr/share/common-licenses/{GPL-3,LGPL-2.1}; done >prose.txt
    awk 'BEGIN { for (i = 0; i < 2000000; i++)
        printf "%d.%06d 2024-05-01T12:00:%02dZ INFO request %x%08x served in %d ms, status=200\n",
            1714564800 + i / 50, i * 7919 % 1000000, i % 60, 4096 + i % 60000, i * 977, i % 900 }' >server.log
}

part_sanitizer_logs() {
    needs elf
    python3 "$gen/gen_sanitizer_log.py" python 50000 >asan.10x
    head -n 270000 asan.10x >asan.log
    head -n 60 asan.10x >asan.small
}

part_dolphin_blocks() {
    needs classic
    awk 'BEGIN { OFS = "\t"
            print "ppcFeatureFlags", "ppcAddress", "ppcSize", "hostNearSize", "hostFarSize", "runCount", "cyclesSpent",
                "cyclesAverage", "cyclesPercent", "timeSpent(ns)", "timeAverage(ns)", "timePercent", "symbol" }
        NR > 1 { for (i = 0; i < 16; i++)
            print "DR|IR", substr($1, 1, 7) sprintf("%x", i % 4 * 4), 24, 278, 0, i + 1, NR * 7919 % 100000 + i,
                "38.000000", "0.000412", NR * 977 % 50000, "59.000000", "0.000353", "\"" $5 "\"" }' guest.map >guest.blocks
}
