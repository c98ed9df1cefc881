# shellcheck shell=bash
# One address that 3,000 folded functions claim.
part_merged() {
    seq 3000 | sed 's/.*/int f&(int x) { return x + 1; }/; $a int main(void) {}' >merged.c
    gcc -O1 -g -ffunction-sections -fuse-ld=gold -Wl,--icf=all merged.c -o merged
    nm merged | awk '$3 == "f7" {print "0x" $1}' >merged.1
}
