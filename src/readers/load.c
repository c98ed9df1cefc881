#include "readers/load.h"

#include "base/files.h"
#include "base/out.h"

#include <unistd.h>

void loader_deinit(struct loader *loader)
{
    vec_each (waiting, &loader->waiting)
        input_close(waiting->input);
    vec_free(&loader->waiting);
}

static struct error *no_such_format(const char *name)
{
    SCOPED(out_free) struct out names = {};
    for (size_t i = 0; profile_format_at(i); i++)
        out_printf(&names, "%s, ", profile_format_at(i)->name);
    for (size_t i = 0; symbol_format_at(i); i++)
        out_printf(&names, "%s%s", i ? ", " : "", symbol_format_at(i)->name);
    return error_hint(error_new(ERROR_USAGE, "--from %s: no such format", name), "choose from %.*s",
                      STR_ARG(out_text(&names)));
}

static const struct profile_format *format_within(struct str text)
{
    const struct profile_format *format;
    for (size_t i = 0; (format = profile_format_at(i)) && !(format->lies_within && format->lies_within(text));)
        i++;
    return format;
}

// Sets one of the two formats, or neither. --from overrules all but a file that surely is of the other class.
static struct error *recognise(const struct loader *loader, struct input *input, const struct profile_format **profile,
                               const struct symbol_format **symbols)
{
    const char *from = loader->options->from;
    const struct profile_format *profile_guess = nullptr, *profile_named = from ? profile_format_named(from) : nullptr;
    const struct symbol_format *symbols_guess = nullptr, *symbols_named = from ? symbol_format_named(from) : nullptr;
    if (from && !profile_named && !symbols_named)
        return no_such_format(from);
    TRY(input_need(input, PROBE_BYTES));
    struct str head = str_take(input->window, PROBE_BYTES);
    enum match as_symbols = symbol_format_probe(head, &symbols_guess);
    enum match as_profile = as_symbols == MATCH_YES ? MATCH_NO : profile_format_probe(head, &profile_guess);
    if (profile_named && as_symbols != MATCH_YES) {
        *profile = profile_named;
    } else if (as_profile == MATCH_YES || (as_profile > as_symbols && !symbols_named)) {
        *profile = profile_guess;
    } else if (symbols_named || as_symbols == MATCH_YES) {
        *symbols = symbols_named ? symbols_named : symbols_guess;
    } else if (str_find_byte(head, '\0') == NOT_FOUND) { // a map's deciding text can lie far into it
        TRY(input_check_line_ends(head));
        TRY(input_load(input));
        symbol_format_probe(input->window, symbols);
        *profile = *symbols ? nullptr : format_within(input->window);
    }
    return nullptr;
}

struct error *loader_add_input(struct loader *loader, struct input *input, const struct source_name *name)
{
    const struct profile_format *profile = nullptr;
    const struct symbol_format *symbols = nullptr;
    struct error *error = recognise(loader, input, &profile, &symbols);
    if (!error && (symbols || (!profile && name && name->base_kind != BASE_PREFERRED)))
        return catalog_add_input(loader->catalog, input, symbols, name);
    if (!error && name && name->base_kind != BASE_PREFERRED)
        error =
            error_hint(error_new(ERROR_USAGE, "a profile has no base"), "put the @BASE on the file with the symbols");
    vec_push(&loader->waiting, (struct waiting_profile){input, profile});
    return error_context(error, "%s", input->name);
}

struct error *loader_add(struct loader *loader, const char *argument)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(argument);
    AUTO_FREE char *in_folder = memory_printf("%s/data", name.path); // as perf writes with --threads or --kcore
    const char *path = *name.path && access(in_folder, F_OK) == 0 ? in_folder : name.path;
    struct input *input;
    TRY(error_context(input_open(path, &input), "%s", path));
    return loader_add_input(loader, input, &name);
}

static struct error *check_format(const struct reading *reading, const struct profile_format *first,
                                  const struct waiting_profile *file)
{
    struct str head = str_take(file->input->window, PROBE_BYTES);
    if (first && (file->format == first ||
                  (first->continues && reading->profile->files.count &&
                   (!file->format || file->format->probe(head) != MATCH_YES) && first->continues(reading, head))))
        return nullptr;
    if (first && file->format)
        return error_hint(error_new(ERROR_MISMATCH, "cannot add %s data to %s data", file->format->name, first->name),
                          "read them one at a time, or compare them with `hotsym diff`");
    if (!head.size)
        return error_hint(error_new(ERROR_MALFORMED, "the file is empty"),
                          "check that the program ran and exited normally");
    return error_hint(
        error_new(ERROR_UNSUPPORTED, "not a profile, program or linker map in any format that hotsym knows"),
        "`hotsym help formats` lists them, and --from FORMAT forces one; "
        "-Wl,-Map=app.map or /MAP makes a linker write a map");
}

// Where no build ID was recorded, dates can still show a rebuild. A JIT's map, which has a remedy, only ever grows.
static void find_overwritten_images(struct profile *profile, size_t first_site, const char *profile_path)
{
    AUTO_FREE bool *is_needed = NEW(bool, profile->images.count);
    for (size_t i = first_site; i < profile->sites.count; i++)
        is_needed[profile->sites.at[i].image] |= !profile->sites.at[i].name;
    vec_each (image, &profile->images)
        if (is_needed[image - profile->images.at] && !image->identity.kind && !image->remedy.size &&
            str_starts(image->path, "/"))
            image->is_overwritten |= file_is_newer(image->path.at, profile_path);
}

static struct error *read_file(struct reading *reading, const struct profile_format *format,
                               const struct waiting_profile *file)
{
    struct profile *profile = reading->profile;
    struct input *input = file->input;
    TRY(check_format(reading, format, file));
    input->progress = reading->options->progress;
    input->progress_context = reading->options->progress_context;
    profile->format = format->name;
    profile->format_summary = format->summary;
    vec_push(&profile->files, arena_copy(&profile->arena, str_of(input->name)));
    size_t first_site = profile->sites.count;
    TRY(format->read(reading, input));
    if (input->is_file)
        find_overwritten_images(profile, first_site, input->name);
    if (input->was_cut)
        messages_warn(reading->messages, "%s: the compressed data is cut short; only what came before is reported",
                      input->name);
    return nullptr;
}

static struct error *check_metrics(const struct profile *profile)
{
    if (!profile->metrics.count)
        return error_hint(error_new(ERROR_MALFORMED, "it holds no samples"), "record for longer");
    vec_each (metric, &profile->metrics)
        if (metric->magnitude > INT64_MAX)
            return error_new(ERROR_LIMIT, "its %.*s add up to more than 2^63", STR_ARG(metric->name));
    return nullptr;
}

struct error *loader_read(struct loader *loader, struct profile *profile)
{
    TRY(catalog_join_pdbs(loader->catalog));
    if (!loader->waiting.count)
        return error_hint(error_new(ERROR_USAGE, "no profile to read"), "name one, as in `hotsym top app gmon.out`");
    struct reading reading = {profile, loader->catalog, loader->catalog->messages, .options = loader->options};
    const struct profile_format *format = loader->waiting.at[0].format;
    struct error *error = nullptr;
    vec_each (file, &loader->waiting) {
        if (!error)
            error = error_context(read_file(&reading, format, file), "%s", file->input->name);
        input_close(file->input);
    }
    loader->waiting.count = 0;
    if (!profile->files.count)
        return error;
    struct error *late = format && format->finish ? format->finish(&reading) : nullptr;
    if (error) {
        error_free(late);
        return error;
    }
    return error_context(late ? late : check_metrics(profile), "%.*s", STR_ARG(*vec_last(&profile->files)));
}

struct error *loader_refuse_profiles(const struct loader *loader)
{
    const struct waiting_profile *file = loader->waiting.at;
    if (!loader->waiting.count)
        return nullptr;
    return error_context(
        file->format
            ? error_hint(error_new(ERROR_USAGE, "this is a %s profile, not a program or a map", file->format->name),
                         "`hotsym top` reads it")
            : check_format(nullptr, nullptr, file),
        "%s", file->input->name);
}

void loader_take_run(struct loader *loader, struct loader *run)
{
    size_t count = 1;
    while (count < loader->waiting.count && !loader->waiting.at[count].format)
        count++;
    vec_append(&run->waiting, loader->waiting.at, count);
    loader->waiting.count -= count;
    memmove(loader->waiting.at, loader->waiting.at + count, loader->waiting.count * sizeof *loader->waiting.at);
}
