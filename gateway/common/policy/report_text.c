/* The key `text`: words, and between double braces what Lazaret fills in. The words are Markdown,
 * which only the render worker reads.
 *
 *     tag    = "{{" (cell | verb name option*) "}}"
 *     cell   = name "." name ["[" name "]"]
 *     option = name "=" name ("," name)*
 *     name   = a bare word, or anything in quotes */
#include "common/base/scan.h"
#include "common/base/utf8.h"
#include "common/policy/report_parse.h"

#define TAG_EXAMPLES                                                                               \
    "Write {{TABLE.COLUMN}}, {{table TABLE}} or {{chart TABLE type=line x=COLUMN y=COLUMN}}"

enum { QUOTED_TAG_BYTES = 120 };

/* One tag, while it is read. */
struct tag {
    struct node text; /* for the place of errors */
    struct slice rest;
    const struct report *report;
    struct arena *arena;
    struct report_part *part;
};

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

static bool is_bare(uint8_t byte)
{
    return !is_space(byte) && !strchr("\"'=,[]{}", byte);
}

static bool is_undotted(uint8_t byte)
{
    return is_bare(byte) && byte != '.';
}

static bool is_in_brackets(uint8_t byte)
{
    return byte != ']';
}

static bool take_name(struct tag *tag, bool (*belongs)(uint8_t), const char **out,
                      struct error *err)
{
    uint8_t quote = scan_byte(&tag->rest, '"') ? '"' : scan_byte(&tag->rest, '\'') ? '\'' : 0;
    struct slice name = quote ? SLICE("") : scan_while(&tag->rest, belongs);

    if (quote && !slice_split(&tag->rest, quote, &name))
        return node_fail(tag->text, err, "a quote is not closed");
    if (!name.len)
        return node_fail(tag->text, err, "a name is missing. " TAG_EXAMPLES);
    *out = arena_copy(tag->arena, name);
    return *out || fail_memory(err);
}

static bool take_table(struct tag *tag, bool (*belongs)(uint8_t), struct error *err)
{
    const char *name, *known[POLICY_MAX_OUTPUTS + 1] = {0};

    if (!take_name(tag, belongs, &name, err))
        return false;
    for (size_t i = 0; i < tag->report->table_count && !tag->part->table; i++) {
        const struct output *output = tag->report->tables[i].output;

        known[i] = output->table;
        if (strcmp(name, output->table) == 0 || strcmp(name, output->pattern) == 0)
            tag->part->table = &tag->report->tables[i];
    }
    if (!tag->part->table)
        return node_fail_unknown(tag->text, "table", name, known, err);
    return !strpbrk(tag->part->table->output->pattern, "*?[") ||
           node_fail(tag->text, err, "%s stands for several files, and the text can name only one",
                     tag->part->table->output->pattern);
}

static struct subject subject_of(const struct tag *tag)
{
    return (struct subject){tag->part->table->output, tag->arena};
}

/* A value made here, which errors place where the text is. */
static struct node node_of(const struct tag *tag, json_t *value)
{
    struct node node = tag->text;

    node.value = value;
    return node;
}

static bool take_column(struct tag *tag, struct error *err)
{
    const char *name;

    if (!take_table(tag, is_undotted, err))
        return false;
    if (!scan_byte(&tag->rest, '.'))
        return node_fail(tag->text, err, "say which column, as in TABLE.COLUMN");
    if (!take_name(tag, is_bare, &name, err))
        return false;
    AUTO_JSON json_t *column = json_string(name);

    return column ? subject_column(subject_of(tag), node_of(tag, column), &tag->part->figure.column,
                                   err)
                  : fail_memory(err);
}

static bool read_parameter(struct tag *tag, struct error *err)
{
    const json_t *written;
    const char *name;

    tag->part->figure.kind = FIGURE_PARAMETER;
    return take_name(tag, is_bare, &name, err) &&
           parameter_find(tag->text, name, &written, &tag->part->figure.value, err);
}

static bool read_cell(struct tag *tag, struct error *err)
{
    if (json_array_size(json_object_get(tag->text.document->root, "parameters")) &&
        slice_strip_prefix(&tag->rest, SLICE(PARAMETERS_TABLE ".")))
        return read_parameter(tag, err);
    if (!take_column(tag, err))
        return false;
    return !scan_byte(&tag->rest, '[') ||
           (take_name(tag, is_in_brackets, &tag->part->figure.row, err) &&
            (scan_byte(&tag->rest, ']') || node_fail(tag->text, err, "a ] is missing")));
}

static bool read_sum(struct tag *tag, struct error *err)
{
    tag->part->figure.kind = FIGURE_SUM;
    return take_column(tag, err) &&
           subject_require_number(subject_of(tag), tag->text, tag->part->figure.column, err);
}

static bool read_count(struct tag *tag, struct error *err)
{
    tag->part->figure.kind = FIGURE_COUNT;
    return take_table(tag, is_bare, err);
}

/* One name, or a list of several. */
static bool take_option(struct tag *tag, json_t *options, struct error *err)
{
    AUTO_JSON json_t *list = json_array();
    const char *key, *name;

    if (!take_name(tag, is_bare, &key, err))
        return false;
    if (!scan_byte(&tag->rest, '=') || json_object_get(options, key))
        return node_fail(tag->text, err,
                         "give each option once, as KEY=VALUE, with quotes around a value that has "
                         "spaces");
    do {
        scan_while(&tag->rest, is_space);
        if (!take_name(tag, is_bare, &name, err))
            return false;
        bool is_true = strcmp(name, "true") == 0, is_flag = is_true || strcmp(name, "false") == 0;

        if (!json_push(list, is_flag ? json_boolean(is_true) : json_string(name), err))
            return false;
    } while (scan_byte(&tag->rest, ','));
    return json_put(options, key,
                    json_incref(json_array_size(list) == 1 ? json_array_get(list, 0) : list), err);
}

/* Reads KEY=VALUE... into `*options`, which the caller frees. */
static bool take_options(struct tag *tag, json_t **options, struct error *err)
{
    if (!(*options = json_object()))
        return fail_memory(err);
    while (scan_while(&tag->rest, is_space).len && tag->rest.len)
        if (!take_option(tag, *options, err))
            return false;
    return true;
}

/* A title is the one thing that borrows from the options. */
static bool keep_title(const struct tag *tag, const char **title, struct error *err)
{
    return !*title || (*title = arena_copy(tag->arena, slice_text(*title))) || fail_memory(err);
}

static bool read_table(struct tag *tag, struct error *err)
{
    AUTO_JSON json_t *options = NULL;
    struct report_view *view = &tag->part->view;

    if (!take_table(tag, is_bare, err) || !take_options(tag, &options, err))
        return false;
    *view = tag->part->table->view;
    return node_mapping(node_of(tag, options), NAMES(VIEW_KEYS), err) &&
           view_parse(subject_of(tag), node_of(tag, options), view, err) &&
           keep_title(tag, &view->title, err);
}

static bool read_chart(struct tag *tag, struct error *err)
{
    AUTO_JSON json_t *options = NULL;

    return take_table(tag, is_bare, err) && take_options(tag, &options, err) &&
           chart_parse(subject_of(tag), node_of(tag, options), &tag->part->chart, err) &&
           node_require(node_get(node_of(tag, options), "x"), err) &&
           keep_title(tag, &tag->part->chart.title, err);
}

static bool read_pivot(struct tag *tag, struct error *err)
{
    AUTO_JSON json_t *options = NULL;

    return take_table(tag, is_bare, err) && take_options(tag, &options, err) &&
           pivot_parse(subject_of(tag), node_of(tag, options), &tag->part->pivot, err) &&
           keep_title(tag, &tag->part->pivot.title, err);
}

static bool read_file(struct tag *tag, enum included_as kind, struct error *err)
{
    AUTO_JSON json_t *options = NULL;
    struct report_file *file = &tag->part->file;

    file->kind = kind;
    if (!take_name(tag, is_bare, &file->name, err) || !take_options(tag, &options, err))
        return false;
    if (!name_is_valid(file->name))
        return node_fail(tag->text, err, "a file's name must be " NAME_RULE);
    return node_mapping(node_of(tag, options), NAMES("title"), err) &&
           report_title_parse(node_get(node_of(tag, options), "title"), &file->title, err) &&
           keep_title(tag, &file->title, err);
}

static bool read_notes(struct tag *tag, struct error *err)
{
    return read_file(tag, INCLUDED_NOTES, err);
}

static bool read_picture(struct tag *tag, struct error *err)
{
    return read_file(tag, INCLUDED_PICTURE, err);
}

static const struct verb {
    const char *name;
    enum part_kind kind;
    bool (*read)(struct tag *tag, struct error *err);
} verbs[] = {
    {"table", PART_TABLE, read_table},    {"chart", PART_CHART, read_chart},
    {"pivot", PART_PIVOT, read_pivot},    {"sum", PART_FIGURE, read_sum},
    {"count", PART_FIGURE, read_count},   {"notes", PART_FILE, read_notes},
    {"picture", PART_FILE, read_picture},
};

static bool read_verb(struct tag *tag, struct error *err)
{
    const char *name, *known[COUNT(verbs) + 1] = {0};

    if (!take_name(tag, is_bare, &name, err))
        return false;
    scan_while(&tag->rest, is_space);
    for (size_t i = 0; i < COUNT(verbs); i++) {
        known[i] = verbs[i].name;
        tag->part->kind = verbs[i].kind;
        if (strcmp(name, verbs[i].name) == 0)
            return verbs[i].read(tag, err);
    }
    return node_fail_unknown(tag->text, "tag", name, known, err);
}

static bool read_tag(struct tag *tag, struct error *err)
{
    struct slice ahead = tag->rest;
    bool has_verb = scan_while(&ahead, is_undotted).len && scan_while(&ahead, is_space).len;

    tag->part->kind = PART_FIGURE;
    if (!(has_verb ? read_verb(tag, err) : read_cell(tag, err)))
        return false;
    return !tag->rest.len ||
           node_fail(tag->text, err,
                     "this tag goes on too long. Put quotes around a name that has spaces");
}

/* The text has one place in its file, so an error also quotes the tag. */
static bool fail_in_tag(struct slice inside, struct error *err)
{
    AUTO_BUFFER struct buffer quoted = buffer_new(sizeof err->text);
    struct error cause = *err;

    utf8_add_visible(&quoted, utf8_head(inside, QUOTED_TAG_BYTES));
    return fail_as(err, cause.kind, "%.700s (in {{%s}})", cause.text, buffer_text(&quoted));
}

static bool check_counts(struct node text, const struct report *report, struct error *err)
{
    size_t figures = 0, placed = 0;

    for (size_t i = 0; i < report->part_count; i++) {
        figures += report->parts[i].kind == PART_FIGURE;
        placed += report->parts[i].kind > PART_FIGURE;
    }
    return (figures <= REPORT_MAX_FIGURES && placed <= REPORT_MAX_PLACED) ||
           node_fail(text, err, "the text may hold at most %d figures, and %d tables and charts",
                     REPORT_MAX_FIGURES, REPORT_MAX_PLACED);
}

static size_t count_tags(struct slice text)
{
    size_t count = 0;

    for (size_t at; (at = slice_find(text, SLICE("{{"))) != SLICE_NOWHERE; count++)
        text = slice_skip(text, at + 2);
    return count;
}

/* Takes what stands before `mark`, and the mark. With none, takes all and is false. */
static bool take_until(struct slice *text, struct slice mark, struct slice *before)
{
    *before = slice_head(*text, slice_find(*text, mark));
    *text = slice_skip(*text, before->len);
    return slice_strip_prefix(text, mark);
}

bool report_files_find(struct node text, struct arena *arena, struct included_files *out,
                       struct error *err)
{
    static const struct report no_tables = {0};
    struct slice rest = slice_head(slice_text(json_string_value(text.value)), REPORT_TEXT_BYTES);
    struct slice inside;
    struct error later;

    while (take_until(&rest, SLICE("{{"), &inside) && take_until(&rest, SLICE("}}"), &inside)) {
        struct report_part part = {0};
        struct tag tag = {text, slice_trim(inside), &no_tables, arena, &part};

        /* With no tables to name, only a tag that names a file or a parameter can be read. */
        if (!read_tag(&tag, &later) || part.kind == PART_FIGURE)
            continue;
        if (out->count == REPORT_MAX_FILES)
            return node_fail(text, err, "the text may include at most %d of the job's files",
                             REPORT_MAX_FILES);
        out->at[out->count++] = part.file;
    }
    return true;
}

bool report_text_parse(struct node text, struct arena *arena, struct report *report,
                       struct error *err)
{
    const char *source = NULL;

    if (!node_text(text, &source, err))
        return false;
    struct slice rest = slice_text(source);

    if (rest.len > REPORT_TEXT_BYTES)
        return node_fail(text, err, "the text may have at most %d bytes", REPORT_TEXT_BYTES);
    if (rest.len && !report->table_count)
        return node_fail(text, err, "this policy renders no table, so no report holds the text");
    struct report_part *parts = arena_alloc(arena, 2 * count_tags(rest) + 1, sizeof *parts);

    if (!(report->parts = parts))
        return fail_memory(err);
    while (rest.len) {
        struct slice words, inside;
        bool has_tag = take_until(&rest, SLICE("{{"), &words);

        parts[report->part_count++] = (struct report_part){PART_WORDS, .words = words};
        if (!has_tag)
            break;
        if (!take_until(&rest, SLICE("}}"), &inside))
            return node_fail(text, err, "a {{ has no }}. For the braces themselves, write \\{\\{");
        struct tag tag = {text, slice_trim(inside), report, arena, &parts[report->part_count++]};

        if (!read_tag(&tag, err))
            return fail_in_tag(inside, err);
        if (!check_counts(text, report, err))
            return false;
    }
    return true;
}
