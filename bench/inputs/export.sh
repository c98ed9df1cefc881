# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
part_stacks() {
    python3 "$gen/gen_stacks.py" 1000000 >million.folded
    head -n 100000 million.folded >tenth.folded
    head -n 1000 million.folded >thousand.folded
}
