// `record`: runs a program with the recorder preloaded.
#include "base/files.h"
#include "cli/command.h"
#include "cli/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_LIMIT_MIB = 1024, LIMIT_RECORDING_MIB = 4095, SIGNAL_STATUS = 128 };

static const struct option_spec record_options[] = {
    {"output", 'o', "FILE", "write the recording here, not to hotsym.data"},
    {"limit", 0, "MIB", "let the recording grow to this size, not to 1024"},
    {"clock", 0, "auto|system", "system: use clock_gettime even where the processor's counter is sound"},
    {},
};

static void prepend_to_variable(const char *name, const char *value)
{
    const char *old = getenv(name);
    AUTO_FREE char *joined = old && *old ? memory_printf("%s:%s", value, old) : memory_printf("%s", value);
    setenv(name, joined, true);
}

static struct error *preload(const char *library)
{
    // The loader splits its list at spaces and colons, and has no way to quote them.
    AUTO_FREE char *alias = nullptr;
    if (strpbrk(library, " :$")) {
        int descriptor = open(library, O_RDONLY | O_CLOEXEC); // until we exit
        if (descriptor < 0)
            return error_from_errno(library);
        alias = memory_printf("/proc/%d/fd/%d", getpid(), descriptor);
    }
    prepend_to_variable("LD_PRELOAD", alias ? alias : library);
    prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0"); // or such a program refuses to start
    return nullptr;
}

// It lies beside the program in a build folder.
static struct error *find_and_preload(void)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", nullptr);
    if (!program)
        return error_from_errno("cannot find the recorder, since /proc/self/exe cannot be read");
    struct str folder = path_folder(str_of(program));
    const char *const places[] = {".", PRELOAD_FOLDER};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *path = memory_printf("%.*s/%s/" PRELOAD_NAME, STR_ARG(folder), places[i]);
        AUTO_FREE char *library = realpath(path, nullptr);
        if (library)
            return preload(library);
    }
    return error_hint(error_new(ERROR_IO, "cannot find " PRELOAD_NAME " in %.*s or %.*s/" PRELOAD_FOLDER,
                                STR_ARG(folder), STR_ARG(folder)),
                      "install all of hotsym, or copy that library beside the program");
}

static struct error *spawn(char *const *words, const sigset_t *mask, pid_t *child)
{
    sigset_t changed;
    sigemptyset(&changed);
    sigaddset(&changed, SIGPIPE);
    sigaddset(&changed, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &changed);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawnp(child, words[0], nullptr, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    if (!failure)
        return nullptr;
    struct error *error = error_new(ERROR_IO, "cannot run %s: %s", words[0], strerror(failure));
    bool is_here = failure == ENOENT && !strchr(words[0], '/') && access(words[0], X_OK) == 0;
    return is_here ? error_hint(error, "write ./%s for the one in this folder", words[0]) : error;
}

// A signal from the terminal reaches the child by itself. One that was sent to us is passed on.
static struct error *run_program(char *const *words, int *status)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited, mask;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&awaited, numbers[i]);
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &mask);
    pid_t child;
    TRY(spawn(words, &mask, &child));
    while (waitpid(child, status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD && info.si_code <= 0 && info.si_pid != child)
            kill(child, info.si_signo);
    }
    return nullptr;
}

static void report(struct run *run, const struct record_file *file, int status)
{
    const char *program = run->operands.at[0];
    if (WIFSIGNALED(status))
        messages_note(&run->messages, "%s ended by signal %d (%s)", program, WTERMSIG(status),
                      strsignal(WTERMSIG(status)));
    if (!record_file_has_calls(file) && file->control->main_id)
        messages_warn(&run->messages,
                      "%s made no instrumented call, so nothing was recorded; compile it with "
                      "-finstrument-functions",
                      program);
    else if (!record_file_has_calls(file))
        messages_warn(&run->messages,
                      "%s did not load the recorder, so nothing was recorded; compile it with "
                      "-finstrument-functions, and without -static or a set-user-ID bit",
                      program);
    else
        messages_note(&run->messages, "recorded %s; see it with `hotsym top %s`", program, file->name);
    uint64_t lost = file->control->header.losses[HOTSYM_NO_ROOM];
    if (lost)
        messages_warn(&run->messages,
                      "%" PRIu64 " call%s found the recording or the disk full; raise --limit, or "
                      "instrument fewer functions",
                      lost, PLURAL(lost));
}

static struct error *run_record(struct run *run)
{
    uint64_t limit = DEFAULT_LIMIT_MIB;
    TRY(run_number(run, "limit", &limit));
    if (!limit || limit > LIMIT_RECORDING_MIB)
        return run_usage_error(run, "--limit must be from 1 to %d", LIMIT_RECORDING_MIB);
    if (!run->operands.count)
        return run_usage_error(run, "no program to run");
    const char *name = run_option(run, "output") ? run_option(run, "output") : "hotsym.data";
    vec_each (word, &run->operands)
        if (paths_name_one_file(name, *word) && access(name, X_OK) == 0)
            return run_usage_error(run, "the recording would replace %s", *word);
    TRY(find_and_preload());

    SCOPED(record_file_close) struct record_file file = {};
    TRY(error_context(record_file_create(&file, name, limit << 20, run_choice(run, "clock", 0) == 0), "%s", name));
    AUTO_FREE char *address = memory_printf("%d:%s", getpid(), file.path);
    setenv(HOTSYM_PATH_VARIABLE, address, true);
    SCOPED_VEC(char *) words = {};
    vec_append(&words, run->operands.at, run->operands.count);
    vec_push(&words, nullptr);
    int status = 0;
    TRY(run_program(words.at, &status));
    record_file_finish(&file, WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    report(run, &file, status);
    run->status = WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    return nullptr;
}

const struct command record_command = {
    .name = "record",
    .summary = "count and time every call of a program built with -finstrument-functions",
    .usage = "[OPTION...] -- PROGRAM [ARG...]",
    .description =
        "Runs the program and records each call path's count, its time, and its shortest and longest call, in all "
        "threads, libraries and child processes. What was recorded survives a crash or SIGKILL.\n"
        "The program's streams and exit status pass through. An earlier recording is kept as FILE.old.",
    .examples = "hotsym record -- ./app input.txt\nhotsym record -o server.data -- ./server --port 8080",
    .options = {record_options},
    .stops_at_operand = true,
    .run = run_record,
};
