/* The keywords that judge a value by itself. No message quotes a value: the search for sensitive
 * data has not seen it yet. */
#include <inttypes.h>

#include "validators/schema/format.h"
#include "validators/schema/keyword.h"

enum { QUOTED_BYTES = 200 };

static const char *const described[] = {"null",     "a boolean", "a number",  "a string",
                                        "an array", "an object", "an integer"};

static bool is_integer(const struct value *value)
{
    struct number number;

    if (value->type != VALUE_NUMBER)
        return false;
    number_read(value->text, &number);
    return number.exponent >= 0;
}

bool check_type(struct use *use, const struct visit *visit)
{
    if (use->count & TYPE_BIT(visit->value->type) ||
        (use->count & TYPE_BIT(TYPE_INTEGER) && is_integer(visit->value)))
        return true;
    AUTO_BUFFER struct buffer wanted = buffer_new(QUOTED_BYTES);

    for (size_t type = 0; type < COUNT(described) && !visit->is_silent; type++)
        if (use->count & TYPE_BIT(type))
            buffer_printf(&wanted, "%s%s", wanted.len ? " or " : "", described[type]);
    return violated(use, visit, "is %s, and must be %s", described[visit->value->type],
                    buffer_text(&wanted));
}

bool check_choices(struct use *use, const struct visit *visit)
{
    AUTO_BUFFER struct buffer form = buffer_new(SIZE_MAX / 2);

    value_add_canonical(visit->value, &form);
    if (form.failed)
        return give_up(visit, "out of memory");
    if (part_named(use, buffer_slice(&form)))
        return true;
    bool is_shown = !visit->is_silent && use->failure_run != visit->run->id;
    AUTO_FREE char *choices =
        is_shown ? json_dumps(use->json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)) : NULL;

    return violated(use, visit, "must be %s%.*s",
                    use->keyword->shape == SHAPE_VALUES ? "one of " : "", QUOTED_BYTES,
                    choices ? choices : "");
}

bool check_multiple_of(struct use *use, const struct visit *visit)
{
    struct number number;

    number_read(visit->value->text, &number);
    return number_is_multiple(&number, use->number) ||
           violated(use, visit, "must be a multiple of %s. Round it before writing it",
                    use->number_text);
}

static int compare_with_bound(const struct use *use, const struct visit *visit)
{
    struct number number;

    number_read(visit->value->text, &number);
    return number_compare(&number, use->number);
}

bool check_minimum(struct use *use, const struct visit *visit)
{
    return compare_with_bound(use, visit) >= 0 ||
           violated(use, visit, "must be at least %s", use->number_text);
}

bool check_maximum(struct use *use, const struct visit *visit)
{
    return compare_with_bound(use, visit) <= 0 ||
           violated(use, visit, "must be at most %s", use->number_text);
}

bool check_exclusive_minimum(struct use *use, const struct visit *visit)
{
    return compare_with_bound(use, visit) > 0 ||
           violated(use, visit, "must be more than %s", use->number_text);
}

bool check_exclusive_maximum(struct use *use, const struct visit *visit)
{
    return compare_with_bound(use, visit) < 0 ||
           violated(use, visit, "must be less than %s", use->number_text);
}

static uint64_t size_of(const struct value *value)
{
    uint64_t size = value->children;

    for (size_t i = 0; i < value->text.len; i++)
        size += (value->text.ptr[i] & 0xC0) != 0x80;
    return size;
}

static bool wrong_size(struct use *use, const struct visit *visit, const char *bound)
{
    static const char *const units[] = {
        [VALUE_STRING] = "characters", [VALUE_ARRAY] = "items", [VALUE_OBJECT] = "properties"};

    return violated(use, visit, "has %" PRIu64 " %s, and must have at %s %" PRIu64,
                    size_of(visit->value), units[visit->value->type], bound, use->count);
}

bool check_min_size(struct use *use, const struct visit *visit)
{
    return size_of(visit->value) >= use->count || wrong_size(use, visit, "least");
}

bool check_max_size(struct use *use, const struct visit *visit)
{
    return size_of(visit->value) <= use->count || wrong_size(use, visit, "most");
}

bool check_pattern(struct use *use, const struct visit *visit)
{
    return part_matches(use->parts, visit->value->text, visit) ||
           violated(use, visit, "must match the pattern %.*s", QUOTED_BYTES,
                    json_string_value(use->json));
}

bool check_format(struct use *use, const struct visit *visit)
{
    struct slice text = visit->value->text;

    return (part_matches(use->parts, text, visit) &&
            (!use->format->is_valid || use->format->is_valid(text))) ||
           violated(use, visit, "must be in the format %s, such as %s", use->format->name,
                    use->format->example);
}

static int compare_slices(const void *a, const void *b)
{
    return slice_compare(*(const struct slice *)a, *(const struct slice *)b);
}

bool check_unique_items(struct use *use, const struct visit *visit)
{
    if (json_is_false(use->json))
        return true;
    AUTO_FREE struct slice *forms = calloc(visit->value->children + 1ul, sizeof *forms);
    AUTO_BUFFER struct buffer all = buffer_new(SIZE_MAX / 2);
    size_t count = 0;

    if (!forms)
        return give_up(visit, "out of memory");
    FOR_CHILDREN (item, visit->value) {
        size_t before = all.len;

        value_add_canonical(item, &all);
        forms[count++].len = all.len - before;
    }
    struct slice rest = buffer_slice(&all);

    for (size_t i = 0; i < count; i++)
        if (all.failed || !slice_take(&rest, forms[i].len, &forms[i]))
            return give_up(visit, "out of memory");
    qsort(forms, count, sizeof *forms, compare_slices);
    for (size_t i = 1; i < count; i++)
        if (slice_equal(forms[i - 1], forms[i]))
            return violated(use, visit, "must not repeat an item");
    return true;
}

static const char *first_missing(const json_t *names, const struct value *object)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));

        if (!member_named(object, slice_text(name)))
            return name;
    }
    return NULL;
}

bool check_required(struct use *use, const struct visit *visit)
{
    const char *missing = first_missing(use->json, visit->value);

    return !missing || violated(use, visit, "lacks the property \"%s\"", missing);
}

bool check_dependent_required(struct use *use, const struct visit *visit)
{
    for (const struct part *part = use->parts; part < use->parts + use->part_count; part++) {
        const char *missing = first_missing(part->json, visit->value);

        if (missing && member_named(visit->value, part->name))
            return violated(use, visit, "has \"%.*s\", so it needs \"%s\" too",
                            SLICE_ARGS(part->name), missing);
    }
    return true;
}
