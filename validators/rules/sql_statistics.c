/* Percentiles, and what follows from the second moments of one or two columns. */
#include <float.h>
#include <math.h>

#include "validators/rules/sql_arithmetic.h"

#define BAD_RANK "percentile takes one number from 0 to 100, and percentile_cont one from 0 to 1"

static void give(sqlite3_context *call, struct number number)
{
    number_result(call, sqlite3_user_data(call), number_add(number, number_decimal(0, 0)));
}

static struct number inexact(long double value)
{
    return (struct number){.kind = NUMBER_INEXACT, .real = (double)value};
}

static void *state_of(sqlite3_context *call, size_t size)
{
    void *state = sqlite3_aggregate_context(call, (int)size);

    if (!state)
        sqlite3_result_error_nomem(call);
    return state;
}

struct sample {
    double *values;
    size_t count, room;
    bool is_sorted; /* from the first time that a window asks */
    double rank;    /* as the query gives it */
};

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void sort(struct sample *sample)
{
    if (!sample->is_sorted && sample->count)
        qsort(sample->values, sample->count, sizeof *sample->values, by_value);
    sample->is_sorted = true;
}

/* Of the first value that is not below `value`. */
static size_t place_of(const struct sample *sample, double value)
{
    size_t low = 0, high = sample->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (sample->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool make_room(struct sample *sample)
{
    if (sample->count < sample->room)
        return true;
    size_t room = 2 * sample->room + 8;
    double *values = sqlite3_realloc64(sample->values, room * sizeof *values);

    if (!values)
        return false;
    sample->values = values;
    sample->room = room;
    return true;
}

static void sample_step(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct sample *sample = state_of(call, sizeof *sample);
    double rank = count == 1 ? 50 : sqlite3_value_double(arguments[1]);
    struct number number;

    if (!sample || !number_argument(call, arguments[0], &number))
        return;
    if ((count > 1 && sqlite3_value_numeric_type(arguments[1]) > SQLITE_FLOAT) ||
        (sample->count && rank != sample->rank)) {
        sqlite3_result_error(call, BAD_RANK, -1);
        return;
    }
    if (!make_room(sample)) {
        sqlite3_result_error_nomem(call);
        return;
    }
    double value = sqlite3_value_double(arguments[0]);
    size_t at = sample->is_sorted ? place_of(sample, value) : sample->count;

    memmove(sample->values + at + 1, sample->values + at, (sample->count++ - at) * sizeof value);
    sample->values[at] = value;
    sample->rank = rank;
}

static void sample_inverse(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct sample *sample = state_of(call, sizeof *sample);
    struct number number;

    (void)count;
    if (!sample || !number_argument(call, arguments[0], &number))
        return;
    sort(sample);
    size_t at = place_of(sample, sqlite3_value_double(arguments[0]));

    if (at < sample->count)
        memmove(sample->values + at, sample->values + at + 1,
                (--sample->count - at) * sizeof *sample->values);
}

/* Between the two nearest values, in proportion. */
static void give_percentile(sqlite3_context *call, int64_t top_rank)
{
    const struct long_numbers *known = sqlite3_user_data(call);
    struct sample *sample = sqlite3_aggregate_context(call, 0);

    if (!sample || !sample->count)
        return;
    if (!(sample->rank >= 0 && sample->rank <= (double)top_rank)) {
        sqlite3_result_error(call, BAD_RANK, -1);
        return;
    }
    sort(sample);
    struct number place = number_divide(number_multiply(number_of_double(NULL, sample->rank),
                                                        number_integer((int64_t)sample->count - 1)),
                                        number_integer(top_rank));
    size_t below = (size_t)number_value(place), above = below + (below + 1 < sample->count);
    struct number low = number_of_double(known, sample->values[below]);
    struct number gap = number_subtract(number_of_double(known, sample->values[above]), low);
    struct number share = number_subtract(place, number_integer((int64_t)below));

    give(call, number_add(low, number_multiply(gap, share)));
}

static void sample_free(sqlite3_context *call)
{
    const struct sample *sample = sqlite3_aggregate_context(call, 0);

    sqlite3_free(sample ? sample->values : NULL);
}

static void percent_value(sqlite3_context *call)
{
    give_percentile(call, 100);
}

static void percent_final(sqlite3_context *call)
{
    percent_value(call);
    sample_free(call);
}

static void fraction_value(sqlite3_context *call)
{
    give_percentile(call, 1);
}

static void fraction_final(sqlite3_context *call)
{
    fraction_value(call);
    sample_free(call);
}

enum { Y, X };

/* Sums over exact distances from the first row, so that large values lose no digits. With one
 * column, X is Y. SQLite aligns the state for 64 bits only. */
struct __attribute__((packed, aligned(8))) moments {
    struct number origin[2];
    long double sums[2], products[2][2];
    long double largest[2]; /* that a sum of squares has been, which bounds its error */
    int64_t count;
};

static void accumulate(sqlite3_context *call, int count, sqlite3_value **arguments, int direction)
{
    struct moments *moments = state_of(call, sizeof *moments);
    struct number pair[2];
    long double distances[2];

    if (!moments || !number_argument(call, arguments[0], &pair[Y]) ||
        !number_argument(call, arguments[count - 1], &pair[X]))
        return;
    if (moments->count == 0)
        *moments = (struct moments){.origin = {pair[Y], pair[X]}};
    moments->count += direction;
    for (int i = Y; i <= X; i++)
        distances[i] = number_value(number_subtract(pair[i], moments->origin[i]));
    for (int i = Y; i <= X; i++) {
        moments->sums[i] += direction * distances[i];
        for (int j = Y; j <= X; j++)
            moments->products[i][j] += direction * distances[i] * distances[j];
        moments->largest[i] = fmaxl(moments->largest[i], moments->products[i][i]);
    }
}

static void moments_step(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    accumulate(call, count, arguments, 1);
}

static void moments_inverse(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    accumulate(call, count, arguments, -1);
}

static struct moments moments_of(sqlite3_context *call)
{
    const struct moments *moments = sqlite3_aggregate_context(call, 0);

    return moments ? *moments : (struct moments){0};
}

/* The sum of products about the means, over `count` less `lost`. NaN is NULL in SQL. */
static long double spread(sqlite3_context *call, int i, int j, int64_t lost)
{
    enum { ROUNDINGS = 16 };
    struct moments all = moments_of(call);

    if (all.count <= lost)
        return NAN;
    long double sum = all.products[i][j] - all.sums[i] * all.sums[j] / (long double)all.count;
    long double error = ROUNDINGS * LDBL_EPSILON * sqrtl(all.largest[i] * all.largest[j]);

    return fabsl(sum) <= error ? 0 : sum / (long double)(all.count - lost);
}

static long double ratio(long double above, long double below)
{
    return below > 0 ? above / below : NAN;
}

static long double slope(sqlite3_context *call)
{
    return ratio(spread(call, Y, X, 0), spread(call, X, X, 0));
}

static void sample_variance(sqlite3_context *call)
{
    give(call, inexact(spread(call, Y, X, 1)));
}

static void population_variance(sqlite3_context *call)
{
    give(call, inexact(spread(call, Y, X, 0)));
}

static void sample_deviation(sqlite3_context *call)
{
    give(call, inexact(sqrtl(spread(call, Y, Y, 1))));
}

static void population_deviation(sqlite3_context *call)
{
    give(call, inexact(sqrtl(spread(call, Y, Y, 0))));
}

static void correlation(sqlite3_context *call)
{
    give(call, inexact(ratio(spread(call, Y, X, 0),
                             sqrtl(spread(call, Y, Y, 0) * spread(call, X, X, 0)))));
}

static void regression_slope(sqlite3_context *call)
{
    give(call, inexact(slope(call)));
}

static void regression_intercept(sqlite3_context *call)
{
    struct moments all = moments_of(call);
    long double means[2];

    if (all.count == 0)
        return;
    for (int i = Y; i <= X; i++)
        means[i] = number_value(all.origin[i]) + all.sums[i] / (long double)all.count;
    give(call, number_subtract(inexact(means[Y]), inexact(slope(call) * means[X])));
}

int sql_statistics_add(sqlite3 *handle, struct long_numbers *known)
{
    static const struct aggregate aggregates[] = {
        {"median", 1, sample_step, sample_inverse, percent_value, percent_final},
        {"percentile", 2, sample_step, sample_inverse, percent_value, percent_final},
        {"percentile_cont", 2, sample_step, sample_inverse, fraction_value, fraction_final},
        {"stddev", 1, moments_step, moments_inverse, sample_deviation, NULL},
        {"stddev_samp", 1, moments_step, moments_inverse, sample_deviation, NULL},
        {"stddev_pop", 1, moments_step, moments_inverse, population_deviation, NULL},
        {"variance", 1, moments_step, moments_inverse, sample_variance, NULL},
        {"var_samp", 1, moments_step, moments_inverse, sample_variance, NULL},
        {"var_pop", 1, moments_step, moments_inverse, population_variance, NULL},
        {"covar_samp", 2, moments_step, moments_inverse, sample_variance, NULL},
        {"covar_pop", 2, moments_step, moments_inverse, population_variance, NULL},
        {"corr", 2, moments_step, moments_inverse, correlation, NULL},
        {"regr_slope", 2, moments_step, moments_inverse, regression_slope, NULL},
        {"regr_intercept", 2, moments_step, moments_inverse, regression_intercept, NULL},
        {0},
    };

    return sql_aggregates_add(handle, known, aggregates);
}
