#include "objects/maps/shared/text.h"

#include "base/parallel.h"
#include "objects/formats.h"

enum { LINES_TO_FIT = 200 };

struct fit map_fit(struct str text, bool (*fits)(struct str line))
{
    struct fit fit = {};
    text = str_take(text, PROBE_BYTES);
    for (struct str line; fit.rows + fit.others < LINES_TO_FIT && scan_line(&text, &line);)
        if (str_trim(line).size)
            *(fits(line) ? &fit.rows : &fit.others) += 1;
    return fit;
}

bool line_has_words(struct str line, const char *words)
{
    for (struct str wanted = str_of(words); wanted.size;)
        if (!str_equal(scan_word(&line), scan_word(&wanted)))
            return false;
    return !scan_word(&line).size;
}

bool line_is_flush(struct str line, const void *)
{
    return line.size && !is_space(line.at[0]);
}

// For a line that holds `part` or, without one, passes `test`.
struct search {
    const char *part;
    line_test *test;
    const void *context;
    struct str *blocks;
};

// Leaves the block from the wanted line on, or empty.
static void search_block(void *context, size_t index, unsigned)
{
    const struct search *search = context;
    struct str block = search->blocks[index];
    if (search->part) {
        size_t found = str_find(block, search->part);
        block = str_drop(block, found == NOT_FOUND ? found : str_find_last_byte(str_take(block, found), '\n') + 1);
    } else {
        for (struct str line, rest = block; scan_line(&rest, &line) && !search->test(line, search->context);)
            block = rest;
    }
    search->blocks[index] = block;
}

// The blocks start small, since most searches end within a few lines.
static struct str search_text(struct str text, struct search search)
{
    enum { FIRST_BYTES = 512, MOST_BYTES = 2 << 20 };
    struct str blocks[MOST_WORKERS];
    search.blocks = blocks;
    const char *end = str_end(text);
    for (size_t size = FIRST_BYTES; text.size; size = MIN(4 * size, MOST_BYTES)) {
        size_t count = size < MOST_BYTES ? 1 : parallel_workers();
        for (size_t i = 0; i < count; i++)
            blocks[i] = scan_lines(&text, size);
        parallel_for(count, search_block, &search);
        for (size_t i = 0; i < count; i++)
            if (blocks[i].size)
                return str_between(blocks[i].at, end);
    }
    return text;
}

struct str map_from_line_where(struct str text, line_test *test, const void *context)
{
    return search_text(text, (struct search){.test = test, .context = context});
}

struct str map_from_line_with(struct str text, const char *part)
{
    return search_text(text, (struct search){part});
}

struct str map_from_heading(struct str text, const char *heading)
{
    for (struct str line, rest; rest = text = map_from_line_with(text, heading), scan_line(&rest, &line); text = rest)
        if (str_is(str_trim(line), heading))
            break;
    return text;
}

struct str scan_name_before_0x(struct str *text)
{
    struct str rest = *text;
    while ((rest = str_drop(rest, str_find_byte(rest, 'x'))).size && !str_ends(str_before(*text, rest), " 0"))
        rest = str_drop(rest, 1);
    struct str name = str_take(*text, rest.size ? text->size - rest.size - 2 : text->size);
    *text = str_drop(*text, name.size);
    return str_trim(name);
}

struct str scan_last_word(struct str *text)
{
    struct str all = str_trim(*text);
    size_t start = all.size;
    while (start && !is_blank(all.at[start - 1]))
        start--;
    *text = str_trim(str_take(all, start));
    return str_drop(all, start);
}

bool scan_last_parentheses(struct str *text, struct str *inner)
{
    if (!str_ends(*text, ")"))
        return false;
    size_t open = text->size - 1, close = open;
    do { // each inner ")" takes one more "("
        if ((open = str_find_last_byte(str_take(*text, open), '(')) == NOT_FOUND)
            return false;
        close = str_find_last_byte(str_take(*text, close), ')');
    } while (close != NOT_FOUND && close > open);
    *inner = (struct str){text->at + open + 1, text->size - open - 2};
    text->size = open;
    return true;
}
