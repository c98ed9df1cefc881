// A PDB's symbols. Public symbols have the linker's names but no sizes. The records of each object have sizes, and the
// static functions and variables too, under the names of the source.
#include "base/parallel.h"
#include "base/sort.h"
#include "objects/pdb/database.h"

enum { PUBLIC_CODE = 1, PUBLIC_FUNCTION = 2, TRAMPOLINE_INCREMENTAL = 0, PARALLEL_BYTES = 4 << 20 };

struct trampoline {
    uint64_t address, target;
    uint16_t size;
    bool is_incremental;
};

// What one stream of records holds.
struct findings {
    VEC(struct procedure) procedures;
    VEC(struct trampoline) trampolines;
    vec_symbol publics, variables;
    bool is_damaged;
};

struct reading {
    struct pdb *pdb;
    struct stream globals;
    struct findings *findings; // for each compiland, and last for the globals
    struct arena arenas[MOST_WORKERS];
};

static void take_procedure(const struct pdb *pdb, struct record *record, uint32_t compiland, struct findings *found)
{
    struct cursor *in = &record->body;
    struct procedure procedure = {.compiland = compiland, .first_record = record->offset};
    procedure.is_local = record->kind == S_LPROC32 || record->kind == S_LPROC32_ID;
    cursor_take(in, 12);
    if (record->kind == S_THUNK32) {
        procedure.address = pdb_take_address(pdb, in);
        procedure.size = cursor_u16(in);
    } else {
        procedure.size = cursor_u32(in);
        cursor_take(in, 12);
        procedure.address = pdb_take_address(pdb, in);
    }
    cursor_take(in, 1);
    procedure.name = cursor_string(in);
    procedure.entry = procedure.address;
    vec_push(&found->procedures, procedure);
}

// Its record follows that of its function.
static void take_moved_part(const struct pdb *pdb, struct cursor *in, struct findings *found)
{
    cursor_take(in, 8);
    uint32_t size = cursor_u32(in);
    cursor_take(in, 4);
    uint32_t offset = cursor_u32(in), parent_offset = cursor_u32(in);
    uint64_t address = pdb_address(pdb, offset, cursor_u16(in)),
             parent = pdb_address(pdb, parent_offset, cursor_u16(in));
    struct procedure part = found->procedures.count ? *vec_last(&found->procedures) : (struct procedure){};
    if (!part.name.size || (part.entry != parent && part.address != parent))
        return;
    part.address = address;
    part.size = size;
    vec_push(&found->procedures, part);
}

static void take_trampoline(const struct pdb *pdb, struct cursor *in, struct findings *found)
{
    struct trampoline trampoline = {.is_incremental = cursor_u16(in) == TRAMPOLINE_INCREMENTAL};
    trampoline.size = cursor_u16(in);
    uint32_t offset = cursor_u32(in), target_offset = cursor_u32(in);
    trampoline.address = pdb_address(pdb, offset, cursor_u16(in));
    trampoline.target = pdb_address(pdb, target_offset, cursor_u16(in));
    if (trampoline.address != NO_ADDRESS)
        vec_push(&found->trampolines, trampoline);
}

static void take_named_address(const struct pdb *pdb, struct record *record, struct findings *found)
{
    uint32_t traits = cursor_u32(&record->body);
    uint64_t address = pdb_take_address(pdb, &record->body);
    struct str name = cursor_string(&record->body);
    if (address == NO_ADDRESS || symbol_name_is_noise(name))
        return;
    if (record->kind != S_PUB32) // a label, so that a jump table does not cut its function in two
        vec_push(&found->variables, symbol_make(name, address, 0, SYMBOL_DATA,
                                                SYMBOL_LABEL | (record->kind == S_LDATA32 ? SYMBOL_LOCAL : 0), 0));
    else if (traits & (PUBLIC_CODE | PUBLIC_FUNCTION))
        vec_push(&found->publics, symbol_make(name, address, 0, SYMBOL_CODE, 0, 0));
    else
        vec_push(&found->publics, symbol_make(name, address, 0, SYMBOL_BY_SECTION, 0, 0));
}

// A function's records reach to those of the next.
static void end_procedures(struct findings *found, uint32_t end)
{
    for (size_t i = found->procedures.count; i--;) {
        struct procedure *procedure = &found->procedures.at[i];
        procedure->end_record = end;
        if (i && procedure[-1].first_record != procedure->first_record)
            end = procedure->first_record;
    }
}

// Most records describe local variables and inlined calls.
static bool may_name_an_address(uint16_t kind)
{
    static const bool by_low_byte[256] = {
        [S_THUNK32 & 0xff] = true,    [S_LDATA32 & 0xff] = true, [S_GDATA32 & 0xff] = true,
        [S_PUB32 & 0xff] = true,      [S_LPROC32 & 0xff] = true, [S_GPROC32 & 0xff] = true,
        [S_TRAMPOLINE & 0xff] = true, [S_SEPCODE & 0xff] = true, [S_LPROC32_ID & 0xff] = true,
        [S_GPROC32_ID & 0xff] = true,
    };
    return by_low_byte[kind & 0xff];
}

static void read_records(void *context, size_t index, unsigned worker)
{
    struct reading *reading = context;
    const struct pdb *pdb = reading->pdb;
    bool is_globals = index == pdb->compilands.count;
    struct records records = {is_globals ? reading->globals : pdb->compilands.at[index].symbols,
                              &reading->arenas[worker]};
    struct findings found = {};
    for (struct record record; records_next_of(&records, may_name_an_address, &record);
         found.is_damaged |= record.body.failed) {
        switch (record.kind) {
        case S_LPROC32:
        case S_GPROC32:
        case S_LPROC32_ID:
        case S_GPROC32_ID:
        case S_THUNK32:
            if (!is_globals)
                take_procedure(pdb, &record, index, &found);
            break;
        case S_SEPCODE:
            take_moved_part(pdb, &record.body, &found);
            break;
        case S_TRAMPOLINE:
            take_trampoline(pdb, &record.body, &found);
            break;
        case S_PUB32:
        case S_LDATA32:
        case S_GDATA32:
            take_named_address(pdb, &record, &found);
            break;
        default:
            break;
        }
    }
    end_procedures(&found, records.rest.offset);
    found.is_damaged |= records.failed;
    reading->findings[index] = found;
}

static void gather(struct pdb *pdb, size_t index, struct findings *found, struct findings *all)
{
    struct compiland *compiland = index < pdb->compilands.count ? &pdb->compilands.at[index] : nullptr;
    if (found->is_damaged)
        pdb_damaged(pdb, "symbols", compiland ? compiland->name : STR("the linker"));
    if (compiland)
        compiland->lists_functions = found->procedures.count && !found->is_damaged;
    vec_each (procedure, &found->procedures) {
        procedure->name = pdb_linker_spelling(pdb, procedure->name, &pdb->module->arena);
        if (procedure->address != NO_ADDRESS && procedure->size && procedure->name.size)
            vec_push(&pdb->procedures, *procedure);
    }
    vec_append(&all->trampolines, found->trampolines.at, found->trampolines.count);
    vec_append(&all->publics, found->publics.at, found->publics.count);
    vec_append(&all->variables, found->variables.at, found->variables.count);
}

static void findings_free(struct findings *found)
{
    vec_free(&found->procedures);
    vec_free(&found->trampolines);
    vec_free(&found->publics);
    vec_free(&found->variables);
}

// The record at an address, or null. Addresses must rise from call to call; `*next` starts at 0 and keeps the place.
#define walk_to(vec, next, wanted)                                                                        \
    ({                                                                                                    \
        while (*(next) < (vec)->count && (vec)->at[*(next)].address < (wanted))                           \
            ++*(next);                                                                                    \
        *(next) < (vec)->count && (vec)->at[*(next)].address == (wanted) ? &(vec)->at[*(next)] : nullptr; \
    })

// Gives the count of those that static functions may hide behind.
static size_t add_publics(struct pdb *pdb, const struct findings *all)
{
    size_t unsure = 0, next = 0;
    vec_each (public, &all->publics) {
        const struct procedure *procedure = walk_to(&pdb->procedures, &next, public->address);
        if (procedure) {
            public->size = procedure->size;
            public->kind = SYMBOL_CODE;
        } else if (public->kind == SYMBOL_CODE) {
            const struct contribution *piece = pdb_contribution_at(pdb, public->address);
            bool is_sure = piece && (piece->is_one_item || pdb->compilands.at[piece->compiland].lists_functions);
            public->flags |= SYMBOL_LABEL | (is_sure ? 0 : SYMBOL_MAY_HIDE);
            unsure += !is_sure;
        } else {
            public->flags |= SYMBOL_LABEL;
        }
        module_add_symbol(pdb->module, *public);
    }
    return unsure;
}

// A function that has a public symbol is known by that. A static one that was folded into it stays as an alias.
static void add_procedures(struct pdb *pdb, const struct findings *all)
{
    size_t next = 0;
    vec_each (procedure, &pdb->procedures) {
        bool is_folded = (procedure > pdb->procedures.at && procedure[-1].address == procedure->address) ||
                         (procedure < vec_last(&pdb->procedures) && procedure[1].address == procedure->address);
        bool is_public = walk_to(&all->publics, &next, procedure->address);
        if (is_public && !(is_folded && procedure->is_local))
            continue;
        struct str name = procedure->name;
        unsigned flags = procedure->is_local ? SYMBOL_LOCAL : 0;
        if (procedure->address != procedure->entry) {
            name = JOIN(&pdb->module->arena, str_take(name, LIMIT_MANGLED_BYTES), STR(".cold"));
            flags |= SYMBOL_DERIVED;
        }
        module_add_symbol(pdb->module, symbol_make(name, procedure->address, procedure->size, SYMBOL_CODE, flags,
                                                   pdb->compilands.at[procedure->compiland].unit));
    }
}

// The jumps that an incremental link sends calls through, and those that stretch a branch.
static void add_trampolines(struct pdb *pdb, const struct findings *all)
{
    vec_each (trampoline, &all->trampolines) {
        const struct procedure *procedure = vec_floor(&pdb->procedures, trampoline->target);
        const struct symbol *public = vec_floor(&all->publics, trampoline->target);
        struct str target = public && public->address == trampoline->target         ? symbol_name(public)
                            : procedure && procedure->address == trampoline->target ? procedure->name
                                                                                    : STR("");
        if (!target.size)
            continue;
        struct str name = JOIN(&pdb->module->arena, str_take(target, LIMIT_MANGLED_BYTES),
                               trampoline->is_incremental ? STR(".ilt") : STR(".island"));
        module_add_symbol(pdb->module,
                          symbol_make(name, trampoline->address, trampoline->size, SYMBOL_CODE, SYMBOL_DERIVED, 0));
    }
}

static void add_variables(struct pdb *pdb, const struct findings *all)
{
    size_t next = 0;
    vec_each (variable, &all->variables)
        if (!walk_to(&all->publics, &next, variable->address))
            module_add_symbol(pdb->module,
                              symbol_make(pdb_linker_spelling(pdb, symbol_name(variable), &pdb->module->arena),
                                          variable->address, 0, SYMBOL_DATA, variable->flags, 0));
}

void pdb_read_symbols(struct pdb *pdb, struct stream globals)
{
    size_t count = pdb->compilands.count + 1;
    struct reading reading = {pdb, globals, NEW(struct findings, count)};
    if (pdb->msf.file.size > PARALLEL_BYTES)
        parallel_for(count, read_records, &reading);
    else
        for (size_t i = 0; i < count; i++)
            read_records(&reading, i, 0);
    SCOPED(findings_free) struct findings all = {};
    for (size_t i = 0; i < count; i++) {
        gather(pdb, i, &reading.findings[i], &all);
        findings_free(&reading.findings[i]);
    }
    free(reading.findings);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        arena_adopt(&pdb->module->arena, &reading.arenas[i]);
    vec_sort_by_key(&pdb->procedures);
    vec_sort_by_key(&all.publics);
    vec_sort_by_key(&all.variables);
    vec_reserve(&pdb->module->symtab.symbols, all.publics.count + pdb->procedures.count + all.variables.count);
    size_t unsure = add_publics(pdb, &all);
    add_procedures(pdb, &all);
    add_trampolines(pdb, &all);
    add_variables(pdb, &all);
    if (unsure || !pdb->procedures.count)
        pdb->module->better_symbols =
            "its PDB lacks the static functions of some objects: compile with /Zi or /Z7, link "
            "with /DEBUG:FULL, and pass that PDB, not a stripped one";
}
