// hottest FILE...: lists the ten costliest functions of a profile. If REPORT is set, it writes a page there too.
#include <hotsym.h>
#include <stdio.h>
#include <stdlib.h>

static void print_rows(const hotsym_profile *profile)
{
    const hotsym_summary *summary = hotsym_profile_summary(profile);
    const hotsym_row *row;
    for (size_t i = 0; i < 10 && (row = hotsym_profile_row(profile, i)); i++) {
        if (row->self != HOTSYM_ABSENT)
            printf("%12.10g %s  ", (double)row->self / (double)summary->divisor, summary->unit);
        printf("%s%s%s\n", row->name, row->hint ? ": " : "", row->hint ? row->hint : "");
    }
    const char *warning;
    for (size_t i = 0; (warning = hotsym_profile_warning(profile, i)); i++)
        fprintf(stderr, "warning: %s\n", warning);
}

int main(int count, char **words)
{
    const char *report = getenv("REPORT");
    hotsym_options options = {.no_report = !report};
    hotsym_profile *profile;
    hotsym_error *error = hotsym_profile_open((const char *const *)words + 1, count - 1, &options, &profile);
    if (!error)
        print_rows(profile);
    if (!error && report)
        error = hotsym_profile_write_report(profile, report);
    hotsym_profile_close(profile);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", hotsym_error_message(error));
    if (hotsym_error_hint(error))
        fprintf(stderr, "%s\n", hotsym_error_hint(error));
    hotsym_error_free(error);
    return 2;
}
