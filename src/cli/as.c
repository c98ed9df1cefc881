#include "cli/help.h"

static struct error *run_as(struct run *run)
{
    if (!run->operands.count)
        return run_usage_error(run, "name a tool; `hotsym help as` lists them");
    const struct command *tool = command_named(tool_at, str_of(run->operands.at[0]));
    if (!tool)
        return help_no_such_command(tool_at, run->operands.at[0]);
    run->status = command_execute(tool, run->operands.count - 1, (char *const *)run->operands.at + 1);
    return nullptr;
}

const struct command as_command = {
    .name = "as",
    .summary = "another tool's command line and output",
    .usage = "TOOL [ARG...]",
    .description =
        "Takes the flags of another tool and prints what it prints, without its faults. Wherever the tool takes "
        "a map or a program, any source of symbols will do. A link to hotsym under the tool's name acts the same.",
    .examples = "hotsym as addr2line -f -e app 0x1150\nhotsym as dprof gmon.out app",
    .parses_itself = true,
    .run = run_as,
};
