/* The operation `places`: whether a person's settings leave each field where its owner meant it.
 *
 * The file is first looked at as the owner's policy alone would have it, by any delimiter and at
 * any line, so that no setting can hide the true header from this check. */
#include "common/policy/staged.h"
#include "validators/lib/archive/member.h"
#include "validators/table/header.h"
#include "validators/table/heading.h"
#include "validators/table/operations.h"

/* The first row that names the most fields. */
struct named {
    const struct schema *schema;
    struct record row;
    size_t count;
    uint8_t delimiter, trying;
    struct arena arena;
    bool out_of_memory;
};

static void named_free(struct named *named)
{
    arena_free(&named->arena);
}

static bool names(const struct field *field, struct slice heading)
{
    return heading_matches(heading, field->name) || heading_matches_any(heading, field->aliases);
}

static bool is_named(const struct field *field, const struct record *row)
{
    for (size_t at = 0; at < row->count; at++)
        if (names(field, row->cells[at]))
            return true;
    return false;
}

static bool on_record(void *context, const struct record *record)
{
    struct named *named = context;
    size_t count = 0;

    for (size_t i = 0; i < named->schema->field_count; i++)
        count += is_named(&named->schema->fields[i], record);
    if (count > named->count) {
        named->count = count;
        named->delimiter = named->trying;
        named->out_of_memory = !record_copy(record, &named->arena, &named->row);
    }
    return !named->out_of_memory && record->line < HEADER_MAX_LINE;
}

/* In the header's sheet, or in text by each delimiter. */
static bool look(struct export *export, const struct header *header, struct named *named,
                 struct error *err)
{
    struct flaw flaw;

    for (size_t view = 0; view < export->view_count; view++) {
        bool is_sheet = export_sheet(export, view);

        named->trying = is_sheet ? 0 : export->delimiters[view];
        if ((!is_sheet || view == header->view) &&
            !export_read(export, view, on_record, named, &flaw, err))
            return false;
    }
    return !named->out_of_memory || fail_memory(err);
}

/* A header in two rows names a field by either row or both, if it takes in the true one. */
static bool is_own_column(const struct named *named, const struct header *header,
                          const struct field *field, size_t at)
{
    bool has_true_row = !named->count || (named->row.line >= header->first_line &&
                                          named->row.line <= header->record.line);

    if (field->column)
        return field->column == at + 1;
    return names(field, record_cell(&named->row, at)) ||
           (has_true_row && header->upper.count &&
            (names(field, record_cell(&header->record, at)) ||
             names(field, record_cell(&header->lower, at)) ||
             names(field, record_cell(&header->groups, at))));
}

static bool is_anothers(const struct named *named, size_t at)
{
    for (size_t i = 0; i < named->schema->field_count; i++)
        if (named->schema->fields[i].column
                ? named->schema->fields[i].column == at + 1
                : names(&named->schema->fields[i], record_cell(&named->row, at)))
            return true;
    return false;
}

/* Why the field may not be read from `at`, a column that is not its own; or NULL. */
static const char *objection(const struct named *named, const struct field *field, size_t at,
                             const json_t *args)
{
    if (field->column || is_named(field, &named->row))
        return "the file has another column of that name";
    if (is_anothers(named, at))
        return "that column is another field's";
    if (json_get_bool(args, "is_protected"))
        return "the policy protects a column of this input, so only its headings or its owner can "
               "say which is which";
    return json_get_bool(args, "sees_all")
               ? NULL
               : "the policy hides that column, and only the file's uploader can bring it in";
}

static void judge(const struct named *named, const struct header *header, const json_t *args,
                  const struct findings *findings)
{
    if (named->count && named->delimiter != header->delimiter) {
        findings_add(findings, 0, NULL, 1, "the file's header has another delimiter");
        return;
    }
    for (size_t i = 0; i < named->schema->field_count; i++) {
        const struct field *field = &named->schema->fields[i];
        size_t at = header->positions[i];
        const char *reason =
            is_own_column(named, header, field, at) ? NULL : objection(named, field, at, args);

        if (reason)
            findings_add(findings, 0, field->name, 1, "%s cannot be read from column %zu: %s",
                         field->name, at + 1, reason);
    }
}

/* A file that these settings cannot read is left for staging to explain. */
bool table_places(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_POLICY struct policy owners = {0};
    AUTO_EXPORT struct export settled = {.limits = &request->limits};
    AUTO_EXPORT struct export plain = {.limits = &request->limits};
    AUTO_HEADER struct header header = {0};
    struct findings findings = {.reply = reply, .rule = CHECK_INPUT};
    const struct input *input;
    int fd;

    (void)state;
    findings_finish(&findings);
    if (!request_input(request, &policy, &input, err) ||
        !policy_from_json(json_object_get(request->args, "owners"), &owners, err) ||
        !request_file(request, "export", &fd, err) ||
        !export_settings_read(input, &settled.settings, err))
        return false;
    plain.settings = settled.settings;
    plain.settings.delimiter = 0;
    if (!export_open(fd, &settled, err) || !header_find(&settled, &input->schema, &header, err))
        return error_is_refusal(err);
    if (!header.positions)
        return true;
    if (!export_open(fd, &plain, err))
        return false;
    for (const struct header *each = &header; each; each = each->next) {
        AUTO(named_free) struct named named = {.schema = &owners.inputs->schema};

        if (!look(&settled, each, &named, err) || !look(&plain, each, &named, err))
            return false;
        judge(&named, each, request->args, &findings);
    }
    return true;
}
