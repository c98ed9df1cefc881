// Completions for bash, zsh and fish. A context is what stands between "hotsym" and the options: "top", "as dprof".
#include "cli/manual.h"
#include "readers/formats.h"

// What may stand in one place of a command line: the words, if there are any, else what the kind says.
struct values {
    enum { VALUES_UNKNOWN, VALUES_FILES, VALUES_FOLDERS, VALUES_WORDS } kind;
    struct out words; // each followed by a space
};

static void values_deinit(struct values *values)
{
    out_free(&values->words);
}

static void add_commands(struct values *values, const struct command *(*table)(size_t index))
{
    values->kind = VALUES_WORDS;
    for (size_t i = 0; table(i); i++)
        out_printf(&values->words, "%s ", table(i)->name);
}

static struct values option_values(const struct option_spec *spec)
{
    struct str argument = str_of(spec->argument);
    struct values values = {str_starts(argument, "FILE") ? VALUES_FILES
                            : str_is(argument, "DIR")    ? VALUES_FOLDERS
                                                         : VALUES_UNKNOWN};
    if (str_contains(argument, "|")) {
        for (size_t i = 0; i <= argument.size; i++)
            out_byte(&values.words, i == argument.size || argument.at[i] == '|' ? ' ' : argument.at[i]);
    } else if (str_is(str_of(spec->name), "from")) {
        for (size_t i = 0; profile_format_at(i); i++)
            out_printf(&values.words, "%s ", profile_format_at(i)->name);
        for (size_t i = 0; symbol_format_at(i); i++)
            out_printf(&values.words, "%s ", symbol_format_at(i)->name);
    }
    values.kind = values.words.size ? VALUES_WORDS : values.kind;
    return values;
}

static struct values operand_values(const struct command *command)
{
    struct values values = {VALUES_FILES};
    if (strcmp(command->name, "help") == 0) {
        add_commands(&values, command_at);
        out_cstr(&values.words, "formats ");
    }
    if (strcmp(command->name, "help") == 0 || strcmp(command->name, "as") == 0)
        add_commands(&values, tool_at);
    return values;
}

static struct str words_of(const struct values *values)
{
    return str_trim(out_text(&values->words));
}

static bool takes_value(const struct option_spec *spec)
{
    return spec->argument && !option_value_is_optional(spec);
}

// For inside single quotes, with a backslash before each of `special`.
static void write_quoted(const char *text, const char *special, struct out *out)
{
    for (; *text; text++) {
        out_cstr(out, *text == '\'' ? "'\\'" : strchr(special, *text) ? "\\" : "");
        out_byte(out, *text);
    }
}

static void each_context(void (*write)(const struct command *command, const char *context, struct out *out),
                         struct out *out)
{
    for (size_t i = 0; command_at(i); i++)
        write(command_at(i), command_at(i)->name, out);
    for (size_t i = 0; tool_at(i); i++) {
        AUTO_FREE char *context = memory_printf("as %s", tool_at(i)->name);
        write(tool_at(i), context, out);
    }
}

static void write_bash_values(struct values values, struct out *out)
{
    static const char *const kinds[] = {"unknown", "files", "folders", "words"};
    out_printf(out, "kind=%s words='%.*s'", kinds[values.kind], STR_ARG(words_of(&values)));
    values_deinit(&values);
}

static void write_bash_context(const struct command *command, const char *context, struct out *out)
{
    SCOPED(out_free) struct out options = {};
    out_printf(out, "    '%s')\n        case $before in\n", context);
    const struct option_spec *spec;
    for (size_t next = 0; (spec = command_next_shown_option(command, &next));) {
        if (spec->name)
            out_printf(&options, " --%s", spec->name);
        else
            out_printf(&options, " -%c", spec->letter);
        if (!takes_value(spec))
            continue;
        out_cstr(out, "        ");
        if (spec->letter)
            out_printf(out, "-%c%s", spec->letter, spec->name ? " | " : "");
        out_printf(out, "%s%s) ", spec->name ? "--" : "", spec->name ? spec->name : "");
        write_bash_values(option_values(spec), out);
        out_cstr(out, " ;;\n");
    }
    out_cstr(out, "        *) ");
    write_bash_values(operand_values(command), out);
    out_printf(out, " options='%.*s' ;;\n        esac\n        ;;\n", STR_ARG(out_text(&options)));
}

void completion_write_bash(struct out *out)
{
    struct values commands = {};
    add_commands(&commands, command_at);
    out_cstr(out,
             "# bash completion for hotsym\n"
             "_hotsym() {\n"
             "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} context=${COMP_WORDS[1]}\n"
             "    local kind=files words='' options=''\n"
             "    [[ $word == = ]] && word=''\n"
             "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
             "    ((COMP_CWORD == 1)) && context=''\n"
             "    ((COMP_CWORD > 2)) && [[ $context == as ]] && context=\"as ${COMP_WORDS[2]}\"\n"
             "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && context=--\n"
             "    case $context in\n"
             "    '') options='--help --version' ");
    write_bash_values(commands, out);
    out_cstr(out, " ;;\n");
    each_context(write_bash_context, out);
    out_cstr(out, "    esac\n"
                  "    [[ $word == -* && $options ]] && kind=words words=$options\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                  "    case $kind in\n"
                  "    files) compopt -o default -o bashdefault ;;\n"
                  "    folders) compopt -o dirnames ;;\n"
                  "    esac\n"
                  "}\n"
                  "complete -F _hotsym hotsym\n");
}

static void write_zsh_values(struct values values, struct out *out)
{
    static const char *const actions[] = {" ", "_files", "_files -/"};
    if (values.kind == VALUES_WORDS)
        out_printf(out, "(%.*s)", STR_ARG(words_of(&values)));
    else
        out_cstr(out, actions[values.kind]);
    values_deinit(&values);
}

static void write_zsh_option(const struct option_spec *spec, const char *dashes, struct str name, struct out *out)
{
    const char *joint = !takes_value(spec) ? "" : dashes[1] ? "=" : "+";
    out_printf(out, "            '*%s%.*s%s[", dashes, STR_ARG(name), joint);
    write_quoted(spec->help, "[]:\\", out);
    out_byte(out, ']');
    if (takes_value(spec)) {
        out_byte(out, ':');
        write_quoted(spec->argument, ":\\", out);
        out_byte(out, ':');
        write_zsh_values(option_values(spec), out);
    }
    out_cstr(out, "' \\\n");
}

static void write_zsh_context(const struct command *command, const char *context, struct out *out)
{
    out_printf(out, "    '%s')\n        _arguments -s -S \\\n", context);
    const struct option_spec *spec;
    for (size_t next = 0; (spec = command_next_shown_option(command, &next));) {
        if (spec->letter)
            write_zsh_option(spec, "-", (struct str){&spec->letter, 1}, out);
        if (spec->name)
            write_zsh_option(spec, "--", str_of(spec->name), out);
    }
    out_cstr(out, "            '*:");
    if (command->stops_at_operand) {
        out_cstr(out, ":program:_normal");
    } else {
        out_cstr(out, "argument:");
        write_zsh_values(operand_values(command), out);
    }
    out_cstr(out, "'\n        ;;\n");
}

void completion_write_zsh(struct out *out)
{
    out_cstr(out, "#compdef hotsym\n_hotsym() {\n    local -a commands=(\n");
    for (size_t i = 0; command_at(i); i++) {
        out_printf(out, "        '%s:", command_at(i)->name);
        write_quoted(command_at(i)->summary, "\\", out);
        out_cstr(out, "'\n");
    }
    out_cstr(out, "    )\n"
                  "    if ((CURRENT == 2)); then\n"
                  "        _describe command commands\n"
                  "        return\n"
                  "    fi\n"
                  "    local taken=1\n"
                  "    ((CURRENT > 3)) && [[ $words[2] == as ]] && taken=2\n"
                  "    local chosen=\"${words[2,taken+1]}\"\n"
                  "    shift $taken words\n"
                  "    ((CURRENT -= taken))\n"
                  "    case $chosen in\n");
    each_context(write_zsh_context, out);
    out_cstr(out, "    esac\n}\n"
                  "if [[ $funcstack[1] == _hotsym ]]; then _hotsym \"$@\"; else compdef _hotsym hotsym; fi\n");
}

static void write_fish_values(struct values values, struct out *out)
{
    static const char *const flags[] = {" -f", " -F", " -f -a '(__fish_complete_directories)'"};
    if (values.kind == VALUES_WORDS)
        out_printf(out, " -f -a '%.*s'", STR_ARG(words_of(&values)));
    else
        out_cstr(out, flags[values.kind]);
    values_deinit(&values);
}

static void write_fish_description(const char *text, struct out *out)
{
    out_cstr(out, " -d '");
    write_quoted(text, "\\", out);
    out_cstr(out, "'\n");
}

static void write_fish_context(const struct command *command, const char *context, struct out *out)
{
    out_printf(out, "complete -c hotsym -n '__hotsym_in %s'", context);
    write_fish_values(operand_values(command), out);
    out_byte(out, '\n');
    const struct option_spec *spec;
    for (size_t next = 0; (spec = command_next_shown_option(command, &next));) {
        out_printf(out, "complete -c hotsym -n '__hotsym_in %s'", context);
        if (spec->letter)
            out_printf(out, " -s %c", spec->letter);
        if (spec->name)
            out_printf(out, " -l %s", spec->name);
        if (takes_value(spec)) {
            out_cstr(out, " -r");
            write_fish_values(option_values(spec), out);
        }
        write_fish_description(spec->help, out);
    }
}

void completion_write_fish(struct out *out)
{
    out_cstr(out, "# fish completion for hotsym\n"
                  "function __hotsym_in\n"
                  "    set -l words (commandline -opc)\n"
                  "    set -l context $words[2]\n"
                  "    test \"$context\" = as; and set -a context $words[3]\n"
                  "    test \"$context\" = \"$argv\"\n"
                  "end\n");
    for (size_t i = 0; command_at(i); i++) {
        out_printf(out, "complete -c hotsym -n __hotsym_in -f -a %s", command_at(i)->name);
        write_fish_description(command_at(i)->summary, out);
    }
    each_context(write_fish_context, out);
}
