/* keyword.h: a compiled JSON Schema, shared by the compiler and the keywords' checks.
 *
 * The schema comes from the policy and is trusted to be the owner's wish, not to be correct. */
#pragma once

#include "common/base/json.h"
#include "validators/lib/regex/regex.h"
#include "validators/schema/number.h"
#include "validators/schema/value.h"

/* What a keyword's value must be, and so how it is compiled. */
enum shape {
    SHAPE_IGNORED,
    SHAPE_TEXT,
    SHAPE_FLAG,
    SHAPE_COUNT,
    SHAPE_NUMBER,
    SHAPE_DIVISOR,
    SHAPE_TYPES,
    SHAPE_VALUE,
    SHAPE_VALUES,
    SHAPE_PATTERN,
    SHAPE_FORMAT,
    SHAPE_NAMES,
    SHAPE_NAMES_BY_NAME,
    SHAPE_SCHEMA,
    SHAPE_SCHEMAS,
    SHAPE_SCHEMAS_BY_NAME,
    SHAPE_SCHEMAS_BY_PATTERN,
    SHAPE_REFERENCE,
    SHAPE_DIALECT,
    SHAPE_ROOT_ID,
};

/* Sets of enum value_type, and "integer", which is not one. */
#define TYPE_BIT(type) (1u << (type))
enum { TYPE_INTEGER = VALUE_OBJECT + 1, ANY_TYPE = TYPE_BIT(TYPE_INTEGER) - 1 };

struct use;
struct visit;
typedef bool check_fn(struct use *use, const struct visit *visit);

struct keyword {
    const char *name;
    enum shape shape;
    unsigned types;  /* of the values that it says something about */
    check_fn *check; /* NULL for an annotation, or where another keyword does the work */
    bool in_place;   /* its schemas apply to the same value */
};

/* In the order in which they must run. It ends with a NULL name. */
extern const struct keyword keywords[];

/* An item or member of a keyword's value. */
struct part {
    struct slice name; /* a key, or the canonical form of a value */
    struct subschema *schema;
    struct regex *regex;
    const json_t *json;
};

/* The first value that failed in one way, and how many did. */
struct failure {
    struct failure *next;
    const struct value *value;
    uint64_t count;
    char *problem;
};

/* A keyword in one schema. */
struct use {
    const struct keyword *keyword;
    struct subschema *owner;
    const json_t *json;
    struct part *parts; /* sorted by name, for SHAPE_SCHEMAS_BY_NAME and the values */
    size_t part_count;
    uint64_t count; /* SHAPE_COUNT, or the set for SHAPE_TYPES */
    const struct number *number;
    const char *number_text;
    const struct format *format;
    struct failure *failure;
    uint64_t failure_run; /* the run that `failure` belongs to */
};

struct subschema {
    struct use *uses;
    size_t use_count;
    const char *location; /* a JSON Pointer */
    bool is_false, needs_marks;
    enum { UNSEEN, ON_PATH, LOOP_FREE } search;
    struct subschema *next; /* of all in the document */
};

/* One validation of one file. */
struct run {
    uint64_t id; /* from 1 */
    struct arena arena;
    struct failure *failures, **last;
    unsigned depth;
    const char *gave_up; /* why there is no answer, or NULL */
};

struct visit {
    struct run *run;
    const struct value *value;
    bool *marks;    /* which children have been evaluated, or NULL if nothing asks */
    bool is_silent; /* a failure is no fault by itself, so it is not recorded */
};

/* Whether the value fits. `via` is the keyword that applies `schema`. */
bool evaluate(struct subschema *schema, struct use *via, const struct visit *visit);

/* Records that the value fails `use`, and is false. The text completes "VALUE ...". */
PRINTF(3, 4) bool violated(struct use *use, const struct visit *visit, const char *format, ...);
bool give_up(const struct visit *visit, const char *reason);

/* NULL if there is none. */
struct use *use_beside(const struct use *use, const char *keyword);
const struct part *part_named(const struct use *use, struct slice name);
int part_compare(const void *a, const void *b);
bool part_matches(const struct part *part, struct slice text, const struct visit *visit);
const struct value *member_named(const struct value *object, struct slice name);

/* assertions.c */
check_fn check_type, check_choices, check_multiple_of, check_minimum, check_maximum,
    check_exclusive_minimum, check_exclusive_maximum, check_min_size, check_max_size, check_pattern,
    check_format, check_unique_items, check_required, check_dependent_required;
/* applicators.c */
check_fn check_all_of, check_any_of, check_one_of, check_not, check_if, check_dependent_schemas,
    check_prefix_items, check_items, check_contains, check_properties, check_pattern_properties,
    check_additional_properties, check_property_names, check_unevaluated;
