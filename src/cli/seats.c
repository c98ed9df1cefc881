#include "cli/seats.h"

#include <sys/stat.h>

const struct option_spec side_options[] = {
    {"old", 0, "FILE...", "the old side: its runs, and any symbols of its own"},
    {"new", 0, "FILE...", "the new side; if the old one has no symbols, it shares those after -e"},
    {},
};

// A file belongs to the last of --old and --new before it.
static vec_seated_file seat_by_options(const struct run *run)
{
    vec_seated_file files = {};
    enum seat seat = SEAT_SHARED;
    size_t operand = 0;
    vec_each (option, &run->options) {
        while (operand < option->operands_before)
            vec_push(&files, (struct seated_file){run->operands.at[operand++], seat});
        bool names_side = option->spec == &side_options[0] || option->spec == &side_options[1];
        if (names_side)
            seat = option->spec == &side_options[0] ? SEAT_OLD : SEAT_NEW;
        if (names_side || option->spec == &symbol_options[0])
            vec_push(&files, (struct seated_file){option->value, seat, !names_side});
    }
    while (operand < run->operands.count)
        vec_push(&files, (struct seated_file){run->operands.at[operand++], seat});
    return files;
}

// Without --old and --new, the two operands are the sides.
static struct error *seat_operands(const struct run *run, vec_seated_file *files)
{
    if (run_option(run, "old") || run_option(run, "new"))
        return nullptr;
    if (run->operands.count != 2 && !(run->operands.count == 1 && run_option(run, "max-used")))
        return run_usage_error(
            run, "name two files, with any symbols after -e; or sort more into sides with --old and --new");
    enum seat next = run->operands.count == 2 ? SEAT_OLD : SEAT_NEW;
    vec_each (file, files)
        if (!file->is_symbols)
            file->seat = next++;
    return nullptr;
}

struct error *seated_file_check_shared(const struct seated_file *file)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(file->text);
    struct stat status;
    if (strcmp(name.path, "-") != 0 && (stat(name.path, &status) != 0 || !S_ISFIFO(status.st_mode)))
        return nullptr;
    return error_hint(error_new(ERROR_USAGE, "%s: both sides need it, and a pipe can be read only once", name.path),
                      "save it in a file");
}

struct error *run_seat_files(const struct run *run, vec_seated_file *files)
{
    *files = seat_by_options(run);
    TRY(seat_operands(run, files));
    vec_each (file, files) {
        bool is_shared = file->seat == SEAT_SHARED;
        for (const struct seated_file *other = files->at; other < file; other++)
            is_shared |= other->seat != file->seat && strcmp(other->text, file->text) == 0;
        TRY(is_shared ? seated_file_check_shared(file) : nullptr);
    }
    return nullptr;
}
