#include "analysis/noise.h"

#include "base/sort.h"

#include <math.h>

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

// Folded stacks do not say whether they count samples or sum their periods.
static uint64_t weight_from_values(const struct metric *metric)
{
    enum { MOST_SAMPLES = 100000000, MANY_STACKS = 20, LEAST_PERIOD = 1000 };
    uint64_t one = metric->divisor, divisor = 0;
    SCOPED_VEC(uint64_t) values = {};
    vec_each (value, &metric->self)
        if (*value)
            vec_push(&values, *value < 0 ? -(uint64_t)*value : (uint64_t)*value);
    for (size_t i = 0; i < values.count && divisor != 1; i++)
        divisor = common_divisor(values.at[i], divisor);
    if (metric->magnitude / one <= MOST_SAMPLES || !values.count)
        return values.count >= MANY_STACKS ? MAX(divisor, one) : one; // a few counts may be round by chance
    if (divisor / one >= LEAST_PERIOD)
        return divisor;
    vec_sort_by_key(&values); // the periods vary, and the rarer stacks have one sample each
    return values.at[values.count / 4];
}

double view_sample_weight(const struct view *view)
{
    const struct metric *metric = view->metric;
    if (metric->basis != BASIS_SAMPLED)
        return 0;
    return metric->sample_count > 0 ? (double)metric->magnitude / (double)metric->sample_count
                                    : (double)weight_from_values(metric);
}

// The continued fraction of the incomplete beta function (DLMF 8.17.22), from its tail.
static double beta_fraction(double a, double b, double x)
{
    double tail = 1;
    for (int m = 100; m > 0; m--) {
        tail = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / tail;
        tail = 1 - (a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1)) / tail;
    }
    return 1 / tail;
}

// Both tails of Student's distribution beyond `t`.
static double student_tails(double t, double freedom)
{
    if (freedom > 1000 || t < 2) // below 2 nothing is significant, whichever the distribution
        return erfc(t / M_SQRT2);
    int sign;
    double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t);
    double front = exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) + a * log(x) + b * log1p(-x));
    return front * beta_fraction(a, b, x) / a;
}

static double squared_deviations(const struct runs *runs)
{
    return fmax(0, runs->sum_of_squares - runs->sum * runs->sum / (double)runs->count);
}

// The variance of one run's figure.
static double sampling_variance(const struct runs *old, const struct runs *new)
{
    return (old->sampling_variance + new->sampling_variance) / (double)(old->count + new->count);
}

static double variance_beyond_sampling(const struct runs *old, const struct runs *new)
{
    double freedom = (double)(old->count + new->count) - 2;
    return freedom > 0
               ? fmax(0, (squared_deviations(old) + squared_deviations(new)) / freedom - sampling_variance(old, new))
               : 0;
}

static double mean_of_both(const struct runs *old, const struct runs *new)
{
    return (old->sum + new->sum) / (double)(old->count + new->count);
}

double noise_drift(const struct runs *old, const struct runs *new)
{
    double mean = fabs(mean_of_both(old, new));
    return mean > 0 ? sqrt(variance_beyond_sampling(old, new)) / mean : 0;
}

// Sampling noise is known from the counts. Whatever spread between runs goes beyond it is estimated, and the fewer
// the runs the wider Student's distribution makes it; Satterthwaite's rule joins the two.
double noise_chance(const struct runs *old, const struct runs *new, double drift)
{
    double a = (double)old->count, b = (double)new->count;
    double difference = fabs(new->sum / b - old->sum / a);
    double beyond = fmax(variance_beyond_sampling(old, new), pow(drift * mean_of_both(old, new), 2));
    double variance = sampling_variance(old, new) + beyond;
    if (variance == 0)
        return difference == 0;
    return student_tails(difference / sqrt(variance * (1 / a + 1 / b)),
                         beyond > 0 ? (a + b - 2) * pow(variance / beyond, 2) : INFINITY);
}
