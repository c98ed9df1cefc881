#include "readers/clr/names.h"

#include "base/scan.h"

static void out_utf8(struct out *out, uint32_t code)
{
    if (code >= 0x800)
        out_byte(out, (char)(0xe0 | code >> 12));
    if (code >= 0x80)
        out_byte(out, (char)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3f) : 0xc0 | code >> 6));
    out_byte(out, (char)(code >= 0x80 ? 0x80 | (code & 0x3f) : code));
}

// Undoes \uXXXX, and the backslash that makes the next byte literal.
static void out_unescaped(struct out *out, struct str text)
{
    for (size_t backslash; (backslash = str_find_byte(text, '\\')) < text.size - 1;) {
        out_str(out, str_take(text, backslash));
        text = str_drop(text, backslash + 1);
        struct str digits = str_take(str_drop(text, 1), 4);
        uint64_t code;
        bool is_code = text.at[0] == 'u' && digits.size == 4 && scan_hex_digits(&digits, &code) && !digits.size;
        if (is_code)
            out_utf8(out, code);
        else
            out_byte(out, text.at[0]);
        text = str_drop(text, is_code ? strlen("uXXXX") : 1);
    }
    out_str(out, text);
}

// A function's name ends at a blank outside <...>.
static struct str scan_function_name(struct str *text)
{
    size_t size = 0;
    for (size_t depth = 0; size < text->size && (depth || !is_blank(text->at[size])); size++) {
        depth += text->at[size] == '<';
        depth -= text->at[size] == '>' && depth;
        size += text->at[size] == '\\';
    }
    if (size >= text->size)
        return scan_word(text); // a < that is never closed, as in operator<
    struct str name = str_take(*text, size);
    *text = str_drop(*text, size);
    return name;
}

// The debugger extension writes symbol+0x12_0x7f001234.
static struct str without_offset(struct str name)
{
    size_t plus = str_find_last_byte(name, '+');
    struct str rest = str_drop(name, plus);
    uint64_t number;
    bool has_offset = str_strip_prefix(&rest, "+0x") && scan_hex_digits(&rest, &number) &&
                      str_strip_prefix(&rest, "_") && parse_hex(rest, &number);
    return has_offset && plus ? str_take(name, plus) : name;
}

uint32_t clr_function_site(struct clr_names *names, struct profile *profile, struct str text)
{
    struct out *key = &names->scratch;
    key->size = 0;
    out_unescaped(key, without_offset(scan_function_name(&text)));
    size_t name_size = key->size;
    out_byte(key, ' ');
    out_str(key, str_trim(str_take(text, str_find_byte(text, ')') + 1)));
    uint32_t index = interner_add(&names->functions, out_text(key));
    if (index == names->sites.count) {
        struct site site = {.name = profile_string(profile, str_take(out_text(key), name_size))};
        vec_push(&names->sites, profile_new_site(profile, site));
    }
    return names->sites.at[index];
}

uint32_t clr_type_site(struct clr_names *names, struct profile *profile, struct str text)
{
    names->scratch.size = 0;
    out_unescaped(&names->scratch, text.size ? text : STR("[unnamed type]"));
    return profile_site(profile,
                        (struct site){.name = profile_string(profile, out_text(&names->scratch)), .kind = SITE_TYPE});
}

void clr_names_finish(struct clr_names *names, struct profile *profile)
{
    AUTO_FREE uint32_t *uses = NEW(uint32_t, profile->strings.keys.count);
    vec_each (site, &names->sites)
        uses[profile->sites.at[*site].name]++;
    for (size_t i = 0; i < names->sites.count; i++) {
        struct site *site = &profile->sites.at[names->sites.at[i]];
        if (uses[site->name] > 1)
            site->name = profile_string(profile, names->functions.keys.at[i]);
    }
    interner_free(&names->functions);
    vec_free(&names->sites);
    out_free(&names->scratch);
}
