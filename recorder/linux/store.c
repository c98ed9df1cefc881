#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { HIGH_DESCRIPTOR = 900, LEAST_MAPPED_BYTES = 1 << 20, MOST_COMMAND_BYTES = 1000 };

static struct local unattached;
struct store store = {.local = &unattached};

static struct {
    char path[PATH_MAX];
    struct stat identity;
    int descriptor;
    uint32_t mapped, last_epoch;
} file;

// System calls are made directly: the C library's wrappers let a thread be cancelled, and programs replace them.
static int open_file(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_LARGEFILE);
}

static void close_file(int descriptor)
{
    syscall(SYS_close, descriptor);
}

struct shield shield_raise(void)
{
    static const uint64_t all[2] = {UINT64_MAX, UINT64_MAX};
    struct shield shield = {.error = errno};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, all, shield.mask, _NSIG / 8);
    return shield;
}

void shield_lower(const struct shield *shield)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, shield->mask, nullptr, _NSIG / 8);
    errno = shield->error;
}

void store_lock(void)
{
    while (__atomic_test_and_set(&store.local->lock, __ATOMIC_ACQUIRE))
        sched_yield();
}

void store_unlock(void)
{
    __atomic_clear(&store.local->lock, __ATOMIC_RELEASE);
}

// A descriptor, if the file is the recording of that `hotsym record`; else -1.
static int open_recording(const char *path, const char *suffix, uint32_t parent_id)
{
    if (strlen(path) + strlen(suffix) >= sizeof file.path)
        return -1;
    memcpy(mempcpy(file.path, path, strlen(path)), suffix, strlen(suffix) + 1);
    int descriptor = open_file(file.path, O_RDWR);
    struct hotsym_control control;
    if (syscall(SYS_read, descriptor, &control, sizeof control) == sizeof control &&
        memcmp(control.header.magic, HOTSYM_MAGIC, sizeof control.header.magic) == 0 &&
        control.header.first == sizeof control && control.header.origin == HOTSYM_LINUX &&
        control.parent_id == parent_id && fstat(descriptor, &file.identity) == 0) {
        file.mapped = control.capacity;
        return descriptor;
    }
    close_file(descriptor);
    return -1;
}

// The mapping reaches past the end of the file, which grows into it.
static struct hotsym_control *map_file(int descriptor)
{
    for (;; file.mapped /= 8) {
        void *memory = mmap(nullptr, file.mapped, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (memory != MAP_FAILED) {
            madvise(memory, file.mapped, MADV_DONTDUMP);
            return memory;
        }
        if (file.mapped <= LEAST_MAPPED_BYTES)
            return nullptr;
    }
}

// If the child of `hotsym record` has called exec, its previous program ends here.
static void note_main_process(struct hotsym_control *control)
{
    if (!control->main_id && (uint32_t)getppid() == control->parent_id)
        control->main_id = getpid();
    if (control->main_id == (uint32_t)getpid() && control->main_process) {
        ((struct hotsym_process *)store_at(control->main_process))->ended = store_now();
        control->main_process = 0;
    }
}

void store_attach(void)
{
    char *path = secure_getenv(HOTSYM_PATH_VARIABLE);
    uint32_t parent_id = path ? strtoul(path, &path, 10) : 0;
    if (!parent_id || *path++ != ':')
        return;
    int descriptor = open_recording(path, "", parent_id);
    if (descriptor < 0 && (descriptor = open_recording(path, ".old", parent_id)) < 0)
        return;
    struct hotsym_control *control = map_file(descriptor);
    struct local *local = mmap(nullptr, sizeof *local, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (control && local != MAP_FAILED) {
        madvise(local, sizeof *local, MADV_WIPEONFORK);
        // Kept open for a program that gives up its rights, and out of the way of the numbers that it expects.
        file.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
        store = (struct store){control, local, control->uses_counter};
        note_main_process(control);
    }
    close_file(descriptor);
}

static bool is_our_file(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file.identity.st_dev &&
           status.st_ino == file.identity.st_ino;
}

// Writing, unlike a touch of the mapping, tells of a full disk without a signal. One large write lets the kernel use
// large pages for the file, which are faulted in at a fraction of the cost.
static bool write_zeros(int descriptor, uint32_t offset, uint32_t size)
{
    static char zeros[64 << 10];
    while (size) {
        struct iovec parts[32];
        size_t count = 0;
        for (uint32_t left = size; left && count < sizeof parts / sizeof *parts; left -= parts[count++].iov_len)
            parts[count] = (struct iovec){zeros, left < sizeof zeros ? left : sizeof zeros};
        long written = syscall(SYS_pwritev, descriptor, parts, count, (unsigned long)offset, 0L);
        if (written <= 0)
            return false;
        offset += written;
        size -= written;
    }
    return true;
}

static bool grow_file(uint32_t offset, uint32_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < offset + size)
        return false;
    if (is_our_file(file.descriptor))
        return write_zeros(file.descriptor, offset, size);
    int descriptor = open_file(file.path, O_WRONLY | O_NONBLOCK); // the program has closed ours
    bool grew = is_our_file(descriptor) && write_zeros(descriptor, offset, size);
    close_file(descriptor);
    return grew;
}

hotsym_ref store_claim(uint32_t size)
{
    struct hotsym_control *control = store.control;
    uint32_t start = __atomic_load_n(&control->claimed, __ATOMIC_RELAXED);
    do {
        if ((uint64_t)start + size > file.mapped)
            return 0;
    } while (!__atomic_compare_exchange_n(&control->claimed, &start, start + size, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    if (!grow_file(start, size))
        return 0;
    uint32_t known = __atomic_load_n(&control->header.size, __ATOMIC_RELAXED);
    while (known < start + size && !__atomic_compare_exchange_n(&control->header.size, &known, start + size, true,
                                                                __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    return start;
}

void *store_claim_record(size_t size)
{
    size = HOTSYM_ALIGNED(size);
    hotsym_ref ref = store_claim(size);
    struct hotsym_head *head = ref ? store_at(ref) : nullptr;
    if (head)
        __atomic_store_n(&head->size, size, __ATOMIC_SEQ_CST);
    return head;
}

void store_publish(struct hotsym_head *head, enum hotsym_kind kind)
{
    __atomic_store_n(&head->kind, kind, __ATOMIC_RELEASE);
}

// The words of the command line, with spaces between them.
static size_t read_command(char *text)
{
    int descriptor = open_file("/proc/self/cmdline", O_RDONLY);
    long size = syscall(SYS_read, descriptor, text, (size_t)MOST_COMMAND_BYTES);
    close_file(descriptor);
    for (long i = 0; i + 1 < size; i++)
        text[i] = text[i] ? text[i] : ' ';
    return size > 0 ? size : 0;
}

void store_begin_process(void)
{
    struct local *local = store.local;
    store_lock();
    if (!local->epoch) {
        size_t size = read_command(local->text);
        struct hotsym_process *process = store_claim_record(sizeof *process + size + 1);
        if (process) {
            process->id = getpid();
            memcpy(process + 1, local->text, size);
            store_publish(&process->head, HOTSYM_PROCESS);
            local->process = (char *)process - (char *)store.control;
            if (process->id == store.control->main_id)
                store.control->main_process = local->process;
        }
        local->epoch = ++file.last_epoch;
    }
    store_unlock();
}
