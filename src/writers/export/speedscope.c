// speedscope's own format: one sampled profile for each thread, the busiest of them open.
#include "base/json.h"
#include "writers/export/export.h"
#include "writers/picture.h"

struct speedscope {
    const struct view *view;
    const char *unit;
    double nanoseconds; // in a stored value, if it has to be converted; else 0
    struct out stack, weights;
    vec_u64 stack_sizes;
};

static void choose_unit(struct speedscope *file)
{
    static const char *const units[] = {"bytes", "nanoseconds", "microseconds", "milliseconds", "seconds"};
    const struct metric *metric = file->view->metric;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (str_is(metric->unit, units[i]))
            file->unit = units[i];
    if (!file->unit) {
        file->nanoseconds = metric->seconds * 1e9 / (double)metric->divisor;
        file->unit = file->nanoseconds ? "nanoseconds" : "none";
    }
}

static void write_weight(const struct speedscope *file, int64_t value, struct out *out)
{
    if (file->nanoseconds)
        out_rounded(out, (double)value * file->nanoseconds, 3);
    else
        out_fixed(out, value, file->view->metric->divisor);
}

// Frame i is row i.
static void write_frames(const struct view *view, struct out *out)
{
    vec_each (row, &view->rows) {
        struct str file = row_file(view, row);
        out_cstr(out, row == view->rows.at ? "\n{\"name\": " : ",\n{\"name\": ");
        json_string(out, row->name);
        if (file.size) {
            json_key(out, "file");
            json_string(out, file);
        }
        if (row->line) {
            json_key(out, "line");
            out_unsigned(out, row->line);
        }
        out_byte(out, '}');
    }
}

static void write_sample(struct speedscope *file, int64_t weight, struct out *out)
{
    if (!weight)
        return;
    out_cstr(out, file->weights.size ? ",\n[" : "\n[");
    out_str(out, str_drop(out_text(&file->stack), 1));
    out_byte(out, ']');
    out_byte(&file->weights, ',');
    write_weight(file, weight, &file->weights);
}

// The stacks under `top`, which is a thread; or it is the root, for those in no thread.
static void write_profile(struct speedscope *file, uint32_t top, int64_t total, struct out *out)
{
    const struct view *view = file->view;
    const struct branch *branches = view->tree.branches.at;
    out_printf(out, "\n{\"type\": \"sampled\", \"unit\": \"%s\", \"name\": ", file->unit);
    json_string(out, top ? view->rows.at[branches[top].row].name : view_title(view));
    out_cstr(out, ", \"startValue\": 0, \"endValue\": ");
    write_weight(file, total, out);
    out_cstr(out, ", \"samples\": [");
    file->weights.size = 0;
    write_sample(file, branches[top].self, out);
    for (struct walk walk = {top}; tree_walk(&view->tree, &walk) && walk.branch != top;) {
        if (walk.is_leaving) {
            file->stack.size = file->stack_sizes.at[--file->stack_sizes.count];
        } else if (is_thread_row(view, branches[walk.branch].row)) {
            walk.is_leaving = true;
        } else {
            vec_push(&file->stack_sizes, file->stack.size);
            out_byte(&file->stack, ',');
            out_unsigned(&file->stack, branches[walk.branch].row);
            write_sample(file, branches[walk.branch].self, out);
        }
    }
    out_cstr(out, "], \"weights\": [");
    out_str(out, str_drop(out_text(&file->weights), 1));
    out_cstr(out, "]}");
}

static void write_profiles(struct speedscope *file, struct out *out)
{
    const struct branch *branches = file->view->tree.branches.at;
    int64_t rest = branches[0].total, largest = 0;
    size_t count = 0, busiest = 0;
    for (uint32_t i = branches[0].first_child; i; i = branches[i].next_sibling) {
        if (!is_thread_row(file->view, branches[i].row) || !branches[i].total)
            continue;
        out_cstr(out, count ? "," : "");
        write_profile(file, i, branches[i].total, out);
        rest -= branches[i].total;
        busiest = branches[i].total > largest ? count : busiest;
        largest = MAX(largest, branches[i].total);
        count++;
    }
    if (rest || !count) {
        out_cstr(out, count ? "," : "");
        write_profile(file, 0, rest, out);
    }
    out_printf(out, "], \"activeProfileIndex\": %zu}\n", rest > largest ? count : busiest);
}

static struct error *write_speedscope(const struct export_job *job, struct out *out)
{
    struct speedscope file = {job->view};
    export_note_estimate(job);
    choose_unit(&file);
    out_cstr(out, "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\", "
                  "\"exporter\": \"hotsym " HOTSYM_VERSION "\", \"name\": ");
    json_string(out, view_title(job->view));
    out_cstr(out, ", \"shared\": {\"frames\": [");
    write_frames(job->view, out);
    out_cstr(out, "]}, \"profiles\": [");
    write_profiles(&file, out);
    out_free(&file.stack);
    out_free(&file.weights);
    vec_free(&file.stack_sizes);
    return nullptr;
}

const struct export_format speedscope_export = {
    .name = "speedscope",
    .what = "a speedscope profile",
    .suffixes = {".speedscope.json", ".speedscope"},
    .needs = SHOWS_SELF | SHOWS_TREE,
    .orders_by_name = true,
    .selection = {.wants_tree = true, .only_tree = true, .split_threads = true},
    .write = write_speedscope,
};
