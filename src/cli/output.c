// Where a command's data goes: a file, standard output, or a pager.
#include "base/files.h"
#include "cli/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

const struct option_spec output_options[] = {
    {"output", 'o', "FILE", "write to this file, which appears whole or not at all"},
    {"color", 0, "auto|always|never", "use colour; auto means on a terminal, unless NO_COLOR is set"},
    {"no-pager", 0, nullptr, "do not page the output on a terminal"},
    {},
};

enum { COLOR_AUTO, COLOR_ALWAYS };

static bool names_input(const char *argument, const char *path)
{
    SCOPED(source_name_free) struct source_name name = source_name_parse(argument);
    AUTO_FREE char *in_folder = memory_printf("%s/%.*s", name.path, STR_ARG(path_base_name(str_of(path))));
    if (str_starts(path_base_name(str_of(path)), "data") && paths_name_one_file(in_folder, path))
        return true; // a part of a recording that perf wrote as a folder
    return paths_name_one_file(strcmp(name.path, "-") == 0 ? "/dev/stdin" : name.path, path);
}

static bool is_input(const struct run *run, const char *path)
{
    bool found = paths_name_one_file("/dev/stdin", path) && lseek(STDIN_FILENO, 0, SEEK_END) > 0;
    vec_each (operand, &run->operands)
        found |= names_input(*operand, path);
    vec_each (input, &run->inputs)
        found |= names_input(*input, path);
    return found || catalog_holds_file(&run->catalog, path);
}

struct error *run_output_to(struct run *run, const char *path, struct out **out)
{
    if (is_input(run, path))
        return error_hint(error_new(ERROR_USAGE, "%s: the output would overwrite an input", path),
                          "choose another name");
    TRY(error_context(out_file_open(&run->file, path), "%s", path));
    *out = &run->file.out;
    (*out)->color = run_choice(run, "color", COLOR_AUTO) == COLOR_ALWAYS;
    return nullptr;
}

// Without a pager, the output simply stays on the terminal.
static void start_pager(struct run *run)
{
    const char *pager = getenv("HOTSYM_PAGER") ? getenv("HOTSYM_PAGER") : getenv("PAGER");
    char *const chosen[] = {"sh", "-c", (char *)pager, nullptr}, *const usual[] = {"less", nullptr};
    char *const *words = pager ? chosen : usual;
    int ends[2];
    if ((pager && !*pager) || pipe2(ends, O_CLOEXEC) != 0)
        return;
    setenv("LESS", "FRX", false);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    if (posix_spawnp(&run->pager, words[0], &actions, nullptr, words, environ) == 0) {
        run->standard_output.fd = ends[1];
        signal(SIGINT, SIG_IGN); // the pager has the keyboard now
    } else {
        run->pager = 0;
        close(ends[1]);
    }
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
}

struct error *run_output(struct run *run, enum output_kind kind, struct out **out)
{
    const char *path = run_option(run, "output");
    run_progress(run, nullptr, 0, 0);
    if (path && strcmp(path, "-") != 0)
        return run_output_to(run, path, out);
    *out = &run->standard_output;
    if ((*out)->has_fd)
        return nullptr;
    **out = out_to_fd(STDOUT_FILENO);
    struct winsize size = {};
    bool is_terminal = isatty(STDOUT_FILENO) && !str_is(str_of(getenv("TERM")), "dumb");
    int color = run_choice(run, "color", COLOR_AUTO);
    (*out)->color = color == COLOR_ALWAYS || (color == COLOR_AUTO && is_terminal && !str_of(getenv("NO_COLOR")).size);
    if (is_terminal)
        (*out)->columns = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    if (is_terminal && kind == OUTPUT_PAGED && !run_option(run, "no-pager"))
        start_pager(run);
    return nullptr;
}

struct error *run_finish_output(struct run *run, bool succeeded)
{
    struct error *error = out_flush(&run->standard_output);
    if (!succeeded || run->standard_output.failure == EPIPE) { // a reader that has seen enough is no fault
        error_free(error);
        error = nullptr;
    }
    error = error_context(error, "standard output");
    if (run->pager) {
        close(run->standard_output.fd);
        while (waitpid(run->pager, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
    if (succeeded && !error && run->file.path)
        error = error_context(out_file_commit(&run->file), "%s", run->file.path);
    out_file_close(&run->file);
    out_free(&run->standard_output);
    return error;
}
