#include "base/out_file.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char *temporary_path_for(const struct out_file *file)
{
    return memory_printf("%s.%d-%d.tmp", file->path, (int)getpid(), (int)gettid());
}

static int open_beside(struct out_file *file)
{
    AUTO_FREE char *folder = memory_printf("%.*s", STR_ARG(path_folder(str_of(file->path))));
    // A file without a name vanishes with the process, but only /proc can give it one later.
    int fd = access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (fd >= 0)
        return fd;
    file->temporary_path = temporary_path_for(file);
    return open(file->temporary_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

// A file behind one of these is open already, and what it holds is not ours to replace.
static bool names_descriptor(struct str path)
{
    return str_starts(path, "/dev/std") || str_starts(path, "/dev/fd/") || str_starts(path, "/proc/self/fd/");
}

struct error *out_file_open(struct out_file *file, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    *file = (struct out_file){.is_direct = exists && (!S_ISREG(old.st_mode) || names_descriptor(str_of(path)))};
    file->path = file->is_direct ? nullptr : realpath(path, nullptr); // replace a link's target, not the link
    if (!file->path)
        file->path = memory_printf("%s", path);
    int fd = file->is_direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : open_beside(file);
    if (fd < 0)
        return error_from_errno("cannot write");
    file->out = out_to_fd(fd);
    if (exists && !file->is_direct)
        fchmod(fd, old.st_mode & 0777);
    return nullptr;
}

struct error *out_file_commit(struct out_file *file)
{
    TRY(out_flush(&file->out));
    if (file->is_direct)
        return nullptr;
    if (!file->temporary_path) {
        AUTO_FREE char *unnamed = memory_printf("/proc/self/fd/%d", file->out.fd);
        file->temporary_path = temporary_path_for(file);
        if (linkat(AT_FDCWD, unnamed, AT_FDCWD, file->temporary_path, AT_SYMLINK_FOLLOW) != 0)
            return error_from_errno("cannot write");
    }
    if (rename(file->temporary_path, file->path) != 0)
        return error_from_errno("cannot write");
    free(file->temporary_path);
    file->temporary_path = nullptr;
    return nullptr;
}

void out_file_close(struct out_file *file)
{
    if (file->out.has_fd) {
        close(file->out.fd);
        if (file->temporary_path)
            unlink(file->temporary_path);
    }
    out_free(&file->out);
    free(file->path);
    free(file->temporary_path);
    *file = (struct out_file){};
}
