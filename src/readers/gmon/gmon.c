// gmon.out: a histogram of where the program was, and a count of the calls along each arc.
#include "readers/gmon/gmon.h"
#include "readers/gmon/fit.h"

static struct error *gmon_read(struct reading *reading, struct input *input)
{
    TRY(input_load(input));
    const struct catalog *catalog = reading->catalog;
    SCOPED(gmon_file_deinit) struct gmon_file file = {};
    TRY(gmon_file_parse(input->window, catalog->sources.count ? catalog->sources.at[0]->module->word_size : 0, &file));
    if (file.whole_bytes < input->window.size)
        messages_warn(reading->messages,
                      "%s is cut short: the record at byte %zu is not whole; only the %zu before it are reported",
                      input->name, file.whole_bytes, file.histograms.count + file.arc_count);
    struct profile *profile = reading->profile;
    static const struct symtab no_symbols;
    struct gmon gmon = {reading, profile, input->name, &file, .symtab = &no_symbols};
    struct source *source = gmon_program(&file, catalog);
    if (source) {
        TRY(gmon_fit(&file, input->name, catalog, source, &gmon.bias));
        gmon.module = source->module;
        gmon.symtab = &source->module->symtab;
        gmon.image = profile_image_of_source(profile, source);
    }
    AUTO_FREE uint32_t *site_of_symbol = NEW(uint32_t, gmon.symtab->symbols.count);
    gmon.site_of_symbol = site_of_symbol;
    gmon.metric =
        profile_metric(profile, (struct metric){STR("samples"), .divisor = GMON_FRACTION, .basis = BASIS_SAMPLED});
    profile->caveat = "A gmon.out holds no time spent in shared libraries or the kernel, and no calls from them.";
    AUTO_FREE char *layout =
        memory_printf("%s, %u-bit, %s-endian", file.layout, 8 * file.word_size, file.big_endian ? "big" : "little");
    profile_add_fact(profile, "Layout", str_of(layout));
    gmon_add_arcs(&gmon);
    vec_each (histogram, &file.histograms)
        gmon_add_histogram(&gmon, histogram);
    return nullptr;
}

const struct profile_format gmon_format = {"gmon", "gprof's histogram and call counts (gmon.out)", gmon_probe,
                                           gmon_read};
