#include "analysis/gate.h"

#include "base/pattern.h"
#include "base/scan.h"

enum { LEAST_SAMPLES = 100, LEAST_FUNCTION_SAMPLES = 30 };

// Unless it was asked for by name, a function must add this share of the old total to count.
constexpr double least_share = 0.01;

struct error *limit_parse(const char *option, const char *text, struct limit *limit)
{
    static const struct {
        const char *suffix;
        double scale;
    } units[] = {{"%", 0.01},   {"", 1},        {"B", 1},        {"K", 1024},     {"KB", 1024},
                 {"KiB", 1024}, {"M", 1 << 20}, {"MB", 1 << 20}, {"MiB", 1 << 20}};
    const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
    *limit = (struct limit){text, equals ? str_between(text, equals) : STR("")};
    char *end;
    double value = strtod(number, &end);
    for (size_t i = 0; (is_digit(*number) || *number == '.') && end > number && i < COUNT_OF(units); i++) {
        if (str_equal_ignoring_case(str_trim(str_of(end)), str_of(units[i].suffix))) {
            limit->amount = value * units[i].scale;
            limit->is_share = i == 0;
            return nullptr;
        }
    }
    return error_hint(error_new(ERROR_USAGE, "%s cannot be '%s'", option, text),
                      "write a percentage such as 10%%, or bytes such as 512 or 2K");
}

// The slack allows for the rounding of a percentage, so that exactly the limit passes.
static bool exceeds(double value, const struct limit *limit, double whole)
{
    return value > (limit->is_share ? limit->amount * whole * (1 + 1e-12) : limit->amount);
}

static void add_finding(struct findings *findings, struct finding finding)
{
    findings->over += finding.is_over;
    vec_push(&findings->list, finding);
}

static bool is_over(struct change change, enum verdict verdict, const struct limit *limit, double least)
{
    double growth = (double)change.new - (double)change.old;
    return change.verdict == verdict && exceeds(growth, limit, (double)change.old) && growth >= least;
}

static struct error *check_amount(const struct diff *diff)
{
    for (unsigned side = 0; side < 2; side++) {
        const char *name = side ? "new" : "old";
        if (!(side ? diff->whole.new : diff->whole.old))
            return error_hint(error_new(ERROR_MALFORMED, "the %s side has no cost to compare", name),
                              "check that the program ran, and the filters");
        if (diff->metric->basis == BASIS_SAMPLED && diff->sample_counts[side] < LEAST_SAMPLES)
            return error_hint(error_new(ERROR_MALFORMED,
                                        "the %s side has only %.0f samples, too few to tell; it needs %d", name,
                                        diff->sample_counts[side], LEAST_SAMPLES),
                              "record for longer or at a higher rate, or add runs");
    }
    return nullptr;
}

struct error *gate_slowdown(const struct diff *diff, const struct limit *limit, const char *functions,
                            struct findings *findings)
{
    TRY(check_amount(diff));
    SCOPED(pattern_deinit) struct pattern pattern = {};
    TRY(pattern_init(&pattern, "--function", functions));
    if (!functions)
        add_finding(findings, (struct finding){STR("[all]"), "total", diff->whole, limit->text, true,
                                               is_over(diff->whole, VERDICT_MORE, limit, 0)});
    double least = functions ? 0 : least_share * (double)diff->whole.old, samples = 0;
    bool in_sides[2] = {false}, is_in_doubt = false;
    vec_each (row, &diff->rows) {
        if (functions && !pattern_matches(&pattern, row->name))
            continue;
        bool by_self = is_over(row->self, VERDICT_MORE, limit, least),
             by_total = diff->has_totals && is_over(row->total, VERDICT_MORE, limit, least);
        bool shows_total = diff->has_totals && !by_self;
        struct change widest = diff->has_totals ? row->total : row->self;
        if (functions || by_self || by_total)
            add_finding(findings,
                        (struct finding){row->name, shows_total ? "total" : "self",
                                         shows_total ? row->total : row->self, limit->text, true, by_self || by_total});
        samples += diff->sample_counts[0] * (double)widest.old / (double)diff->whole.old +
                   diff->sample_counts[1] * (double)widest.new / (double)diff->whole.new;
        is_in_doubt |=
            is_over(row->self, VERDICT_UNKNOWN, limit, least) || is_over(row->total, VERDICT_UNKNOWN, limit, least);
        in_sides[0] |= row->in_old;
        in_sides[1] |= row->in_new;
    }
    if (is_in_doubt && !findings->over)
        return error_hint(error_new(ERROR_MISMATCH, "cannot tell whether a function got slower"), "%s", diff->doubt);
    if (functions && !findings->over && !(in_sides[0] && in_sides[1]))
        return error_hint(
            error_new(ERROR_USAGE, "--function '%s' matches no function of the %s side", functions,
                      in_sides[0] ? "new" : "old"),
            "`hotsym diff -n 0` lists the names; it may have been renamed or inlined, or its symbols may be missing");
    if (functions && !findings->over && diff->metric->basis == BASIS_SAMPLED && samples < LEAST_FUNCTION_SAMPLES)
        return error_hint(error_new(ERROR_MALFORMED,
                                    "--function '%s' has only %.0f samples, too few to tell; it needs %d", functions,
                                    samples, LEAST_FUNCTION_SAMPLES),
                          "record for longer or at a higher rate, or add runs");
    return nullptr;
}

static struct error *find_region(const struct sizes *sizes, struct str name, const struct region_use **found)
{
    struct str names = STR("");
    SCOPED(arena_free) struct arena arena = {};
    *found = nullptr;
    vec_each (use, &sizes->regions.list) {
        if (str_equal(use->region->name, name) || (!*found && str_equal_ignoring_case(use->region->name, name)))
            *found = use;
        names = arena_printf(&arena, "%.*s%s%.*s", STR_ARG(names), names.size ? ", " : "", STR_ARG(use->region->name));
    }
    if (*found)
        return nullptr;
    struct error *error = error_new(ERROR_USAGE, "%s lists no memory region%s%.*s", sizes->source->module->path,
                                    name.size ? " " : "", STR_ARG(name));
    return names.size ? error_hint(error, "it has %.*s", STR_ARG(names))
                      : error_hint(error, "pass the map from GNU ld (with MEMORY in its script), IAR, Keil or TI");
}

struct error *gate_growth(const struct sizes *old, const struct sizes *new, const struct limit *limit,
                          struct findings *findings)
{
    if (!old->total || !new->total)
        return error_new(ERROR_MALFORMED, "%s describes no bytes", (old->total ? new : old)->source->module->path);
    struct finding finding = {STR("[all]"), "size", {old->total, new->total}, limit->text};
    if (limit->region.size) {
        const struct region_use *before, *after;
        TRY(find_region(old, limit->region, &before));
        TRY(find_region(new, limit->region, &after));
        finding =
            (struct finding){after->region->name, "used", {(int64_t)before->used, (int64_t)after->used}, limit->text};
    }
    finding.is_over =
        exceeds((double)finding.change.new - (double)finding.change.old, limit, (double)finding.change.old);
    add_finding(findings, finding);
    return nullptr;
}

struct error *gate_use(const struct sizes *old, const struct sizes *new, const struct limit *limit,
                       struct findings *findings)
{
    const struct region_use *wanted = nullptr;
    if (limit->region.size || !new->regions.list.count)
        TRY(find_region(new, limit->region, &wanted));
    if (!new->total)
        return error_new(ERROR_MALFORMED, "%s describes no bytes", new->source->module->path);
    size_t earlier = findings->list.count;
    vec_each (use, &new->regions.list) {
        if ((wanted && use != wanted) || (limit->is_share && !region_has_limit(use->region)))
            continue;
        const struct region_use *before = nullptr;
        if (old)
            error_free(find_region(old, use->region->name, &before));
        add_finding(findings, (struct finding){use->region->name,
                                               "used",
                                               {before ? (int64_t)before->used : ABSENT, (int64_t)use->used},
                                               limit->text,
                                               .is_over = exceeds((double)use->used, limit, (double)use->region->size),
                                               .capacity = region_has_limit(use->region)
                                                               ? (int64_t)MIN(use->region->size, INT64_MAX)
                                                               : 0});
    }
    if (findings->list.count > earlier)
        return nullptr;
    return error_hint(
        error_new(ERROR_USAGE, "%s states no capacity to take %s of", new->source->module->path, limit->text),
        "give the limit in bytes");
}
