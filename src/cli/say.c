// What goes to standard error: messages, errors and the progress bar.
#include "base/scan.h"
#include "cli/command.h"
#include "writers/table.h"

#include <time.h>
#include <unistd.h>

static void say(const char *label, enum style style, const char *text, const char *hint)
{
    SCOPED(out_free) struct out out = out_to_fd(STDERR_FILENO);
    out.color = isatty(STDERR_FILENO) && !str_of(getenv("NO_COLOR")).size && !str_is(str_of(getenv("TERM")), "dumb");
    out_style(&out, style);
    out_printf(&out, "hotsym: %s", label);
    out_style(&out, STYLE_PLAIN);
    out_safe(&out, str_of(text));
    for (struct str line, rest = str_of(hint); scan_line(&rest, &line);) {
        out_cstr(&out, "\n  ");
        out_safe(&out, line);
    }
    out_byte(&out, '\n');
    error_free(out_flush(&out));
}

int error_report(struct error *error)
{
    say("error: ", STYLE_RED, error->message, error->hint);
    error_free(error);
    return 2;
}

void run_say(struct run *run)
{
    run_progress(run, nullptr, 0, 0);
    for (; run->said < run->messages.list.count; run->said++) {
        const struct message *message = &run->messages.list.at[run->said];
        say(message->is_warning ? "warning: " : "", message->is_warning ? STYLE_YELLOW : STYLE_DIM, message->text,
            nullptr);
    }
}

// A null `name` erases the bar.
void run_progress(void *context, const char *name, uint64_t done, uint64_t size)
{
    const double first_delay = 0.5, interval = 0.1;
    struct run *run = context;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (run->progress_due == 0 && name)
        run->progress_due = now + first_delay;
    if (name ? now < run->progress_due || !isatty(STDERR_FILENO) : !run->shows_progress)
        return;
    run->progress_due = now + interval;
    run->shows_progress = name;
    SCOPED(out_free) struct out out = out_to_fd(STDERR_FILENO);
    out_cstr(&out, "\r\33[K");
    if (name) {
        name_write_fitted(path_base_name(str_of(name)), 40, &out);
        out_printf(&out, "  %" PRIu64 " MB  ", done / 1000000);
        cell_write_for_people(cell_ratio(CELL_BAR, (int64_t)done, (int64_t)size), &out);
        cell_write_for_people(cell_ratio(CELL_SHARE, (int64_t)done, (int64_t)size), &out);
    }
    error_free(out_flush(&out));
}
