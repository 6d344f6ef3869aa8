#include "validators/schema/operand.h"

#include "common/base/names.h"
#include "validators/schema/format.h"

#define DIALECT "https://json-schema.org/draft/2020-12/schema"

bool operand_split(struct use *use, bool is_container, struct arena *arena, struct error *err)
{
    json_t *json = (json_t *)use->json, *value;
    size_t count = is_container ? json_array_size(json) + json_object_size(json) : 1;
    const char *key;

    use->parts = arena_alloc(arena, count, sizeof *use->parts);
    if (!use->parts)
        return fail_memory(err);
    if (is_container)
        json_object_foreach (json, key, value)
            use->parts[use->part_count++] = (struct part){.name = slice_text(key), .json = value};
    for (; use->part_count < count; use->part_count++)
        use->parts[use->part_count].json =
            is_container ? json_array_get(json, use->part_count) : json;
    if (json_is_object(json))
        qsort(use->parts, count, sizeof *use->parts, part_compare);
    return true;
}

bool operand_text(struct use *use, struct arena *arena, struct error *err)
{
    (void)arena;
    return json_is_string(use->json) || refuse_schema(err, "it must be text");
}

bool operand_flag(struct use *use, struct arena *arena, struct error *err)
{
    (void)arena;
    return json_is_boolean(use->json) || refuse_schema(err, "it must be true or false");
}

bool operand_count(struct use *use, struct arena *arena, struct error *err)
{
    double count = json_number_value(use->json);

    (void)arena;
    if (!json_is_number(use->json) || count < 0 || count > 0x1p63 ||
        count != (double)(uint64_t)count)
        return refuse_schema(err, "it must be a whole number, zero or more");
    use->count = (uint64_t)count;
    return true;
}

/* The policy holds a fraction as a double. The shortest text that reads back the same is the one
 * that the owner wrote. */
static char *as_written(const json_t *json)
{
    enum { EXACT_DIGITS = 15, ROUND_TRIP_DIGITS = 17 };

    for (size_t digits = EXACT_DIGITS;; digits++) {
        AUTO_FREE char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
        AUTO_JSON json_t *again = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;

        if (digits == ROUND_TRIP_DIGITS || json_equal(json, again))
            return TAKE(text);
    }
}

bool operand_number(struct use *use, struct arena *arena, struct error *err)
{
    if (!json_is_number(use->json))
        return refuse_schema(err, "it must be a number");
    if (use->keyword->shape == SHAPE_DIVISOR && json_number_value(use->json) <= 0)
        return refuse_schema(err, "it must be more than zero");
    AUTO_FREE char *text = as_written(use->json);
    struct number *number = arena_alloc(arena, 1, sizeof *number);

    if (!text || !number || !(use->number_text = arena_copy(arena, slice_text(text))))
        return fail_memory(err);
    number_read(slice_text(text), number);
    use->number = number;
    return true;
}

bool operand_types(struct use *use, struct arena *arena, struct error *err)
{
    const char *const *names =
        NAMES("null", "boolean", "number", "string", "array", "object", "integer");

    if (!operand_split(use, json_is_array(use->json), arena, err))
        return false;
    for (size_t i = 0; i < use->part_count; i++) {
        const char *name = json_string_value(use->parts[i].json);
        int type = name ? names_find(names, name) : -1;

        if (type < 0)
            return refuse_schema(err, "a type is one of these, and \"null\" needs its quotes: %s",
                                 names_join(names).text);
        use->count |= TYPE_BIT(type);
    }
    return use->count || refuse_schema(err, "it names no type");
}

static bool name_by_value(struct part *part, struct arena *arena, struct error *err)
{
    AUTO_FREE char *text = as_written(part->json);
    AUTO_BUFFER struct buffer form = buffer_new(GIB);
    AUTO_TREE struct tree tree = {0};

    if (!text)
        return fail_memory(err);
    if (!tree_read(slice_text(text), JSON_MAX_DEPTH, UINT32_MAX, &tree, err))
        return false;
    value_add_canonical(tree_root(&tree), &form);
    part->name = slice_of(arena_copy(arena, buffer_slice(&form)), form.len);
    return buffer_ok(&form, err) && (part->name.ptr || fail_memory(err));
}

bool operand_values(struct use *use, struct arena *arena, struct error *err)
{
    bool is_list = use->keyword->shape == SHAPE_VALUES;

    if (is_list && !json_is_array(use->json))
        return refuse_schema(err, "it must be a list");
    if (!operand_split(use, is_list, arena, err))
        return false;
    for (size_t i = 0; i < use->part_count; i++)
        if (!name_by_value(&use->parts[i], arena, err))
            return false;
    qsort(use->parts, use->part_count, sizeof *use->parts, part_compare);
    return true;
}

static bool use_pattern(struct use *use, const char *pattern, struct arena *arena,
                        struct error *err)
{
    return operand_split(use, false, arena, err) &&
           regex_compile(slice_text(pattern), REGEX_ECMASCRIPT, &use->parts->regex, err);
}

bool operand_pattern(struct use *use, struct arena *arena, struct error *err)
{
    return operand_text(use, arena, err) &&
           use_pattern(use, json_string_value(use->json), arena, err);
}

bool operand_format(struct use *use, struct arena *arena, struct error *err)
{
    AUTO_BUFFER struct buffer known = buffer_new(KIB);

    for (use->format = formats; use->format->name; use->format++) {
        if (json_text_is(use->json, use->format->name))
            return use_pattern(use, use->format->pattern, arena, err);
        buffer_printf(&known, "%s%s", known.len ? ", " : "", use->format->name);
    }
    return refuse_schema(err, "this format is not implemented. Use a pattern, or one of: %s",
                         buffer_text(&known));
}

static bool is_names(const json_t *json, struct error *err)
{
    bool all_text = json_is_array(json);

    for (size_t i = 0; i < json_array_size(json); i++)
        all_text &= json_is_string(json_array_get(json, i));
    return all_text || refuse_schema(err, "it must list the names of properties, such as [a, b]");
}

bool operand_names(struct use *use, struct arena *arena, struct error *err)
{
    (void)arena;
    return is_names(use->json, err);
}

bool operand_names_by_name(struct use *use, struct arena *arena, struct error *err)
{
    if (!json_is_object(use->json))
        return refuse_schema(err, "it must map names to lists of names");
    if (!operand_split(use, true, arena, err))
        return false;
    for (size_t i = 0; i < use->part_count; i++)
        if (!is_names(use->parts[i].json, err))
            return false;
    return true;
}

bool operand_dialect(struct use *use, struct arena *arena, struct error *err)
{
    (void)arena;
    return json_text_is(use->json, DIALECT) || json_text_is(use->json, DIALECT "#") ||
           refuse_schema(err, "only " DIALECT " is implemented. Change it, or leave it out");
}
