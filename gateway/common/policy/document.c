#include "common/policy/document.h"

#include <yaml.h>

#include "common/base/io.h"

struct loader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct document *document;
    struct slice text;
};

static bool refuse(const struct loader *loader, const char *problem, struct error *err)
{
    yaml_mark_t mark = loader->event.start_mark;

    return fail_as(err, ERROR_INVALID, "%s:%zu:%zu: %s", loader->document->file, mark.line + 1,
                   mark.column + 1, problem);
}

static bool remember(struct loader *loader, const json_t *container, const char *key, size_t index,
                     struct error *err)
{
    yaml_mark_t mark = loader->event.start_mark;
    struct place place = {(unsigned)mark.line + 1, (unsigned)mark.column + 1, NULL};

    return document_set_place(loader->document, container, key, index, place, err);
}

/* libyaml says what it found, and not what was probably meant. */
static const char *likely_fix(const struct loader *loader)
{
    struct slice rest = loader->text, line = SLICE("");

    for (size_t i = 0; i <= loader->parser.problem_mark.line; i++)
        slice_split(&rest, '\n', &line);
    struct slice before = slice_head(loader->text, loader->text.len - rest.len);

    if (slice_starts_with(line, SLICE("```")))
        return ". Remove the lines of backticks around it";
    if (slice_starts_with(slice_skip(line, loader->parser.problem_mark.column), SLICE("\t")))
        return ". Indent with spaces, not tabs";
    if (slice_find(before, SLICE("\xC2\xA0")) != SLICE_NOWHERE)
        return ". There is a no-break space here or above. Type a plain space in its place";
    if (slice_find(line, SLICE(": ")) != SLICE_NOWHERE)
        return ". If this value is text, put it in quotes, or on the lines below a |";
    return "";
}

static bool advance(struct loader *loader, struct error *err)
{
    const yaml_parser_t *parser = &loader->parser;

    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return fail_as(err, ERROR_INVALID, "%s: %s at byte %zu. Save the file as UTF-8",
                       loader->document->file, parser->problem, parser->problem_offset);
    return fail_as(err, ERROR_INVALID, "%s:%zu:%zu: %s%s", loader->document->file,
                   parser->problem_mark.line + 1, parser->problem_mark.column + 1,
                   parser->problem ? parser->problem : "not YAML", likely_fix(loader));
}

/* A decimal becomes a JSON real only if a double keeps all its digits; longer ones stay text. */
static json_t *typed_scalar(struct slice text)
{
    enum { EXACT_DIGITS = 15 };
    bool is_word = slice_is(text, "true") || slice_is(text, "false") || slice_is(text, "null");
    bool is_numeric =
        text.len && (text.ptr[0] == '-' || (text.ptr[0] >= '0' && text.ptr[0] <= '9'));

    if (text.len == 0 || slice_is(text, "~"))
        return json_null();
    json_t *value = is_word || is_numeric
                        ? json_loadb((const char *)text.ptr, text.len, JSON_DECODE_ANY, NULL)
                        : NULL;

    if (json_is_real(value) && text.len > EXACT_DIGITS + 1)
        json_release(&value);
    return value ? value : json_stringn((const char *)text.ptr, text.len);
}

static bool scalar_text(const struct loader *loader, struct slice *out, struct error *err)
{
    *out = slice_of(loader->event.data.scalar.value, loader->event.data.scalar.length);
    if (loader->event.data.scalar.tag)
        return refuse(loader, "YAML tags are not supported. Put the value in quotes", err);
    return slice_find(*out, SLICE("\0")) == SLICE_NOWHERE ||
           refuse(loader, "text cannot hold a NUL character", err);
}

static bool load_value(struct loader *loader, unsigned depth, json_t **out, struct error *err);

static bool load_items(struct loader *loader, unsigned depth, json_t *array, struct error *err)
{
    while (advance(loader, err)) {
        AUTO_JSON json_t *item = NULL;

        if (loader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!remember(loader, array, NULL, json_array_size(array), err) ||
            !load_value(loader, depth, &item, err) || !json_push(array, TAKE(item), err))
            return false;
    }
    return false;
}

/* Only as a key's value. In a list such as `trueValues` or `enum`, True is a cell's spelling. */
static json_t *capital_boolean(const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
        event->data.scalar.tag)
        return NULL;
    struct slice text = slice_of(event->data.scalar.value, event->data.scalar.length);

    if (slice_is(text, "True") || slice_is(text, "TRUE"))
        return json_true();
    return slice_is(text, "False") || slice_is(text, "FALSE") ? json_false() : NULL;
}

static bool load_member(struct loader *loader, unsigned depth, json_t *object, struct error *err)
{
    AUTO_JSON json_t *value = NULL;
    struct slice text;

    if (loader->event.type != YAML_SCALAR_EVENT)
        return refuse(loader, "a key must be plain text", err);
    if (!scalar_text(loader, &text, err))
        return false;
    AUTO_FREE char *key = strndup((const char *)text.ptr, text.len);

    if (!key)
        return fail_memory(err);
    if (json_object_get(object, key))
        return refuse(loader, "this key is repeated. Keep one of the two", err);
    return remember(loader, object, key, 0, err) && advance(loader, err) &&
           ((value = capital_boolean(&loader->event)) || load_value(loader, depth, &value, err)) &&
           json_put(object, key, TAKE(value), err);
}

static bool load_members(struct loader *loader, unsigned depth, json_t *object, struct error *err)
{
    while (advance(loader, err)) {
        if (loader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!load_member(loader, depth, object, err))
            return false;
    }
    return false;
}

/* The caller releases `*out` whatever the result. */
static bool load_value(struct loader *loader, unsigned depth, json_t **out, struct error *err)
{
    struct slice text;

    if (loader->event.type == YAML_SCALAR_EVENT) {
        if (!scalar_text(loader, &text, err))
            return false;
        *out = loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                   ? typed_scalar(text)
                   : json_stringn((const char *)text.ptr, text.len);
        return *out || refuse(loader, "this text is not valid Unicode", err);
    }
    if (loader->event.type == YAML_ALIAS_EVENT)
        return refuse(loader,
                      "YAML aliases are not supported. Write the value out, or put text that "
                      "starts with * in quotes",
                      err);
    if (depth == JSON_MAX_DEPTH)
        return refuse(loader, "this is nested more than 128 deep", err);
    bool is_list = loader->event.type == YAML_SEQUENCE_START_EVENT;

    if (is_list ? loader->event.data.sequence_start.tag : loader->event.data.mapping_start.tag)
        return refuse(loader, "YAML tags are not supported. Remove this one", err);
    return is_list ? load_items(loader, depth + 1, *out = json_array(), err)
                   : load_members(loader, depth + 1, *out = json_object(), err);
}

static bool load_stream(struct loader *loader, struct error *err)
{
    for (int event = 0; event < 2; event++) /* the stream's start, then the document's */
        if (!advance(loader, err))
            return false;
    if (loader->event.type != YAML_DOCUMENT_START_EVENT)
        return refuse(loader, "the file is empty", err);
    if (!advance(loader, err) || !remember(loader, NULL, NULL, 0, err) ||
        !load_value(loader, 0, &loader->document->root, err))
        return false;
    for (int event = 0; event < 2; event++) /* the document's end, then the stream's */
        if (!advance(loader, err))
            return false;
    return loader->event.type == YAML_STREAM_END_EVENT ||
           refuse(loader, "a second YAML document starts here. Keep one to a file", err);
}

bool document_parse(struct slice text, const char *file, struct document *out, struct error *err)
{
    struct loader loader = {.document = out, .text = text};

    *out = (struct document){.file = file, .places = json_object()};
    if (!out->places || !yaml_parser_initialize(&loader.parser)) {
        document_free(out);
        return fail_memory(err);
    }
    yaml_parser_set_input_string(&loader.parser, text.len ? text.ptr : (const uint8_t *)"",
                                 text.len);
    bool loaded = load_stream(&loader, err);

    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    if (!loaded)
        document_free(out);
    return loaded;
}

bool document_load(const char *path, struct document *out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);

    return io_read_path(path, &text, err) && document_parse(buffer_slice(&text), path, out, err);
}

void document_free(struct document *document)
{
    json_release(&document->root);
    json_release(&document->places);
}
