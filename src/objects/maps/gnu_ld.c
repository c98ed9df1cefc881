// GNU ld, in any language. Before the rows (see gnu_rows.h) come the memory regions:
//
//     FLASH            0x08000000         0x00020000         xr
//     *default*        0x00000000         0xffffffff
#include "objects/maps/shared/gnu_rows.h"

static struct str from_default_region(struct str text)
{
    text = map_from_line_with(text, "*default*");
    return str_starts(text, "*default*") ? text : str_drop(text, text.size);
}

static enum match gnu_ld_probe(struct str text)
{
    return from_default_region(text).size ? MATCH_YES : MATCH_NO;
}

static bool parse_region(struct str line, struct region *region)
{
    *region = (struct region){.name = scan_word(&line)};
    if (!scan_0x_word(&line, &region->address) || !scan_0x_word(&line, &region->size))
        return false;
    region->is_writable = str_contains(scan_until(&line, '!'), "w");
    return true;
}

static void read_regions(struct module *module, struct str head)
{
    struct region region;
    size_t start = head.size;
    while (start) {
        size_t earlier = str_find_last_byte(str_take(head, start - 1), '\n') + 1;
        if (!parse_region(str_trim(str_between(head.at + earlier, head.at + start)), &region))
            break;
        start = earlier;
    }
    for (struct str line, rows = str_drop(head, start); scan_line(&rows, &line) && parse_region(line, &region);)
        map_add_region(module, region);
}

// OUTPUT(build/app.elf elf32-littlearm)
static void read_output(struct module *module, struct str line)
{
    static const struct {
        const char *part;
        enum machine machine;
    } machines[] = {
        {"x86-64", MACHINE_X86_64},        {"i386", MACHINE_X86},
        {"aarch64", MACHINE_AARCH64},      {"arm", MACHINE_ARM},
        {"64-powerpc", MACHINE_POWERPC64}, {"powerpc", MACHINE_POWERPC},
        {"riscv", MACHINE_RISCV},          {"mips", MACHINE_MIPS},
        {"xtensa", MACHINE_XTENSA},
    };
    struct str file = {};
    line = str_trim(line);
    scan_last_parentheses(&line, &file);
    struct str target = scan_last_word(&file);
    if (file.size)
        module->name = path_base_name(file);
    for (size_t i = 0; i < COUNT_OF(machines) && !module->machine; i++)
        if (str_contains(target, machines[i].part))
            module->machine = machines[i].machine;
}

static struct error *gnu_ld_read(struct module *module)
{
    struct str text = module->input->window, rows = from_default_region(text);
    gnu_read_members(module, str_before(text, rows));
    read_regions(module, str_before(text, rows));
    scan_until(&rows, '\n');
    struct str output = gnu_read_sections(module, rows);
    if (output.size)
        read_output(module, output);
    else
        map_warn_cut_short(module);
    return gnu_finish(module);
}

const struct symbol_format gnu_ld_map_format = {"gnu-ld-map", "map of GNU ld", gnu_ld_probe, gnu_ld_read};
