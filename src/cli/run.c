// One execution of a command, from its words to its exit status.
#include "cli/command.h"
#include "cli/help.h"
#include "cli/mistakes.h"

#include <unistd.h>

const struct option_spec symbol_options[] = {
    {"symbols", 'e', "FILE[@BASE]",
     "a program, library, PDB or linker map, and where it was loaded (hexadecimal, or auto); may repeat"},
    {"symbol-path", 0, "DIR", "look here for modules and debug files, as in HOTSYM_SYMBOL_PATH; may repeat"},
    {"sysroot", 0, "DIR", "look for recorded paths under this folder"},
    {"arch", 0, "NAME", "the slice of a universal Mach-O file to read, such as arm64"},
    {"force", 0, nullptr, "use a file that seems to be from another build"},
    {},
};

static void check_folder(struct run *run, const char *option, const char *path)
{
    if (path && *path && access(path, F_OK) != 0)
        messages_warn(&run->messages, "--%s %s: there is no such folder", option, path);
}

static void set_up_search(struct run *run, struct arena *arena)
{
    struct search *search = &run->catalog.search;
    vec_each (option, &run->options)
        if (option->spec == &symbol_options[1])
            catalog_add_folders(&run->catalog, option->value, arena);
    vec_each (folder, &search->folders) // those of the environment may serve other machines too
        check_folder(run, "symbol-path", *folder);
    catalog_add_folders(&run->catalog, getenv("HOTSYM_SYMBOL_PATH"), arena);
    search->sysroot = run_option(run, "sysroot");
    check_folder(run, "sysroot", search->sysroot);
    search->architecture = run_option(run, "arch");
    search->force = run_option(run, "force");
}

struct error *run_open_symbols(struct run *run)
{
    vec_each (option, &run->options)
        if (option->spec == &symbol_options[0])
            TRY(mistake_in_symbols(catalog_add(&run->catalog, option->value), option->value));
    return nullptr;
}

static struct error *parse_and_run(struct run *run, size_t count, char *const *words, struct arena *arena)
{
    if (run->command->parses_itself)
        vec_append(&run->operands, (const char *const *)words, count);
    else
        TRY(run_parse(run, count, words));
    if (run_option(run, "help") || (count == 1 && strcmp(words[0], "--help") == 0)) {
        struct out *out;
        run->options.count = 0;
        TRY(run_output(run, OUTPUT_PAGED, &out));
        help_write_command(run->command, out);
        return nullptr;
    }
    set_up_search(run, arena);
    return run->command->run(run);
}

int command_execute(const struct command *command, size_t count, char *const *words)
{
    SCOPED(arena_free) struct arena arena = {};
    struct run run = {command, .catalog.messages = &run.messages};
    struct error *error = parse_and_run(&run, count, words, &arena);
    struct error *late = run_finish_output(&run, !error);
    run_say(&run);
    int status = error || late ? error_report(error ? error : late) : run.status;
    catalog_deinit(&run.catalog);
    messages_deinit(&run.messages);
    vec_free(&run.options);
    vec_free(&run.operands);
    vec_free(&run.inputs);
    return status;
}
