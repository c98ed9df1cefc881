// The table of commands, and of the tools that `hotsym as` stands in for.
#include "cli/command.h"

extern const struct command top_command, graph_command, tree_command, annotate_command, report_command, export_command,
    diff_command, check_command, size_command, addr_command, filter_command, demangle_command, info_command,
    record_command, as_command, help_command;
extern const struct command dprof_tool, esize_tool, win32kprof_tool, kprf2read_tool, symbolicate_ppc_tool, profmap_tool,
    addr2line_tool, llvm_symbolizer_tool;

const struct command *command_at(size_t index)
{
    static const struct command *const commands[] = {
        &top_command,  &graph_command,  &tree_command, &annotate_command, &report_command, &export_command,
        &diff_command, &check_command,  &size_command, &addr_command,     &filter_command, &demangle_command,
        &info_command, &record_command, &as_command,   &help_command,
    };
    return index < COUNT_OF(commands) ? commands[index] : nullptr;
}

const struct command *tool_at(size_t index)
{
    static const struct command *const tools[] = {
        &dprof_tool,           &esize_tool,   &win32kprof_tool, &kprf2read_tool,
        &symbolicate_ppc_tool, &profmap_tool, &addr2line_tool,  &llvm_symbolizer_tool,
    };
    return index < COUNT_OF(tools) ? tools[index] : nullptr;
}

const struct command *command_named(const struct command *(*table)(size_t index), struct str name)
{
    const struct command *command;
    for (size_t i = 0; (command = table(i)) && !str_equal_ignoring_case(str_of(command->name), name);)
        i++;
    return command;
}

bool command_is_tool(const struct command *command)
{
    return command_named(tool_at, str_of(command->name)) == command;
}

const struct option_spec *command_option_at(const struct command *command, size_t index)
{
    static const struct option_spec help = {"help", 0, nullptr, "show this help"};
    for (size_t group = 0; group < COUNT_OF(command->options) && command->options[group]; group++)
        for (const struct option_spec *spec = command->options[group]; spec->name || spec->letter; spec++)
            if (!index--)
                return spec;
    return index ? nullptr : &help;
}
