#include "analysis/source.h"

#include "base/scan.h"

struct error *source_map_add(struct source_map *map, const char *rule)
{
    struct str rest = str_of(rule);
    if (str_find_byte(rest, '=') == NOT_FOUND)
        return error_hint(error_new(ERROR_USAGE, "--source-map needs OLD=NEW, not '%s'", rule),
                          "OLD is the folder as the debug data has it, and NEW is where it is now");
    struct str old_folder = scan_until(&rest, '=');
    vec_push(&map->rules, (struct source_rule){old_folder, rest.size ? rest : STR(".")});
    return nullptr;
}

void source_map_deinit(struct source_map *map)
{
    vec_free(&map->rules);
}

// With forward slashes only, and without "./" or repeated slashes, on the heap.
static char *plain_path(struct str path)
{
    char *plain = NEW(char, path.size + 1), *end = plain;
    for (size_t i = 0; i < path.size; i++) {
        bool is_slash = path.at[i] == '/' || path.at[i] == '\\';
        struct str part = path_base_name(str_between(plain, end));
        if (is_slash && str_is(part, "."))
            end--;
        else if (!is_slash || part.size || !i)
            *end++ = is_slash ? '/' : path.at[i];
    }
    *end = '\0';
    return plain;
}

// What follows a whole folder at the start of a path.
static bool strip_folder(struct str *path, struct str folder)
{
    AUTO_FREE char *slashed = memory_printf("%.*s/", STR_ARG(folder));
    AUTO_FREE char *plain = plain_path(folder.size ? str_of(slashed) : folder);
    struct str start = str_take(*path, strlen(plain));
    if (!*plain)
        return !str_starts(*path, "/");
    bool has_drive = plain[1] == ':'; // Windows ignores letter case
    if (has_drive ? !str_equal_ignoring_case(start, str_of(plain)) : !str_is(start, plain))
        return false;
    *path = str_drop(*path, start.size);
    return true;
}

static bool read_text(const char *path, struct source_text *text)
{
    struct error *error = input_open_regular(path, &text->input);
    error = error ? error : input_load(text->input);
    if (error) {
        error_free(error);
        source_text_close(text);
        return false;
    }
    for (struct str rest = text->input->window, line; scan_line(&rest, &line);)
        vec_push(&text->lines, line);
    return true;
}

bool source_text_open(const struct source_map *map, struct str path, struct source_text *text)
{
    *text = (struct source_text){};
    AUTO_FREE char *plain = plain_path(path);
    vec_each (rule, &map->rules) {
        struct str rest = str_of(plain);
        if (!strip_folder(&rest, rule->old_folder))
            continue;
        AUTO_FREE char *moved = memory_printf("%.*s/%.*s", STR_ARG(rule->new_folder), STR_ARG(rest));
        if (read_text(moved, text))
            return true;
    }
    return read_text(plain, text);
}

void source_text_close(struct source_text *text)
{
    input_close(text->input);
    vec_free(&text->lines);
    text->input = nullptr;
}
