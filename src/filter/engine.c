#include "filter/engine.h"

#include "filter/spellings/spellings.h"

enum { HALF_DIGITS = 8, MOST_DIGITS = 16, MOST_FORESEEN = 256, MOST_CACHED_SYMBOLS = 1 << 15 };

static void add_neighbours(uint32_t *table, const char *bytes, uint32_t bit)
{
    for (int byte = 0; byte < 256; byte++)
        if (bytes ? byte && strchr(bytes, byte) : !is_identifier((char)byte))
            table[byte] |= bit;
}

static void add_pairs(struct sieve *sieve, const char *pairs)
{
    for (; pairs && *pairs; pairs += 2)
        sieve_add_pair(sieve, pairs);
}

static void make_sieve(struct engine *engine)
{
    const struct recogniser *only = engine->sieved_for = engine->log.only;
    engine->sieve = (struct sieve){.wants_runs = !only};
    add_pairs(&engine->sieve, only ? only->mark : "0x");
    for (size_t i = 0; !only && engine->rows[i]; i++)
        add_pairs(&engine->sieve, engine->rows[i]->mark);
}

struct error *engine_create(struct catalog *catalog, const struct filter_options *options, struct out *out,
                            struct engine **result)
{
    struct engine *engine = *result = NEW(struct engine, 1);
    engine->log = (struct log){options, .out = out};
    engine->log.only = options->scope == FILTER_DOLPHIN ? &dolphin_block
                       : options->scope == FILTER_CLR   ? &clr_record
                                                        : nullptr;
    target_init(&engine->log.target, catalog, !options->only_given_symbols);
    for (size_t i = 0; (engine->rows[i] = recogniser_at(i)); i++) {
        const struct recogniser *row = engine->rows[i];
        uint32_t bit = UINT32_C(1) << i;
        for (unsigned form = 0; form < ANY_NUMBER; form++)
            engine->by_form[form] |= row->forms & form ? bit : 0;
        add_neighbours(engine->by_before, row->before, bit);
        add_neighbours(engine->by_after, row->after, bit);
        for (int byte = 0; byte < 256; byte++)
            engine->by_earlier[byte] |= !row->earlier || strchr(row->earlier, byte) ? bit : 0;
        engine->only_for_code |= row->is_only_for_code ? bit : 0;
        if (row->mark)
            engine->by_mark[(uint8_t)row->mark[1]] = row;
    }
    make_sieve(engine);
    return patterns_init(&engine->patterns, options);
}

void engine_destroy_at(struct engine **engine)
{
    if (!*engine)
        return;
    struct log *log = &(*engine)->log;
    patterns_deinit(&(*engine)->patterns);
    target_deinit(&log->target);
    spots_deinit(&log->spots);
    vec_free(&log->memory.apple_images);
    vec_free(&log->memory.markup_modules);
    numbering_free(&log->memory.hopeless);
    out_free(&log->scratch);
    error_free(log->error);
    free(*engine);
}

static inline bool read_number(struct cue *cue, struct str rest)
{
    bool is_prefixed = rest.at[1] == 'x';
    struct str digits = str_take(str_drop(rest, is_prefixed ? 2 : 0), MOST_DIGITS + 1), after = digits;
    uint64_t value, low;
    if (!scan_hex_digits(&after, &value))
        return false;
    size_t count = digits.size - after.size;
    const char *end = digits.at + count;
    if (count == HALF_DIGITS && after.size > HALF_DIGITS && after.at[0] == '`' &&
        eight_hex_digits(eight_bytes(after.at + 1), &low)) {
        value = value << 32 | low;
        count = MOST_DIGITS;
        end = str_end(after);
    }
    cue->token = str_between(rest.at, end);
    cue->value = value;
    cue->digits = count;
    cue->form = is_prefixed ? PREFIXED : count == HALF_DIGITS || count == MOST_DIGITS ? FULL_WIDTH : LONG_RUN;
    return count <= MOST_DIGITS;
}

static inline uint32_t rows_for_number(const struct engine *engine, const struct cue *cue)
{
    struct str text = engine->log.text, before = str_between(text.at, cue->token.at);
    struct str after = str_drop(text, before.size + cue->token.size);
    if (before.size && (before.at[before.size - 1] == 'm' || before.at[before.size - 1] == 'K'))
        before = without_end_colors(before);
    for (size_t note; str_starts(after, " [") && (note = note_length(after));) // as the first run saw it
        after = str_drop(after, note);
    for (size_t color; after.size && after.at[0] == '\33' && (color = color_length(after));)
        after = str_drop(after, color);
    return engine->by_form[cue->form] & engine->by_before[before.size ? (uint8_t)before.at[before.size - 1] : '\n'] &
           engine->by_after[after.size ? (uint8_t)after.at[0] : '\n'];
}

static inline bool offer(struct cue *cue, const struct recogniser *row)
{
    if (row->glance && !row->glance(cue))
        return false;
    if (cue->log->is_helper && !row->is_stateless)
        return cue_leave_to_leader(cue);
    cue->recogniser = row;
    if (!row->needs_no_line && !cue->before.at)
        cue_find_line(cue);
    return row->read(cue);
}

// No mark ends with a digit or an x, as the start of a number does.
static inline const struct recogniser *row_for_mark(const struct engine *engine, const char *at)
{
    return engine->by_mark[(uint8_t)at[1]];
}

static inline void take_cue(struct engine *engine, const char *at)
{
    struct log *log = &engine->log;
    struct cue cue = {log, .token = {at, 2}};
    const struct recogniser *marked = log->only ? log->only : row_for_mark(engine, at);
    uint32_t rows = 0;
    if (marked)
        offer(&cue, marked);
    else if (read_number(&cue, str_between(at, str_end(log->text))))
        rows = rows_for_number(engine, &cue);
    while (rows && !offer(&cue, engine->rows[__builtin_ctz(rows)]))
        rows &= rows - 1;
    if (log->wanted)
        log->resume = at;
    else if (cue.digits == MOST_DIGITS) // the half after a backtick is no cue
        log->resume = MAX(log->resume, at + cue.token.size);
}

// Time stamps and ids are in every line of some logs. This tells, without reading the value, that a run of digits has
// too many for any known code, and that no row has another use for it.
static inline bool is_idle_run(const struct engine *engine, const char *at, unsigned most_code_digits)
{
    struct str text = engine->log.text;
    if (at - text.at < 2 || text.at + text.size - at <= MOST_DIGITS + 1 || !is_hex_digit(at[1]) || at[0] == '0')
        return false;
    uint64_t rest = eight_bytes(at + HALF_DIGITS);
    uint64_t digits = bytes_between(rest, '0', '9') | bytes_between(rest | EIGHT_TIMES(0x20), 'a', 'f');
    size_t count = HALF_DIGITS + zero_bytes_before(digits ^ EIGHT_TIMES(0x80));
    if (count <= MAX(most_code_digits, HALF_DIGITS) || count == MOST_DIGITS)
        return false;
    uint32_t rows = engine->by_form[LONG_RUN] & ~engine->only_for_code;
    bool has_color = at[-1] == 'm' || at[-1] == 'K' || at[count] == '\33' || at[count + 1] == '[';
    return !has_color && !(rows & engine->by_earlier[(uint8_t)at[-2]] & engine->by_before[(uint8_t)at[-1]] &
                           engine->by_after[(uint8_t)at[count]]);
}

static inline unsigned count_code_digits(const struct log *log)
{
    return log->strays ? MOST_DIGITS : (unsigned)(67 - __builtin_clzll(log->target.highest | 1)) / 4;
}

// Looking up a symbol in a large table mostly waits for memory, and many such waits can overlap.
static void prefetch_symbols(const struct engine *engine, const struct source *source, struct str text, size_t count)
{
    uint64_t addresses[MOST_FORESEEN];
    struct extent extents[MOST_FORESEEN];
    size_t known = 0;
    for (size_t i = 0; i < count && known < MOST_FORESEEN; i++) {
        struct str rest = str_drop(text, engine->offsets[i]);
        const struct recogniser *row = engine->log.only ? engine->log.only : row_for_mark(engine, rest.at);
        if (row && row->foresee && row->foresee(rest, &addresses[known]))
            addresses[known++] -= source->bias;
    }
    if (known)
        symtab_extents(&source->module->symtab, addresses, known, extents);
    for (size_t i = 0; i < known; i++) {
        if (extents[i].symbol) {
            __builtin_prefetch(extents[i].symbol->name_at);
            __builtin_prefetch(str_end(symbol_name(extents[i].symbol)));
        }
    }
}

static void take_slice(struct engine *engine, size_t size)
{
    struct log *log = &engine->log;
    const char *start = log->resume;
    if (log->only != engine->sieved_for)
        make_sieve(engine);
    size_t count = sieve_find(&engine->sieve, str_between(start, str_end(log->text)), size, engine->offsets);
    engine->cues += count;
    vec_each (source, &log->target.catalog->sources)
        if ((*source)->is_given && (*source)->module->symtab.symbols.count > MOST_CACHED_SYMBOLS)
            prefetch_symbols(engine, *source, str_between(start, str_end(log->text)), count);
    for (size_t i = 0; i < count; i++) {
        const char *at = start + engine->offsets[i];
        if (at < log->resume || is_idle_run(engine, at, count_code_digits(log)))
            continue;
        take_cue(engine, at);
        if (log->wanted)
            return;
        if (log->only != engine->sieved_for) {
            log->resume = MAX(log->resume, at + 1);
            return;
        }
    }
    log->resume = MAX(log->resume, start + size);
}

static void take_slices(struct engine *engine, const char *end)
{
    while (engine->log.resume < end && !engine->log.wanted)
        take_slice(engine, MIN((size_t)(end - engine->log.resume), SIEVE_BYTES));
}

static void start_stretch(struct log *log, const char *end)
{
    log->horizon = end + MIN((size_t)(str_end(log->text) - end), LIMIT_CONTEXT_BYTES);
    log->line_end = nullptr;
    log->wanted = 0;
}

void engine_take_cues(struct engine *engine, const char *end)
{
    start_stretch(&engine->log, end);
    take_slices(engine, end);
}

void engine_run(struct engine *engine, const char *end)
{
    struct log *log = &engine->log;
    start_stretch(log, end);
    while (log->resume < end && !log->wanted) {
        struct pattern_match match = patterns_find(&engine->patterns, log, log->resume, end);
        take_slices(engine, match.whole.at ? match.whole.at : end);
        if (match.whole.at && log->resume == match.whole.at && !log->wanted)
            pattern_match_note(log, &match);
    }
    const char *resume = log->resume;
    log_replace(log, (struct str){log->wanted ? log->line_start : resume, 0});
    log->resume = resume;
}

void engine_try(struct engine *engine, struct str text, const char *start)
{
    struct log *log = &engine->log;
    log->text = text;
    log->copied = log->resume = start;
    log->waited_until = UINT64_MAX;
    engine_run(engine, str_end(text));
}

// How much of `text` comes before `head`, or before an end that could still become it.
static size_t length_before(struct str text, const char *head)
{
    size_t found = str_find(text, head);
    for (size_t size = MIN(strlen(head), text.size); found == NOT_FOUND && size; size--)
        if (memcmp(str_end(text) - size, head, size) == 0)
            found = text.size - size;
    return found;
}

struct str engine_settled_part(struct engine *engine, struct str line)
{
    if (engine->patterns.list.count)
        return str_take(line, 0);
    struct str settled = str_take(line, SIEVE_BYTES);
    if (sieve_find(&engine->sieve, line, settled.size, engine->offsets))
        settled.size = engine->offsets[0];
    for (size_t i = 0; engine->rows[i]; i++)
        if (engine->rows[i]->replaces)
            settled = str_take(settled, length_before(line, engine->rows[i]->replaces));
    return settled;
}
