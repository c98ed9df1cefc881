#include "writers/info.h"

#include "base/json.h"
#include "base/scan.h"
#include "objects/formats.h"
#include "writers/view_sheet.h"

void info_deinit(struct info *info)
{
    vec_free(&info->files);
    vec_free(&info->facts);
    arena_free(&info->arena);
}

void info_add(struct info *info, const char *label, struct cell value)
{
    if (value.kind == CELL_TEXT)
        value.text = arena_copy(&info->arena, value.text);
    if (value.kind)
        vec_push(&info->facts, (struct info_fact){label, value});
}

static void add_text(struct info *info, const char *label, const char *text)
{
    info_add(info, label, cell_text(str_of(text)));
}

static void add_count(struct info *info, const char *label, size_t count)
{
    if (count)
        info_add(info, label, cell_unsigned(CELL_COUNT, count));
}

static void add_file(struct info *info, struct str name, const char *kind, const char *format, const char *summary)
{
    vec_push(&info->files, (struct info_file){arena_copy(&info->arena, name), info->facts.count});
    add_text(info, "Kind", kind);
    add_text(info, "Format", format);
    add_text(info, "Description", summary);
}

void info_add_module(struct info *info, const struct module *module)
{
    const struct symbol_format *format = symbol_format_named(module->format);
    add_file(info, str_of(module->path), "symbols", module->format, format ? format->summary : nullptr);
    if (!str_equal(module->name, path_base_name(str_of(module->path))))
        info_add(info, "Module", cell_text(module->name));
    add_text(info, "Machine", module->machine ? machine_name(module->machine) : nullptr);
    add_count(info, "Bits", 8 * module->word_size);
    add_text(info, "Byte order", !module->word_size ? nullptr : module->big_endian ? "big-endian" : "little-endian");
    if (module->identity.kind)
        add_text(info, "Identity",
                 arena_printf(&info->arena, "%s %s", identity_kind_name(&module->identity),
                              identity_text(&module->identity).hex)
                     .at);
    info_add(info, "Base", cell_unsigned(CELL_ADDRESS, module->base));
    size_t counts[2] = {};
    vec_each (symbol, &module->symtab.symbols)
        counts[symbol->kind != SYMBOL_CODE] += !(symbol->flags & SYMBOL_ALIAS);
    info_add(info, "Functions", cell_unsigned(CELL_COUNT, counts[0]));
    info_add(info, "Data symbols", cell_unsigned(CELL_COUNT, counts[1]));
    add_count(info, "Sections", module->sections.count);
    add_count(info, "Objects", module->units.count - 1);
    add_count(info, "Regions", module->regions.count);
    add_text(info, "References", module->references.count || module->read_references ? "yes, for size --why" : nullptr);
    add_text(info, "Lines", module->lines ? module->lines->name : "none");
    SCOPED(out_free) struct out list = {};
    vec_each (companion, &module->companions)
        out_printf(&list, "%s%s", list.size ? ", " : "", (*companion)->path);
    info_add(info, "Debug files", cell_text(out_text(&list)));
    add_text(info, "Advice", module->better_symbols);
}

static void add_knowledge(struct info *info, const struct profile *profile)
{
    static const struct {
        unsigned knows;
        const char *what;
    } kinds[] = {
        {KNOWS_COST, "self cost"},
        {KNOWS_STACKS, "stacks"},
        {KNOWS_ARCS, "call arcs"},
        {KNOWS_ARC_COSTS, "costs of arcs"},
        {KNOWS_CALLS, "call counts"},
        {KNOWS_DURATIONS, "shortest and longest calls"},
        {KNOWS_STORED_TOTALS, "stored totals"},
        {KNOWS_THREADS, "threads"},
        {KNOWS_TIMELINE, "a timeline"},
        {KNOWS_TYPES, "types"},
    };
    SCOPED(out_free) struct out list = {};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (profile_records(profile) & kinds[i].knows)
            out_printf(&list, "%s%s", list.size ? ", " : "", kinds[i].what);
    info_add(info, "Records", cell_text(out_text(&list)));
    list.size = 0;
    vec_each (metric, &profile->metrics)
        out_printf(&list, "%s%.*s", list.size ? ", " : "", STR_ARG(metric->name));
    info_add(info, "Metrics", cell_text(out_text(&list)));
}

static void add_modules(struct info *info, const struct profile *profile)
{
    enum { MOST = 12 };
    SCOPED(out_free) struct out list = {};
    size_t count = 0;
    vec_each (image, &profile->images)
        if (image->path.size && image->is_bound && count++ < MOST)
            out_printf(&list, "%s%.*s%s", list.size ? ", " : "", STR_ARG(path_base_name(image->path)),
                       image->source ? "" : " (no symbols)");
    if (count > MOST)
        out_printf(&list, " and %zu more", count - MOST);
    info_add(info, "Modules", cell_text(out_text(&list)));
}

void info_add_profile(struct info *info, const struct view *view)
{
    const struct profile *profile = view->profile;
    add_file(info, profile->files.at[0], "profile", profile->format, profile->format_summary);
    vec_each (fact, &profile->facts)
        info_add(info, fact->label, cell_text(fact->value));
    add_knowledge(info, profile);
    AUTO_FREE char *total = metric_phrase(view->metric, view->whole);
    add_text(info, "Total", view->shows & SHOWS_SELF ? total : nullptr);
    add_count(info, "Samples", view->metric->sample_count);
    add_count(info, "Functions", view->rows.count);
    add_count(info, "Arcs", profile->arcs.count);
    add_count(info, "Threads", profile->threads.count);
    add_modules(info, profile);
    info_add(info, "Unnamed", cell_ratio(CELL_SHARE, view->unnamed, view->total));
    size_t main_cause = 0;
    for (size_t i = 1; i < view->names->causes.keys.count; i++)
        main_cause = view->unnamed_by_cause[i] > view->unnamed_by_cause[main_cause] ? i : main_cause;
    if (view->unnamed)
        info_add(info, "Main cause", cell_text(view->names->causes.keys.at[main_cause]));
    add_text(info, "Caveat", profile->caveat);
}

static size_t facts_end(const struct info *info, const struct info_file *file)
{
    return file == vec_last(&info->files) ? info->facts.count : file[1].first_fact;
}

static void write_text(const struct info *info, const struct info_file *file, struct out *out)
{
    size_t width = 0;
    for (size_t i = file->first_fact; i < facts_end(info, file); i++)
        width = MAX(width, strlen(info->facts.at[i].label));
    out_cstr(out, file == info->files.at ? "" : "\n");
    out_style(out, STYLE_BOLD);
    out_safe(out, file->name);
    out_style(out, STYLE_PLAIN);
    for (size_t i = file->first_fact; i < facts_end(info, file); i++) {
        out_printf(out, "\n  %-*s  ", (int)width, info->facts.at[i].label);
        cell_write_for_people(info->facts.at[i].value, out);
    }
    out_byte(out, '\n');
}

// A key is its label in lower case, with underscores.
static void write_json(const struct info *info, const struct info_file *file, struct out *out)
{
    out_cstr(out, file == info->files.at ? "\n  {\"name\": " : ",\n  {\"name\": ");
    json_string(out, file->name);
    for (size_t i = file->first_fact; i < facts_end(info, file); i++) {
        out_cstr(out, ", \"");
        for (const char *letter = info->facts.at[i].label; *letter; letter++)
            out_byte(out, is_letter(*letter) || is_digit(*letter) ? (char)(*letter | 0x20) : '_');
        out_cstr(out, "\": ");
        cell_write_json(info->facts.at[i].value, out);
    }
    out_byte(out, '}');
}

static void fill_fact(const void *context, size_t index, struct cell *cells)
{
    const struct info *info = context;
    vec_each (file, &info->files)
        if (file->first_fact <= index)
            cells[0] = cell_text(file->name);
    cells[1] = cell_text(str_of(info->facts.at[index].label));
    cells[2] = info->facts.at[index].value;
}

void info_write(const struct info *info, enum format format, const struct messages *messages, struct out *out)
{
    const struct sheet sheet = {};
    sheet_begin(&sheet, format, messages, out);
    if (format == FORMAT_TEXT) {
        vec_each (file, &info->files)
            write_text(info, file, out);
    } else if (format == FORMAT_JSON) {
        out_cstr(out, ", \"rows\": [");
        vec_each (file, &info->files)
            write_json(info, file, out);
        out_byte(out, ']');
    } else {
        table_write(&(struct table){.columns = {{"file", "File", COLUMN_LEFT},
                                                {"fact", "Fact", COLUMN_LEFT},
                                                {"value", "Value", COLUMN_LEFT}},
                                    .row_count = info->facts.count,
                                    .fill = fill_fact,
                                    .context = info},
                    format, out);
    }
    sheet_end(&sheet, format, out);
}
