#include "objects/locate.h"

#include "base/cursor.h"
#include "objects/dwarf/dwarf.h"
#include "objects/elf/elf.h"
#include "objects/formats.h"
#include "objects/hunt.h"
#include "objects/pdb/pdb.h"

#include <isa-l/crc.h>

// Where a program is not to be had, a file that stands for it will do.
static void try_stand_ins(struct hunt *hunt, struct str name)
{
    static const char *const suffixes[] = {"debug", "pdb", "map"};
    vec_each (folder, &hunt->search->folders) {
        for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
            hunt_try(hunt, "%s/%.*s.%s", *folder, STR_ARG(name), suffixes[i]);
            if (hunt->identity.kind != IDENTITY_BUILD_ID) // libc.map is not for libc.so
                hunt_try(hunt, "%s/%.*s.%s", *folder, STR_ARG(path_stem(name)), suffixes[i]);
        }
    }
}

// Linux puts brackets around what is in no file: [vdso], [kernel.kallsyms].
static bool is_file_name(struct str path)
{
    return path_base_name(path).size && !(str_starts(path, "[") && str_ends(path, "]"));
}

static void try_path(struct hunt *hunt, struct str path)
{
    if (!is_file_name(path))
        return;
    if (path_base_name(path).size < path.size)
        hunt_try_folders(hunt, path);
    hunt_try_folders(hunt, path_base_name(path));
    hunt_try_recorded(hunt, path);
}

struct module *locate_module(const struct search *search, const struct wanted *wanted, struct messages *messages)
{
    struct hunt hunt = {search, messages, wanted->identity};
    try_path(&hunt, wanted->path);
    hunt_try_stores(&hunt, path_base_name(wanted->path), true);
    if (is_file_name(wanted->path))
        try_stand_ins(&hunt, path_base_name(wanted->path));
    return hunt_end(&hunt, "the one recorded");
}

static void try_related(struct hunt *hunt, const struct module *owner, struct str path)
{
    AUTO_FREE char *folder = module_real_folder(owner);
    if (!str_starts(path, "/"))
        hunt_try(hunt, "%s/%.*s", folder, STR_ARG(path));
    hunt_try(hunt, "%s/%.*s", folder, STR_ARG(path_base_name(path)));
    try_path(hunt, path);
    hunt_try_stores(hunt, path_base_name(path), false);
}

struct module *locate_related(const struct search *search, const struct module *owner, const struct wanted *wanted)
{
    struct hunt hunt = {search, owner->messages, wanted->identity};
    try_related(&hunt, owner, wanted->path);
    return hunt_end(&hunt, nullptr);
}

// A .gnu_debuglink section: the name of the debug file, and a checksum of all of it.
struct debug_link {
    const struct module *module;
    struct str name;
    uint32_t checksum;
};

static struct debug_link read_debug_link(const struct module *module)
{
    const struct section *section = module_section_named(module, ".gnu_debuglink");
    struct cursor in = cursor_over(section ? section->contents : STR(""), module->big_endian);
    struct debug_link link = {module, cursor_string(&in)};
    cursor_take(&in, -cursor_offset(&in) % 4);
    link.checksum = cursor_u32(&in);
    return in.failed ? (struct debug_link){module} : link;
}

static enum match judge_debug_file(const struct hunt *hunt, const struct module *candidate)
{
    const struct debug_link *link = hunt->context;
    if (!dwarf_is_in(candidate) && (candidate->better_symbols || !link->module->better_symbols))
        return MATCH_MAYBE; // it has nothing to add; it may be the module itself
    if (identity_match(&candidate->identity, &hunt->identity) == MATCH_YES)
        return MATCH_YES;
    if (!link->name.size)
        return MATCH_MAYBE;
    struct str bytes = candidate->input->window;
    return crc32_gzip_refl(0, (const uint8_t *)bytes.at, bytes.size) == link->checksum ? MATCH_YES : MATCH_NO;
}

// The places that GDB's manual lists under "Debugging Information in Separate Files".
static void try_debug_link(struct hunt *hunt, const struct module *module, struct str name)
{
    AUTO_FREE char *folder = module_real_folder(module);
    hunt_try(hunt, "%s/%.*s", folder, STR_ARG(name));
    hunt_try(hunt, "%.*s/%.*s", STR_ARG(path_folder(str_of(module->path))), STR_ARG(name));
    hunt_try(hunt, "%s/.debug/%.*s", folder, STR_ARG(name));
    AUTO_FREE char *root = hunt->search->sysroot ? realpath(hunt->search->sysroot, nullptr) : nullptr;
    struct str on_target = str_of(folder);
    if (root && strcmp(root, "/") != 0)
        str_strip_prefix(&on_target, root);
    AUTO_FREE char *path = memory_printf("%.*s/%.*s", STR_ARG(on_target), STR_ARG(name));
    AUTO_FREE char *in_system = memory_printf("/usr/lib/debug%s", path);
    hunt_try_folders(hunt, str_of(path));
    hunt_try_folders(hunt, name);
    hunt_try_recorded(hunt, str_of(in_system));
}

// NAME.dSYM lies beside the program, or beside the .app or .framework bundle that holds it.
static void try_dsym(struct hunt *hunt, const struct module *module)
{
    AUTO_FREE char *folder = module_real_folder(module);
    AUTO_FREE char *program = memory_printf("%s/%.*s", folder, STR_ARG(module->name));
    for (struct str path = str_of(program); str_find_byte(path, '/') != NOT_FOUND && path.size > 1;
         path = path_folder(path)) {
        if (path.size < strlen(program) && str_find_byte(path_base_name(path), '.') == NOT_FOUND)
            continue;
        AUTO_FREE char *file = memory_printf("%.*s.dSYM/Contents/Resources/DWARF/%.*s", STR_ARG(path_base_name(path)),
                                             STR_ARG(module->name));
        hunt_try(hunt, "%.*s/%s", STR_ARG(path_folder(path)), file);
        hunt_try_folders(hunt, str_of(file));
    }
}

static struct module *find_debug_file(const struct search *search, const struct module *module)
{
    struct debug_link link = read_debug_link(module);
    struct hunt hunt = {search, module->messages, module->identity, judge_debug_file, &link};
    if (module->identity.kind == IDENTITY_UUID)
        try_dsym(&hunt, module);
    if (module->identity.kind == IDENTITY_BUILD_ID)
        hunt_try_stores(&hunt, module->name, false);
    AUTO_FREE char *usual_name = memory_printf("%.*s.debug", STR_ARG(module->name));
    if (link.name.size || module->identity.kind == IDENTITY_BUILD_ID)
        try_debug_link(&hunt, module, link.name.size ? link.name : str_of(usual_name));
    return hunt_end(&hunt, module->path);
}

// MiniDebugInfo: a compressed ELF file of the function symbols that .dynsym lacks.
static struct module *read_embedded_symbols(const struct module *module)
{
    const struct section *section = module_section_named(module, ".gnu_debugdata");
    if (!section || !section->contents.size)
        return nullptr;
    AUTO_FREE char *name = memory_printf("%s: .gnu_debugdata", module->path);
    struct input *input;
    struct module *embedded = nullptr;
    struct error *error = input_open_memory(name, section->contents, &input);
    messages_demote(module->messages,
                    error ? error : module_read(input, symbol_format_named("elf"), module->messages, &embedded));
    return embedded;
}

// The module comes to own the companion, in which the names stay.
static void adopt_companion(struct module *module, struct module *companion)
{
    vec_push(&module->companions, companion);
    if (module->better_symbols && !companion->better_symbols) {
        vec_each (symbol, &companion->symtab.symbols) {
            const struct unit *unit = &companion->units.at[symbol->unit];
            symbol->unit = symbol->unit ? module_unit(module, unit->object, unit->library) : 0;
            module_add_symbol(module, *symbol);
        }
        elf_follow_descriptors(module);
        module->better_symbols = nullptr;
    }
    vec_free(&companion->symtab.symbols);
}

static enum match judge_pdb(const struct hunt *, const struct module *candidate)
{
    return pdb_is(candidate) ? MATCH_YES : MATCH_MAYBE;
}

// A PDB that was renamed along with its program is found too.
static struct module *find_pdb(const struct search *search, const struct module *image)
{
    struct hunt hunt = {search, image->messages, image->identity, judge_pdb};
    AUTO_FREE char *usual_name = memory_printf("%.*s.pdb", STR_ARG(path_stem(image->name)));
    try_related(&hunt, image, image->debug_path);
    if (!str_is(path_base_name(image->debug_path), usual_name))
        try_related(&hunt, image, str_of(usual_name));
    return hunt_end(&hunt, image->path);
}

void locate_debug_data(const struct search *search, struct module *module)
{
    if (module->lines || (search->symbols_only && !module->better_symbols))
        return;
    struct module *pdb = module->debug_path.size ? find_pdb(search, module) : nullptr;
    if (pdb)
        pdb_attach(module, pdb);
    if (module->lines)
        return;
    struct module *holder = dwarf_is_in(module) ? module : find_debug_file(search, module);
    if (holder && holder != module)
        adopt_companion(module, holder);
    struct module *embedded = module->better_symbols ? read_embedded_symbols(module) : nullptr;
    if (embedded)
        adopt_companion(module, embedded);
    if (holder && dwarf_is_in(holder))
        dwarf_attach(module, holder, search);
}
