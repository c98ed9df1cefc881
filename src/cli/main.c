#include "base/scan.h"
#include "cli/help.h"

#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

// Files are mapped, so one that shrinks while it is read raises a signal.
static void on_shrunken_file(int)
{
    static const char message[] = "hotsym: error: an input shrank or became unreadable while it was being read\n"
                                  "  try again when nothing writes to it\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(2);
}

// Short runs are mostly page faults. Memory that is used again needs none, and huge pages need few; a small job stays
// below them, since each takes long to clear.
static void tune_heap(void)
{
#ifdef M_MMAP_THRESHOLD
    enum { SMALL_JOB = 2 << 20, HEAP_STEP = 128 << 20 };
    mallopt(M_MMAP_THRESHOLD, 4 << 20); // larger blocks get huge pages of their own
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
    mallopt(M_TOP_PAD, HEAP_STEP);
    char *start = sbrk(0);
    void *volatile block = malloc(SMALL_JOB); // which grows the heap by a step
    free(block);
    start += SMALL_JOB - (uintptr_t)start % (size_t)getpagesize();
    if ((char *)sbrk(0) > start)
        madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
    mallopt(M_TOP_PAD, 1 << 20);
#endif
}

// Links may be named as the old tools were installed: win32kprof.py, ProfMap.exe, arm-none-eabi-addr2line.
static const struct command *tool_of_link(const char *path)
{
    struct str name = path_base_name(str_of(path));
    name = scan_until(&name, '.');
    for (size_t i = 0; tool_at(i); i++)
        if (str_contains(name, tool_at(i)->name))
            return tool_at(i);
    return command_named(tool_at, name);
}

static int print_version(void)
{
    SCOPED(out_free) struct out out = out_to_fd(STDOUT_FILENO);
    out_cstr(&out, "hotsym " HOTSYM_VERSION "\n");
    struct error *error = out_flush(&out);
    return error ? error_report(error) : 0;
}

int main(int count, char **words)
{
    tune_heap();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGBUS, on_shrunken_file);
    const struct command *command = count ? tool_of_link(words[0]) : nullptr;
    if (command)
        return command_execute(command, count - 1, words + 1);
    if (count < 2) {
        SCOPED(out_free) struct out out = out_to_fd(STDERR_FILENO);
        help_write_overview(&out);
        error_free(out_flush(&out));
        return 2;
    }
    struct str name = str_of(words[1]);
    if (str_is(name, "--version") || str_is(name, "-V"))
        return print_version();
    command = command_named(command_at, str_is(name, "--help") || str_is(name, "-h") ? STR("help") : name);
    return command ? command_execute(command, count - 2, words + 2)
                   : error_report(help_no_such_command(command_at, words[1]));
}
