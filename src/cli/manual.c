// Man pages, in the macros of man(7).
#include "cli/manual.h"

#include "base/scan.h"
#include "cli/help.h"
#include "readers/formats.h"

// Text that roff prints as it is, and that can be pasted from the page. `Code` becomes bold.
static void write_text(struct str text, struct out *out)
{
    bool in_code = false;
    out_cstr(out, str_starts(text, ".") ? "\\&" : "");
    for (const char *at = text.at; at < text.at + text.size; at++) {
        if (*at == '`')
            out_cstr(out, (in_code = !in_code) ? "\\fB" : "\\fR");
        else if (strchr("\\-'^~", *at))
            out_cstr(out, *at == '\\'   ? "\\e"
                          : *at == '-'  ? "\\-"
                          : *at == '\'' ? "\\(aq"
                          : *at == '^'  ? "\\(ha"
                                        : "\\(ti");
        else
            out_byte(out, *at);
    }
}

PRINTF_LIKE(3) static void write_line(struct out *out, const char *request, const char *format, ...)
{
    AUTO_FREE char *text = nullptr;
    FORMAT_INTO(text, format);
    out_printf(out, "%s%s", request, *request ? "\n" : "");
    write_text(str_of(text), out);
    out_byte(out, '\n');
}

static void write_item(const char *name, const char *summary, struct out *out)
{
    write_line(out, ".TP", "`%s`", name);
    write_line(out, "", "%s", summary);
}

static void write_head(const char *page, const char *summary, struct out *out)
{
    out_cstr(out, ".TH ");
    for (const char *at = page; *at; at++)
        out_byte(out, *at >= 'a' && *at <= 'z' ? (char)(*at - 'a' + 'A') : *at);
    out_cstr(out, " 1 \"\" \"hotsym " HOTSYM_VERSION "\" \"User Commands\"\n.nh\n.ad l\n");
    write_line(out, ".SH NAME", "%s - %s", page, summary);
}

static void write_examples(const char *examples, struct out *out)
{
    out_cstr(out, ".SH EXAMPLES\n.nf\n");
    for (struct str line, rest = str_of(examples); scan_line(&rest, &line);)
        write_line(out, "", "%.*s", STR_ARG(line));
    out_cstr(out, ".fi\n");
}

static void write_commands(const char *title, const struct command *(*table)(size_t index), struct out *out)
{
    out_printf(out, ".SH %s\n", title);
    for (size_t i = 0; table(i); i++) {
        write_line(out, ".TP", "`hotsym-%s%s`(1)", table == tool_at ? "as-" : "", table(i)->name);
        write_line(out, "", "%s", table(i)->summary);
    }
}

static void write_overview(struct out *out)
{
    write_head("hotsym", HOTSYM_SUMMARY, out);
    write_line(out, ".SH SYNOPSIS", "`hotsym` COMMAND [ARG...]");
    write_line(out, ".SH DESCRIPTION",
               "Give hotsym a profile, a trace or a log, and whatever symbols exist: a program, a PDB or only a linker "
               "map. Formats are recognised by content, also inside gzip, zstd and xz; `--from` NAME overrules that.");
    write_commands("COMMANDS", command_at, out);
    write_commands("TOOLS", tool_at, out);
    out_cstr(out, ".SH PROFILE FORMATS\n");
    for (size_t i = 0; profile_format_at(i); i++)
        write_item(profile_format_at(i)->name, profile_format_at(i)->summary, out);
    out_cstr(out, ".SH SYMBOL FORMATS\n");
    for (size_t i = 0; symbol_format_at(i); i++)
        write_item(symbol_format_at(i)->name, symbol_format_at(i)->summary, out);
    out_cstr(out, ".SH ENVIRONMENT\n");
    write_item("HOTSYM_SYMBOL_PATH", "folders to search for modules and debug files, with colons between them", out);
    write_item("HOTSYM_THREADS", "how many cores to use", out);
    write_item("HOTSYM_PAGER, PAGER", "the pager on a terminal; empty for none", out);
    write_item("NO_COLOR", "if not empty, no colour", out);
    out_cstr(out, ".SH EXIT STATUS\n");
    write_item("0", "done, perhaps with warnings", out);
    write_item("1", "a limit of `hotsym check` was passed", out);
    write_item("2", "bad usage or input", out);
    write_examples(HOTSYM_EXAMPLES, out);
}

static void write_option(const struct option_spec *spec, struct out *out)
{
    AUTO_FREE char *letter = spec->letter ? memory_printf("`-%c`%s", spec->letter, spec->name ? ", " : "") : nullptr;
    AUTO_FREE char *name = spec->name ? memory_printf("`--%s`", spec->name) : nullptr;
    write_line(out, ".TP", "%s%s%s%s", letter ? letter : "", name ? name : "",
               spec->argument && !option_value_is_optional(spec) ? " " : "", spec->argument ? spec->argument : "");
    write_line(out, "", "%s", spec->help);
}

void manual_write(const struct command *command, struct out *out)
{
    if (!command) {
        write_overview(out);
        return;
    }
    bool is_tool = command_is_tool(command);
    AUTO_FREE char *page = memory_printf("hotsym-%s%s", is_tool ? "as-" : "", command->name);
    write_head(page, command->summary, out);
    write_line(out, ".SH SYNOPSIS", "`hotsym %s%s` %s", is_tool ? "as " : "", command->name, command->usage);
    const char *request = ".SH DESCRIPTION";
    for (struct str line, rest = str_of(command->description); scan_line(&rest, &line); request = ".PP")
        if (line.size)
            write_line(out, request, "%.*s", STR_ARG(line));
    if (strcmp(command->name, "as") == 0)
        write_commands("TOOLS", tool_at, out);
    out_cstr(out, ".SH OPTIONS\n");
    const struct option_spec *spec;
    for (size_t next = 0; (spec = command_next_shown_option(command, &next));)
        write_option(spec, out);
    if (command->examples)
        write_examples(command->examples, out);
    write_line(out, ".SH SEE ALSO", "`hotsym`(1)");
}
