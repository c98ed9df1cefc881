// hotsym demangle: names from the arguments, or inside the text on standard input.
#include "base/parallel.h"
#include "base/scan.h"
#include "cli/command.h"
#include "cli/live.h"

enum { BLOCK_BYTES = 64 << 10, BLOCKS_PER_WORKER = 32 };

struct batch {
    VEC(struct str) blocks;
    enum name_form form;
};

static void write_blocks(void *context, size_t start, size_t end, struct out *out)
{
    const struct batch *batch = context;
    for (size_t i = start; i < end; i++)
        demangle_text(out, batch->blocks.at[i], batch->form);
}

static void write_lines(struct out *out, struct str lines, enum name_form form)
{
    AUTO_FREE struct batch batch = {.form = form};
    size_t block_bytes = MIN(BLOCK_BYTES, MAX(lines.size / parallel_workers() / 4, BLOCK_BYTES / 8));
    while (lines.size)
        vec_push(&batch.blocks, scan_lines(&lines, block_bytes));
    out_parallel(out, batch.blocks.count, 1, write_blocks, &batch);
}

// Answers every whole line that has arrived before it waits for more.
static struct error *filter(struct input *input, struct out *out, enum name_form form)
{
    size_t batch_bytes = (size_t)BLOCK_BYTES * BLOCKS_PER_WORKER * parallel_workers();
    for (;;) {
        struct str lines;
        TRY(lines_arrived(input, batch_bytes, out, &lines));
        if (!lines.size)
            break;
        write_lines(out, lines, form);
    }
    return input->was_cut ? error_new(ERROR_MALFORMED, "the compressed data is cut short") : nullptr;
}

// An argument is tried as one name, which may hold any bytes, and then as text.
static void write_argument(struct out *out, struct str argument, enum name_form form)
{
    SCOPED(arena_free) struct arena arena = {};
    struct str name = demangle(&arena, argument, NAMING_DEMANGLED, form);
    if (str_equal(name, argument))
        demangle_text(out, argument, form);
    else
        out_str(out, name);
    out_byte(out, '\n');
}

// A type, as typeid gives it, is the tail of the symbol that holds its name.
static bool write_type(struct out *out, struct str type)
{
    SCOPED(arena_free) struct arena arena = {};
    struct str text = demangle(&arena, JOIN(&arena, STR("_ZTS"), type), 0, NAME_FULL);
    bool is_type = str_strip_prefix(&text, "typeinfo name for ");
    if (is_type)
        out_printf(out, "%.*s\n", STR_ARG(text));
    return is_type;
}

static struct error *run_demangle(struct run *run)
{
    enum name_form form = run_option(run, "short") ? NAME_SHORT : NAME_FULL;
    bool takes_types = run_option(run, "types");
    if (takes_types && !run->operands.count)
        return run_usage_error(run, "--types needs the types as arguments, since in a text any short word is one");
    struct out *out;
    TRY(run_output(run, OUTPUT_STREAM, &out));
    vec_each (name, &run->operands)
        if (!takes_types || !write_type(out, str_of(*name)))
            write_argument(out, str_of(*name), form);
    if (run->operands.count)
        return nullptr;
    SCOPED(input_close_at) struct input *input = nullptr;
    TRY(input_open("-", &input));
    return filter(input, out, form);
}

static const struct option_spec options[] = {
    {"short", 's', nullptr, "print names as reports do: without return type and parameters"},
    {"short", 'p', nullptr, nullptr}, // as in c++filt
    {"types", 't', nullptr, "a NAME may also be a type as typeid gives it, such as N3geo3BoxE"},
    {},
};

const struct command demangle_command = {
    .name = "demangle",
    .summary = "turn mangled names into signatures, also inside text",
    .usage = "[NAME...] [OPTION...]",
    .description = "Demangles C++ (GCC, Clang, MSVC, CodeWarrior), Rust, D and Bartok names and Windows' decorated C "
                   "names. A name that does not parse is printed as it is. Without a NAME, copies standard input and "
                   "demangles the names in it, answering each line at once.",
    .examples = "hotsym demangle _ZNK3geo3Box4areaEv '?draw@Mesh@gfx@@QAEXH@Z'\n"
                "nm app | hotsym demangle --short",
    .options = {options},
    .run = run_demangle,
};
