#include "objects/maps/shared/cref.h"

#include "objects/maps/shared/map.h"

enum { FILE_COLUMN = 50 };

bool cref_is_heading(struct str line)
{
    return line.size > FILE_COLUMN && str_starts(str_drop(line, FILE_COLUMN - 8), "        ");
}

// A long symbol pushes its file to the right or, in gold's table, to the next line.
static struct str take_file(struct str *line, struct str next_lines)
{
    struct str all = *line;
    if (all.size > FILE_COLUMN && all.at[FILE_COLUMN - 1] == ' ' && all.at[FILE_COLUMN - 2] == ' ') {
        *line = str_trim(str_take(all, FILE_COLUMN));
        return str_drop(all, FILE_COLUMN);
    }
    struct str file = scan_last_word(line);
    if (line->size && (str_find_byte(file, '.') != NOT_FOUND || !str_starts(next_lines, " ")))
        return file;
    *line = all;
    return STR("");
}

// The first file of each symbol defines it, and the others use it.
static void read_rows(struct module *part, struct str block, const void *)
{
    struct reference reference = {};
    for (struct str line; scan_line(&block, &line);) {
        bool is_first = line_is_flush(line, nullptr);
        struct str file = is_first ? take_file(&line, block) : str_trim(str_drop(line, FILE_COLUMN));
        if (is_first)
            reference = (struct reference){.to_symbol = line};
        if (!file.size)
            continue;
        *(reference.to_unit ? &reference.from_unit : &reference.to_unit) = map_unit(part, file);
        if (reference.from_unit)
            vec_push(&part->references, reference);
    }
}

static void read_table(struct module *module, struct str text)
{
    map_read_rows(module, text, (struct map_rows){read_rows, line_is_flush});
}

void cref_note(struct module *module, struct str rows)
{
    module->read_references = read_table;
    module->references_text = rows;
}
