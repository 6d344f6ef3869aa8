/* The key `display`: each column's heading, number format, labels and order. */
#include "common/base/decimal.h"
#include "common/base/utf8.h"
#include "common/policy/report_parse.h"

/* What is said of a column's values, while it is read: {value: label} and {value: rank}. */
struct said {
    json_t *labels, *ranks;
};

static void said_free(struct said *said)
{
    json_release(&said->labels);
    json_release(&said->ranks);
}

static bool add_label(struct said *said, const char *value, struct node label, struct error *err)
{
    const char *text;

    return !label.value || (report_title_parse(label, &text, err) &&
                            json_put(said->labels, value, json_incref(label.value), err));
}

/* An item is a value, or as in Table Schema's `categories`, a mapping of a value and its label. */
static bool add_list(struct said *said, struct node list, bool is_ordered, struct arena *arena,
                     struct error *err)
{
    size_t count;

    if (!node_list(list, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct node item = node_at(list, i), inner = node_get(item, "value");
        const char *value = NULL;

        if (!scalar_parse(inner.value ? inner : item, arena, &value, err) ||
            (is_ordered && !json_put(said->ranks, value, json_integer((json_int_t)i), err)))
            return false;
        /* A field's own label has no limit of ours, and was valid before reports read it. */
        json_t *label = node_get(item, "label").value;

        if (json_string_length(label) && !json_put(said->labels, value, json_incref(label), err))
            return false;
    }
    return true;
}

static int by_value(const void *a, const void *b)
{
    return strcmp(((const struct category *)a)->value, ((const struct category *)b)->value);
}

static int is_value(const void *value, const void *category)
{
    return slice_compare(*(const struct slice *)value,
                         slice_text(((const struct category *)category)->value));
}

const struct category *display_category(const struct display *display, struct slice value)
{
    if (!display->category_count)
        return NULL;
    return bsearch(&value, display->categories, display->category_count,
                   sizeof *display->categories, is_value);
}

static bool list_categories(const struct said *said, struct arena *arena, struct display *out,
                            struct error *err)
{
    AUTO_JSON json_t *values = json_copy(said->labels);
    const char *value;
    json_t *unused;

    if (json_object_update(values, said->ranks) != 0)
        return fail_memory(err);
    struct category *all = arena_alloc(arena, json_object_size(values), sizeof *all);

    if (!(out->categories = all))
        return fail_memory(err);
    json_object_foreach (values, value, unused) {
        const json_t *rank = json_object_get(said->ranks, value);

        all[out->category_count] = (struct category){
            arena_copy(arena, slice_text(value)), json_get_text(said->labels, value),
            rank ? (size_t)json_integer_value(rank) : SIZE_MAX};
        if (!all[out->category_count++].value)
            return fail_memory(err);
    }
    qsort(all, out->category_count, sizeof *all, by_value);
    out->is_ordered = json_object_size(said->ranks) > 0;
    return true;
}

static bool read_categories(struct node node, struct node field, struct arena *arena,
                            struct display *out, struct error *err)
{
    struct node labels = node_get(node, "labels"), order = node_get(node, "order");
    bool is_ordered = json_get_bool(field.value, "categoriesOrdered") && !order.value;
    const char *value;
    json_t *unused;

    if (!labels.value && !order.value && !node_get(field, "categories").value)
        return true;
    AUTO(said_free) struct said said = {json_object(), json_object()};

    if (!add_list(&said, node_get(field, "categories"), is_ordered, arena, err) ||
        !add_list(&said, order, true, arena, err) || !node_mapping(labels, NULL, err))
        return false;
    json_object_foreach (labels.value, value, unused)
        if (!add_label(&said, value, node_get(labels, value), err))
            return false;
    return list_categories(&said, arena, out, err);
}

/* Nothing that could be read as part of the number. */
static bool is_currency(struct slice text)
{
    uint32_t code;

    if (text.len == 3 && strspn((const char *)text.ptr, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 3)
        return true;
    return utf8_take(&text, &code) && !text.len &&
           (code == '$' || (code >= 0xA2 && code <= 0xA5) || (code >= 0x20A0 && code <= 0x20BF));
}

static bool read_format(struct node node, struct display *out, struct error *err)
{
    struct node currency = node_get(node, "currency"), places = node_get(node, "decimals");
    unsigned format = FORMAT_UNSTATED;
    uint64_t decimals = 0;

    if (!node_choice(node_get(node, "format"), NAMES("number", "percent", "plain"), &format, err) ||
        !node_quantity(places, UNIT_COUNT, 0, DECIMAL_MAX_SCALE, &decimals, err) ||
        !node_text(currency, &out->currency, err))
        return false;
    out->format = format;
    out->has_decimals = places.value != NULL;
    out->decimals = (unsigned)decimals;
    return !out->currency || is_currency(slice_text(out->currency)) ||
           node_fail(currency, err, "currency must be a sign such as $, or a code such as EUR");
}

bool displays_parse(struct subject subject, struct node node, struct node fields,
                    const struct display **out, struct error *err)
{
    const struct schema *schema = &subject.output->schema;
    struct display *displays = arena_alloc(subject.arena, schema->field_count, sizeof *displays);

    if (!(*out = displays))
        return fail_memory(err);
    if (!node_mapping(node, output_awaits_fields(subject.output) ? NULL : schema->names, err))
        return false;
    for (size_t i = 0; i < schema->field_count; i++) {
        struct node column = node_get(node, schema->names[i]);

        if (!node_mapping(
                column, NAMES("title", "format", "decimals", "currency", "labels", "order"), err) ||
            !report_title_parse(node_get(column, "title"), &displays[i].title, err) ||
            !read_format(column, &displays[i], err) ||
            !read_categories(column, node_at(fields, i), subject.arena, &displays[i], err))
            return false;
    }
    return true;
}
