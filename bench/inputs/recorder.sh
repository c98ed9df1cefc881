# shellcheck shell=bash disable=SC2154 # bench/run sets $gen
part_recorder() {
    gcc -O2 -finstrument-functions -o calls-hooked "$gen/calls.c"
    gcc -O2 -finstrument-functions -o call-paths "$gen/call_paths.c"
}
