#include "readers/callgrind/events.h"

#include "base/bounds.h"
#include "base/scan.h"

#include <stdckdint.h>

void events_deinit(struct events *events)
{
    vec_free(&events->columns);
    vec_free(&events->definitions);
}

static struct error *too_many_events(void)
{
    return error_new(ERROR_LIMIT, "more than %d event types", LIMIT_METRICS);
}

// Valgrind's simulation is exact. Other writers of the format mostly hold times.
static enum basis basis_of(struct str name)
{
    AUTO_FREE char *word = memory_printf(" %.*s ", STR_ARG(name));
    return strstr(" Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw I2mr D2mr D2mw ILdmr DLdmr DLdmw Bc Bcm Bi Bim Ge sysCount "
                  "AcCost1 SpLoss1 AcCost2 SpLoss2 Instructions ",
                  word)
               ? BASIS_COUNTED
               : BASIS_TIMED;
}

struct error *events_list(struct events *events, struct str names)
{
    events->columns.count = 0;
    for (struct str name; (name = scan_word(&names)).size;) {
        struct metric model = {name, name, .basis = basis_of(name)};
        vec_push(&events->columns, profile_metric(events->profile, model));
        if (MAX(events->columns.count, events->profile->metrics.count) > LIMIT_METRICS)
            return too_many_events();
    }
    return events->columns.count ? nullptr : error_new(ERROR_MALFORMED, "the events: line names no event");
}

struct error *events_define(struct events *events, struct str definition)
{
    struct str long_name = arena_copy(&events->profile->arena, definition);
    struct str formula = scan_until(&long_name, ':'), name = str_trim(scan_until(&formula, '='));
    vec_each (known, &events->definitions)
        if (str_equal(known->name, name))
            return nullptr;
    vec_push(&events->definitions, (struct event_definition){name, str_trim(formula), str_trim(long_name)});
    return events->definitions.count > LIMIT_METRICS ? too_many_events() : nullptr;
}

static uint32_t find_metric(const struct profile *profile, struct str name)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (str_equal(profile->metrics.at[i].name, name))
            return i;
    return NONE;
}

static void add_multiple(struct profile *profile, uint32_t sum, uint32_t term, uint64_t factor)
{
    struct metric *to = &profile->metrics.at[sum];
    const struct metric *from = &profile->metrics.at[term];
    for (size_t i = 0; i < from->self.count; i++)
        *vec_slot(&to->self, i) += from->self.at[i] * (int64_t)factor;
    for (size_t i = 0; i < from->arc_cost.count; i++)
        *vec_slot(&to->arc_cost, i) += from->arc_cost.at[i] * (int64_t)factor;
    uint64_t magnitude;
    bool overflows = ckd_mul(&magnitude, from->magnitude, factor);
    to->magnitude = overflows ? UINT64_MAX : range_end(to->magnitude, magnitude);
    to->basis = MIN(to->basis, from->basis);
}

static void derive(struct profile *profile, const struct event_definition *definition)
{
    uint64_t factors[LIMIT_METRICS] = {};
    for (struct str rest = definition->formula; rest.size;) {
        struct str term = str_trim(scan_until(&rest, '+'));
        uint64_t factor = 1;
        scan_decimal(&term, &factor);
        scan_blanks(&term);
        str_strip_prefix(&term, "*");
        uint32_t metric = find_metric(profile, str_trim(term));
        if (metric == NONE)
            return;
        factors[metric] = range_end(factors[metric], factor);
    }
    uint32_t sum = profile_metric(profile, (struct metric){definition->name, .basis = BASIS_COUNTED});
    for (uint32_t term = 0; term < sum; term++)
        if (factors[term])
            add_multiple(profile, sum, term, factors[term]);
}

void events_derive(const struct events *events)
{
    struct profile *profile = events->profile;
    vec_each (definition, &events->definitions) {
        if (definition->formula.size && find_metric(profile, definition->name) == NONE &&
            profile->metrics.count < LIMIT_METRICS)
            derive(profile, definition);
        uint32_t metric = find_metric(profile, definition->name);
        if (metric != NONE && definition->long_name.size)
            profile->metrics.at[metric].unit = definition->long_name;
    }
}
