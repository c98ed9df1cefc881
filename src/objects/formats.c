#include "objects/formats.h"

#include "objects/maps/dialects.h"

extern const struct symbol_format elf_format, pe_format, macho_format, pdb_format;

const struct symbol_format *symbol_format_at(size_t index)
{
    static const struct symbol_format *const binaries[] = {&elf_format, &pe_format, &macho_format, &pdb_format};
    return index < COUNT_OF(binaries) ? binaries[index] : map_dialect_at(index - COUNT_OF(binaries));
}

const struct symbol_format *symbol_format_named(const char *name)
{
    const struct symbol_format *format;
    for (size_t i = 0; (format = symbol_format_at(i)) && strcmp(format->name, name) != 0;)
        i++;
    return format;
}

enum match symbol_format_probe(struct str text, const struct symbol_format **best)
{
    enum match best_match = MATCH_NO;
    const struct symbol_format *format;
    for (size_t i = 0; best_match != MATCH_YES && (format = symbol_format_at(i)); i++) {
        enum match match = format->probe(text);
        if (match > best_match) {
            best_match = match;
            *best = format;
        }
    }
    return best_match;
}

static struct error *recognise(struct str text, const struct symbol_format **format)
{
    if (symbol_format_probe(str_take(text, PROBE_BYTES), format) == MATCH_YES || symbol_format_probe(text, format))
        return nullptr;
    return error_hint(
        error_new(ERROR_UNSUPPORTED, text.size ? "not a program, PDB, linker map or nm listing" : "the file is empty"),
        "link with -Wl,-Map=app.map (GCC, Clang), -Wl,-map,app.map (Apple) or /MAP (MSVC) to get a map");
}

static struct error *fill(struct module *module, const struct symbol_format *format)
{
    TRY(input_load(module->input));
    if (module->input->was_cut)
        return error_hint(error_new(ERROR_MALFORMED, "the compressed data is cut short"), "copy the file again");
    if (str_find_byte(str_take(module->input->window, PROBE_BYTES), '\0') == NOT_FOUND)
        TRY(input_check_line_ends(str_take(module->input->window, PROBE_BYTES)));
    if (!format)
        TRY(recognise(module->input->window, &format));
    module->format = format->name;
    return format->read(module);
}

struct error *module_read(struct input *input, const struct symbol_format *format, struct messages *messages,
                          struct module **module)
{
    *module = module_create(input, messages);
    struct error *error = error_context(fill(*module, format), "%s", input->name);
    if (error) {
        module_destroy(*module);
        *module = nullptr;
    }
    return error;
}
