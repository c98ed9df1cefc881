// hotsym as addr2line: the command line and the output of GNU addr2line.
#include "base/scan.h"
#include "cli/as/symbolizer.h"

struct settings {
    const struct source *source;
    const struct section *section; // if addresses are offsets into one
    unsigned digits;
    bool addresses, functions, inlines, pretty;
};

static void read_question(struct symbolizer *symbolizer, struct str line, struct question *question)
{
    const struct settings *settings = symbolizer->settings;
    const struct source *source = settings->source;
    struct str rest = line;
    if (scan_hex(&rest, &question->address) && (!rest.size || is_digit(line.at[0]) || is_blank(rest.at[0]))) {
        question->link_address = question->address + (settings->section ? settings->section->address : -source->bias);
        question->source = !settings->section || question->address < settings->section->size ? source : nullptr;
    } else if (symbolizer_find(source->module, line, &question->link_address)) {
        question->address = question->link_address + source->bias;
        question->source = source;
    } else {
        question->address = 0;
    }
}

static void write_frame(const struct symbolizer *symbolizer, const struct question *question, const struct frame *frame,
                        struct answerer *answerer)
{
    const struct settings *settings = symbolizer->settings;
    struct out *out = &answerer->out;
    if (settings->functions) {
        symbolizer_write(out, symbolizer_name(symbolizer, question, frame->function, answerer));
        out_str(out, settings->pretty ? STR(" at ") : STR("\n"));
    }
    symbolizer_write(out, symbolizer_path(symbolizer, frame->file));
    out_byte(out, ':');
    // GNU's answer for a PLT stub is "??:0", which perf takes as its cue to show the stub's name.
    if (frame->line || str_ends(frame->function, "@plt"))
        out_unsigned(out, frame->line);
    else
        out_byte(out, '?');
    if (frame->line && frame->discriminator) {
        out_str(out, STR(" (discriminator "));
        out_unsigned(out, frame->discriminator);
        out_byte(out, ')');
    }
    out_byte(out, '\n');
}

static void write_answer(const struct symbolizer *symbolizer, const struct question *question,
                         struct answerer *answerer)
{
    const struct settings *settings = symbolizer->settings;
    struct out *out = &answerer->out;
    if (settings->addresses) {
        out_str(out, STR("0x"));
        out_hex(out, question->address & UINT64_MAX >> (64 - 4 * settings->digits), settings->digits);
        out_str(out, settings->pretty ? STR(": ") : STR("\n"));
    }
    size_t count = answerer->place.frames.count;
    if (!count)
        out_cstr(out, !settings->functions ? "??:0\n" : settings->pretty ? "?? ??:0\n" : "??\n??:0\n");
    for (size_t i = 0; i < (settings->inlines ? count : MIN(count, 1)); i++) {
        if (i && settings->pretty)
            out_str(out, STR(" (inlined by) "));
        write_frame(symbolizer, question, &answerer->place.frames.at[i], answerer);
    }
}

static struct error *run_addr2line(struct run *run)
{
    SCOPED(words_free) struct words words = words_of_run(run);
    bool is_done;
    TRY(symbolizer_parse(run, &words, &is_done));
    if (is_done)
        return nullptr;
    const char *file = run_option(run, "exe"), *section = run_option(run, "section");
    TRY(error_hint(catalog_add(&run->catalog, file ? file : "a.out"), "name the program or its map with -e FILE"));
    const struct source *source = run->catalog.sources.at[0];
    if (source->base_kind == BASE_AUTO)
        return error_hint(error_new(ERROR_USAGE, "addr2line cannot infer a base"), "use `hotsym addr -e %s`", file);
    struct settings settings = {
        source,
        section ? module_section_named(source->module, section) : nullptr,
        .digits = source->module->word_size == 4 ? 8 : 16,
        .addresses = run_option(run, "addresses"),
        .functions = run_option(run, "functions"),
        .inlines = run_option(run, "inlines"),
        .pretty = run_option(run, "pretty-print"),
    };
    if (section && !settings.section)
        return error_hint(error_new(ERROR_USAGE, "%s has no section %s", source->module->path, section),
                          "`hotsym size %s --by section` lists them", source->module->path);
    return symbolizer_serve(&(struct symbolizer){run, run_option(run, "demangle"), run_option(run, "basenames"),
                                                 .read = read_question, .write = write_answer, .settings = &settings});
}

static const struct option_spec addr2line_options[] = {
    {"exe", 'e', "FILE[@BASE]", "the program, library, PDB or linker map; a.out by default"},
    {"addresses", 'a', nullptr, "show each address before its answer"},
    {"functions", 'f', nullptr, "show function names"},
    {"inlines", 'i', nullptr, "show the callers of inlined code too"},
    {"demangle", 'C', "[=STYLE]", "demangle names; the style is recognised, whichever is given"},
    {"pretty-print", 'p', nullptr, "put each frame on one line"},
    {"basenames", 's', nullptr, "leave out folders"},
    {"section", 'j', "NAME", "addresses are offsets into this section"},
    {"version", 'v', nullptr, "show the version"},
    {"version", 'V', nullptr, nullptr},
    {"help", 'H', nullptr, nullptr},
    {"target", 'b', "NAME", nullptr},
    {"recurse-limit", 'R', nullptr, nullptr},
    {"recursion-limit", 0, nullptr, nullptr},
    {"no-recurse-limit", 'r', nullptr, nullptr},
    {"no-recursion-limit", 0, nullptr, nullptr},
    {},
};

const struct command addr2line_tool = {
    .name = "addr2line",
    .summary = "file and line for each address, as GNU addr2line",
    .usage = "[OPTION...] [ADDRESS...]",
    .description = "Answers the hexadecimal addresses of the arguments, or else each line of standard input as it "
                   "comes. An address may be written SYMBOL+OFFSET. @FILE stands for the words in a file.",
    .examples = "hotsym as addr2line -Cfi -e app 0x1150\nhotsym as addr2line -f -e firmware.map <addresses.txt",
    .options = {addr2line_options},
    .parses_itself = true,
    .run = run_addr2line,
};
