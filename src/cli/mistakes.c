#include "cli/mistakes.h"

#include "base/scan.h"
#include "readers/formats.h"

#include <unistd.h>

// Null unless the file is a profile. Of a binary file, only a sure match counts.
static const struct profile_format *profile_format_of(const char *path)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    error_free(input_open_regular(path, &input));
    if (!input)
        return nullptr;
    error_free(input_need(input, PROBE_BYTES));
    struct str head = str_take(input->window, PROBE_BYTES);
    const struct profile_format *format = nullptr;
    enum match match = profile_format_probe(head, &format);
    return match == MATCH_YES || (match != MATCH_NO && str_find_byte(head, '\0') == NOT_FOUND) ? format : nullptr;
}

static struct error *advise_on_missing_symbols(struct error *error, const char *argument)
{
    struct str text = str_of(argument);
    AUTO_FREE char *before_base = memory_printf("%.*s", STR_ARG(str_take(text, str_find_last_byte(text, '@'))));
    uint64_t address;
    if (access(before_base, F_OK) == 0)
        return error_hint(error, "after the @, write a hexadecimal address or auto");
    if (is_digit(*argument) && parse_hex(text, &address))
        return error_hint(error, "-e takes the program or map, not an address");
    return error;
}

struct error *mistake_in_symbols(struct error *error, const char *argument)
{
    if (!error)
        return nullptr;
    SCOPED(source_name_free) struct source_name name = source_name_parse(argument);
    if (error->kind == ERROR_IO && name.base_kind == BASE_PREFERRED && access(name.path, F_OK) != 0)
        return advise_on_missing_symbols(error, argument);
    const struct profile_format *format = error->kind == ERROR_UNSUPPORTED ? profile_format_of(name.path) : nullptr;
    if (!format)
        return error;
    error_free(error);
    return error_hint(
        error_new(ERROR_USAGE, "%s: this is a %s profile, not a program or a map", name.path, format->name),
        "-e takes the symbols; name the profile without it, as in `hotsym top %s -e app`", name.path);
}

struct error *mistake_in_operands(struct error *error, const struct run *run)
{
    const char *option = option_named(run->command, "function") ? "function" : "focus";
    if (!error || error->kind != ERROR_IO || run_option(run, option))
        return error;
    vec_each (operand, &run->operands)
        if (!strpbrk(*operand, "./@-") && access(*operand, F_OK) != 0 && str_starts(str_of(error->message), *operand))
            return error_hint(error, "if that is a function, write --%s %s", option, *operand);
    return error;
}
