/* `lazaret inspect`: what one file is, and everything in it that could act when it is opened. */
#include <stdio.h>
#include <sys/stat.h>

#include "cli/local.h"
#include "common/base/io.h"
#include "common/policy/features.h"

/* The workers may be compromised, so their words are printed only through json_visible. */
enum { SHOWN_BYTES = REPLY_MAX_TEXT };

struct examination {
    struct inspector inspector;
    struct snapshot snapshot;
    struct reply content, scan;
};

static void examination_free(struct examination *e)
{
    reply_free(&e->scan);
    reply_free(&e->content);
    snapshot_free(&e->snapshot);
    inspector_close(&e->inspector);
}

static bool run_workers(struct examination *e, struct error *err)
{
    AUTO_CLOSE int members = -1;
    AUTO_CLOSE int text = -1;

    if (!io_scratch_file(e->inspector.scratch, &members, err) ||
        !io_scratch_file(e->inspector.scratch, &text, err))
        return false;
    struct order content = {.worker = "content",
                            .operation = "inspect",
                            .checks = NAMES(CHECK_TYPE, CHECK_CONTENT),
                            .reads = FILES({"snapshot", e->snapshot.pack}),
                            .writes = FILES({"members", members}, {"text", text})};
    struct order scan = {.worker = "scan",
                         .operation = "scan",
                         .checks = NAMES(CHECK_MALWARE),
                         .reads = FILES({"snapshot", e->snapshot.pack}, {"members", members})};

    if (!call_worker(&e->inspector, &content, &e->content, err))
        return false;
    /* A bomb is refused already, and the scanner would only unpack it again. */
    if (!json_get_bool(e->content.data, "past_limit"))
        return call_worker(&e->inspector, &scan, &e->scan, err);
    reply_notice(&e->content, SLICE(""), "It is past a limit, so it was not scanned for malware.");
    return true;
}

static bool examine(const struct arguments *args, struct examination *e, struct error *err)
{
    const char *path = args_operand(args, 0), *slash = strrchr(path, '/');
    AUTO_CLOSE int fd = -1;
    struct stat file;

    if (!local_open(args, &e->inspector, err) || !io_open_path(path, &fd, err))
        return false;
    if (fstat(fd, &file) < 0 || !S_ISREG(file.st_mode))
        return fail_as(err, ERROR_INVALID, "%s is not a file. For a folder, use `lazaret check`",
                       path);
    return snapshot_of_file(&e->inspector, slash ? slash + 1 : path, fd, &e->snapshot, err) &&
           (!e->snapshot.is_frozen || run_workers(e, err));
}

static json_t *features_of(const json_t *file)
{
    json_t *features = json_array();

    for (const char *const *name = feature_names; *name; name++)
        if (json_get_int(json_object_get(file, "counts"), *name) &&
            json_array_append_new(features, json_string(*name)) != 0)
            json_release(&features);
    return features;
}

static json_t *list_of(json_t *first, json_t *second)
{
    json_t *list = json_array();

    if ((first && json_array_extend(list, first) != 0) ||
        (second && json_array_extend(list, second) != 0))
        json_release(&list);
    return list;
}

static json_t *describe(const struct examination *e)
{
    const json_t *file = json_array_get(json_object_get(e->content.data, "files"), 0);
    const json_t *not_taken = json_array_get(e->snapshot.collection.findings, 0);
    const char *type = json_get_text(file, "type");
    const char *refused =
        not_taken ? json_get_text(not_taken, "message") : json_get_text(file, "refused");
    json_t *counts = json_object_get(file, "counts");

    return json_pack("{ss so so so so so ss*}", "type",
                     type && names_find(file_type_names, type) >= 0 ? type : "unknown", "features",
                     features_of(file), "counts", counts ? json_incref(counts) : json_object(),
                     "places", list_of(json_object_get(file, "features"), NULL), "malware",
                     list_of(e->scan.findings, NULL), "notices",
                     list_of(e->content.notices, e->scan.notices), "refused", refused);
}

static void print_line(const char *label, const char *file, const char *text)
{
    AUTO_JSON json_t *shown = json_visible(slice_text(text), SHOWN_BYTES);
    AUTO_JSON json_t *name = json_visible(slice_text(file), SHOWN_BYTES);

    if (shown && name)
        printf("%-19s %s%s%s\n", label, json_string_value(name), file ? ": " : "",
               json_string_value(shown));
}

static void print_feature(const json_t *description, const char *feature)
{
    int64_t unlisted = json_get_int(json_object_get(description, "counts"), feature);
    const json_t *place;
    size_t i;

    json_array_foreach (json_object_get(description, "places"), i, place) {
        if (!json_text_is(json_object_get(place, "feature"), feature))
            continue;
        print_line(feature, NULL, json_get_text(place, "where"));
        unlisted--;
    }
    if (unlisted > 0)
        printf("%-19s and %lld more\n", feature, (long long)unlisted);
}

static void print_messages(const char *label, const json_t *messages)
{
    const json_t *item;
    size_t i;

    json_array_foreach (messages, i, item)
        print_line(label, json_get_text(item, "file"), json_get_text(item, "message"));
}

static void print_description(const json_t *description, bool is_passive)
{
    print_line("type", NULL, json_get_text(description, "type"));
    for (const char *const *name = feature_names; *name; name++)
        print_feature(description, *name);
    if (json_get_text(description, "refused"))
        print_line("refused", NULL, json_get_text(description, "refused"));
    print_messages("malware", json_object_get(description, "malware"));
    print_messages("note", json_object_get(description, "notices"));
    puts(is_passive ? "PASSIVE: nothing in this file acts when it is opened."
                    : "NOT PASSIVE: a default policy would reject this file.");
}

static bool run_inspect(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO(examination_free) struct examination e = {0};

    if (!examine(args, &e, err))
        return false;
    AUTO_JSON json_t *description = describe(&e);
    bool is_passive = e.snapshot.is_frozen && json_array_size(e.content.findings) == 0 &&
                      json_array_size(e.scan.findings) == 0;

    if (!description)
        return fail_memory(err);
    *code = is_passive ? EXIT_PASS : EXIT_FAIL;
    if (args_has(args, "json"))
        return print_json(description, err);
    print_description(description, is_passive);
    return true;
}

const struct command command_inspect = {
    .name = "inspect",
    .operands = "FILE",
    .summary = "Show a file's type and its active features, and scan it for malware",
    .example = "lazaret inspect report.xlsx",
    .options = OPTIONS(OPTION_LIMIT, OPTION_JSON),
    .run = run_inspect,
};
