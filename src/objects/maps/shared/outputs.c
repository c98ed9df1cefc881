#include "objects/maps/shared/outputs.h"

#include "objects/maps/shared/stored.h"

static const struct section *last_loaded(const struct module *module)
{
    enum { MOST_STEPS = 64 };
    for (size_t i = module->sections.count; i && module->sections.count - i < MOST_STEPS; i--)
        if (module->sections.at[i - 1].size && !(module->sections.at[i - 1].flags & SECTION_UNLOADED))
            return &module->sections.at[i - 1];
    return nullptr;
}

// Sections that take no memory are listed at 0, after the others. So can a microcontroller's real memory be.
static bool is_unloaded(const struct module *module, const struct section *section, unsigned name_flags)
{
    if (name_flags & SECTION_UNLOADED)
        return true;
    if (section->address || section->load_address || !last_loaded(module))
        return false;
    return str_starts(section->name, ".note") || str_starts(section->name, ".gnu") ||
           (!name_flags && !str_contains(section->name, "vec"));
}

// GNU ld lists merged strings with their sizes from before merging, so that they overlap.
static void clip_pieces(struct module *module, const struct section *section, size_t first_piece, size_t first_symbol)
{
    uint64_t end = range_end(section->address, section->size);
    for (size_t i = module->pieces.count; i-- > first_piece;) {
        struct piece *piece = &module->pieces.at[i];
        piece->size =
            piece->address < end && piece->address >= section->address ? MIN(piece->size, end - piece->address) : 0;
        end = piece->size ? piece->address : end;
    }
    size_t kept = first_symbol;
    for (size_t i = first_symbol; i < module->symtab.symbols.count; i++)
        if (module->symtab.symbols.at[i].address - section->address < section->size)
            module->symtab.symbols.at[kept++] = module->symtab.symbols.at[i];
    module->symtab.symbols.count = kept;
}

// A section whose names tell nothing is like the one that it follows: linkers put orphans next to their own kind.
static unsigned settle_flags(const struct module *module, const struct section *section, unsigned name_flags,
                             size_t first_piece)
{
    enum { NEAR = 2 * PAGE_BYTES, PIECES_TO_ASK = 4096 };
    unsigned any = 0;
    bool has_contents = false;
    for (size_t i = first_piece; i < MIN(module->pieces.count, first_piece + PIECES_TO_ASK); i++) {
        unsigned flags = section_name_flags(module->pieces.at[i].name);
        any |= flags;
        has_contents |= flags && !(flags & SECTION_ZEROED);
    }
    const struct section *before = last_loaded(module);
    unsigned flags = name_flags | (any & (SECTION_CODE | SECTION_WRITABLE)) | (name_flags ? 0 : any & SECTION_ZEROED);
    if (!name_flags && first_piece == module->pieces.count)
        flags = SECTION_WRITABLE | SECTION_ZEROED; // only room, as for a stack
    else if (!name_flags && !any && before && section->address - before->address - before->size < NEAR)
        flags = before->flags & (SECTION_CODE | SECTION_WRITABLE | SECTION_ZEROED);
    else if (!name_flags && !any && section->load_address != section->address)
        flags = SECTION_WRITABLE;
    if (has_contents && !(name_flags & SECTION_ZEROED))
        flags &= ~SECTION_ZEROED;
    return flags & ~NAME_IS_KNOWN;
}

void outputs_add(struct module *module, struct section section, struct str body, struct map_rows rows)
{
    struct output_context context = {section_name_flags(section.name), rows.context};
    if (is_unloaded(module, &section, context.name_flags)) {
        section.flags = SECTION_UNLOADED | (context.name_flags & SECTION_ZEROED);
    } else if (section.size) {
        size_t first_piece = module->pieces.count, first_symbol = module->symtab.symbols.count;
        rows.context = &context;
        map_read_rows(module, body, rows);
        clip_pieces(module, &section, first_piece, first_symbol);
        section.flags = settle_flags(module, &section, context.name_flags, first_piece);
    }
    vec_push(&module->sections, section);
}

static void drop_empty_sections(struct module *module)
{
    size_t kept = 0;
    vec_each (section, &module->sections)
        if (section->size)
            module->sections.at[kept++] = *section;
    module->sections.count = kept;
}

// A program for an operating system starts with its headers and such tables, on one page. Firmware has no base.
static void settle_base(struct module *module)
{
    static const char *const openers[] = {".interp", ".note", ".hash", ".gnu.hash", ".dynsym", ".rel", ".ARM.exidx"};
    const struct section *first = module->sections.at;
    if (module->alignment || module->regions.count || !module->sections.count)
        return;
    bool is_hosted =
        first->address % PAGE_BYTES &&
        (str_is(first->name, ".rodata") || str_is(first->name, ".eh_frame") || str_is(first->name, ".eh_frame_hdr"));
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        is_hosted |= str_starts(first->name, openers[i]);
    if (is_hosted) {
        module->base = first->address - first->address % PAGE_BYTES;
        module->alignment = PAGE_BYTES;
    }
}

void outputs_finish(struct module *module)
{
    settle_stored_sections(module);
    drop_empty_sections(module);
    settle_base(module);
    module->naming |= NAMING_DEMANGLED;
}
