#include "cli/record_file.h"

#include "base/memory.h"
#include "base/str.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, FIRST_MEASURE_NS = 500000, PAIR_TRIES = 8 };

// The kernel offers the time-stamp counter only while it is steady and agrees between processors.
static bool counter_is_sound(void)
{
    char names[256] = " ";
    int descriptor = open("/sys/devices/system/clocksource/clocksource0/available_clocksource", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_read = read(descriptor, names + 1, sizeof names - 2) > 0;
    close(descriptor);
    return is_read && strstr(names, " tsc ");
}

// Both clocks at one moment: the try that was least disturbed.
static struct clock_pair read_clocks(void)
{
    struct clock_pair best = {};
    uint64_t least_gap = UINT64_MAX;
    for (int i = 0; i < PAIR_TRIES; i++) {
        uint64_t before = hotsym_now(true), nanoseconds = hotsym_system_clock(), gap = hotsym_now(true) - before;
        if (gap < least_gap) {
            least_gap = gap;
            best = (struct clock_pair){before + gap / 2, nanoseconds};
        }
    }
    return best;
}

static uint64_t counter_rate(struct clock_pair start)
{
    struct clock_pair now;
    do
        now = read_clocks();
    while (now.nanoseconds - start.nanoseconds < FIRST_MEASURE_NS);
    return (uint64_t)((double)(now.ticks - start.ticks) * NANOSECONDS / (double)(now.nanoseconds - start.nanoseconds));
}

// The oldest recording loses its name but stays open, in case no new one comes of this run.
static struct error *move_earlier_recordings(struct record_file *file)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return nullptr;
    if (!S_ISREG(status.st_mode))
        return error_hint(error_new(ERROR_USAGE, "not a regular file"),
                          "a recording is mapped into the program; name a file");
    file->has_older = stat(file->old_path, &status) == 0 && S_ISREG(status.st_mode) &&
                      (file->older = open(file->old_path, O_RDONLY | O_CLOEXEC)) >= 0;
    // Renaming over a file makes ext4 write the renamed one to disk, which takes longer than recording it did.
    bool is_swapped =
        file->has_older && renameat2(AT_FDCWD, file->path, AT_FDCWD, file->old_path, RENAME_EXCHANGE) == 0;
    file->has_old = (is_swapped ? unlink(file->path) : rename(file->path, file->old_path)) == 0;
    return file->has_old ? nullptr : error_from_errno("cannot keep it as .old");
}

static struct error *write_header(struct record_file *file, uint32_t capacity, bool uses_counter)
{
    file->start = read_clocks();
    struct hotsym_control control = {
        .header = {.version = HOTSYM_FORMAT_VERSION,
                   .byte_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? HOTSYM_BIG_ENDIAN : HOTSYM_LITTLE_ENDIAN,
                   .word_size = sizeof(hotsym_word),
                   .origin = HOTSYM_LINUX,
                   .first = sizeof control,
                   .size = sizeof control,
                   .ticks_per_second = uses_counter ? counter_rate(file->start) : NANOSECONDS},
        .capacity = capacity,
        .claimed = sizeof control,
        .parent_id = getpid(),
        .uses_counter = uses_counter,
    };
    memcpy(control.header.magic, HOTSYM_MAGIC, sizeof control.header.magic);
    errno = ENOSPC; // for a short write
    if (write(file->descriptor, &control, sizeof control) != sizeof control)
        return error_from_errno("cannot write");
    void *memory = mmap(nullptr, sizeof control, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, 0);
    if (memory == MAP_FAILED)
        return error_hint(error_from_errno("cannot map"), "choose a file on a local disk with -o");
    file->control = memory;
    return nullptr;
}

struct error *record_file_create(struct record_file *file, const char *name, uint32_t capacity, bool may_use_counter)
{
    if (strcmp(name, "-") == 0)
        return error_hint(error_new(ERROR_USAGE, "a recording cannot go to a stream"), "name a file");
    AUTO_FREE char *folder = name[0] == '/' ? nullptr : getcwd(nullptr, 0);
    if (name[0] != '/' && !folder)
        return error_from_errno("cannot find the current folder");
    file->name = name;
    file->path = folder ? memory_printf("%s/%s", folder, name) : memory_printf("%s", name);
    file->old_path = memory_printf("%s.old", file->path);
    TRY(move_earlier_recordings(file));
    file->descriptor = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    file->is_created = file->descriptor >= 0;
    if (!file->is_created)
        return error_hint(error_from_errno("cannot create"), "choose another file with -o");
    return write_header(file, capacity, may_use_counter && counter_is_sound());
}

void record_file_finish(struct record_file *file, int signal)
{
    struct hotsym_control *control = file->control;
    uint64_t now = hotsym_now(control->uses_counter);
    if (control->uses_counter)
        control->header.ticks_per_second = counter_rate(file->start);
    struct hotsym_process process;
    hotsym_ref at = control->main_process;
    if (!at || pread(file->descriptor, &process, sizeof process, at) != sizeof process)
        return;
    process.ended = process.ended ? process.ended : now;
    process.signal = signal;
    (void)!pwrite(file->descriptor, &process, sizeof process, at); // the recording is sound without it
}

static void restore_earlier_recordings(const struct record_file *file)
{
    struct stat older;
    if (rename(file->old_path, file->path) != 0 || !file->has_older || fstat(file->older, &older) != 0)
        return;
    int copy = open(file->old_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, older.st_mode & 0777);
    if (copy < 0)
        return;
    while (sendfile(copy, file->older, nullptr, older.st_size) > 0) {
    }
    futimens(copy, (struct timespec[]){older.st_atim, older.st_mtim});
    close(copy);
}

void record_file_close(struct record_file *file)
{
    if (!record_file_has_calls(file) && file->has_old)
        restore_earlier_recordings(file);
    else if (!record_file_has_calls(file) && file->is_created)
        unlink(file->path);
    if (file->has_older)
        close(file->older);
    if (file->control)
        munmap(file->control, sizeof *file->control);
    if (file->is_created)
        close(file->descriptor);
    free(file->path);
    free(file->old_path);
}
