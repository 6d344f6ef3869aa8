/* Where each part of a document was written, and how that travels out of a worker. */
#include <stdio.h>

#include "common/policy/document.h"

enum { PATH_MAX_BYTES = 160 };

/* A member of an object, an item of an array, or with no container the root. */
struct part {
    const json_t *container;
    const char *key;
    size_t index;
};

struct part_name {
    char text[256];
};

static struct part_name name_of(struct part part)
{
    struct part_name out;

    snprintf(out.text, sizeof out.text, "%p/%zu/%s", (const void *)part.container,
             part.key ? 0 : part.index, part.key ? part.key : "");
    return out;
}

/* A place is kept as its line and column in one integer, or as its path. */
static json_t *stored_place(const struct document *document, struct part part)
{
    return json_object_get(document->places, name_of(part).text);
}

static bool store_place(struct document *document, struct part part, json_t *place,
                        struct error *err)
{
    return json_object_set_new_nocheck(document->places, name_of(part).text, place) == 0 ||
           fail_memory(err);
}

struct place document_place(const struct document *document, const json_t *container,
                            const char *key, size_t index)
{
    const json_t *stored = stored_place(document, (struct part){container, key, index});
    uint64_t packed = (uint64_t)json_integer_value(stored);

    return (struct place){(unsigned)(packed >> 32), (unsigned)packed, json_string_value(stored)};
}

bool document_set_place(struct document *document, const json_t *container, const char *key,
                        size_t index, struct place place, struct error *err)
{
    return store_place(document, (struct part){container, key, index},
                       json_integer((json_int_t)((uint64_t)place.line << 32 | place.column)), err);
}

bool document_copy_place(struct document *document, const json_t *from, const json_t *to,
                         const char *key, struct error *err)
{
    json_t *place = stored_place(document, (struct part){from, key, 0});

    return !place || store_place(document, (struct part){to, key, 0}, json_incref(place), err);
}

/* Visits every part in the order in which it was written. */
struct walk {
    bool (*visit)(struct walk *walk, struct part part, const char *path, struct error *err);
    struct document document;
    json_t *list;
    size_t visited;
};

static bool walk_from(struct walk *walk, struct part part, json_t *value, const char *path,
                      struct error *err)
{
    char below[PATH_MAX_BYTES];
    const char *key;
    json_t *child;
    size_t i;

    if (!walk->visit(walk, part, path, err))
        return false;
    walk->visited++;
    json_object_foreach (value, key, child) {
        snprintf(below, sizeof below, "%.90s%s%.64s", path, path[0] ? "." : "", key);
        if (!walk_from(walk, (struct part){value, key, 0}, child, below, err))
            return false;
    }
    json_array_foreach (value, i, child) {
        snprintf(below, sizeof below, "%.130s[%zu]", path, i);
        if (!walk_from(walk, (struct part){value, NULL, i}, child, below, err))
            return false;
    }
    return true;
}

static bool walk_all(struct walk walk, struct error *err)
{
    return walk_from(&walk, (struct part){0}, walk.document.root, "", err);
}

static bool name_place(struct walk *walk, struct part part, const char *path, struct error *err)
{
    return !path[0] || store_place(&walk->document, part, json_string_nocheck(path), err);
}

bool document_name_places(struct document *document, struct error *err)
{
    json_release(&document->places);
    document->places = json_object();
    return walk_all((struct walk){name_place, *document, NULL, 0}, err);
}

static bool pack_place(struct walk *walk, struct part part, const char *path, struct error *err)
{
    (void)path;
    return json_push(walk->list,
                     json_integer(json_integer_value(stored_place(&walk->document, part))), err);
}

/* The tree goes as text, since a frame sorts the keys of its objects. */
bool document_pack(const struct document *document, json_t **out, struct error *err)
{
    AUTO_JSON json_t *wrapped = json_pack("[O]", document->root);
    AUTO_FREE char *tree = json_dumps(wrapped, JSON_COMPACT);
    AUTO_JSON json_t *places = json_array();

    return walk_all((struct walk){pack_place, *document, places, 0}, err) &&
           ((*out = json_pack("{ss sO}", "tree", tree, "places", places)) || fail_memory(err));
}

static bool unpack_place(struct walk *walk, struct part part, const char *path, struct error *err)
{
    json_int_t place = json_integer_value(json_array_get(walk->list, walk->visited));

    (void)path;
    return store_place(&walk->document, part, json_integer(place), err);
}

bool document_unpack(const json_t *packed, const char *file, struct document *out,
                     struct error *err)
{
    AUTO_JSON json_t *wrapped = NULL;

    *out = (struct document){.file = file, .places = json_object()};
    if (!json_parse_within(slice_text(json_get_text(packed, "tree")), JSON_MAX_DEPTH + 1, &wrapped,
                           err) ||
        !(out->root = json_incref(json_array_get(wrapped, 0))))
        return fail_as(err, ERROR_UNAVAILABLE, "the document worker's reply is malformed");
    return walk_all((struct walk){unpack_place, *out, json_object_get(packed, "places"), 0}, err);
}
