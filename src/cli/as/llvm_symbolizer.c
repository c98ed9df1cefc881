// hotsym as llvm-symbolizer: the command line and the questions of the protocol that sanitizers and pprof speak.
#include "cli/as/llvm_symbolizer.h"

#include "base/scan.h"

static struct error *add_module(struct catalog *catalog, struct str name, const struct source **source)
{
    if (str_strip_prefix(&name, "BUILDID:")) {
        *source = catalog_search(catalog, &(struct wanted){.identity = identity_from_hex(IDENTITY_BUILD_ID, name)});
        return *source ? nullptr : error_new(ERROR_IO, "no file has the build ID %.*s", STR_ARG(name));
    }
    str_strip_prefix(&name, "FILE:");
    AUTO_FREE char *argument = memory_printf("%.*s", STR_ARG(name));
    SCOPED(source_name_free) struct source_name parts = source_name_parse(argument);
    if (parts.base_kind == BASE_AUTO)
        return error_new(ERROR_USAGE, "llvm-symbolizer cannot infer a base; use `hotsym addr -e %s`", argument);
    struct input *input;
    TRY(error_context(input_open_regular(parts.path, &input), "%s", parts.path));
    TRY(catalog_add_input(catalog, input, nullptr, &parts));
    *source = *vec_last(&catalog->sources);
    return nullptr;
}

// A module that cannot be read draws one warning, and its questions still get answers, for the client is waiting.
static struct opened_module open_module(struct symbolizer *symbolizer, struct str name)
{
    struct llvm_settings *settings = symbolizer->settings;
    uint32_t index = interner_add(&settings->module_names, name);
    if (index == settings->modules.count) {
        struct opened_module module = {};
        struct error *error = add_module(&symbolizer->run->catalog, name, &module.source);
        if (error)
            module.problem = arena_copy(&settings->module_names.arena, str_of(error->message)).at;
        messages_demote(&symbolizer->run->messages, error);
        vec_push(&settings->modules, module);
    }
    return settings->modules.at[index];
}

static struct str scan_module_name(struct str *line)
{
    scan_blanks(line);
    if (!str_starts(*line, "\"") && !str_starts(*line, "'"))
        return scan_word(line);
    char quote = line->at[0];
    *line = str_drop(*line, 1);
    return scan_until(line, quote);
}

static uint64_t link_address_of(const struct llvm_settings *settings, const struct source *source, uint64_t address)
{
    if (settings->untags && source->module->machine == MACHINE_AARCH64)
        address = (uint64_t)((int64_t)(address << 8) >> 8);
    return address - settings->adjustment + (settings->relative ? source->module->base : -source->bias);
}

// [CODE|DATA|FRAME] [MODULE] ADDRESS, or SYMBOL[+OFFSET] for the address.
static void read_question(struct symbolizer *symbolizer, struct str line, struct question *question)
{
    const struct llvm_settings *settings = symbolizer->settings;
    if (!str_strip_prefix(&line, "CODE "))
        question->kind = str_strip_prefix(&line, "DATA ")    ? ASKS_DATA
                         : str_strip_prefix(&line, "FRAME ") ? ASKS_FRAME
                                                             : ASKS_CODE;
    question->module = settings->only_module.size ? settings->only_module : scan_module_name(&line);
    struct str what = scan_word(&line);
    bool is_number = parse_c_number(what, &question->address);
    question->symbol = is_number ? STR("") : what.size ? what : STR("?");
    if (!question->module.size || !what.size)
        return;
    struct opened_module module = open_module(symbolizer, question->module);
    question->problem = module.problem;
    if (module.source && is_number)
        question->link_address = link_address_of(settings, module.source, question->address);
    if (module.source && (is_number || symbolizer_find(module.source->module, what, &question->link_address)))
        question->source = module.source;
}

// LLVM's parser also takes a long option after one dash, and -e=FILE and -f=KIND.
static void respell(char **word)
{
    struct str text = str_of(*word);
    char *fresh = nullptr;
    if (str_strip_prefix(&text, "-e=") || str_strip_prefix(&text, "-f="))
        fresh = memory_printf("--%s=%.*s", (*word)[1] == 'e' ? "obj" : "functions", STR_ARG(text));
    else if (str_starts(text, "-demangle") || str_starts(text, "-inlin") || str_starts(text, "-functions") ||
             str_starts(text, "-obj=") || str_starts(text, "-default-arch"))
        fresh = memory_printf("-%s", *word);
    if (fresh) {
        free(*word);
        *word = fresh;
    }
}

static struct error *take_option(struct symbolizer *symbolizer, struct str name, const char *value, struct arena *arena)
{
    struct llvm_settings *settings = symbolizer->settings;
    struct search *search = &symbolizer->run->catalog.search;
    bool is_on = !str_strip_prefix(&name, "no-") && strcmp(value, "false") != 0 && strcmp(value, "0") != 0;
    if (str_is(name, "demangle"))
        symbolizer->demangles = is_on;
    else if (str_starts(name, "inlin"))
        settings->inlines = is_on;
    else if (str_is(name, "obj") || str_is(name, "exe"))
        settings->only_module = str_of(value);
    else if (str_is(name, "build-id"))
        settings->only_module = arena_printf(arena, "BUILDID:%s", value);
    else if (str_is(name, "debug-file-directory") || str_is(name, "fallback-debug-path"))
        vec_push(&search->folders, value);
    else if (str_is(name, "dsym-hint") || str_is(name, "dwp"))
        vec_push(&search->folders, arena_copy(arena, path_folder(str_of(value))).at);
    else if (str_is(name, "default-arch"))
        search->architecture = value;
    else if (str_is(name, "adjust-vma") && !parse_c_number(str_of(value), &settings->adjustment))
        return error_new(ERROR_USAGE, "--adjust-vma needs a number, not '%s'", value);
    else if (str_is(name, "functions"))
        settings->functions = !strcmp(value, "none")    ? FUNCTIONS_NONE
                              : !strcmp(value, "short") ? FUNCTIONS_SHORT
                                                        : FUNCTIONS_LINKAGE;
    return nullptr;
}

static struct error *serve(struct symbolizer *symbolizer)
{
    const struct llvm_settings *settings = symbolizer->settings;
    if (settings->style != OUTPUT_JSON || !symbolizer->run->operands.count)
        return symbolizer_serve(symbolizer);
    struct out *out;
    TRY(run_output(symbolizer->run, OUTPUT_STREAM, &out));
    symbolizer->separator = ",";
    out_cstr(out, "[");
    TRY(symbolizer_serve(symbolizer));
    out_cstr(out, "]\n");
    return nullptr;
}

static void settings_deinit(struct llvm_settings *settings)
{
    interner_free(&settings->module_names);
    vec_free(&settings->modules);
}

static struct error *run_llvm_symbolizer(struct run *run)
{
    SCOPED(words_free) struct words words = words_of_run(run);
    for (size_t i = 0; i < words.count; i++)
        respell(&words.at[i]);
    bool is_done;
    TRY(symbolizer_parse(run, &words, &is_done));
    if (is_done)
        return nullptr;
    SCOPED(settings_deinit) struct llvm_settings settings = {
        .style = run_choice(run, "output-style", OUTPUT_LLVM),
        .addresses = run_option(run, "addresses") || run_option(run, "print-address"),
        .inlines = true,
        .pretty = run_option(run, "pretty-print"),
        .verbose = run_option(run, "verbose"),
        .relative = run_option(run, "relative-address"),
        .relative_paths = run_option(run, "relativenames"),
        .untags = !run_option(run, "no-untag-addresses"),
    };
    struct symbolizer symbolizer = {run,
                                    .demangles = true,
                                    .base_names = run_option(run, "basenames"),
                                    .trims_msvc_names = true,
                                    .read = read_question,
                                    .write = llvm_write_answer,
                                    .settings = &settings};
    TRY(run_number(run, "print-source-context-lines", &settings.context_lines));
    vec_each (option, &run->options)
        TRY(take_option(&symbolizer, str_of(option->spec->name), option->value, &settings.module_names.arena));
    return serve(&symbolizer);
}

static const struct option_spec llvm_options[] = {
    {"obj", 'e', "FILE[@BASE]", "the program, library, PDB or linker map; without it, each question names one"},
    {"exe", 0, "FILE", nullptr},
    {"build-id", 0, "HEX", "find the program by its build ID instead"},
    {"addresses", 'a', nullptr, "show each address before its answer"},
    {"print-address", 0, nullptr, nullptr},
    {"functions", 'f', "[=KIND]", "which names to show: linkage, short or none"},
    {"no-inlines", 0, nullptr, "leave out the callers of inlined code"},
    {"inlines", 'i', nullptr, nullptr},
    {"inlining", 0, "[=BOOL]", nullptr},
    {"no-demangle", 0, nullptr, "show names as the linker has them"},
    {"demangle", 'C', "[=BOOL]", nullptr},
    {"output-style", 0, "LLVM|GNU|JSON", "how to write the answers"},
    {"pretty-print", 'p', nullptr, "put each frame on one line"},
    {"verbose", 0, nullptr, "put each fact on a line of its own"},
    {"basenames", 's', nullptr, "leave out folders"},
    {"relativenames", 0, nullptr, "leave out the folder in which the compiler ran"},
    {"print-source-context-lines", 0, "N", "show N lines of source around each place"},
    {"relative-address", 0, nullptr, "addresses are offsets from the start of the image"},
    {"adjust-vma", 0, "OFFSET", "the program's addresses are this much higher"},
    {"no-untag-addresses", 0, nullptr, "keep the top byte of AArch64 addresses"},
    {"debug-file-directory", 0, "DIR", "look here for debug files; may repeat"},
    {"fallback-debug-path", 0, "DIR", nullptr},
    {"dsym-hint", 0, "DIR", nullptr},
    {"dwp", 0, "FILE", nullptr},
    {"default-arch", 0, "NAME", nullptr},
    {"cache-size", 0, "N", nullptr},
    {"use-symbol-table", 0, "[=BOOL]", nullptr},
    {"color", 0, "[=WHEN]", nullptr},
    {"no-debuginfod", 0, nullptr, nullptr},
    {"version", 'v', nullptr, "show the version"},
    {},
};

const struct command llvm_symbolizer_tool = {
    .name = "llvm-symbolizer",
    .summary = "file and line for each address, as sanitizers and pprof ask",
    .usage = "[OPTION...] [QUESTION...]",
    .description =
        "Answers the questions of the arguments, or else each line of standard input as it comes. A question "
        "is [CODE|DATA] [FILE] ADDRESS. An address is decimal, hexadecimal after 0x, or SYMBOL+OFFSET. "
        "@FILE stands for the words in a file.",
    .examples = "hotsym as llvm-symbolizer --obj=app 0x1150\nhotsym as llvm-symbolizer 'DATA app 0x4010'",
    .options = {llvm_options},
    .parses_itself = true,
    .run = run_llvm_symbolizer,
};
