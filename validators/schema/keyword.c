#include "validators/schema/keyword.h"

#include <stdarg.h>
#include <stdio.h>

#define NUMBERS TYPE_BIT(VALUE_NUMBER)
#define STRINGS TYPE_BIT(VALUE_STRING)
#define ARRAYS TYPE_BIT(VALUE_ARRAY)
#define OBJECTS TYPE_BIT(VALUE_OBJECT)

enum { MAX_DEPTH = 2000 };

const struct keyword keywords[] = {
    {"$schema", SHAPE_DIALECT, 0, NULL, false},
    {"$id", SHAPE_ROOT_ID, 0, NULL, false},
    {"$anchor", SHAPE_TEXT, 0, NULL, false},
    {"$comment", SHAPE_TEXT, 0, NULL, false},
    {"$defs", SHAPE_SCHEMAS_BY_NAME, 0, NULL, false},
    {"definitions", SHAPE_SCHEMAS_BY_NAME, 0, NULL, false},
    {"title", SHAPE_TEXT, 0, NULL, false},
    {"description", SHAPE_TEXT, 0, NULL, false},
    {"default", SHAPE_IGNORED, 0, NULL, false},
    {"examples", SHAPE_IGNORED, 0, NULL, false},
    {"deprecated", SHAPE_FLAG, 0, NULL, false},
    {"readOnly", SHAPE_FLAG, 0, NULL, false},
    {"writeOnly", SHAPE_FLAG, 0, NULL, false},

    {"type", SHAPE_TYPES, ANY_TYPE, check_type, false},
    {"const", SHAPE_VALUE, ANY_TYPE, check_choices, false},
    {"enum", SHAPE_VALUES, ANY_TYPE, check_choices, false},
    {"multipleOf", SHAPE_DIVISOR, NUMBERS, check_multiple_of, false},
    {"minimum", SHAPE_NUMBER, NUMBERS, check_minimum, false},
    {"maximum", SHAPE_NUMBER, NUMBERS, check_maximum, false},
    {"exclusiveMinimum", SHAPE_NUMBER, NUMBERS, check_exclusive_minimum, false},
    {"exclusiveMaximum", SHAPE_NUMBER, NUMBERS, check_exclusive_maximum, false},
    {"minLength", SHAPE_COUNT, STRINGS, check_min_size, false},
    {"maxLength", SHAPE_COUNT, STRINGS, check_max_size, false},
    {"pattern", SHAPE_PATTERN, STRINGS, check_pattern, false},
    {"format", SHAPE_FORMAT, STRINGS, check_format, false},
    {"minItems", SHAPE_COUNT, ARRAYS, check_min_size, false},
    {"maxItems", SHAPE_COUNT, ARRAYS, check_max_size, false},
    {"uniqueItems", SHAPE_FLAG, ARRAYS, check_unique_items, false},
    {"minProperties", SHAPE_COUNT, OBJECTS, check_min_size, false},
    {"maxProperties", SHAPE_COUNT, OBJECTS, check_max_size, false},
    {"required", SHAPE_NAMES, OBJECTS, check_required, false},
    {"dependentRequired", SHAPE_NAMES_BY_NAME, OBJECTS, check_dependent_required, false},

    {"$ref", SHAPE_REFERENCE, ANY_TYPE, check_all_of, true},
    {"allOf", SHAPE_SCHEMAS, ANY_TYPE, check_all_of, true},
    {"anyOf", SHAPE_SCHEMAS, ANY_TYPE, check_any_of, true},
    {"oneOf", SHAPE_SCHEMAS, ANY_TYPE, check_one_of, true},
    {"not", SHAPE_SCHEMA, ANY_TYPE, check_not, true},
    {"if", SHAPE_SCHEMA, ANY_TYPE, check_if, true},
    {"then", SHAPE_SCHEMA, 0, NULL, true},
    {"else", SHAPE_SCHEMA, 0, NULL, true},
    {"dependentSchemas", SHAPE_SCHEMAS_BY_NAME, OBJECTS, check_dependent_schemas, true},
    {"prefixItems", SHAPE_SCHEMAS, ARRAYS, check_prefix_items, false},
    {"items", SHAPE_SCHEMA, ARRAYS, check_items, false},
    {"contains", SHAPE_SCHEMA, ARRAYS, check_contains, false},
    {"minContains", SHAPE_COUNT, 0, NULL, false},
    {"maxContains", SHAPE_COUNT, 0, NULL, false},
    {"properties", SHAPE_SCHEMAS_BY_NAME, OBJECTS, check_properties, false},
    {"patternProperties", SHAPE_SCHEMAS_BY_PATTERN, OBJECTS, check_pattern_properties, false},
    {"additionalProperties", SHAPE_SCHEMA, OBJECTS, check_additional_properties, false},
    {"propertyNames", SHAPE_SCHEMA, OBJECTS, check_property_names, false},
    {"unevaluatedItems", SHAPE_SCHEMA, ARRAYS, check_unevaluated, false},
    {"unevaluatedProperties", SHAPE_SCHEMA, OBJECTS, check_unevaluated, false},
    {0},
};

bool give_up(const struct visit *visit, const char *reason)
{
    visit->run->gave_up = reason;
    return false;
}

bool violated(struct use *use, const struct visit *visit, const char *format, ...)
{
    struct run *run = visit->run;
    char problem[512];
    va_list args;

    if (visit->is_silent)
        return false;
    if (use->failure_run == run->id) {
        use->failure->count++;
        return false;
    }
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    struct failure *failure = arena_alloc(&run->arena, 1, sizeof *failure);
    char *copy = arena_copy(&run->arena, slice_text(problem));

    if (!failure || !copy)
        return give_up(visit, "out of memory");
    *failure = (struct failure){NULL, visit->value, 1, copy};
    use->failure = *run->last = failure;
    use->failure_run = run->id;
    run->last = &failure->next;
    return false;
}

static bool check_uses(struct subschema *schema, const struct visit *visit)
{
    bool fits = true;

    for (struct use *use = schema->uses; use < schema->uses + schema->use_count; use++) {
        if (use->keyword->types & TYPE_BIT(visit->value->type))
            fits &= use->keyword->check(use, visit);
        if ((!fits && visit->is_silent) || visit->run->gave_up)
            return false;
    }
    return fits;
}

/* A schema sees only its own marks, and a silent visit that fails passes none on. */
bool evaluate(struct subschema *schema, struct use *via, const struct visit *visit)
{
    size_t children = visit->value->children;
    AUTO_FREE bool *marks = NULL;
    struct visit own = *visit;

    if (schema->is_false)
        return violated(via, visit, "is not allowed by the schema");
    if (visit->run->depth == MAX_DEPTH)
        return give_up(visit, "its references nest too deeply");
    if ((visit->marks || schema->needs_marks) && !(marks = calloc(children + 1, sizeof *marks)))
        return give_up(visit, "out of memory");
    own.marks = marks;
    visit->run->depth++;
    bool fits = check_uses(schema, &own);

    visit->run->depth--;
    for (size_t i = 0; visit->marks && (fits || !visit->is_silent) && i < children; i++)
        visit->marks[i] |= marks[i];
    return fits;
}

struct use *use_beside(const struct use *use, const char *keyword)
{
    for (size_t i = 0; i < use->owner->use_count; i++)
        if (strcmp(use->owner->uses[i].keyword->name, keyword) == 0)
            return &use->owner->uses[i];
    return NULL;
}

int part_compare(const void *a, const void *b)
{
    return slice_compare(((const struct part *)a)->name, ((const struct part *)b)->name);
}

const struct part *part_named(const struct use *use, struct slice name)
{
    return bsearch(&(struct part){.name = name}, use->parts, use->part_count, sizeof *use->parts,
                   part_compare);
}

bool part_matches(const struct part *part, struct slice text, const struct visit *visit)
{
    struct span span;
    enum regex_result result = regex_find(part->regex, text, 0, &span);

    if (result == REGEX_GAVE_UP)
        return give_up(visit, "a pattern needs too much backtracking. Do not nest its repeats");
    return result == REGEX_MATCH;
}

const struct value *member_named(const struct value *object, struct slice name)
{
    FOR_CHILDREN (member, object) {
        if (slice_equal(member->key, name))
            return member;
    }
    return NULL;
}
