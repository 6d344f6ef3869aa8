#include "cli/print.h"

#include <stdio.h>

#include "common/base/names.h"
#include "common/base/utf8.h"

#define OUTPUT_MAX_BYTES (256 * MIB)
enum { FLAT_LIST_MAX_BYTES = 80 };

bool print_json(const json_t *value, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(OUTPUT_MAX_BYTES);

    if (!json_write(value, &text, err))
        return false;
    return (puts(buffer_text(&text)) >= 0 && fflush(stdout) == 0) ||
           fail_errno(err, "write the output");
}

static void print_visible(struct slice text)
{
    AUTO_BUFFER struct buffer visible = buffer_new(OUTPUT_MAX_BYTES);

    utf8_add_visible(&visible, text);
    fputs(buffer_text(&visible), stdout);
}

static void print_text(const char *text)
{
    print_visible(slice_text(text));
}

void print_lines(const char *margin, const char *text)
{
    struct slice line, cell;

    for (struct slice rest = slice_text(text); rest.len;) {
        slice_split(&rest, '\n', &line);
        slice_strip_suffix(&line, SLICE("\r"));
        fputs(margin, stdout);
        for (bool has_tab = true; has_tab; putchar(has_tab ? '\t' : '\n')) {
            has_tab = slice_split(&line, '\t', &cell);
            print_visible(cell);
        }
    }
}

/* Whether it needs lines of its own. */
static bool is_nested(const json_t *value)
{
    const json_t *first = json_array_get(value, 0);
    size_t text_bytes = 0;

    for (size_t i = 0; i < json_array_size(value); i++)
        text_bytes += json_string_length(json_array_get(value, i));
    return json_object_size(value) > 0 || json_is_object(first) || json_is_array(first) ||
           text_bytes > FLAT_LIST_MAX_BYTES;
}

static void print_flat(const json_t *value)
{
    if (json_is_string(value))
        print_text(json_string_value(value));
    else if (json_is_number(value) || json_is_boolean(value))
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    else if (json_array_size(value) == 0)
        fputs("none", stdout);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", stdout);
        print_flat(json_array_get(value, i));
    }
}

static void print_outline(const json_t *value, int indent, bool is_item);

static void print_member(const char *key, const json_t *member, int indent, bool starts_item)
{
    printf("%*s%s", indent - (starts_item ? 2 : 0), "", starts_item ? "- " : "");
    print_text(key);
    if (json_is_string(member) && strchr(json_string_value(member), '\n')) {
        char margin[64];

        snprintf(margin, sizeof margin, "%*s| ", indent < 40 ? indent + 2 : 40, "");
        fputs(":\n", stdout);
        print_lines(margin, json_string_value(member));
        return;
    }
    fputs(is_nested(member) ? ":\n" : ": ", stdout);
    if (is_nested(member)) {
        print_outline(member, indent + 2, false);
    } else {
        print_flat(member);
        putchar('\n');
    }
}

/* What names a thing comes first, then its plain members, then the nested ones. */
static void print_outline(const json_t *value, int indent, bool is_item)
{
    json_t *status = json_object_get(value, "state") ? json_object_get(value, "status") : NULL;
    const char *key;
    json_t *member;

    if (is_item && !is_nested(value)) {
        printf("%*s- ", indent - 2, "");
        print_flat(value);
        putchar('\n');
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        print_outline(json_array_get(value, i), indent + 2, true);
    for (int rank = 0; rank < 3; rank++)
        json_object_foreach ((json_t *)value, key, member) {
            bool is_name = names_find(NAMES("id", "name"), key) >= 0;

            /* People are given a status in place of the state that it refines. */
            if (status && strcmp(key, "status") == 0)
                continue;
            if (status && strcmp(key, "state") == 0)
                member = status;
            if (json_is_null(member) || rank != (is_name ? 0 : is_nested(member) ? 2 : 1))
                continue;
            print_member(key, member, indent, is_item);
            is_item = false;
        }
}

bool print_reply(const struct arguments *args, const json_t *value, struct error *err)
{
    if (args_has(args, "json") || !value)
        return print_json(value, err);
    print_outline(value, 0, false);
    return true;
}

bool print_members(const struct arguments *args, json_t *reply, const char *const *names,
                   struct error *err)
{
    AUTO_JSON json_t *summary = json_object();

    for (; *names; names++)
        json_object_set(summary, *names, json_object_get(reply, *names));
    return print_reply(args, summary, err);
}

/* "reject  mismatches.csv, row 2, column amount: MESSAGE [CHECK]" */
static void print_finding(const char *label, const json_t *item, const char *message,
                          const char *check)
{
    const char *file = json_get_text(item, "file"), *column = json_get_text(item, "column");
    long long row = json_get_int(item, "row");
    AUTO_BUFFER struct buffer line = buffer_new(OUTPUT_MAX_BYTES);

    buffer_printf(&line, "%-7s %s", label, file ? file : "");
    if (file && row)
        buffer_printf(&line, ", row %lld", row);
    if (file && column)
        buffer_printf(&line, ", column %s", column);
    buffer_printf(&line, "%s%s", file ? ": " : "", message ? message : "");
    if (check)
        buffer_printf(&line, "%s[%s]", message ? " " : "", check);
    print_text(buffer_text(&line));
    putchar('\n');
}

static void print_quoted(const char *word)
{
    struct slice rest = slice_text(word), piece;

    for (bool has_more = true; has_more; fputs(has_more ? "'\\'" : "'", stdout)) {
        has_more = slice_split(&rest, '\'', &piece);
        putchar('\'');
        print_visible(piece);
    }
}

/* The answers that would settle a finding, ready to be pasted. */
static void print_choices(const json_t *finding)
{
    json_t *choice, *setting;
    size_t i, j;

    json_array_foreach (json_object_get(finding, "choices"), i, choice) {
        fputs("          ", stdout);
        print_text(json_get_text(choice, "label"));
        putchar(':');
        json_array_foreach (json_object_get(choice, "set"), j, setting) {
            fputs(" --set ", stdout);
            print_quoted(json_string_value(setting));
        }
        putchar('\n');
    }
}

void print_findings(const json_t *verdict)
{
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(verdict, "findings"), i, item) {
        const char *action = json_get_text(item, "action");

        print_finding(action ? action : "failed", item, json_get_text(item, "message"),
                      json_get_text(item, "rule"));
        print_choices(item);
    }
    json_array_foreach (json_object_get(verdict, "checks"), i, item)
        if (json_get_text(item, "reason"))
            print_finding("error", NULL, json_get_text(item, "reason"),
                          json_get_text(item, "name"));
    if (json_get_bool(json_object_get(verdict, "plan"), "queries_rows"))
        print_finding("plan", NULL,
                      "it queries the inputs' rows, and a query can reveal any of them.", NULL);
    if (json_get_bool(verdict, "parameters_select_rows"))
        print_finding("free", NULL,
                      "the parameters pick the rows, and two such reports can give one away.",
                      NULL);
    json_array_foreach (json_object_get(verdict, "freedom"), i, item)
        print_finding("free", item, json_get_text(item, "message"), NULL);
    json_array_foreach (json_object_get(verdict, "notices"), i, item) {
        print_finding("note", item, json_get_text(item, "message"), NULL);
        print_choices(item);
    }
}
