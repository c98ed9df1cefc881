// Mangled names inside running text.
#include "base/scan.h"
#include "symbols/demangle.h"

static bool is_name_byte(char c)
{
    static const bool table[256] = {['0' ... '9'] = true, ['?' ... 'Z'] = true, ['a' ... 'z'] = true,
                                    ['_'] = true,         ['$'] = true,         ['.'] = true};
    return table[(uint8_t)c];
}

static size_t word_size(struct str text)
{
    size_t size = 0;
    while (size < text.size && is_name_byte(text.at[size]))
        size++;
    return size;
}

// MSVC and CodeWarrior put <...> inside a name. One that is not closed belongs to the text around it.
static size_t size_with_brackets(struct str text, size_t size)
{
    for (size_t i = size, depth = 0; i < MIN(text.size, LIMIT_MANGLED_BYTES); i++) {
        char c = text.at[i];
        if (c == '<' || (depth && c == '>'))
            depth += c == '<' ? 1 : -1;
        else if (!is_name_byte(c) && !(depth && (c == ',' || c == '-')))
            break;
        size = depth ? size : i + 1;
    }
    return size;
}

// In a text, root@42 is no decorated name, though it is one in a map.
static bool is_worth_trying(struct str word)
{
    if (word.size < 4)
        return false;
    return strchr("_?@$.", word.at[0]) || str_contains(word, "__") || str_contains(word, "@@");
}

// Writes the name that the word stands for, and says how much of the word that took; 0 if it is no mangled name.
static size_t put_name(struct out *out, struct arena *scratch, struct str word, enum name_form form)
{
    while (word.size && (word.at[word.size - 1] == '.' || word.at[word.size - 1] == '?'))
        word.size--; // the end of a sentence
    if (!is_worth_trying(word))
        return 0;
    struct str name = demangle(scratch, word, 0, form);
    if (name.at == word.at && name.size == word.size)
        return 0;
    out_str(out, name);
    return word.size;
}

void demangle_text(struct out *out, struct str text, enum name_form form)
{
    SCOPED(arena_free) struct arena scratch = {};
    const char *no_brackets_before = text.at; // so that no byte is searched twice
    while (text.size) {
        size_t size = word_size(text), used = 0;
        if (size && size < text.size && text.at[size] == '<' && text.at >= no_brackets_before) {
            size_t longer = size_with_brackets(text, size);
            used = longer > size ? put_name(out, &scratch, str_take(text, longer), form) : 0;
            no_brackets_before = text.at + longer;
        }
        used = used ? used : put_name(out, &scratch, str_take(text, size), form);
        if (!used) {
            // A section is named after its function: .text._Z4drawv
            size_t inner = size > 4 ? str_find(str_take(text, size), "._Z") : NOT_FOUND;
            used = inner != NOT_FOUND ? inner + 1 : size;
            while (used < text.size && !is_name_byte(text.at[used]))
                used++;
            out_str(out, str_take(text, used));
        }
        text = str_drop(text, used);
    }
}
