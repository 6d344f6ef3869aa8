#include "validators/schema/compile.h"

#include "common/base/names.h"
#include "validators/schema/operand.h"

enum { MAX_KEYWORDS = 64, MAX_LOCATION = 4096, MAX_CHAIN = 256 };

struct compiler {
    struct compiled *out;
    const json_t *document;
    json_t *known; /* an index into `schemas`, by location and by "#" and an anchor's name */
    struct buffer schemas;
    const char *names[MAX_KEYWORDS];
    struct error *err;
};

static bool compile(struct compiler *compiler, const json_t *json, const char *location,
                    struct subschema **out);

void compiled_free(struct compiled *compiled)
{
    for (struct subschema *schema = compiled->all; schema; schema = schema->next)
        for (size_t i = 0; i < schema->use_count; i++)
            for (size_t j = 0; j < schema->uses[i].part_count; j++)
                regex_free(schema->uses[i].parts[j].regex);
    arena_free(&compiled->arena);
}

static bool fail_at(const struct use *use, struct error *err)
{
    return fail_within(err, "%s/%s", use->owner->location, use->keyword->name);
}

static bool remember(struct compiler *compiler, const char *name, struct subschema *schema)
{
    json_int_t index = (json_int_t)(compiler->schemas.len / sizeof(struct subschema *));

    if (json_object_get(compiler->known, name))
        return refuse_schema(compiler->err, "two schemas are named %.100s", name);
    buffer_add(&compiler->schemas, slice_of(&schema, sizeof(struct subschema *)));
    return buffer_ok(&compiler->schemas, compiler->err) &&
           json_put(compiler->known, name, json_integer(index), compiler->err);
}

static bool compile_part(struct compiler *compiler, struct use *use, size_t index)
{
    enum shape shape = use->keyword->shape;
    struct part *part = &use->parts[index];
    AUTO_BUFFER struct buffer location = buffer_new(MAX_LOCATION);

    buffer_printf(&location, "%s/%s", use->owner->location, use->keyword->name);
    if (shape != SHAPE_SCHEMA)
        pointer_add_step(
            &(struct value){.type = shape == SHAPE_SCHEMAS ? VALUE_ARRAY : VALUE_OBJECT},
            &(struct value){.key = part->name}, index, &location);
    if (location.failed)
        return refuse_schema(compiler->err, "the names in the schema are too long");
    if (shape == SHAPE_SCHEMAS_BY_PATTERN &&
        !regex_compile(part->name, REGEX_ECMASCRIPT, &part->regex, compiler->err))
        return fail_at(use, compiler->err);
    return compile(compiler, part->json, buffer_text(&location), &part->schema);
}

static bool compile_schemas(struct compiler *compiler, struct use *use)
{
    enum shape shape = use->keyword->shape;

    if (shape == SHAPE_SCHEMAS ? !json_array_size(use->json)
                               : shape != SHAPE_SCHEMA && !json_is_object(use->json))
        return refuse_schema(compiler->err, "%s/%s must be a %s schemas", use->owner->location,
                             use->keyword->name,
                             shape == SHAPE_SCHEMAS ? "list of" : "mapping of names to");
    if (!operand_split(use, shape != SHAPE_SCHEMA, &compiler->out->arena, compiler->err))
        return false;
    for (size_t i = 0; i < use->part_count; i++)
        if (!compile_part(compiler, use, i))
            return false;
    return true;
}

/* A nested $id would change what the references beneath it mean. */
static bool operand_root_id(struct use *use, struct arena *arena, struct error *err)
{
    return operand_text(use, arena, err) &&
           (strcmp(use->owner->location, "#") == 0 ||
            refuse_schema(err, "$id is implemented only at the top. Use $anchor"));
}

static bool compile_use(struct compiler *compiler, struct use *use)
{
    static operand_fn *const operands[] = {
        [SHAPE_TEXT] = operand_text,       [SHAPE_FLAG] = operand_flag,
        [SHAPE_COUNT] = operand_count,     [SHAPE_NUMBER] = operand_number,
        [SHAPE_DIVISOR] = operand_number,  [SHAPE_TYPES] = operand_types,
        [SHAPE_VALUE] = operand_values,    [SHAPE_VALUES] = operand_values,
        [SHAPE_PATTERN] = operand_pattern, [SHAPE_FORMAT] = operand_format,
        [SHAPE_NAMES] = operand_names,     [SHAPE_NAMES_BY_NAME] = operand_names_by_name,
        [SHAPE_REFERENCE] = operand_text,  [SHAPE_DIALECT] = operand_dialect,
        [SHAPE_ROOT_ID] = operand_root_id,
    };
    operand_fn *operand = operands[use->keyword->shape];

    use->owner->needs_marks |= use->keyword->check == check_unevaluated;
    if (operand)
        return operand(use, &compiler->out->arena, compiler->err) || fail_at(use, compiler->err);
    return use->keyword->shape == SHAPE_IGNORED || compile_schemas(compiler, use);
}

static bool has_known_keywords(struct compiler *compiler, const json_t *json, const char *location)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)json, key, value) {
        if (names_find(compiler->names, key) >= 0)
            continue;
        const char *nearest = names_nearest(compiler->names, key);

        return refuse_schema(compiler->err,
                             "%s: the keyword \"%.100s\" is not implemented, so it would check "
                             "nothing. %s%s%s",
                             location, key, nearest ? "Did you mean \"" : "Remove it",
                             nearest ? nearest : "", nearest ? "\"?" : "");
    }
    return true;
}

static bool remember_anchor(struct compiler *compiler, const json_t *json, struct subschema *schema)
{
    AUTO_BUFFER struct buffer name = buffer_new(MAX_LOCATION);
    const char *anchor = json_get_text(json, "$anchor");

    if (!anchor)
        return true;
    buffer_printf(&name, "#%s", anchor);
    return buffer_ok(&name, compiler->err) && remember(compiler, buffer_text(&name), schema);
}

static bool compile(struct compiler *compiler, const json_t *json, const char *location,
                    struct subschema **out)
{
    struct arena *arena = &compiler->out->arena;
    struct subschema *schema = arena_alloc(arena, 1, sizeof *schema);

    if (!json_is_object(json) && !json_is_boolean(json))
        return refuse_schema(compiler->err, "%s must be a schema: a mapping, true or false",
                             location);
    if (!schema || !(schema->location = arena_copy(arena, slice_text(location))) ||
        !(schema->uses = arena_alloc(arena, json_object_size(json), sizeof *schema->uses)))
        return fail_memory(compiler->err);
    schema->is_false = json_is_false(json);
    schema->next = compiler->out->all;
    *out = compiler->out->all = schema;
    if (!has_known_keywords(compiler, json, location) || !remember(compiler, location, schema) ||
        !remember_anchor(compiler, json, schema))
        return false;
    for (const struct keyword *keyword = keywords; keyword->name; keyword++) {
        const json_t *value = json_object_get(json, keyword->name);

        if (!value)
            continue;
        struct use *use = &schema->uses[schema->use_count++];

        *use = (struct use){.keyword = keyword, .owner = schema, .json = value};
        if (!compile_use(compiler, use))
            return false;
    }
    return true;
}

static void add_percent_decoded(struct slice text, struct buffer *out)
{
    struct slice plain, digits;
    char hex[3];

    while (slice_split(&text, '%', &plain) && slice_take(&text, 2, &digits) &&
           slice_to_text(digits, hex, sizeof hex)) {
        buffer_add(out, plain);
        buffer_add_byte(out, (uint8_t)strtoul(hex, NULL, 16));
    }
    buffer_add(out, plain);
}

static bool link_reference(struct compiler *compiler, struct use *use)
{
    AUTO_BUFFER struct buffer name = buffer_new(MAX_LOCATION);
    struct slice target = slice_text(json_string_value(use->json));

    slice_strip_prefix(&target, slice_text(json_get_text(compiler->document, "$id")));
    add_percent_decoded(target.len ? target : SLICE("#"), &name);
    const json_t *index = name.failed ? NULL : json_object_get(compiler->known, buffer_text(&name));

    if (!index)
        return refuse_schema(compiler->err,
                             "no schema in this document is at \"%.200s\". Nothing is fetched: put "
                             "it under $defs, and refer to it as #/$defs/NAME",
                             json_string_value(use->json));
    if (!operand_split(use, false, &compiler->out->arena, compiler->err))
        return false;
    use->parts->schema = ((struct subschema **)compiler->schemas.ptr)[json_integer_value(index)];
    return true;
}

/* Schemas that apply each other to the same value would never finish. */
static bool is_loop_free(struct subschema *schema, unsigned chain, struct error *err)
{
    if (schema->search == ON_PATH || chain == MAX_CHAIN)
        return refuse_schema(err, "the references at %s go round in a loop, or on for too long",
                             schema->location);
    if (schema->search == LOOP_FREE)
        return true;
    schema->search = ON_PATH;
    for (const struct use *use = schema->uses; use < schema->uses + schema->use_count; use++)
        for (size_t i = 0; use->keyword->in_place && i < use->part_count; i++)
            if (!is_loop_free(use->parts[i].schema, chain + 1, err))
                return false;
    schema->search = LOOP_FREE;
    return true;
}

static bool link_all(struct compiler *compiler)
{
    for (struct subschema *schema = compiler->out->all; schema; schema = schema->next)
        for (struct use *use = schema->uses; use < schema->uses + schema->use_count; use++)
            if (use->keyword->shape == SHAPE_REFERENCE && !link_reference(compiler, use))
                return fail_at(use, compiler->err);
    for (struct subschema *schema = compiler->out->all; schema; schema = schema->next)
        if (!is_loop_free(schema, 0, compiler->err))
            return false;
    return true;
}

bool compile_schema(const json_t *schema, struct compiled *out, struct error *err)
{
    AUTO_JSON json_t *known = json_object();
    struct compiler compiler = {out, schema, known, buffer_new(GIB), {0}, err};

    for (size_t i = 0; keywords[i].name && i + 1 < MAX_KEYWORDS; i++)
        compiler.names[i] = keywords[i].name;
    bool is_compiled = compile(&compiler, schema, "#", &out->root) && link_all(&compiler);

    buffer_free(&compiler.schemas);
    return is_compiled;
}
