// Folded stacks, in the order of their names.
#include "writers/export/export.h"

// Each row's name as a frame, with a semicolon after it.
static struct str *make_frames(const struct view *view, struct arena *arena)
{
    struct str *frames = ARENA_NEW(arena, struct str, view->rows.count);
    SCOPED(out_free) struct out frame = {};
    for (size_t i = 0; i < view->rows.count; i++) {
        frame.size = 0;
        out_safe(&frame, view->rows.at[i].name);
        for (size_t at = 0; at < frame.size; at++)
            if (frame.buffer[at] == ';') // the format has no escape
                frame.buffer[at] = ':';
        out_byte(&frame, ';');
        frames[i] = arena_copy(arena, out_text(&frame));
    }
    return frames;
}

static struct error *write_folded(const struct export_job *job, struct out *out)
{
    const struct view *view = job->view;
    export_note_estimate(job);
    SCOPED(arena_free) struct arena arena = {};
    SCOPED(out_free) struct out stack = {};
    const struct str *frames = make_frames(view, &arena);
    out_reserve(&stack, 1);
    for (struct walk walk = {}; tree_walk(&view->tree, &walk);) {
        const struct branch *branch = &view->tree.branches.at[walk.branch];
        struct str frame = frames[branch->row];
        if (walk.is_leaving) {
            stack.size -= frame.size;
            continue;
        }
        out_str(&stack, frame);
        if (branch->self) {
            out_str(out, str_take(out_text(&stack), stack.size - 1));
            out_byte(out, ' ');
            out_fixed(out, branch->self, view->metric->divisor);
            out_byte(out, '\n');
        }
    }
    return nullptr;
}

const struct export_format folded_export = {
    .name = "folded",
    .what = "a file of folded stacks",
    .suffixes = {".folded", ".collapsed", ".collapse", ".stacks"},
    .needs = SHOWS_SELF | SHOWS_TREE,
    .takes_negative_costs = true,
    .orders_by_name = true,
    .selection = {.wants_tree = true, .only_tree = true},
    .write = write_folded,
};
