#include "writers/diff_sheet.h"

#include "base/json.h"
#include "base/sort.h"
#include "writers/view_sheet.h"

// A null diff stands for bytes.
static struct cell exact_cell(const struct diff *diff, int64_t value)
{
    return cell_amount(value, diff ? diff->divisor : 1);
}

static struct cell shown_cell(const struct diff *diff, int64_t value)
{
    if (!diff || !diff->metric)
        return cell_amount(value, 1);
    return metric_cell(&(struct metric){.seconds = diff->metric->seconds, .divisor = diff->divisor}, value);
}

static enum style verdict_style(enum verdict verdict)
{
    return verdict == VERDICT_MORE ? STYLE_RED : verdict == VERDICT_LESS ? STYLE_GREEN : STYLE_DIM;
}

static struct cell change_cell(const struct diff *diff, struct change change)
{
    struct cell cell = shown_cell(diff, change.old == ABSENT ? ABSENT : change.new - change.old);
    cell.kind = cell.kind == CELL_SECONDS ? CELL_SECONDS_CHANGE : cell.kind ? CELL_CHANGE : CELL_ABSENT;
    cell.style = verdict_style(change.verdict);
    return cell;
}

static struct cell share_cell(struct change change)
{
    return change.old == ABSENT ? (struct cell){} : cell_ratio(CELL_SHARE_CHANGE, change.new - change.old, change.old);
}

static struct cell verdict_cell(const struct diff *diff, enum verdict verdict)
{
    struct cell cell = cell_text(str_of(verdict_name(diff, verdict)));
    cell.style = verdict_style(verdict);
    return cell;
}

void diff_describe(const struct diff *diff, struct sheet *sheet)
{
    struct change whole = diff->whole;
    struct str metric = diff->metric ? diff->metric->name : STR("bytes"),
               unit = diff->metric && diff->metric->seconds > 0 ? STR("") : metric;
    sheet_heading(sheet, "%s to %s%s%.*s: %s (%s), %s", cell_words(shown_cell(diff, whole.old)).text,
                  cell_words(shown_cell(diff, whole.new)).text, unit.size ? " " : "", STR_ARG(unit),
                  cell_words(change_cell(diff, whole)).text,
                  whole.old ? cell_words(share_cell(whole)).text : "from nothing", verdict_name(diff, whole.verdict));
    if (diff->run_counts[0] + diff->run_counts[1] > 2)
        sheet_heading(sheet, "Figures are means of %zu old and %zu new runs.", diff->run_counts[0],
                      diff->run_counts[1]);
    json_string(sheet_member(sheet, "metric"), metric);
    const struct {
        const char *key;
        int64_t value;
    } totals[] = {{"total", whole.new}, {"old", whole.old}, {"new", whole.new}, {"change", whole.new - whole.old}};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        out_fixed(sheet_member(sheet, totals[i].key), totals[i].value, diff->divisor);
    json_string(sheet_member(sheet, "verdict"), str_of(verdict_name(diff, whole.verdict)));
    if (diff->totals_are_estimates) {
        out_cstr(sheet_member(sheet, "estimated"), "[\"total\"]");
        sheet_note(sheet, "Totals are estimates from call arcs.");
    }
    if (diff->rule) {
        out_printf(sheet_member(sheet, "runs"), "[%zu, %zu]", diff->run_counts[0], diff->run_counts[1]);
        json_string(sheet_member(sheet, "rule"), str_of(diff->rule));
        sheet_note(sheet, "%s", diff->rule);
    }
    if (diff->doubt) {
        json_string(sheet_member(sheet, "doubt"), str_of(diff->doubt));
        sheet_note(sheet, "Some verdicts are unknown. %s", diff->doubt);
    }
}

struct diff_rows {
    const struct diff *diff;
    VEC(struct keyed) shown;
};

enum {
    NAME,
    SYMBOL,
    OLD,
    NEW_VALUE,
    CHANGE,
    OLD_SHOWN,
    NEW_SHOWN,
    CHANGE_SHOWN,
    SHARE,
    VERDICT,
    OLD_TOTAL,
    NEW_TOTAL,
    OLD_TOTAL_SHOWN,
    NEW_TOTAL_SHOWN,
    TOTAL_CHANGE,
    TOTAL_VERDICT,
    STATUS
};

static void fill_row(const void *context, size_t place, struct cell *cells)
{
    const struct diff_rows *rows = context;
    const struct diff *diff = rows->diff;
    const struct diff_row *row = &diff->rows.at[rows->shown.at[place].index];
    cells[NAME] = cell_text(row->name);
    cells[SYMBOL] = cell_text(row->symbol);
    cells[OLD] = exact_cell(diff, row->self.old);
    cells[NEW_VALUE] = exact_cell(diff, row->self.new);
    cells[CHANGE] = exact_cell(diff, row->self.new - row->self.old);
    cells[OLD_SHOWN] = shown_cell(diff, row->self.old);
    cells[NEW_SHOWN] = shown_cell(diff, row->self.new);
    cells[CHANGE_SHOWN] = change_cell(diff, row->self);
    cells[SHARE] = !row->in_old ? cell_text(STR("new")) : !row->in_new ? cell_text(STR("gone")) : share_cell(row->self);
    cells[VERDICT] = verdict_cell(diff, row->self.verdict);
    cells[OLD_TOTAL] = exact_cell(diff, row->total.old);
    cells[NEW_TOTAL] = exact_cell(diff, row->total.new);
    cells[OLD_TOTAL_SHOWN] = shown_cell(diff, row->total.old);
    cells[NEW_TOTAL_SHOWN] = shown_cell(diff, row->total.new);
    cells[TOTAL_CHANGE] = change_cell(diff, row->total);
    cells[TOTAL_VERDICT] = verdict_cell(diff, row->total.verdict);
    cells[STATUS] = cell_text(!row->in_old ? STR("new") : !row->in_new ? STR("gone") : STR("both"));
}

// The order in which people see the rows.
enum interest { INTEREST_SELF, INTEREST_TOTAL, INTEREST_NOISE, INTEREST_NONE };

static enum interest interest_of(const struct diff_row *row)
{
    if (row->self.verdict || row->total.verdict)
        return row->self.verdict ? INTEREST_SELF : INTEREST_TOTAL;
    return row->self.old != row->self.new || row->total.old != row->total.new ? INTEREST_NOISE : INTEREST_NONE;
}

void diff_write(const struct diff *diff, struct sheet *sheet, size_t most_rows, enum format format,
                const struct messages *messages, struct out *out)
{
    struct diff_rows rows = {diff};
    bool for_people = format_is_for_people(format);
    vec_each (row, &diff->rows)
        if (!for_people || interest_of(row) != INTEREST_NONE)
            vec_push(&rows.shown, (struct keyed){for_people ? interest_of(row) : 0, row - diff->rows.at});
    sort_keyed(rows.shown.at, rows.shown.count);
    if (rows.shown.count < diff->rows.count)
        sheet_note(sheet, "Unchanged rows: %s.",
                   cell_words(cell_unsigned(CELL_COUNT, diff->rows.count - rows.shown.count)).text);
    struct table table = {.columns = {[NAME] = {"name", "Name", COLUMN_NAME},
                                      [SYMBOL] = {"symbol"},
                                      [OLD] = {"old"},
                                      [NEW_VALUE] = {"new"},
                                      [CHANGE] = {"change"},
                                      [OLD_SHOWN] = {nullptr, diff->has_totals ? "Old self" : "Old"},
                                      [NEW_SHOWN] = {nullptr, diff->has_totals ? "New self" : "New"},
                                      [CHANGE_SHOWN] = {nullptr, "Change"},
                                      [SHARE] = {nullptr, "%"},
                                      [VERDICT] = {"verdict", "Verdict", COLUMN_LEFT},
                                      [STATUS] = {"status"}},
                          .row_count = rows.shown.count,
                          .fill = fill_row,
                          .context = &rows};
    if (diff->has_totals) {
        table.columns[OLD_TOTAL].key = "old_total";
        table.columns[NEW_TOTAL].key = "new_total";
        table.columns[OLD_TOTAL_SHOWN].title = "Old total";
        table.columns[NEW_TOTAL_SHOWN].title = format == FORMAT_MARKDOWN ? "New total" : nullptr;
        table.columns[TOTAL_CHANGE].title = "Change";
        table.columns[TOTAL_VERDICT] = (struct column){"total_verdict", "Verdict", COLUMN_LEFT};
    }
    sheet_limit(sheet, &table, most_rows);
    sheet_write(sheet, &table, format, messages, out);
    vec_free(&rows.shown);
}

struct finding_rows {
    const struct findings *findings;
    const struct diff *diff;
};

enum {
    FINDING_NAME,
    RESULT,
    FIGURE,
    FINDING_OLD,
    FINDING_NEW,
    FINDING_OLD_SHOWN,
    FINDING_NEW_SHOWN,
    FINDING_CHANGE,
    FINDING_SHARE,
    FULLNESS,
    LIMIT
};

static void fill_finding(const void *context, size_t index, struct cell *cells)
{
    const struct finding_rows *rows = context;
    const struct finding *finding = &rows->findings->list.at[index];
    const struct diff *diff = finding->is_cost ? rows->diff : nullptr;
    cells[FINDING_NAME] = cell_text(finding->name);
    cells[RESULT] = cell_text(finding->is_over ? STR("over") : STR("ok"));
    cells[RESULT].style = finding->is_over ? STYLE_RED : STYLE_GREEN;
    cells[FIGURE] = cell_text(str_of(finding->figure));
    cells[FINDING_OLD] = exact_cell(diff, finding->change.old);
    cells[FINDING_NEW] = exact_cell(diff, finding->change.new);
    cells[FINDING_OLD_SHOWN] = shown_cell(diff, finding->change.old);
    cells[FINDING_NEW_SHOWN] = shown_cell(diff, finding->change.new);
    cells[FINDING_CHANGE] = change_cell(diff, finding->change);
    cells[FINDING_SHARE] = share_cell(finding->change);
    cells[FULLNESS] = cell_ratio(CELL_SHARE, finding->change.new, finding->capacity);
    cells[LIMIT] = cell_text(str_of(finding->limit));
}

void findings_write(const struct findings *findings, const struct diff *diff, enum format format,
                    const struct messages *messages, struct out *out)
{
    SCOPED(sheet_deinit) struct sheet sheet = {};
    if (findings->over)
        sheet_heading(&sheet, "Failed: %zu figure%s over the limit", findings->over,
                      findings->over == 1 ? " is" : "s are");
    else
        sheet_heading(&sheet, "Passed: every figure is within its limit");
    out_cstr(sheet_member(&sheet, "passed"), findings->over ? "false" : "true");
    if (diff)
        sheet_note(&sheet, "A slowdown counts if it passes the limit and has a verdict. %s", diff->rule);
    struct finding_rows rows = {findings, diff};
    struct table table = {.columns = {{"name", "Name", COLUMN_NAME},
                                      {"result", "Result", COLUMN_LEFT},
                                      {"figure", "Figure", COLUMN_LEFT},
                                      {"old"},
                                      {"new"},
                                      {nullptr, "Old"},
                                      {nullptr, "New"},
                                      {nullptr, "Change"},
                                      {nullptr, "%"},
                                      {nullptr, "Full", COLUMN_SPARSE},
                                      {"limit", "Limit"}},
                          .row_count = findings->list.count,
                          .fill = fill_finding,
                          .context = &rows};
    sheet_write(&sheet, &table, format, messages, out);
}
