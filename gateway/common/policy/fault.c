#include "common/policy/fault.h"

#include "common/policy/node.h"

/* The part of the policy whose name is the longest one that a message mentions. */
struct search {
    struct slice message;
    struct node best;
    size_t best_len;
};

static void consider(struct search *search, struct node node, const char *before, const char *name,
                     const char *after)
{
    AUTO_BUFFER struct buffer phrase = buffer_new(KIB);

    if (!node.value || !name)
        return;
    buffer_printf(&phrase, "%s%s%s", before, name, after);
    if (phrase.failed || phrase.len < search->best_len ||
        slice_find(search->message, buffer_slice(&phrase)) == SLICE_NOWHERE)
        return;
    /* Between two of one name, no line is better than the wrong one. */
    search->best = phrase.len > search->best_len ? node : (struct node){.document = node.document};
    search->best_len = phrase.len;
}

static void consider_list(struct search *search, struct node list, const char *key,
                          const char *before, const char *after)
{
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        struct node item = node_at(list, i);

        consider(search, node_get(item, key), before, json_get_text(item.value, "name"), after);
    }
}

static void consider_tables(struct search *search, struct node tables)
{
    const char *name;
    json_t *value;

    json_object_foreach (tables.value, name, value) {
        struct node table = node_get(tables, name);

        consider(search, node_get(table, "sql"), "table ", name, ":");
        consider(search, node_get(table, "jsonSchema"), "the jsonSchema of ", name, ":");
        consider(search, node_get(table, "xsd"), "the xsd of ", name, ":");
        consider_list(search, node_get(table, "rules"), "sql", "rule \"", "\"");
        consider_list(search, node_get(table, "fields"), "name", "field ", ":");
    }
}

/* Goes as far down the message's "#/a/b" as the file does, then to a keyword that it quotes. */
static struct node follow_pointer(struct node node, struct slice message)
{
    struct slice rest = slice_skip(message, slice_find(message, SLICE(": #"))), pointer, step;
    struct slice keyword = SLICE("");
    char key[256];
    uint64_t index;

    if (!slice_strip_prefix(&rest, SLICE(": #")))
        return node;
    slice_split(&rest, ':', &pointer);
    if (slice_strip_prefix(&rest, SLICE(" the keyword \"")))
        slice_split(&rest, '"', &keyword);
    for (pointer = slice_skip(pointer, 1); pointer.len || keyword.len;) {
        slice_split(pointer.len ? &pointer : &keyword, '/', &step);
        if (!slice_to_text(step, key, sizeof key))
            break;
        struct node next = json_is_array(node.value) && slice_to_u64(step, &index)
                               ? node_at(node, index)
                               : node_get(node, key);

        if (!next.value)
            break;
        node = next;
    }
    return node;
}

bool fault_place(const struct document *document, struct error *err)
{
    struct error problem = *err;
    struct node root = node_root(document);
    struct search search = {slice_text(problem.text), .best = {.document = document}};

    consider_tables(&search, node_get(root, "inputs"));
    consider_tables(&search, node_get(root, "tables"));
    consider_tables(&search, node_get(root, "outputs"));
    consider_list(&search, node_get(node_get(root, "sensitiveData"), "patterns"), "pattern",
                  "the pattern \"", "\"");
    return node_fail(follow_pointer(search.best, search.message), err, "%s", problem.text);
}
