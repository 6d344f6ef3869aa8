/* `lazaret audit search` and `audit story`. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/evidence.h"
#include "cli/remote.h"
#include "common/base/utf8.h"
#include "common/crypto/encoding.h"
#include "compliance/history/search.h"
#include "server/http/target.h"

static bool write_path(const struct arguments *args, const char *format, struct buffer *out,
                       struct error *err)
{
    char separator = '?';

    if (format && names_find(NAMES("csv", "jsonl"), format) < 0)
        return fail_as(err, ERROR_INVALID, "--format must be csv or jsonl");
    if (format && (args_has(args, "limit") || args_has(args, "cursor")))
        return fail_as(err, ERROR_INVALID,
                       "--format prints every match: drop --limit and --cursor");
    buffer_printf(out, "/v1/audit/events%s%s", format ? "." : "", format ? format : "");
    for (const char *const *name = NAMES(SEARCH_FILTERS, "limit", "cursor"); *name; name++) {
        if (!args_has(args, *name))
            continue;
        buffer_printf(out, "%c%s=", separator, *name);
        percent_encode(out, slice_text(args_value(args, *name)), "");
        separator = '&';
    }
    return !out->failed || fail_as(err, ERROR_INVALID, "the filters are too long");
}

static void print_event(const json_t *event)
{
    AUTO_BUFFER struct buffer line = buffer_new(64 * KIB);
    static const struct {
        const char *key;
        size_t width;
    } columns[] = {{"at", 24}, {"type", 22}, {"actor", 14}, {"job", 0}};

    for (size_t i = 0; i < COUNT(columns); i++) {
        size_t end = line.len + 2 + columns[i].width;

        buffer_add_text(&line, "  ");
        utf8_add_visible(&line, slice_text(json_get_text(event, columns[i].key)));
        while (line.len < end && !line.failed)
            buffer_add_byte(&line, ' ');
    }
    printf("%8" PRId64 "  %.*s\n", json_get_int(event, "position"),
           SLICE_ARGS(slice_trim(buffer_slice(&line))));
}

static bool run_search(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_BUFFER struct buffer path = buffer_new(TARGET_MAX_BYTES);
    AUTO_JSON json_t *page = NULL;
    uint64_t cursor;
    json_t *event;
    size_t i;

    (void)code;
    if (!write_path(args, args_value(args, "format"), &path, err))
        return false;
    if (args_has(args, "format"))
        return evidence_fetch(args, buffer_text(&path), err);
    if (!remote_call(args, &(struct api_call){"GET", .path = buffer_text(&path)}, &page, err))
        return false;
    if (args_has(args, "json"))
        return print_json(page, err);
    json_array_foreach (json_object_get(page, "notices"), i, event)
        print_lines("note: ", json_string_value(event));
    json_array_foreach (json_object_get(page, "events"), i, event)
        print_event(event);
    const char *next = json_get_text(page, "next"), *last = next ? strrchr(next, '=') : NULL;

    if (last && slice_to_u64(slice_text(last + 1), &cursor))
        printf("For older events, add --cursor %" PRIu64 "\n", cursor);
    else if (i == 0)
        puts("No event matches.");
    return true;
}

const struct command command_audit_search = {
    .name = "audit search",
    .operands = "",
    .summary = "Find events in the tenant's log, newest first",
    .example = "lazaret audit search --type downloaded --from 2026-03-01 --format csv > march.csv",
    .options = OPTIONS(
        {"person", "NAME", "done by this user", 0},
        {"input", "ID|NAME", "about this input, or a job that used it", 0},
        {"digest", "SHA256", "about this input, report, code or policy", 0},
        {"job", "ID", "about this job or release", 0},
        {"outcome", "STATE", "about jobs that are released, rejected, held...", 0},
        {"status", "WORD", "about jobs that are revoked, refused, failed...", 0},
        {"type", "TYPE,...", "of these types, such as viewed,downloaded", 0},
        {"from", "DATE", "on or after this day (UTC) or time", 0},
        {"to", "DATE", "on or before it", 0}, {"limit", "N", "events in a page (default: 100)", 0},
        {"cursor", "N", "go on from an earlier page", 0},
        {"format", "csv|jsonl", "print every match, with its details", 0}, REMOTE_OPTIONS),
    .run = run_search,
};

static bool run_story(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/audit/jobs/", args_operand(args, 0), "");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_audit_story = {
    .name = "audit story",
    .operands = "ID",
    .summary = "Show all that is recorded of a job or a release",
    .example = "lazaret audit story rel_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_story,
};
