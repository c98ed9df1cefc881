// A PDB's identity, and what its DBI stream says of the image: sections, objects and their contributions.
#include "objects/pdb/pdb.h"

#include "base/sort.h"
#include "objects/formats.h"
#include "objects/pdb/inlines.h"
#include "objects/pdb/sources.h"
#include "objects/pe/pe.h"

enum { STREAM_INFO = 1, STREAM_DBI = 3, NO_STREAM = 0xffff };
enum { DBI_HEADER_BYTES = 64, STRINGS_HEADER_BYTES = 12, SCN_COMDAT = 0x1000 };
enum { EXTRA_FPO = 0, EXTRA_OMAP_FROM_SOURCE = 4, EXTRA_SECTIONS = 5, EXTRA_FRAME_DATA = 9 };
constexpr uint32_t CONTRIBUTIONS_WITH_COFF_SECTION = UINT32_C(0xeffe0000) + 20140516;

struct dbi {
    uint32_t age;
    uint16_t globals_stream, machine;
    struct stream compilands, contributions;
    struct cursor extra_streams;
};

const struct contribution *pdb_contribution_at(const struct pdb *pdb, uint64_t address)
{
    const struct contribution *found = vec_floor(&pdb->contributions, address);
    return found && address - found->address < found->size ? found : nullptr;
}

struct str pdb_string(struct pdb *pdb, uint32_t offset)
{
    if (once_begin(&pdb->strings_read)) {
        struct stream table = stream_drop(msf_stream(&pdb->msf, pdb->strings_stream), STRINGS_HEADER_BYTES);
        pdb->strings = stream_bytes(&table, table.size, &pdb->strings_arena);
        once_end(&pdb->strings_read);
    }
    return str_string_at(pdb->strings, offset);
}

void pdb_damaged(struct pdb *pdb, const char *what, struct str object)
{
    if (!atomic_flag_test_and_set(&pdb->warned_of_damage))
        messages_warn(pdb->module->messages,
                      "%s: the %s of %.*s are damaged, so some names or lines are missing; link it again", pdb->path,
                      what, STR_ARG(object));
}

struct str pdb_linker_spelling(const struct pdb *pdb, struct str name, struct arena *arena)
{
    bool would_lose_underscore = pdb->module->naming & NAMING_UNDERSCORE && str_starts(name, "_");
    return would_lose_underscore ? JOIN(arena, STR("_"), name) : name;
}

static struct error *read_dbi_header(struct pdb *pdb, struct dbi *dbi)
{
    struct stream rest = msf_stream(&pdb->msf, STREAM_DBI);
    if (!rest.size)
        return error_hint(error_new(ERROR_UNSUPPORTED, "this PDB holds only types, as the compiler's vc140.pdb does"),
                          "pass the PDB that the linker writes with /DEBUG");
    struct cursor in = stream_cursor(&rest, DBI_HEADER_BYTES, &pdb->module->arena);
    cursor_take(&in, 8);
    dbi->age = cursor_u32(&in);
    cursor_take(&in, 8);
    dbi->globals_stream = cursor_u16(&in);
    cursor_take(&in, 2);
    dbi->compilands = stream_take(&rest, cursor_u32(&in));
    dbi->contributions = stream_take(&rest, cursor_u32(&in));
    for (int i = 0; i < 3; i++) // the section map, the list of source files, the type servers
        stream_take(&rest, cursor_u32(&in));
    cursor_take(&in, 4);
    uint32_t extra_size = cursor_u32(&in);
    stream_take(&rest, cursor_u32(&in)); // names for edit and continue
    dbi->extra_streams = stream_cursor(&rest, extra_size, &pdb->module->arena);
    cursor_take(&in, 2);
    dbi->machine = cursor_u16(&in);
    return cursor_check(&in, "header of the DBI stream");
}

static struct stream extra_stream(const struct pdb *pdb, const struct dbi *dbi, unsigned which)
{
    struct cursor in = cursor_at(dbi->extra_streams, 2 * (uint64_t)which);
    uint16_t number = cursor_u16(&in);
    return in.failed || number == NO_STREAM ? (struct stream){} : msf_stream(&pdb->msf, number);
}

// A hash table from names to streams: its names, its size, two bit sets, and the pairs that are present.
static uint32_t find_strings_stream(struct cursor *in)
{
    struct str names = cursor_bytes(in, cursor_u32(in));
    uint32_t count = cursor_u32(in);
    cursor_take(in, 4);
    for (int i = 0; i < 2; i++)
        cursor_take(in, 4 * (uint64_t)cursor_u32(in));
    for (; count && !in->failed; count--) {
        struct str name = str_drop(names, cursor_u32(in));
        uint32_t number = cursor_u32(in);
        if (str_equal(str_take(name, sizeof "/names"), STR("/names\0")))
            return number;
    }
    return NONE;
}

// The age that the image records is the DBI stream's. Tools that index sources raise the other one afterwards.
static struct error *read_info(struct pdb *pdb, const struct dbi *dbi)
{
    struct stream info = msf_stream(&pdb->msf, STREAM_INFO);
    struct cursor in = stream_cursor(&info, info.size, &pdb->module->arena);
    cursor_take(&in, 8);
    uint32_t age = cursor_u32(&in);
    struct str guid = cursor_bytes(&in, 16);
    TRY(cursor_check(&in, "PDB info stream"));
    char identity[20];
    for (size_t i = 0; i < guid.size; i++)
        identity[i] = guid.at[i];
    for (unsigned i = 0; i < 4; i++)
        identity[16 + i] = (char)((dbi->age ? dbi->age : age) >> 8 * i);
    pdb->module->identity = identity_from_bytes(IDENTITY_PDB, (struct str){identity, sizeof identity});
    pdb->strings_stream = find_strings_stream(&in);
    return nullptr;
}

static struct error *read_sections(struct pdb *pdb, const struct dbi *dbi)
{
    if (extra_stream(pdb, dbi, EXTRA_OMAP_FROM_SOURCE).size)
        return error_hint(
            error_new(ERROR_LIMIT, "its image was rearranged after linking (OMAP), so its addresses do not apply"),
            "pass the DLL without this PDB to get the names of its exports");
    struct stream headers = extra_stream(pdb, dbi, EXTRA_SECTIONS);
    struct cursor in = stream_cursor(&headers, headers.size, &pdb->module->arena);
    while (cursor_left(&in) >= PE_SECTION_HEADER_BYTES) {
        pe_add_section(pdb->module, &in, STR(""), STR(""));
        vec_push(&pdb->section_addresses, vec_last(&pdb->module->sections)->address);
    }
    if (pdb->section_addresses.count)
        return nullptr;
    return error_hint(error_new(ERROR_UNSUPPORTED, "this PDB lists no sections, so it names no native code"),
                      "pass the PDB that the linker writes with /DEBUG");
}

static struct error *read_compilands(struct pdb *pdb, struct stream list)
{
    AUTO_FREE bool *is_taken = NEW(bool, pdb->msf.streams.count);
    struct cursor in = stream_cursor(&list, list.size, &pdb->module->arena);
    while (cursor_left(&in) && cursor_take(&in, 34)) {
        uint16_t number = cursor_u16(&in);
        struct stream stream = number == NO_STREAM ? (struct stream){} : msf_stream(&pdb->msf, number);
        if (stream.size && is_taken[number])
            return error_new(ERROR_MALFORMED, "two objects claim stream %u", number);
        if (stream.size)
            is_taken[number] = true;
        struct compiland compiland = {.symbols = stream_drop(stream_take(&stream, cursor_u32(&in)), 4)};
        stream_take(&stream, cursor_u32(&in)); // lines as compilers before 2002 wrote them
        compiland.subsections = stream_take(&stream, cursor_u32(&in));
        cursor_take(&in, 16);
        compiland.name = cursor_string(&in);
        struct str library = cursor_string(&in);
        cursor_take(&in, MIN(-cursor_offset(&in) % 4, cursor_left(&in)));
        compiland.unit =
            module_unit(pdb->module, compiland.name, str_equal(library, compiland.name) ? STR("") : library);
        vec_push(&pdb->compilands, compiland);
    }
    return cursor_check(&in, "list of objects");
}

static void read_contributions(struct pdb *pdb, struct stream list)
{
    SCOPED(arena_free) struct arena scratch = {};
    struct cursor in = stream_cursor(&list, list.size, &scratch);
    size_t size = cursor_u32(&in) == CONTRIBUTIONS_WITH_COFF_SECTION ? 32 : 28;
    vec_reserve(&pdb->contributions, cursor_left(&in) / size);
    vec_reserve(&pdb->module->pieces, cursor_left(&in) / size);
    while (cursor_left(&in) >= size) {
        struct cursor entry = cursor_part(&in, size);
        uint16_t section = cursor_u32(&entry) & 0xffff;
        struct contribution found = {pdb_address(pdb, cursor_u32(&entry), section)};
        found.size = cursor_u32(&entry);
        found.is_one_item = cursor_u32(&entry) & SCN_COMDAT;
        found.compiland = cursor_u16(&entry);
        if (found.address == NO_ADDRESS || !found.size || found.compiland >= pdb->compilands.count)
            continue;
        vec_push(&pdb->contributions, found);
        vec_push(&pdb->module->pieces,
                 (struct piece){found.address, found.size, pdb->module->sections.at[section - 1].name,
                                pdb->compilands.at[found.compiland].unit});
    }
    vec_sort_by_key(&pdb->contributions);
}

// On x86, the data for walking stacks tells where functions start even if their names were stripped.
static void read_function_starts(struct pdb *pdb, const struct dbi *dbi)
{
    enum { FPO_BYTES = 16, FRAME_BYTES = 32, FRAME_STARTS_FUNCTION = 4 };
    SCOPED(arena_free) struct arena scratch = {};
    struct stream old = extra_stream(pdb, dbi, EXTRA_FPO), frames = extra_stream(pdb, dbi, EXTRA_FRAME_DATA);
    for (struct cursor in = stream_cursor(&old, old.size, &scratch); cursor_left(&in) >= FPO_BYTES;
         cursor_take(&in, FPO_BYTES - 4))
        module_add_boundary(pdb->module, cursor_u32(&in));
    for (struct cursor in = stream_cursor(&frames, frames.size, &scratch); cursor_left(&in) >= FRAME_BYTES;) {
        uint32_t address = cursor_u32(&in);
        cursor_take(&in, FRAME_BYTES - 8);
        if (cursor_u32(&in) & FRAME_STARTS_FUNCTION)
            module_add_boundary(pdb->module, address);
    }
}

static void pdb_destroy(void *state)
{
    struct pdb *pdb = state;
    vec_each (compiland, &pdb->compilands)
        sources_destroy(compiland->sources);
    vec_each (procedure, &pdb->procedures)
        inlines_destroy(procedure->inlines);
    pdb_free_inlinees(&pdb->inlinees);
    vec_free(&pdb->section_addresses);
    vec_free(&pdb->compilands);
    vec_free(&pdb->contributions);
    vec_free(&pdb->procedures);
    arena_free(&pdb->strings_arena);
    msf_deinit(&pdb->msf);
    free(pdb);
}

static const struct lines_ops pdb_lines = {"PDB", .resolve = pdb_resolve, .destroy = pdb_destroy};

static struct error *read_database(struct module *module)
{
    struct pdb *pdb = NEW(struct pdb, 1);
    pdb->module = module;
    pdb->path = module->path;
    module->lines = &pdb_lines;
    module->lines_state = pdb;
    struct dbi dbi = {};
    TRY(msf_open(&pdb->msf, module->input->window));
    TRY(read_dbi_header(pdb, &dbi));
    TRY(read_info(pdb, &dbi));
    pe_set_machine(module, dbi.machine);
    module->naming = module->machine == MACHINE_X86 ? NAMING_UNDERSCORE : 0;
    TRY(read_sections(pdb, &dbi));
    TRY(read_compilands(pdb, dbi.compilands));
    read_contributions(pdb, dbi.contributions);
    pdb_read_symbols(pdb, msf_stream(&pdb->msf, dbi.globals_stream));
    if (module->better_symbols)
        read_function_starts(pdb, &dbi);
    vec_each (compiland, &pdb->compilands)
        if (compiland->subsections.size)
            return nullptr;
    pdb_destroy(pdb); // it has no lines
    module->lines = nullptr;
    return nullptr;
}

static struct error *pdb_read(struct module *module)
{
    struct str file = module->input->window;
    if (str_starts(file, "BSJB"))
        return error_hint(
            error_new(ERROR_UNSUPPORTED, "this is a portable PDB of .NET, which holds no native addresses"),
            "for code that the runtime compiles, set DOTNET_PerfMapEnabled=1 and pass the map that it writes");
    if (!str_starts(file, MSF_MAGIC))
        return error_hint(error_new(ERROR_UNSUPPORTED, "this PDB is in the format of Visual C++ 6 or older"),
                          "link with /MAP and pass the map");
    return error_hint(read_database(module), "the file is damaged or cut short; copy it again");
}

static enum match pdb_probe(struct str text)
{
    return str_starts(text, MSF_MAGIC) || str_starts(text, "Microsoft C/C++ program database ") ||
                   str_starts(text, "BSJB\1")
               ? MATCH_YES
               : MATCH_NO;
}

const struct symbol_format pdb_format = {"pdb", "Windows debug data (program database)", pdb_probe, pdb_read};

bool pdb_is(const struct module *module)
{
    return module->format == pdb_format.name;
}

static void move_symbols(struct module *image, struct module *pdb)
{
    AUTO_FREE uint32_t *units = NEW(uint32_t, pdb->units.count);
    for (size_t i = 0; i < pdb->units.count; i++)
        units[i] = module_unit(image, pdb->units.at[i].object, pdb->units.at[i].library);
    vec_each (symbol, &pdb->symtab.symbols) {
        symbol->address += image->base;
        symbol->flags &= ~SYMBOL_ALIAS; // if it was sealed
        symbol->unit = units[symbol->unit];
    }
    vec_each (piece, &pdb->pieces) {
        piece->address += image->base;
        piece->unit = units[piece->unit];
    }
    vec_free(&image->pieces);
    image->pieces = pdb->pieces;
    memset(&pdb->pieces, 0, sizeof pdb->pieces);
    symtab_deinit(&image->symtab);
    image->symtab = (struct symtab){pdb->symtab.symbols};
    pdb->symtab.symbols = (vec_symbol){};
    symtab_deinit(&pdb->symtab);
    image->naming = pdb->naming;
    image->better_symbols = pdb->better_symbols;
    if (image->better_symbols)
        pe_limit_functions(image);
}

// A program that Clang built for MinGW may have DWARF and a symbol table as well, if only from its runtime library.
// Those stand only if the PDB has no lines.
bool pdb_attach(struct module *image, struct module *pdb)
{
    bool is_better = pdb->lines || image->better_symbols;
    if (is_better)
        move_symbols(image, pdb);
    if (pdb->lines) {
        if (image->lines)
            image->lines->destroy(image->lines_state);
        image->lines = pdb->lines;
        image->lines_state = pdb->lines_state;
        ((struct pdb *)image->lines_state)->module = image;
        pdb->lines = nullptr;
    }
    vec_push(&image->companions, pdb);
    return is_better;
}
