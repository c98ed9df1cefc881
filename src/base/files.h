// What the file system says of two paths. Each answer is false if either file is missing.
#pragma once

bool paths_name_one_file(const char *a, const char *b);

// Whether it was last written after the other.
bool file_is_newer(const char *path, const char *other_path);
