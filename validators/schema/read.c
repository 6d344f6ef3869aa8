/* Builds the tree behind tree_read. Beyond RFC 8259, it refuses what two readers could see
 * differently: a repeated key, or half of a surrogate pair. */
#include <sys/param.h>

#include "common/base/utf8.h"
#include "validators/schema/number.h"
#include "validators/schema/value.h"

struct builder {
    struct json_walk walk;
    struct tree *tree;
    struct buffer character, unescaped;
    /* The innermost open value. Until one is closed, its `descendants` holds its parent's index. */
    uint32_t open;
};

static struct value *value_at(const struct builder *builder, size_t index)
{
    return (struct value *)builder->tree->values.ptr + index;
}

static bool unescape(struct builder *builder, struct slice *text, struct error *err)
{
    struct buffer *out = &builder->unescaped;
    struct slice characters;

    if (!utf8_valid(*text))
        return json_walk_needs(&builder->walk, "its text in UTF-8", err);
    if (slice_find(*text, SLICE("\\")) == SLICE_NOWHERE)
        return true;
    for (buffer_clear(out); text->len; buffer_add(out, characters)) {
        if (!json_take_characters(text, &builder->character, &characters))
            return json_walk_needs(&builder->walk, "the other half of a surrogate pair", err);
        if (!buffer_ok(&builder->character, err))
            return false;
    }
    if (!buffer_ok(out, err))
        return false;
    *text = slice_of(arena_copy(&builder->tree->arena, buffer_slice(out)), out->len);
    return text->ptr || fail_memory(err);
}

static bool open_value(void *context, const struct json_token *token, struct error *err)
{
    struct builder *builder = context;
    uint32_t index = (uint32_t)(builder->tree->values.len / sizeof(struct value));
    struct value *value = buffer_extend(&builder->tree->values, sizeof *value);

    if (!value && builder->tree->values.len == builder->tree->values.max)
        return fail_as(err, ERROR_TOO_LARGE,
                       "it has more than %u values (the limit documentNodes). Split it, or write "
                       "its rows as CSV",
                       index);
    if (!value)
        return fail_memory(err);
    *value = (struct value){.key = token->key,
                            .text = token->text,
                            .descendants = builder->open,
                            .line = (uint32_t)builder->walk.line,
                            .type = token->type};
    if (index)
        value_at(builder, builder->open)->children++;
    builder->open = index;
    if (value->type == VALUE_NUMBER &&
        (value->text.len > NUMBER_MAX_BYTES || number_length(value->text) != value->text.len))
        return fail_as(err, ERROR_TOO_LARGE,
                       "a number is longer than %d characters, or its exponent than nine digits",
                       NUMBER_MAX_BYTES);
    return unescape(builder, &value->key, err) && unescape(builder, &value->text, err);
}

static bool has_unique_keys(struct builder *builder, const struct value *object, struct error *err)
{
    AUTO_FREE const struct value **members = value_sorted_members(object);

    if (!members)
        return fail_memory(err);
    for (size_t i = 1; i < object->children; i++)
        if (slice_equal(members[i - 1]->key, members[i]->key)) {
            builder->walk.line = members[i]->line;
            return fail_as(err, ERROR_BAD_INPUT,
                           "an object repeats a key, so readers would disagree on it");
        }
    return true;
}

static bool close_value(void *context, struct error *err)
{
    struct builder *builder = context;
    uint32_t index = builder->open;
    struct value *value = value_at(builder, index);

    builder->open = value->descendants;
    value->descendants = (uint32_t)(builder->tree->values.len / sizeof *value - index - 1);
    return value->type != VALUE_OBJECT || has_unique_keys(builder, value, err);
}

bool tree_read(struct slice bytes, uint64_t max_depth, uint64_t max_values, struct tree *out,
               struct error *err)
{
    struct builder builder = {.walk = {bytes, 1, max_depth, open_value, close_value, &builder},
                              .tree = out,
                              .character = buffer_new(16),
                              .unescaped = buffer_new(bytes.len + 1)};
    struct json_walk *walk = &builder.walk;

    out->values = buffer_new(MIN(max_values, UINT32_MAX) * sizeof(struct value));
    slice_strip_prefix(&walk->rest, SLICE("\uFEFF"));
    bool is_read = json_walk_value(walk, err) &&
                   (!json_walk_has_more(walk) ||
                    json_walk_needs(walk, "to end: there is more after the first value", err));

    out->line = walk->line;
    buffer_free(&builder.character);
    buffer_free(&builder.unescaped);
    return is_read;
}
