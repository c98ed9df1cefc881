#include "symbols/identity.h"

#include "base/scan.h"

struct identity identity_from_bytes(enum identity_kind kind, struct str bytes)
{
    struct identity identity = {.kind = kind, .size = MIN(bytes.size, sizeof identity.bytes)};
    uint8_t any = 0;
    for (size_t i = 0; i < identity.size; i++)
        any |= identity.bytes[i] = (uint8_t)bytes.at[i];
    return any ? identity : (struct identity){};
}

struct identity identity_from_hex(enum identity_kind kind, struct str hex)
{
    char bytes[sizeof(struct identity)];
    size_t size = 0;
    for (uint64_t value; hex.size && size < sizeof bytes; hex = str_drop(hex, 2)) {
        str_strip_prefix(&hex, "-");
        if (hex.size < 2 || !parse_hex(str_take(hex, 2), &value))
            return (struct identity){};
        bytes[size++] = (char)value;
    }
    return identity_from_bytes(kind, (struct str){bytes, size});
}

struct identity_text identity_text(const struct identity *identity)
{
    struct identity_text text = {};
    for (size_t i = 0; i < 2 * (size_t)identity->size; i++)
        text.hex[i] = "0123456789abcdef"[identity->bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return text;
}

const char *identity_kind_name(const struct identity *identity)
{
    static const char *const names[] = {"identity", "build ID", "UUID", "PDB GUID and age"};
    return names[identity->kind];
}

enum match identity_match(const struct identity *a, const struct identity *b)
{
    size_t size = MIN(a->size, b->size);
    if (size < 4 || a->kind != b->kind)
        return MATCH_MAYBE;
    return memcmp(a->bytes, b->bytes, size) == 0 ? MATCH_YES : MATCH_NO;
}
