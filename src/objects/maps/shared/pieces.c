#include "objects/maps/shared/pieces.h"

void piece_open(struct piece_reader *reader, struct piece piece)
{
    unsigned flags = piece.size ? section_name_flags(piece.name) : 0;
    if (piece.size)
        vec_push(&reader->part->pieces, piece);
    reader->piece = piece;
    reader->kind =
        str_starts(piece.name, ".literal") ? SYMBOL_DATA : kind_in_section(flags ? flags : reader->output_flags);
    reader->first_symbol = reader->part->symtab.symbols.count;
}

static struct str without_version(struct str name)
{
    return str_take(name, str_find_byte(name, '@'));
}

// The linker may have demangled a symbol, but never the name of a section.
static bool is_named_after(const struct symbol *symbol, struct str name)
{
    return str_equal(symbol_name(symbol), name) || str_starts(name, "_Z") || str_starts(name, "_R") ||
           str_equal(without_version(symbol_name(symbol)), without_version(name));
}

void piece_close(struct piece_reader *reader)
{
    enum { MANY = 5 }; // fewer are seldom weak, and then the usual rule picks the name that the binary would give
    vec_symbol *symbols = &reader->part->symtab.symbols;
    if (symbols->count - reader->first_symbol < MANY || !reader->piece.size)
        return;
    struct str name = section_name_symbol(reader->piece.name);
    size_t own = reader->first_symbol;
    while (own < symbols->count && !str_equal(symbol_name(&symbols->at[own]), name))
        own++;
    for (size_t i = reader->first_symbol; own < symbols->count && i < symbols->count; i++)
        if (i != own && symbols->at[i].address == symbols->at[own].address)
            symbols->at[i].flags |= SYMBOL_WEAK;
}

// Xtensa keeps the constants of f in .literal.f, and GNU ld its veneers in .text.__stub. GCC gathers all static
// destructors in .text.exit, whereas the C library's function of that name would have been listed.
static void name_after_piece(struct piece_reader *reader, struct str name)
{
    const struct piece *piece = &reader->piece;
    if (!name.size || str_is(piece->name, ".text.exit") ||
        str_is(reader->part->units.at[piece->unit].object, "linker stubs"))
        return;
    if (str_starts(piece->name, ".literal"))
        name = JOIN(&reader->part->arena, name, STR(".literal"));
    module_add_symbol(reader->part, symbol_make(name, piece->address, piece->size, reader->kind,
                                                SYMBOL_LOCAL | SYMBOL_DERIVED, piece->unit));
}

void piece_close_with_statics(struct piece_reader *reader)
{
    const struct piece *piece = &reader->piece;
    if (!piece->size)
        return;
    struct str name = section_name_symbol(piece->name);
    vec_symbol *symbols = &reader->part->symtab.symbols;
    if (symbols->count == reader->first_symbol) {
        name_after_piece(reader, name);
        return;
    }
    bool is_named = false, is_one = true;
    for (size_t i = reader->first_symbol; i < symbols->count; i++) {
        is_named |= name.size && is_named_after(&symbols->at[i], name);
        is_one &= symbols->at[i].address == piece->address;
    }
    for (size_t i = reader->first_symbol; i < symbols->count; i++) {
        struct symbol *symbol = &symbols->at[i];
        if (is_named && is_one)
            *symbol = symbol_make(symbol_name(symbol), symbol->address, piece->size, symbol->kind, 0, symbol->unit);
        else
            symbol->flags |= SYMBOL_MAY_HIDE;
    }
    piece_close(reader);
}

static bool is_cold(const struct piece *piece)
{
    return str_starts(piece->name, ".text.unlikely.") || str_starts(piece->name, ".text.split.");
}

// A function that is all cold has such a section too, so a cold part is one whose object has a hot part of that name.
static void find_cold_parts(const struct module *module, struct numbering *starts)
{
    SCOPED(interner_free) struct interner names = {};
    SCOPED(numbering_free) struct numbering hot = {}; // units with names
    vec_each (piece, &module->pieces)
        if (is_cold(piece))
            interner_add(&names, section_name_symbol(piece->name));
    if (!names.keys.count)
        return;
    vec_each (piece, &module->pieces) {
        bool is_hot = str_starts(piece->name, ".text.") && !is_cold(piece);
        uint32_t name = is_hot ? interner_find(&names, section_name_symbol(piece->name)) : NONE;
        if (name != NONE)
            numbering_add(&hot, pair_key(piece->unit, name));
    }
    vec_each (piece, &module->pieces)
        if (is_cold(piece) &&
            numbering_find(&hot, pair_key(piece->unit, interner_find(&names, section_name_symbol(piece->name)))) !=
                NONE)
            numbering_add(starts, piece->address);
}

void pieces_name_cold_parts(struct module *module)
{
    SCOPED(numbering_free) struct numbering starts = {};
    find_cold_parts(module, &starts);
    if (!starts.keys.count)
        return;
    vec_each (symbol, &module->symtab.symbols)
        if (symbol->flags & SYMBOL_DERIVED && numbering_find(&starts, symbol->address) != NONE)
            *symbol = symbol_make(JOIN(&module->arena, symbol_name(symbol), STR(".cold")), symbol->address,
                                  symbol->size, symbol->kind, symbol->flags, symbol->unit);
}
