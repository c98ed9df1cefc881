// A command is one file that exports one of these, and one row of the table in commands.c. Parsing, --help, the man
// pages and the completions all come from it.
#pragma once

#include "base/out_file.h"
#include "objects/catalog.h"

// A group of options is an array that ends with an empty entry.
struct option_spec {
    const char *name; // without dashes
    char letter;      // or 0
    // Null for a flag. "a|b|c" lists the only values; FILE and DIR complete as paths; "[=X]" may be left out.
    const char *argument;
    const char *help; // null hides it
};

struct run;

struct command {
    const char *name;
    const char *summary;     // a phrase for the list of commands
    const char *usage;       // what follows the name: "PROFILE... [OPTION...]"
    const char *description; // a paragraph or two, without line breaks inside one
    const char *examples;    // whole command lines, one a line
    const struct option_spec *options[8];
    bool stops_at_operand; // what follows the first operand is not ours to parse
    bool parses_itself;    // every argument is an operand; `options` only documents
    bool has_page;         // -o FILE.html makes it write one
    struct error *(*run)(struct run *run);
};

// Null past the last. The tools are those of `hotsym as`.
const struct command *command_at(size_t index);
const struct command *tool_at(size_t index);

// In one of those two tables, ignoring letter case; or null.
const struct command *command_named(const struct command *(*table)(size_t index), struct str name);
bool command_is_tool(const struct command *command);

// Over all its groups, and then --help; null past that.
const struct option_spec *command_option_at(const struct command *command, size_t index);
const struct option_spec *option_named(const struct command *command, const char *name);

// The next option that help shows, or null. Start `*next` at 0.
const struct option_spec *command_next_shown_option(const struct command *command, size_t *next);

static inline bool option_value_is_optional(const struct option_spec *spec)
{
    return spec->argument && spec->argument[0] == '[';
}

static inline bool option_has_choices(const struct option_spec *spec)
{
    return spec->argument && spec->argument[0] >= 'a' && strchr(spec->argument, '|');
}

// One execution of a command. An error that the command returns is printed, and the exit status is 2.
struct run {
    const struct command *command;
    VEC(struct given_option {
        const struct option_spec *spec;
        const char *value; // "" for a flag
        size_t operands_before;
    }) options; // in the user's order
    VEC(const char *) operands;
    struct messages messages; // printed when the command returns, or by run_say
    struct catalog catalog;
    int status; // the exit status if there is no error

    size_t said;
    struct out standard_output;
    struct out_file file;
    VEC(const char *) inputs; // beyond the operands and the catalog
    int pager;                // its process, or 0
    double progress_due;      // when the bar is next drawn
    bool shows_progress;
};

// Adds the options and operands of `words` to the run. Only a command that parses itself has to call it.
struct error *run_parse(struct run *run, size_t count, char *const *words);

// The last value that was given for an option; or null.
const char *run_option(const struct run *run, const char *name);

// The place of an option's value among its "a|b|c", or `otherwise` if it was not given.
int run_choice(const struct run *run, const char *name, int otherwise);

// A decimal value. `*value` stays as it is if the option was not given.
struct error *run_number(const struct run *run, const char *name, uint64_t *value);

// "`problem`", with the command's usage and first example as the hint.
PRINTF_LIKE(2) struct error *run_usage_error(const struct run *run, const char *format, ...);

// -e, --symbol-path, --sysroot and --force. The search is set up before the command runs; this opens the -e files.
extern const struct option_spec symbol_options[];
struct error *run_open_symbols(struct run *run);

// -o, --color and --no-pager.
extern const struct option_spec output_options[];

// Where the data goes: the file of -o, else standard output. It is flushed, and the file put in its place, only if
// the command succeeds. Ask after reading the inputs, which it refuses to overwrite.
enum output_kind {
    OUTPUT_STREAM, // as it comes
    OUTPUT_PAGED,  // a report: through the pager on a terminal
};
struct error *run_output(struct run *run, enum output_kind kind, struct out **out);

// The same to a path that the command chose.
struct error *run_output_to(struct run *run, const char *path, struct out **out);

// Parses the words, runs the command and prints what came of it. Gives the exit status.
int command_execute(const struct command *command, size_t count, char *const *words);

// Flushes or commits the output if `succeeded`, and waits for the pager.
struct error *run_finish_output(struct run *run, bool succeeded);

// For read_options and struct input: draws a bar on a terminal once reading has taken a while. `run` is the run.
void run_progress(void *run, const char *name, uint64_t done, uint64_t size);

// Prints an error to standard error, frees it, and gives the exit status.
int error_report(struct error *error);

// Prints the messages that have not been printed yet.
void run_say(struct run *run);
