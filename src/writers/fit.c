// Shortening a name to fit a terminal.
#include "analysis/name_parts.h"
#include "writers/table.h"

// Writes the name with what lies more than `kept` levels deep in angle brackets replaced by an ellipsis.
static void fold_templates(struct str name, unsigned kept, struct out *out)
{
    unsigned depth = 0;
    out->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        int step = i ? name_angle_step(name, i) : 0;
        depth -= step < 0 && depth;
        if (depth <= kept)
            out_byte(out, name.at[i]);
        if (step > 0 && depth++ == kept)
            out_cstr(out, "…");
    }
}

// Moves an offset to the start of a character.
static size_t character_start(struct str text, size_t offset)
{
    while (offset < text.size && ((uint8_t)text.at[offset] & 0xc0) == 0x80)
        offset++;
    return offset;
}

void name_write_fitted(struct str name, size_t width, struct out *out)
{
    if (!width || safe_width(name) <= width) {
        out_safe(out, name);
        return;
    }
    SCOPED(out_free) struct out folded = {};
    for (unsigned kept = 3; kept-- > 0 && (!folded.size || safe_width(out_text(&folded)) > width);)
        fold_templates(name, kept, &folded);
    name = out_text(&folded);
    if (safe_width(name) > width && name.size > width) {
        size_t head = (width - 1) / 3, tail = width - 1 - head;
        out_safe(out, str_take(name, character_start(name, head)));
        out_cstr(out, "…");
        name = str_drop(name, character_start(name, name.size - tail));
    }
    out_safe(out, name);
}
