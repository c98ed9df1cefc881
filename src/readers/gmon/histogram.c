// Shares the bins of a histogram among the functions that they cover.
#include "readers/gmon/gmon.h"

enum { USUAL_RATE = 100 };

static void credit(struct gmon *gmon, struct extent extent, uint64_t address, int64_t value)
{
    struct profile *profile = gmon->profile;
    uint32_t site = gmon->reading->options->wants_addresses
                        ? profile_new_site(profile, (struct site){address, gmon->image, .kind = SITE_PC})
                        : gmon_site(gmon, extent, address);
    uint32_t node =
        vec_last(&profile->nodes)->site == site ? profile->nodes.count - 1 : profile_new_node(profile, ROOT, site);
    profile_add(profile, gmon->metric, node, value);
}

// A bin's edges, `start` and `end` bytes past `low`, need not be whole numbers.
static void share_bin(struct gmon *gmon, uint64_t low, double start, double end, int64_t value)
{
    int64_t given = 0;
    for (uint64_t address = low + (uint64_t)start; given < value;) {
        struct extent extent = gmon_extent(gmon, address);
        double reach = extent.end > address && extent.end != UINT64_MAX ? (double)(extent.end - low) : end;
        int64_t due = reach >= end ? value : (int64_t)((double)value * (reach - start) / (end - start) + 0.5);
        if (due > given)
            credit(gmon, extent, address, due - given);
        given = MAX(given, due);
        address = extent.end;
    }
}

// dietlibc declares a bin for each byte, but fills one for every two.
static bool is_dietlibc(const struct histogram *histogram)
{
    size_t count = cursor_left(&histogram->bins) / 2;
    if (count != histogram->high - histogram->low)
        return false;
    struct cursor upper = histogram->bins;
    for (cursor_take(&upper, 2 * ((count + 1) / 2)); cursor_left(&upper);)
        if (cursor_u16(&upper))
            return false;
    return true;
}

// What one count is worth. The first histogram sets the rate, and others are scaled to it.
static double settle_rate(struct gmon *gmon, const struct histogram *histogram, bool is_unreliable)
{
    uint64_t rate = gmon->reading->options->rate;
    if (!rate && !is_unreliable && histogram->is_time)
        rate = histogram->rate ? histogram->rate : USUAL_RATE;
    if (!histogram->rate && !gmon->reading->options->rate && rate)
        messages_note(gmon->reading->messages,
                      "%s does not state its sampling rate; took %d a second, which --rate changes", gmon->name,
                      USUAL_RATE);
    struct metric *metric = &gmon->profile->metrics.at[gmon->metric];
    double seconds = rate ? 1 / (double)rate : 0;
    if (!(gmon->profile->knows & KNOWS_COST) || !rate)
        metric->seconds = seconds;
    gmon->profile->knows |= KNOWS_COST;
    if (metric->seconds == 0 || metric->seconds == seconds)
        return GMON_FRACTION;
    messages_note(gmon->reading->messages, "%s has another sampling rate; its samples are scaled to the first one",
                  gmon->name);
    return MIN(GMON_FRACTION * seconds / metric->seconds, 1e14);
}

void gmon_add_histogram(struct gmon *gmon, const struct histogram *histogram)
{
    struct cursor in = histogram->bins;
    size_t count = cursor_left(&in) / 2;
    bool is_halved = gmon->file->arc_count && is_dietlibc(histogram);
    if (is_halved)
        messages_note(gmon->reading->messages,
                      "%s has dietlibc's faulty header; took 2 bytes a bin, and left out seconds, as its rate is wrong "
                      "too; --rate gives one",
                      gmon->name);
    double worth = settle_rate(gmon, histogram, is_halved);
    double width = is_halved ? 2 : MIN((double)(histogram->high - histogram->low), 9e18) / (double)count;
    for (size_t bin = 0; bin < count; bin++) {
        struct cursor ahead = in;
        for (; cursor_left(&ahead) > sizeof(uint64_t) && !cursor_u64(&ahead); in = ahead)
            bin += sizeof(uint64_t) / 2;
        uint16_t samples = cursor_u16(&in);
        if (samples)
            share_bin(gmon, histogram->low - gmon->bias, (double)bin * width, (double)(bin + 1) * width,
                      (int64_t)(samples * worth + 0.5));
    }
}
