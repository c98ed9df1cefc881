#include "readers/clr/header.h"

#include "base/scan.h"

constexpr uint64_t PAGE_MASK = 0xfff;
#define BASE_REMEDY "give the image's load address as FILE@BASE"

bool clr_header_parse(struct str line, uint64_t *address)
{
    return (str_strip_prefix(&line, "z") || str_strip_prefix(&line, "Z")) && scan_blanks(&line) &&
           scan_hex(&line, address) && str_is(str_trim(line), CLR_HEADER_MARK);
}

// The rest of its name differs from one processor to another.
static const struct symbol *header_method(const struct module *module)
{
    vec_each (symbol, &module->symtab.symbols) {
        struct str name = symbol_name(symbol);
        if (str_starts(name, "?m_WriteHeader@Class_") && str_contains(name, "CLRProfiler@@"))
            return symbol;
    }
    return nullptr;
}

static struct error *place_by_method(struct catalog *catalog, struct source *source, const struct symbol *method,
                                     uint64_t address)
{
    uint64_t distance = address - method->address;
    if (source->base_kind != BASE_GIVEN && method->size && (distance & PAGE_MASK) > method->size) {
        struct error *error =
            error_new(ERROR_MISMATCH, "%s is another build: the header's address %#" PRIx64 " cannot lie in its %s",
                      source->module->path, address, "CLRProfiler.WriteHeader");
        if (!catalog->search.force)
            return error_hint(error, "pass the map of the build that ran, or " BASE_REMEDY);
        messages_demote(catalog->messages, error_hint(error, "its names may be wrong"));
    }
    source_infer_bias(source, distance & ~PAGE_MASK);
    return nullptr;
}

struct error *clr_header_place(struct catalog *catalog, const uint64_t *address)
{
    const struct source *given = nullptr;
    bool is_placed = false;
    vec_each (entry, &catalog->sources) {
        struct source *source = *entry;
        const struct symbol *method = source->is_given && address ? header_method(source->module) : nullptr;
        if (method)
            return place_by_method(catalog, source, method, *address);
        given = source->is_given ? source : given;
        is_placed |= source->base_kind == BASE_GIVEN || source->base_kind == BASE_AUTO;
    }
    if (is_placed || !given)
        return nullptr;
    struct error *error =
        address ? error_new(ERROR_MISMATCH,
                            "%s has no CLRProfiler.WriteHeader, the method that the log's header points into",
                            given->module->path)
                : error_new(ERROR_MALFORMED,
                            "no `z ADDRESS " CLR_HEADER_MARK "` record tells where the program was loaded");
    return error_hint(error, BASE_REMEDY);
}
