/* Which heading is which field. */
#include <inttypes.h>

#include "validators/lib/archive/member.h"
#include "validators/table/header_parts.h"
#include "validators/table/heading.h"

/* In a header of two rows, a group's heading stands for each blank cell to its right. */
static struct slice group_of(const struct header *header, size_t at)
{
    bool has_own = cell_trim(record_cell(&header->lower, at)).len;

    while (at && has_own && !cell_trim(record_cell(&header->upper, at)).len)
        at--;
    return cell_trim(record_cell(&header->upper, at));
}

static bool join_rows(struct header *header)
{
    size_t count =
        header->upper.count > header->lower.count ? header->upper.count : header->lower.count;
    struct slice *cells = arena_alloc(&header->arena, 2 * count, sizeof *cells);

    for (size_t at = 0; cells && at < count; at++) {
        AUTO_BUFFER struct buffer joined = buffer_new(KIB);
        struct slice group = group_of(header, at), own = cell_trim(record_cell(&header->lower, at));

        cells[count + at] = group;
        cells[at] = own.len ? own : group;
        if (!group.len || !own.len || slice_equal(group, own) || group.len + own.len >= KIB - 1)
            continue;
        buffer_printf(&joined, "%.*s %.*s", SLICE_ARGS(group), SLICE_ARGS(own));
        if (!(cells[at] = slice_text(arena_copy(&header->arena, buffer_slice(&joined)))).len)
            return false;
    }
    header->record =
        (struct record){header->lower.line, cells, count, .damaged = header->lower.damaged};
    header->groups = (struct record){.cells = cells ? cells + count : NULL, .count = count};
    return cells;
}

bool header_set_rows(struct header *header, const struct record *upper, const struct record *lower)
{
    header->first_line = upper ? upper->line : lower->line;
    if (!record_copy(lower, &header->arena, &header->lower))
        return false;
    header->record = header->lower;
    return !upper || (record_copy(upper, &header->arena, &header->upper) && join_rows(header));
}

enum likeness { LIKE_NONE, LIKE_ALIAS, LIKE_NAME };

static enum likeness match(const struct field *field, struct slice heading)
{
    if (heading_matches(heading, field->name))
        return LIKE_NAME;
    return heading_matches_any(heading, field->aliases) ? LIKE_ALIAS : LIKE_NONE;
}

static bool is_named_in(const struct field *field, const struct record *row)
{
    for (size_t at = 0; at < row->count; at++)
        if (match(field, row->cells[at]))
            return true;
    return false;
}

/* Of two rows: both together, or else the lower, or else the upper. */
static const struct record *naming_row(const struct header *header, const struct field *field)
{
    if (is_named_in(field, &header->record))
        return &header->record;
    return is_named_in(field, &header->lower) ? &header->lower : &header->groups;
}

static bool is_named(const struct header *header, const struct field *field)
{
    return is_named_in(field, &header->record) ||
           (header->upper.count &&
            (is_named_in(field, &header->lower) || is_named_in(field, &header->groups)));
}

size_t header_count_named(const struct header *header, const struct schema *schema, bool at_places)
{
    size_t found = 0;

    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++)
        found += field->column
                     ? at_places && match(field, record_cell(&header->record, field->column - 1))
                     : is_named(header, field);
    return found;
}

/* Whether the policy gives this column to another field, by its place or to the letter. */
static bool is_anothers(const struct schema *schema, const struct field *field,
                        const struct record *row, size_t at)
{
    for (const struct field *other = schema->fields; other < schema->fields + schema->field_count;
         other++)
        if (other != field && (other->column ? other->column == at + 1
                                             : slice_is(cell_trim(row->cells[at]), other->name)))
            return true;
    return false;
}

/* An alias that is one of two like headings, to the letter, tells them apart. */
static bool is_singled_out(const struct field *field, struct slice heading, struct slice rival)
{
    for (const char *const *alias = field->aliases; alias && *alias; alias++)
        if (slice_is(cell_trim(heading), *alias) && !slice_is(cell_trim(rival), *alias) &&
            heading_matches(rival, *alias))
            return true;
    return false;
}

static bool outranks(const struct schema *schema, const struct field *field,
                     const struct record *row, size_t a, size_t b)
{
    enum likeness like_a = match(field, row->cells[a]), like_b = match(field, row->cells[b]);

    if (like_a != like_b || !like_a)
        return like_a > like_b;
    bool a_is_taken = is_anothers(schema, field, row, a);

    if (a_is_taken != is_anothers(schema, field, row, b))
        return !a_is_taken;
    return is_singled_out(field, row->cells[a], row->cells[b]) &&
           !is_singled_out(field, row->cells[b], row->cells[a]);
}

static void offer_column(struct header *header, const struct field *field, size_t at)
{
    choices_add(&header->choices, "column", field->name, json_integer((json_int_t)at + 1),
                "%s is column %zu, %s", field->name, at + 1,
                quote(cell_trim(record_cell(&header->record, at))).text);
}

static bool place_by_name(struct header *header, const struct schema *schema,
                          const struct field *field, size_t *out, struct error *err)
{
    const struct record *row = naming_row(header, field);
    size_t best = 0, rival = NO_COLUMN;

    for (size_t at = 1; at < row->count; at++)
        if (outranks(schema, field, row, at, best))
            best = at;
    for (size_t at = 0; at < row->count; at++) {
        if (at == best || outranks(schema, field, row, best, at))
            continue;
        if (rival == NO_COLUMN)
            offer_column(header, field, best);
        offer_column(header, field, rival = at);
    }
    *out = best;
    return rival == NO_COLUMN ||
           refuse(err,
                  "on line %" PRIu64 ", column %zu (%s) and column %zu (%s) could both be %s. Set "
                  "the field's `column`, or have the policy's owner put one heading to the letter "
                  "in its `aliases`.",
                  header->record.line, best + 1, quote(header->record.cells[best]).text, rival + 1,
                  quote(header->record.cells[rival]).text, field->name);
}

static bool require_names(struct header *header, const struct schema *schema, struct error *err)
{
    AUTO_BUFFER struct buffer names = buffer_new(sizeof err->text / 2);

    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        if (field->column || is_named(header, field))
            continue;
        for (size_t at = 0; at < header->record.count && !names.len; at++)
            offer_column(header, field, at);
        buffer_printf(&names, "%s%s", names.len ? ", " : "", field->name);
    }
    if (names.len && !header->record.count)
        return refuse(err,
                      "no header names the columns %s. Check that this is the right file. Then set "
                      "`delimiter`, or `header` with each field's `column`, or have the policy's "
                      "owner add its headings to `aliases`.",
                      buffer_text(&names));
    return !names.len ||
           refuse(err,
                  "the header on line %" PRIu64 " has no column for %s. If the export has another "
                  "name for it, set the field's `column`, or have the policy's owner add that name "
                  "to its `aliases`.",
                  header->record.line, buffer_text(&names));
}

/* A field's column may lie past the last heading. */
static bool widen(struct header *header, size_t count)
{
    struct record *record = &header->record;
    struct slice *cells = arena_alloc(&header->arena, count, sizeof *cells);

    for (size_t at = 0; cells && at < count; at++)
        cells[at] = record_cell(record, at);
    *record = (struct record){record->line, cells, count, .damaged = record->damaged};
    return cells;
}

bool header_place(struct header *header, const struct schema *schema, struct error *err)
{
    size_t *positions = arena_alloc(&header->arena, schema->field_count, sizeof *positions);
    size_t width = header->record.count;

    if (!positions)
        return fail_memory(err);
    if (!require_names(header, schema, err))
        return false;
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];

        if (field->column)
            positions[i] = field->column - 1;
        else if (!place_by_name(header, schema, field, &positions[i], err))
            return false;
        width = positions[i] < width ? width : positions[i] + 1;
    }
    header->positions = positions;
    return widen(header, width) || fail_memory(err);
}

void header_explain(const struct header *header, const struct schema *schema,
                    const struct findings *findings)
{
    if (header->upper.count)
        reply_notice(findings->reply, findings->file,
                     "The header is in two rows, lines %" PRIu64 " and %" PRIu64 ".",
                     header->upper.line, header->lower.line);
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        struct slice heading = cell_trim(header->record.cells[header->positions[i]]);
        size_t matches = 0;

        for (size_t at = 0; at < header->record.count && !field->column; at++)
            matches += match(field, header->record.cells[at]) != LIKE_NONE;
        if (matches > 1 || match(field, heading) != LIKE_NAME)
            reply_notice(findings->reply, findings->file, "%s is column %zu, %s%s.", field->name,
                         header->positions[i] + 1,
                         heading.len ? quote(heading).text : "which has no heading",
                         matches > 1 ? ", which matches it more closely than another" : "");
    }
}
