#include "writers/encode.h"

#include "base/memory.h"

#include <isa-l/igzip_lib.h>

// The entity for what `text` starts with, and the bytes that it replaces; or null.
static const char *entity_for(struct str text, size_t *length)
{
    *length = 1;
    switch (text.at[0]) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '\xef': // XML cannot hold U+FFFE and U+FFFF
        *length = 3;
        return str_starts(text, "\xef\xbf\xbe") || str_starts(text, "\xef\xbf\xbf") ? "&#xfffd;" : nullptr;
    default:
        return nullptr;
    }
}

void out_markup(struct out *out, struct str text)
{
    size_t start = 0, length;
    for (size_t i = 0; i < text.size; i++) {
        const char *entity = entity_for(str_drop(text, i), &length);
        if (entity) {
            out_safe(out, (struct str){text.at + start, i - start});
            out_cstr(out, entity);
            start = i + length;
        }
    }
    out_safe(out, str_drop(text, start));
}

void out_gzip(struct out *out, struct str bytes)
{
    enum { STEP_BYTES = 1 << 20 };
    AUTO_FREE struct isal_zstream *stream = NEW(struct isal_zstream, 1);
    AUTO_FREE uint8_t *tables = NEW(uint8_t, ISAL_DEF_LVL2_DEFAULT);
    isal_deflate_init(stream);
    stream->level = 2;
    stream->level_buf = tables;
    stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream->gzip_flag = IGZIP_GZIP;
    while (stream->internal_state.state != ZSTATE_END) {
        size_t offered = MIN(bytes.size, STEP_BYTES);
        stream->next_in = (uint8_t *)bytes.at;
        stream->avail_in = offered;
        stream->end_of_stream = offered == bytes.size;
        stream->next_out = (uint8_t *)out_reserve(out, STEP_BYTES);
        stream->avail_out = STEP_BYTES;
        isal_deflate(stream);
        out->size += STEP_BYTES - stream->avail_out;
        bytes = str_drop(bytes, offered - stream->avail_in);
    }
}

void out_base64(struct out *out, struct str bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size = (bytes.size + 2) / 3 * 4;
    char *to = out_reserve(out, size);
    for (; bytes.size; bytes = str_drop(bytes, 3)) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < bytes.size ? (uint8_t)bytes.at[i] : 0);
        for (size_t i = 0; i < 4; i++)
            *to++ = i <= bytes.size ? digits[group >> (18 - 6 * i) & 63] : '=';
    }
    out->size += size;
}
