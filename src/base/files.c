#include "base/files.h"

#include <sys/stat.h>

bool paths_name_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_newer(const char *path, const char *other_path)
{
    struct stat file, other;
    if (stat(path, &file) != 0 || stat(other_path, &other) != 0)
        return false;
    return file.st_mtime != other.st_mtime ? file.st_mtime > other.st_mtime
                                           : file.st_mtim.tv_nsec > other.st_mtim.tv_nsec;
}
