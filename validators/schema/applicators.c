/* The keywords that apply other schemas: to the same value, or to its items and members. */
#include <inttypes.h>

#include "validators/schema/keyword.h"

static bool fits_silently(struct subschema *schema, struct use *use, const struct visit *visit)
{
    return evaluate(schema, use, &(struct visit){visit->run, visit->value, visit->marks, true});
}

static bool apply_to_child(struct subschema *schema, struct use *use, const struct visit *visit,
                           const struct value *child, size_t index)
{
    if (visit->marks)
        visit->marks[index] = true;
    return evaluate(schema, use, &(struct visit){visit->run, child, NULL, visit->is_silent});
}

bool check_all_of(struct use *use, const struct visit *visit)
{
    bool fits = true;

    for (size_t i = 0; i < use->part_count; i++)
        fits &= evaluate(use->parts[i].schema, use, visit);
    return fits;
}

bool check_any_of(struct use *use, const struct visit *visit)
{
    bool fits = false;

    for (size_t i = 0; i < use->part_count && (!fits || visit->marks); i++)
        fits |= fits_silently(use->parts[i].schema, use, visit);
    return fits || violated(use, visit, "fits none of the forms in %s/anyOf", use->owner->location);
}

bool check_one_of(struct use *use, const struct visit *visit)
{
    size_t count = 0;

    for (size_t i = 0; i < use->part_count; i++)
        count += fits_silently(use->parts[i].schema, use, visit);
    return count == 1 || violated(use, visit, "fits %zu of the forms in %s/oneOf, and must fit one",
                                  count, use->owner->location);
}

bool check_not(struct use *use, const struct visit *visit)
{
    return !evaluate(use->parts->schema, use,
                     &(struct visit){visit->run, visit->value, NULL, true}) ||
           violated(use, visit, "has a form that %s/not forbids", use->owner->location);
}

bool check_if(struct use *use, const struct visit *visit)
{
    struct use *branch =
        use_beside(use, fits_silently(use->parts->schema, use, visit) ? "then" : "else");

    return !branch || evaluate(branch->parts->schema, branch, visit);
}

bool check_dependent_schemas(struct use *use, const struct visit *visit)
{
    bool fits = true;

    for (size_t i = 0; i < use->part_count; i++)
        if (member_named(visit->value, use->parts[i].name))
            fits &= evaluate(use->parts[i].schema, use, visit);
    return fits;
}

/* The schema that `use` has for one child, or NULL. `index` is the child's position. */
typedef struct subschema *pick_fn(struct use *use, const struct visit *visit,
                                  const struct value *child, size_t index);

static bool check_children(struct use *use, const struct visit *visit, pick_fn *pick)
{
    bool fits = true;
    size_t index = 0;

    FOR_CHILDREN (child, visit->value) {
        struct subschema *schema = pick(use, visit, child, index);

        if (schema)
            fits &= apply_to_child(schema, use, visit, child, index);
        if ((!fits && visit->is_silent) || visit->run->gave_up)
            return false;
        index++;
    }
    return fits;
}

static struct subschema *pick_prefix(struct use *use, const struct visit *visit,
                                     const struct value *child, size_t index)
{
    (void)visit, (void)child;
    return index < use->part_count ? use->parts[index].schema : NULL;
}

bool check_prefix_items(struct use *use, const struct visit *visit)
{
    return check_children(use, visit, pick_prefix);
}

static struct subschema *pick_after_prefix(struct use *use, const struct visit *visit,
                                           const struct value *child, size_t index)
{
    const struct use *prefix = use_beside(use, "prefixItems");

    (void)visit, (void)child;
    return !prefix || index >= prefix->part_count ? use->parts->schema : NULL;
}

bool check_items(struct use *use, const struct visit *visit)
{
    return check_children(use, visit, pick_after_prefix);
}

static struct subschema *pick_by_name(struct use *use, const struct visit *visit,
                                      const struct value *child, size_t index)
{
    const struct part *part = part_named(use, child->key);

    (void)visit, (void)index;
    return part ? part->schema : NULL;
}

bool check_properties(struct use *use, const struct visit *visit)
{
    return check_children(use, visit, pick_by_name);
}

static struct subschema *pick_additional(struct use *use, const struct visit *visit,
                                         const struct value *child, size_t index)
{
    const struct use *names = use_beside(use, "properties");
    const struct use *patterns = use_beside(use, "patternProperties");

    (void)index;
    for (size_t i = 0; patterns && i < patterns->part_count; i++)
        if (part_matches(&patterns->parts[i], child->key, visit))
            return NULL;
    return names && part_named(names, child->key) ? NULL : use->parts->schema;
}

bool check_additional_properties(struct use *use, const struct visit *visit)
{
    return check_children(use, visit, pick_additional);
}

static struct subschema *pick_unevaluated(struct use *use, const struct visit *visit,
                                          const struct value *child, size_t index)
{
    (void)child;
    return visit->marks[index] ? NULL : use->parts->schema;
}

bool check_unevaluated(struct use *use, const struct visit *visit)
{
    return check_children(use, visit, pick_unevaluated);
}

bool check_pattern_properties(struct use *use, const struct visit *visit)
{
    bool fits = true;
    size_t index = 0;

    FOR_CHILDREN (member, visit->value) {
        for (size_t i = 0; i < use->part_count && !visit->run->gave_up; i++)
            if (part_matches(&use->parts[i], member->key, visit))
                fits &= apply_to_child(use->parts[i].schema, use, visit, member, index);
        index++;
    }
    return fits;
}

bool check_property_names(struct use *use, const struct visit *visit)
{
    bool fits = true;

    FOR_CHILDREN (member, visit->value) {
        struct value name = {.text = member->key, .type = VALUE_STRING};

        if (!evaluate(use->parts->schema, use, &(struct visit){visit->run, &name, NULL, true}))
            fits = violated(use, &(struct visit){visit->run, member, NULL, visit->is_silent},
                            "has a name that %s/propertyNames forbids", use->owner->location);
    }
    return fits;
}

bool check_contains(struct use *use, const struct visit *visit)
{
    const struct use *min = use_beside(use, "minContains"), *max = use_beside(use, "maxContains");
    uint64_t least = min ? min->count : 1, most = max ? max->count : UINT64_MAX, count = 0;
    size_t index = 0;

    FOR_CHILDREN (item, visit->value) {
        bool fits =
            evaluate(use->parts->schema, use, &(struct visit){visit->run, item, NULL, true});

        if (fits && visit->marks)
            visit->marks[index] = true;
        count += fits;
        index++;
    }
    return (count >= least && count <= most) ||
           violated(use, visit,
                    "has %" PRIu64 " items that fit %s/contains, and must have at %s %" PRIu64,
                    count, use->owner->location, count < least ? "least" : "most",
                    count < least ? least : most);
}
