#include "cli/help.h"

#include "base/scan.h"
#include "cli/manual.h"
#include "cli/suggest.h"
#include "readers/formats.h"

#include <unistd.h>

enum { WIDTH = 100, OPTION_WIDTH = 28, NAME_WIDTH = 19 };

// Continues at `column`, and starts later lines at `indent`.
static void write_wrapped(struct str text, size_t column, size_t indent, struct out *out)
{
    size_t width = out->columns ? MIN(out->columns - 1, WIDTH) : WIDTH;
    bool is_first = true;
    for (struct str word; (word = scan_word(&text)).size; is_first = false) {
        if (is_first ? column && column >= indent : column + 1 + word.size > width) {
            out_byte(out, '\n');
            column = 0;
        }
        size_t blanks = column < indent ? indent - column : column > indent;
        out_repeat(out, ' ', blanks);
        out_str(out, word);
        column += blanks + word.size;
    }
    out_byte(out, '\n');
}

static void write_title(const char *title, struct out *out)
{
    out_byte(out, '\n');
    out_style(out, STYLE_BOLD);
    out_cstr(out, title);
    out_style(out, STYLE_PLAIN);
    out_byte(out, '\n');
}

static void write_item(const char *name, const char *summary, size_t width, struct out *out)
{
    out_printf(out, "  %s", name);
    write_wrapped(str_of(summary), strlen(name) + 2, width, out);
}

static void write_option(const struct option_spec *spec, struct out *out)
{
    SCOPED(out_free) struct out form = {};
    if (spec->letter)
        out_printf(&form, "-%c%s", spec->letter, spec->name ? ", " : "");
    if (spec->name)
        out_printf(&form, "%s--%s", spec->letter ? "" : "    ", spec->name);
    if (spec->argument)
        out_printf(&form, "%s%s", option_value_is_optional(spec) ? "" : " ", spec->argument);
    out_byte(&form, '\0');
    write_item(form.buffer, spec->help, OPTION_WIDTH, out);
}

static void write_examples(const char *examples, struct out *out)
{
    write_title("Examples", out);
    for (struct str line, rest = str_of(examples); scan_line(&rest, &line);)
        out_printf(out, "  %.*s\n", STR_ARG(line));
}

void help_write_command(const struct command *command, struct out *out)
{
    out_printf(out, "usage: hotsym %s%s %s\n", command_is_tool(command) ? "as " : "", command->name, command->usage);
    for (struct str line, rest = str_of(command->description); scan_line(&rest, &line);) {
        if (line.size) {
            out_byte(out, '\n');
            write_wrapped(line, 0, 0, out);
        }
    }
    if (command->examples)
        write_examples(command->examples, out);
    if (strcmp(command->name, "as") == 0) {
        write_title("Tools", out);
        for (size_t i = 0; tool_at(i); i++)
            write_item(tool_at(i)->name, tool_at(i)->summary, NAME_WIDTH, out);
    }
    write_title("Options", out);
    const struct option_spec *spec;
    for (size_t next = 0; (spec = command_next_shown_option(command, &next));)
        write_option(spec, out);
}

void help_write_overview(struct out *out)
{
    out_cstr(out, "hotsym: " HOTSYM_SUMMARY "\n\nusage: hotsym COMMAND [ARG...]\n");
    write_title("Commands", out);
    for (size_t i = 0; command_at(i); i++)
        write_item(command_at(i)->name, command_at(i)->summary, 12, out);
    write_examples(HOTSYM_EXAMPLES, out);
    out_byte(out, '\n');
    write_wrapped(STR("`hotsym help COMMAND` explains one, and `hotsym help formats` lists what hotsym reads."), 0, 0,
                  out);
}

static void write_formats(struct out *out)
{
    write_wrapped(STR("Formats are recognised by content, also inside gzip, zstd and xz. --from NAME overrules that."),
                  0, 0, out);
    write_title("Profiles", out);
    for (size_t i = 0; profile_format_at(i); i++)
        write_item(profile_format_at(i)->name, profile_format_at(i)->summary, NAME_WIDTH, out);
    write_title("Symbols", out);
    for (size_t i = 0; symbol_format_at(i); i++)
        write_item(symbol_format_at(i)->name, symbol_format_at(i)->summary, NAME_WIDTH, out);
}

struct error *help_no_such_command(const struct command *(*table)(size_t index), const char *name)
{
    struct suggestion suggestion = {str_of(name)};
    for (size_t i = 0; table(i); i++)
        suggestion_consider(&suggestion, str_of(table(i)->name));
    struct error *error = error_new(ERROR_USAGE, "there is no %s '%s'", table == tool_at ? "tool" : "command", name);
    if (table == command_at && (strcmp(name, "version") == 0 || strcmp(name, "-v") == 0))
        error_hint(error, "did you mean `hotsym --version`?");
    if (table == command_at && *name == '-')
        error_hint(error, "options go after the command, as in `hotsym top -n 10`");
    if (suggestion.best.size)
        error_hint(error, "did you mean %.*s?", STR_ARG(suggestion.best));
    if (command_named(tool_at, str_of(name)))
        error_hint(error, "did you mean `hotsym as %s`?", name);
    if (table == command_at && access(name, F_OK) == 0)
        error_hint(error, "did you mean `hotsym top %s`?", name);
    return error_hint(error, "`hotsym help%s` lists them", table == tool_at ? " as" : "");
}

enum help_form { FORM_TEXT, FORM_MAN, FORM_NAMES, FORM_BASH, FORM_ZSH, FORM_FISH };

static const struct option_spec help_options[] = {
    {"format", 0, "text|man|names|bash|zsh|fish",
     "write a man page; the names of the commands, or of the tools of `as`; or a shell's completions"},
    {},
};

static void write_names(const struct command *(*table)(size_t index), struct out *out)
{
    for (size_t i = 0; table(i); i++)
        out_printf(out, "%s\n", table(i)->name);
}

static struct error *run_help(struct run *run)
{
    const char *topic = run->operands.count ? *vec_last(&run->operands) : "";
    const struct command *command = command_named(command_at, str_of(topic));
    command = command ? command : command_named(tool_at, str_of(topic));
    if (*topic && !command && strcmp(topic, "formats") != 0)
        return help_no_such_command(command_at, topic);
    static void (*const completions[])(struct out *) = {completion_write_bash, completion_write_zsh,
                                                        completion_write_fish};
    enum help_form form = run_choice(run, "format", FORM_TEXT);
    struct out *out;
    TRY(run_output(run, form == FORM_TEXT ? OUTPUT_PAGED : OUTPUT_STREAM, &out));
    if (form >= FORM_BASH)
        completions[form - FORM_BASH](out);
    else if (form == FORM_NAMES)
        write_names(strcmp(topic, "as") == 0 ? tool_at : command_at, out);
    else if (form == FORM_MAN)
        manual_write(command, out);
    else if (command)
        help_write_command(command, out);
    else if (*topic)
        write_formats(out);
    else
        help_write_overview(out);
    return nullptr;
}

const struct command help_command = {
    .name = "help",
    .summary = "explain a command, or list the formats",
    .usage = "[COMMAND | TOOL | formats] [OPTION...]",
    .description = "Explains a command or one of the tools of `hotsym as`, or lists the formats that hotsym reads.",
    .examples = "hotsym help top\nhotsym help formats\nsource <(hotsym help --format bash)",
    .options = {help_options},
    .run = run_help,
};
