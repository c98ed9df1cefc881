#include "profile/unknown.h"

static struct str surroundings(const struct unknown *unknown)
{
    const struct module *module = unknown->source ? unknown->source->module : nullptr;
    const struct piece *piece = module ? module_piece_at(module, unknown->link_address) : nullptr;
    struct str name = piece && piece->unit ? path_base_name(module->units.at[piece->unit].object) : unknown->module;
    return str_starts(name, "[") && str_ends(name, "]") ? str_take(str_drop(name, 1), name.size - 2) : name; // [vdso]
}

void unknown_write_name(const struct unknown *unknown, struct out *out)
{
    uint64_t address = unknown->site->address;
    enum address_space space = unknown->image->space;
    bool is_function = unknown->site->kind == SITE_ENTRY;
    struct str where = surroundings(unknown);
    if (is_function && space == SPACE_SECTION_OFFSET)
        out_printf(out, "%.*s!%04" PRIx32 ":%08" PRIx32, STR_ARG(unknown->module), (uint32_t)(address >> 32),
                   (uint32_t)address);
    else if (is_function && (space == SPACE_FILE_OFFSET || space == SPACE_IMAGE_OFFSET))
        out_printf(out, "%.*s+%#" PRIx64, STR_ARG(unknown->module), address);
    else if (is_function || (!where.size && address))
        out_address(out, address);
    else if (where.size)
        out_printf(out, "[unknown in %.*s]", STR_ARG(where));
    else
        out_cstr(out, "[unknown]");
}

static void write_cause_in(const struct module *module, uint64_t link_address, struct out *out)
{
    if (!module_holds_code(module, link_address))
        out_printf(out, "outside the code of %s; check that it is the build that ran, and its @BASE", module->path);
    else if (module->better_symbols)
        out_printf(out, "in no symbol of %s; %s", module->path, module->better_symbols);
    else
        out_printf(out, "between the symbols of %s, in padding or code that the linker made", module->path);
}

void unknown_write_cause(const struct unknown *unknown, const struct catalog *catalog, struct out *out)
{
    const struct image *image = unknown->image;
    if (unknown->source)
        write_cause_in(unknown->source->module, unknown->link_address, out);
    else if (image->remedy.size && !image->path.size)
        out_str(out, image->remedy);
    else if (image->remedy.size)
        out_printf(out, "no symbols for %.*s; %.*s", STR_ARG(image->path), STR_ARG(image->remedy));
    else if (image->source)
        out_printf(out, "outside %s; check that it is the build that ran", image->source->module->path);
    else if (image->path.size)
        out_printf(out, "no symbols for %.*s; pass them with -e FILE or --symbol-path DIR", STR_ARG(image->path));
    else if (catalog_is_ambiguous(catalog, unknown->site->address))
        out_cstr(out, "in several of the given files; say where each was loaded with -e FILE@BASE");
    else if (catalog->sources.count)
        out_cstr(out, "in no known module; add its symbols with -e FILE, or say where it was loaded with -e FILE@BASE");
    else
        out_cstr(out, "no symbols were given; pass the program or its linker map with -e FILE");
}
