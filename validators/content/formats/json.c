/* JSON and JSON Lines. Nothing is built: each key and value goes to the text as it is met. */
#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/lib/json/walk.h"

struct scanner {
    const struct subject *subject;
    struct buffer character;
};

static bool add_string(struct scanner *scanner, struct slice string, struct error *err)
{
    struct slice characters;

    while (string.len) {
        json_take_characters(&string, &scanner->character, &characters);
        if (!buffer_ok(&scanner->character, err))
            return false;
        subject_text(scanner->subject, characters);
    }
    return true;
}

static bool open_value(void *context, const struct json_token *token, struct error *err)
{
    struct scanner *scanner = context;

    if (!add_string(scanner, token->key, err))
        return false;
    if (token->has_key)
        subject_text(scanner->subject, SLICE(": "));
    return token->type < VALUE_NUMBER || add_string(scanner, token->text, err);
}

static bool close_value(void *context, struct error *err)
{
    (void)err;
    subject_text(((struct scanner *)context)->subject, SLICE("\n"));
    return true;
}

static bool read_one(struct json_walk *walk, struct error *err)
{
    return json_walk_value(walk, err) &&
           (!json_walk_has_more(walk) ||
            json_walk_needs(walk, "to end here. Name a file of many values .jsonl", err));
}

static bool read_many(struct json_walk *walk, struct error *err)
{
    for (uint64_t last_line = 0; json_walk_has_more(walk); last_line = walk->line) {
        if (walk->line == last_line)
            return json_walk_needs(walk, "to end after its value", err);
        if (!json_walk_value(walk, err))
            return false;
    }
    return true;
}

static bool scan(const struct subject *subject, bool (*read)(struct json_walk *, struct error *),
                 struct error *err)
{
    struct scanner scanner = {subject, buffer_new(16)};
    struct json_walk walk = {.line = 1,
                             .max_depth = subject->survey->limits->nesting,
                             .open = open_value,
                             .close = close_value,
                             .context = &scanner};
    bool ok = decode_utf8(subject->bytes, &walk.rest, err) && read(&walk, err);

    buffer_free(&scanner.character);
    return ok;
}

bool read_json(const struct subject *subject, struct error *err)
{
    return scan(subject, read_one, err);
}

bool read_json_lines(const struct subject *subject, struct error *err)
{
    return scan(subject, read_many, err);
}
