// Names, positions, costs and calls.
#include "readers/callgrind/parser.h"

static struct error *add_object(const struct callgrind_parser *parser, struct str path, uint32_t *index)
{
    struct profile *profile = parser->reading->profile;
    *index = profile_image(profile, path, (struct identity){}, SPACE_LINK);
    struct image *image = &profile->images.at[*index];
    // Nothing says which build ran, so a file that is merely found at the path must not name anything.
    image->is_bound = true;
    image->remedy = path.size ? STR("Valgrind found none; pass them with -e FILE")
                              : STR("Valgrind found no symbol there; build with -g and do not strip");
    return path.size ? catalog_match(parser->reading->catalog, &(struct wanted){path}, &image->source) : nullptr;
}

struct error *callgrind_begin_body(struct callgrind_parser *parser)
{
    parser->function.name = NONE;
    parser->callee = (struct function_key){NONE, NONE, NONE};
    return add_object(parser, STR(""), &parser->object);
}

// Gives an image for an object, else a string.
static struct error *read_name(struct callgrind_parser *parser, enum name_kind kind, struct str text, uint32_t *value)
{
    struct aliases *aliases = &parser->aliases[kind];
    struct str rest = text = str_trim(text);
    uint64_t id;
    bool has_id = str_strip_prefix(&rest, "(") && scan_number(&rest, &id) && str_strip_prefix(&rest, ")");
    if (has_id && !rest.size) {
        uint32_t index = numbering_find(&aliases->ids, id);
        if (index == NONE)
            return error_new(ERROR_MALFORMED, "the name (%" PRIu64 ") was never defined", id);
        *value = aliases->values.at[index];
        return nullptr;
    }
    struct str name = has_id ? str_trim(rest) : text;
    if (name.size > LIMIT_NAME_BYTES)
        return error_new(ERROR_LIMIT, "a name of more than %" PRIu32 " bytes", LIMIT_NAME_BYTES);
    name = str_is(name, "???") ? STR("") : name;
    if (kind == OBJECT_NAME)
        TRY(add_object(parser, name, value));
    else
        *value = profile_string(parser->reading->profile, name);
    if (has_id)
        *vec_slot(&aliases->values, numbering_add(&aliases->ids, id)) = *value;
    return nullptr;
}

// Valgrind calls a function that has no symbol by its address. Its levels and callers, after a ', are not told apart.
static struct site site_of_function(const struct profile *profile, struct function_key function)
{
    struct str name = profile_text(profile, function.name);
    uint64_t address;
    if (str_starts(name, "0x") && parse_hex(scan_until(&name, '\''), &address))
        return (struct site){address, function.object, .kind = SITE_ENTRY};
    return (struct site){.image = function.object, .name = function.name, .function_file = function.file};
}

static uint32_t current_site(struct callgrind_parser *parser)
{
    if (parser->site != NONE)
        return parser->site;
    struct site site = site_of_function(parser->reading->profile, parser->function);
    if (site.name && parser->reading->options->wants_addresses) {
        site.address = parser->address_column == NOT_FOUND ? 0 : parser->positions[parser->address_column];
        site.line = parser->line_column == NOT_FOUND ? 0 : (uint32_t)parser->positions[parser->line_column];
        site.file = parser->file;
    }
    return parser->site = profile_site(parser->reading->profile, site);
}

static void add_self(struct callgrind_parser *parser, uint32_t metric, int64_t cost)
{
    struct profile *profile = parser->reading->profile;
    if (parser->node == NONE)
        parser->node = profile_child(profile, parser->root, current_site(parser));
    profile_add(profile, metric, parser->node, cost);
}

// hotsym's own export hangs the calls that have no caller from a function "(root)".
static uint32_t add_arc(struct callgrind_parser *parser)
{
    struct profile *profile = parser->reading->profile;
    struct function_key callee = {parser->callee.object == NONE ? parser->object : parser->callee.object,
                                  parser->callee.file == NONE ? parser->file : parser->callee.file,
                                  parser->callee.name};
    bool has_caller = !str_is(profile_text(profile, parser->function.name), "(root)");
    struct arc arc = {has_caller ? current_site(parser) : NONE,
                      profile_site(profile, site_of_function(profile, callee))};
    uint32_t index = numbering_add(&parser->all->arcs, pair_key(arc.caller, arc.callee));
    if (index == profile->arcs.count)
        vec_push(&profile->arcs, arc);
    profile->arcs.at[index].calls += (int64_t)parser->call_count;
    parser->callee.object = parser->callee.file = NONE;
    parser->is_in_call = false;
    return index;
}

static inline bool scan_positions(struct callgrind_parser *parser, struct str *line)
{
    for (size_t i = 0; i < parser->position_count; i++) {
        char sign = line->size ? line->at[0] : '\0';
        uint64_t value = 0;
        *line = str_drop(*line, sign == '+' || sign == '-' || sign == '*');
        if ((sign != '*' && !scan_number(line, &value)) || !scan_separator(line))
            return false;
        parser->positions[i] = is_digit(sign) ? value : parser->positions[i] + (sign == '-' ? -value : value);
    }
    return true;
}

struct error *callgrind_read_costs(struct callgrind_parser *parser, struct str line)
{
    const vec_u32 *columns = &parser->all->events.columns;
    if (!columns->count || parser->function.name == NONE)
        return error_new(ERROR_MALFORMED, "costs before any %s line", columns->count ? "fn=" : "events:");
    if (!scan_positions(parser, &line))
        return error_new(ERROR_MALFORMED, "expected %zu position%s", parser->position_count,
                         PLURAL(parser->position_count));
    if (parser->reading->options->wants_addresses)
        parser->site = parser->node = NONE;
    uint32_t arc = parser->is_in_call ? add_arc(parser) : NONE;
    for (size_t i = 0; line.size; i++) {
        int64_t cost;
        if (!scan_cost(&line, &cost))
            return error_new(ERROR_MALFORMED, "cost %zu is not a whole number below 2^63", i + 1);
        if (!cost)
            continue;
        if (i >= columns->count)
            return error_new(ERROR_MALFORMED, "more costs than the %zu event%s", columns->count,
                             PLURAL(columns->count));
        if (arc != NONE)
            *vec_slot(&parser->reading->profile->metrics.at[columns->at[i]].arc_cost, arc) += cost;
        else
            add_self(parser, columns->at[i], cost);
        parser->part_cost += arc == NONE && !i ? cost : 0;
    }
    return nullptr;
}

// The target's position is not needed, and later positions are not relative to it.
static struct error *read_call(struct callgrind_parser *parser, struct str text)
{
    scan_blanks(&text);
    if (!scan_number(&text, &parser->call_count) || parser->call_count >> 61)
        return error_new(ERROR_MALFORMED, "calls= needs a count");
    if (parser->callee.name == NONE)
        return error_new(ERROR_MALFORMED, "calls= before any cfn= line");
    parser->is_in_call = true;
    return nullptr;
}

static struct error *read_function(struct callgrind_parser *parser, struct str text)
{
    parser->function = (struct function_key){parser->object, parser->function_file};
    parser->file = parser->function_file;
    parser->site = parser->node = NONE;
    return read_name(parser, FUNCTION_NAME, text, &parser->function.name);
}

struct error *callgrind_read_specification(struct callgrind_parser *parser, struct str line)
{
    struct str value = line, key = scan_until(&value, '=');
    uint32_t ignored; // the target of a jump can define a name for later
    if (str_is(key, "calls"))
        return read_call(parser, value);
    if (str_is(key, "cfn"))
        return read_name(parser, FUNCTION_NAME, value, &parser->callee.name);
    if (str_is(key, "cfi") || str_is(key, "cfl"))
        return read_name(parser, FILE_NAME, value, &parser->callee.file);
    if (str_is(key, "cob"))
        return read_name(parser, OBJECT_NAME, value, &parser->callee.object);
    if (str_is(key, "fi") || str_is(key, "fe"))
        return read_name(parser, FILE_NAME, value, &parser->file);
    if (str_is(key, "fn"))
        return read_function(parser, value);
    if (str_is(key, "ob"))
        return read_name(parser, OBJECT_NAME, value, &parser->object);
    if (str_is(key, "fl")) {
        TRY(read_name(parser, FILE_NAME, value, &parser->function_file));
        parser->file = parser->function_file;
        return nullptr;
    }
    if (str_is(key, "jfi"))
        return read_name(parser, FILE_NAME, value, &ignored);
    if (str_is(key, "jfn") || str_is(key, "frfn"))
        return read_name(parser, FUNCTION_NAME, value, &ignored);
    if (str_is(key, "jump") || str_is(key, "jcnd") || str_is(key, "rec") || !key.size) // Xdebug draws a line of "="
        return nullptr;
    return error_new(ERROR_MALFORMED, "not a line of the callgrind format");
}
