// From the words of a command line to the options and operands of a run.
#include "base/scan.h"
#include "cli/command.h"
#include "cli/suggest.h"

#include <getopt.h>

enum { FIRST_LONG = 256 }; // getopt_long's value for the first option

struct error *run_usage_error(const struct run *run, const char *format, ...)
{
    AUTO_FREE char *problem = nullptr;
    FORMAT_INTO(problem, format);
    const struct command *command = run->command;
    struct str examples = str_of(command->examples), example = scan_until(&examples, '\n');
    return error_hint(error_new(ERROR_USAGE, "%s", problem), "usage: hotsym %s%s %s%s%.*s",
                      command_is_tool(command) ? "as " : "", command->name, command->usage,
                      example.size ? "\nexample: " : "", STR_ARG(example));
}

static int choice_index(const struct option_spec *spec, const char *value, struct suggestion *suggestion)
{
    struct str choices = str_of(spec->argument);
    for (int i = 0; choices.size; i++) {
        struct str choice = scan_until(&choices, '|');
        if (str_is(choice, value))
            return i;
        if (suggestion)
            suggestion_consider(suggestion, choice);
    }
    return -1;
}

static struct error *add_option(struct run *run, const struct option_spec *spec, const char *value)
{
    struct suggestion suggestion = {str_of(value)};
    if (option_has_choices(spec) && choice_index(spec, value, &suggestion) < 0) {
        struct error *error = error_new(ERROR_USAGE, "--%s cannot be '%s'", spec->name, value);
        if (suggestion.best.size)
            error_hint(error, "did you mean %.*s? The choices are %s", STR_ARG(suggestion.best), spec->argument);
        return error_hint(error, "the choices are %s", spec->argument);
    }
    vec_push(&run->options, (struct given_option){spec, value, run->operands.count});
    return nullptr;
}

static struct error *unknown_option(const struct run *run, const char *word)
{
    struct str name = str_drop(str_of(word), strspn(word, "-"));
    struct suggestion suggestion = {scan_until(&name, '=')};
    const struct option_spec *spec;
    for (size_t i = 0; (spec = command_option_at(run->command, i)); i++)
        if (spec->name && suggestion.typed.size > 1)
            suggestion_consider(&suggestion, str_of(spec->name));
    struct error *error = error_new(ERROR_USAGE, "%s has no option %s", run->command->name, word);
    if (suggestion.best.size)
        error_hint(error, "did you mean --%.*s?", STR_ARG(suggestion.best));
    return error_hint(error, "`hotsym help %s` lists its options", run->command->name);
}

static const struct option_spec *option_of_code(const struct command *command, int code)
{
    if (code >= FIRST_LONG)
        return command_option_at(command, code - FIRST_LONG);
    const struct option_spec *spec;
    for (size_t i = 0; (spec = command_option_at(command, i)) && (!code || spec->letter != code);)
        i++;
    return spec;
}

static struct error *take_code(struct run *run, int code, char *const *words)
{
    const struct option_spec *spec = option_of_code(run->command, code == ':' || code == '?' ? optopt : code);
    if (code == 1)
        vec_push(&run->operands, optarg);
    else if (code == ':')
        return run_usage_error(run, "%s needs a value: %s", words[optind - 1], spec->argument);
    else if (code == '?' && spec)
        return run_usage_error(run, "--%s takes no value", spec->name);
    else if (code == '?' && optopt == 'h')
        return add_option(run, option_named(run->command, "help"), "");
    else if (code == '?')
        return unknown_option(run, optopt ? (char[]){'-', (char)optopt, '\0'} : words[optind - 1]);
    else
        return add_option(run, spec, optarg ? optarg : "");
    return nullptr;
}

const struct option_spec *option_named(const struct command *command, const char *name)
{
    const struct option_spec *spec;
    for (size_t i = 0; (spec = command_option_at(command, i)) && !str_is(str_of(spec->name), name);)
        i++;
    return spec;
}

const struct option_spec *command_next_shown_option(const struct command *command, size_t *next)
{
    const struct option_spec *spec;
    do
        spec = command_option_at(command, (*next)++);
    while (spec && !(spec->help && (!spec->name || option_named(command, spec->name) == spec)));
    return spec;
}

struct error *run_parse(struct run *run, size_t count, char *const *words)
{
    SCOPED_VEC(struct option) longs = {};
    SCOPED(out_free) struct out letters = {};
    out_cstr(&letters, run->command->stops_at_operand ? "+:" : "-:");
    const struct option_spec *spec;
    for (int i = 0; (spec = command_option_at(run->command, i)); i++) {
        int takes = !spec->argument                  ? no_argument
                    : option_value_is_optional(spec) ? optional_argument
                                                     : required_argument;
        if (spec->name && option_named(run->command, spec->name) == spec)
            vec_push(&longs, (struct option){spec->name, takes, nullptr, FIRST_LONG + i});
        if (spec->letter)
            out_printf(&letters, "%c%s", spec->letter, takes == required_argument ? ":" : "");
    }
    vec_push(&longs, (struct option){});
    out_byte(&letters, '\0');
    SCOPED_VEC(char *) line = {};
    vec_push(&line, "hotsym");
    vec_append(&line, words, count);
    vec_push(&line, nullptr);
    optind = 0;
    for (int code; (code = getopt_long((int)count + 1, line.at, letters.buffer, longs.at, nullptr)) != -1;)
        TRY(take_code(run, code, line.at));
    for (size_t i = optind; i <= count; i++)
        vec_push(&run->operands, line.at[i]);
    return nullptr;
}

const char *run_option(const struct run *run, const char *name)
{
    const char *value = nullptr;
    vec_each (option, &run->options)
        if (str_is(str_of(option->spec->name), name))
            value = option->value;
    return value;
}

int run_choice(const struct run *run, const char *name, int otherwise)
{
    const char *value = run_option(run, name);
    return value ? choice_index(option_named(run->command, name), value, nullptr) : otherwise;
}

struct error *run_number(const struct run *run, const char *name, uint64_t *value)
{
    const char *text = run_option(run, name);
    if (text && !parse_decimal(str_of(text), value))
        return error_new(ERROR_USAGE, "--%s needs a whole number, not '%s'", name, text);
    return nullptr;
}
