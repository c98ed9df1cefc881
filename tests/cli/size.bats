#!/usr/bin/env bats
load ../common

MAPS=$DATA/maps

regions() {
    query '[.regions[] | "\(.name)=\(.used)"] | join(" ")' size "$1"
}

@test "regions and sections from a map are the linker's own, also after an overflow" {
    python3 "$ROOT/tests/firmware.py" 30
}

@test "regions and totals are those that the linkers printed" {
    same "$(regions "$MAPS/sensor.map")" "FLASH=704 RAM=5132"
    same "$(query '[.total, .file_total, .regions[1].free]' size "$MAPS/sensor.map")" '[5832,704,3060]'
    same "$(regions "$MAPS/iar.map")" "P1=$((212 + 20)) P2=1032"
    same "$(regions "$MAPS/ti.map")" "FLASH=$((0xd0)) SRAM=$((0x210))"
    same "$(regions "$MAPS/keil.map")" "LR_IROM1=200 ER_IROM1=184 RW_IRAM1=1280"
    same "$(query '[.file_total, .regions[2].capacity]' size "$MAPS/keil.map")" '[200,null]'
    same "$(query '[.total, .file_total]' size "$MAPS/keil-4.map")" '[176,80]'
    same "$(query '[.total, .file_total]' size "$MAPS/iar-xlink.map")" '[100,68]'
}

@test "initialised data counts where it runs and where it is stored" {
    same "$(query '[.rows[] | select(.name == "threshold") | [.region, .size, .file_size]]' \
        size "$MAPS/sensor.map" --by region,symbol)" '[["RAM",4,0],["FLASH",0,4]]'
}

@test "sizes of symbols and sections are those of nm and size" {
    cat >app.cc <<'END'
namespace gfx { template <int N> int scale(int x) { return x * N; } char grid[5000]; }
int table[100] = {1};
int main(int count, char **) { return gfx::scale<3>(count) + gfx::scale<77>(count) + gfx::grid[count] + table[count]; }
END
    g++ -g -ffunction-sections -fdata-sections app.cc -o app -Wl,-Map=app.map
    objcopy --only-keep-debug app app.debug
    want=$(size -A app | awk '$3 + 0 && $2 {print $1, $2}' | sort)
    scale=$(nm -S -t d app | awk '/scale/ {sum += $2} END {print sum}')
    for file in app app.map app.debug; do
        same "$(query '.rows[] | "\(.name) \(.size)"' size $file --by section | sort)" "$want"
        same "$(query '.total - .file_total' size $file)" "$(size -A app | awk '$1 == ".bss" {print $2}')"
        same "$(figure gfx::grid size size $file) $(figure gfx::grid file_size size $file)" "5000 0"
        same "$(figure table file_size size $file)" 400
        same "$(figure 'gfx::scale<>' size size $file --by template)" "$scale"
        same "$(figure gfx size size $file --by namespace)" $((5000 + scale))
    done
}

@test "zeroed data at the end of a PE section is not stored" {
    same "$(query '.rows[] | select(.name == ".data") | [.size, .file_size]' size "$MAPS/msvc.map" --by section)" '[1056,32]'
    same "$(figure .data file_size size "$MAPS/lldmap.map" --by section)" 16
}

@test "a source without sections has no file sizes" {
    same "$(query '[.file_total, .rows[0].file_size, .total]' size "$MAPS/perf-41.map")" "[null,null,$((0x6b))]"
    refused "does not list sections" size "$MAPS/perf-41.map" --by section
    refused "does not list memory regions" size "$MAPS/msvc.map" --by region
    refused "--by cannot be 'colour'" size "$MAPS/msvc.map" --by colour
}

@test "objects lose their folders unless two would read alike" {
    mkdir net disk
    echo 'int net = 1;' | gcc -xc -c - -o net/util.o
    echo 'int disk[2] = {1};' | gcc -xc -c - -o disk/util.o
    echo 'int main(void) { return 0; }' | gcc -xc -c - -o net/main.o
    gcc net/*.o disk/*.o -o app -Wl,-Map=app.map
    same "$(query '[.rows[].name | select(test("util|main"))] | sort' size app.map --by object)" \
        '["disk/util.o","main.o","net/util.o"]'
    same "$(figure libcrc.a size size "$MAPS/sensor.map" --by library)" $((0x28 + 0x200))
}

@test "--why follows libraries, cross references and call trees to the root" {
    chain='[.rows[] | .symbol // .object] | join(" ")'
    same "$(query "$chain" size "$MAPS/sensor.map" --why crc_table)" "crc_table checksum.o main.o"
    same "$(query "$chain" size "$MAPS/sensor.map" --why table.o)" "crc_table checksum.o main.o"
    same "$(query "$chain" size "$MAPS/sensor.map" --why libcrc.a)" "checksum main.o"
    same "$(query "$chain" size "$MAPS/keil.map" --why memcpy)" "memcpy walk parse main"
    same "$(query "$chain" size "$MAPS/codewarrior.map" --why CScene::Draw)" "Draw__6CSceneFv main"
    echo 'int helper(void) { return 1; }' | gcc -xc -c - -o helper.o
    echo 'int helper(void); int main(void) { return helper(); }' | gcc -xc -c - -o main.o
    gcc main.o helper.o -o app -Wl,-Map=app.map,--cref
    same "$(query "$chain" size app.map --why helper)" "helper main.o"
    echo 'int crc(void) __asm__("crc.constprop.0"); int crc(void) { return 1; }' | gcc -xc -c - -o crc.o
    gcc main.o helper.o crc.o -o app -Wl,-Map=app.map,--cref
    same "$(query '.rows[0].symbol' size app.map --why crc)" crc.constprop.0
    refused "has no symbol nosuch" size app.map --why nosuch
    refused --cref size "$MAPS/mold.map" --why main
}
