#include "analysis/rows.h"

#include <stdio.h>

void grouping_init(struct grouping *grouping, struct view *view)
{
    const struct names *names = view->names;
    bool by_function = view->selection.by == BY_FUNCTION;
    *grouping =
        (struct grouping){view, .known = NEW(uint32_t, by_function ? names->functions.count : names->frames.count)};
    vec_reserve(&view->rows, by_function ? names->functions.count : 0);
}

void grouping_deinit(struct grouping *grouping)
{
    free(grouping->known);
    interner_free(&grouping->keys);
    vec_free(&grouping->row_of_key);
    vec_free(&grouping->module_of_function);
    interner_free(&grouping->names);
}

static const struct row blank_row = {.function = NONE, .thread = NONE, .site = NONE};

// The row for a key. A new one is a copy of `model`, and has no name yet.
static struct row *row_for(struct grouping *grouping, struct str key, struct row model)
{
    uint32_t index = interner_add(&grouping->keys, key);
    if (index == grouping->row_of_key.count) {
        vec_push(&grouping->row_of_key, grouping->view->rows.count);
        vec_push(&grouping->view->rows, model);
    }
    return &grouping->view->rows.at[grouping->row_of_key.at[index]];
}

static bool claim_name(struct grouping *grouping, struct str name)
{
    size_t count = grouping->names.keys.count;
    return interner_add(&grouping->names, name) == count;
}

// "0x401a2c lexer.c:212 next_token"
static struct str place_name(struct view *view, const struct row *row, struct str file)
{
    struct str function = row_function(view, row)->name;
    uint64_t address = row->site == NONE ? 0 : view->profile->sites.at[row->site].address;
    char prefix[24] = "";
    if (address)
        snprintf(prefix, sizeof prefix, "0x%" PRIx64 " ", address);
    if (row->line)
        return arena_printf(&view->arena, "%s%.*s:%" PRIu32 " %.*s", prefix, STR_ARG(file), row->line,
                            STR_ARG(function));
    return arena_printf(&view->arena, "%s%.*s%s", prefix, STR_ARG(function), row->site == NONE ? " (no line)" : "");
}

static uint32_t place_row(struct grouping *grouping, uint32_t site, const struct site_frame *frame)
{
    struct view *view = grouping->view;
    bool by_address = view->selection.by == BY_ADDRESS;
    struct row model = blank_row;
    model.function = frame->function;
    model.site = by_address ? site : NONE;
    model.file = frame->line ? frame->file : 0;
    model.line = frame->line;
    const uint64_t key[] = {frame->function, pair_key(model.file, model.line),
                            by_address ? view->profile->sites.at[site].address : 0};
    struct row *row = row_for(grouping, KEY_OF(key), model);
    if (!row->name.size) {
        struct str path = profile_text(view->profile, row->file);
        row->name = place_name(view, row, path_base_name(path));
        if (!claim_name(grouping, row->name))
            row->name = place_name(view, row, path);
    }
    return row - view->rows.at;
}

uint32_t grouping_named(struct grouping *grouping, struct str name)
{
    AUTO_FREE char *key = memory_printf("name %.*s", STR_ARG(name));
    struct row *row = row_for(grouping, str_of(key), blank_row);
    if (!row->name.size)
        row->name = arena_copy(&grouping->view->arena, name);
    return row - grouping->view->rows.at;
}

static uint32_t file_row(struct grouping *grouping, const struct site_frame *frame, const struct function *function)
{
    struct str file = frame->file ? profile_text(grouping->view->profile, frame->file) : function->file;
    file = file.size ? file : function_object(function);
    AUTO_FREE char *unknown =
        file.size ? nullptr
                  : memory_printf("[no file%s%.*s]", function->module.size ? " in " : "", STR_ARG(function->module));
    uint32_t row = grouping_named(grouping, file.size ? file : str_of(unknown));
    if (frame->file)
        grouping->view->rows.at[row].file = frame->file;
    return row;
}

static uint32_t module_row(struct grouping *grouping, uint32_t function, struct str module)
{
    uint32_t *known = vec_slot(&grouping->module_of_function, function);
    if (!*known) {
        *known = grouping_named(grouping, module.size ? module : STR("[no module]")) + 1;
        ++*vec_slot(&grouping->view->function_counts, *known - 1);
    }
    return *known - 1;
}

uint32_t grouping_find_frame(struct grouping *grouping, uint32_t site, uint32_t index)
{
    struct view *view = grouping->view;
    const struct site_frame *frame = &view->names->frames.at[index];
    const struct function *function = &view->names->functions.at[frame->function];
    switch (view->selection.by) {
    case BY_LINE:
    case BY_ADDRESS:
        return place_row(grouping, site, frame);
    case BY_FILE:
        return file_row(grouping, frame, function);
    case BY_MODULE:
        return module_row(grouping, frame->function, function->module);
    default:
        return vec_push(&view->rows,
                        (struct row){function->name, .function = frame->function, .thread = NONE, .site = NONE});
    }
}

uint32_t grouping_thread(struct grouping *grouping, uint32_t index)
{
    struct view *view = grouping->view;
    const struct thread *thread = &view->profile->threads.at[index];
    struct row *row = row_for(grouping, KEY_OF(index), blank_row);
    if (!row->name.size) {
        row->thread = index;
        row->name = thread->has_only_name ? thread->name
                    : thread->name.size
                        ? arena_printf(&view->arena, "%.*s [%" PRIu64 "]", STR_ARG(thread->name), thread->id)
                        : arena_printf(&view->arena, "thread %" PRIu64, thread->id);
        if (!claim_name(grouping, row->name))
            row->name = arena_printf(&view->arena, "%.*s #%" PRIu32, STR_ARG(row->name), index + 1);
    }
    return row - view->rows.at;
}
