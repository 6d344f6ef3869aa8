#include "validators/table/header.h"

#include <inttypes.h>

#include "validators/lib/archive/member.h"
#include "validators/table/heading.h"

/* In one view: the first row with every field, else the first with the most. */
struct search {
    const struct schema *schema;
    struct header best;
    size_t found;
    struct flaw bad_bytes;
    bool out_of_memory;
};

enum likeness { LIKE_NONE, LIKE_ALIAS, LIKE_NAME, LIKE_EXACT };

static enum likeness match(const struct field *field, struct slice heading)
{
    if (heading_matches(heading, field->name))
        return slice_is(cell_trim(heading), field->name) ? LIKE_EXACT : LIKE_NAME;
    return heading_matches_any(heading, field->aliases) ? LIKE_ALIAS : LIKE_NONE;
}

struct placement {
    enum likeness match;
    size_t at;
    size_t rival; /* a later column that matches as well, or 0 */
};

static struct placement place(const struct field *field, const struct record *record)
{
    struct placement best = {0};

    for (size_t at = 0; at < record->count; at++) {
        enum likeness found = match(field, record->cells[at]);

        if (found > best.match)
            best = (struct placement){.match = found, .at = at};
        else if (found && found == best.match)
            best.rival = at;
    }
    return best;
}

void header_free(struct header *header)
{
    arena_free(&header->arena);
    *header = (struct header){0};
}

static bool on_record(void *context, const struct record *record)
{
    struct search *search = context;
    size_t found = 0;

    if (!search->bad_bytes.kind && record_has_any_bad_bytes(record))
        search->bad_bytes = (struct flaw){FLAW_ENCODING, record->line};
    for (size_t i = 0; i < search->schema->field_count; i++)
        found += place(&search->schema->fields[i], record).match != LIKE_NONE;
    if (found > search->found) {
        search->found = found;
        arena_free(&search->best.arena);
        search->out_of_memory = !record_copy(record, &search->best.arena, &search->best.record);
    }
    return !search->out_of_memory && found < search->schema->field_count &&
           record->line < HEADER_MAX_LINE;
}

static void search_free(struct search *search)
{
    header_free(&search->best);
}

/* A wrong delimiter leaves the header in fewer cells than the right one. */
static bool is_better(const struct search *a, const struct search *b)
{
    return a->found != b->found ? a->found > b->found : a->best.record.count > b->best.record.count;
}

static bool refuse_missing(const struct search *search, struct error *err)
{
    AUTO_BUFFER struct buffer names = buffer_new(sizeof err->text / 2);

    for (size_t i = 0; i < search->schema->field_count; i++)
        if (!place(&search->schema->fields[i], &search->best.record).match)
            buffer_printf(&names, "%s%s", names.len ? ", " : "", search->schema->fields[i].name);
    if (!search->found)
        return refuse(err,
                      "no header names the columns %s. Check that this is the right file, add its "
                      "headings to the fields' `aliases`, or set `delimiter` on the input.",
                      buffer_text(&names));
    return refuse(err,
                  "the header on line %" PRIu64 " has no column for %s. If the export has another "
                  "name for it, add that to the field's `aliases`.",
                  search->best.record.line, buffer_text(&names));
}

static bool place_fields(const struct schema *schema, struct header *header, struct error *err)
{
    const struct record *record = &header->record;

    if (!(header->positions = arena_alloc(&header->arena, schema->field_count, sizeof(size_t))))
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++) {
        struct placement found = place(&schema->fields[i], record);

        if (found.rival)
            return refuse(err,
                          "on line %" PRIu64 ", column %zu (%s) and column %zu (%s) could both be "
                          "%s. Rename one in the export, or shorten the field's `aliases`.",
                          record->line, found.at + 1, quote(record->cells[found.at]).text,
                          found.rival + 1, quote(record->cells[found.rival]).text,
                          schema->fields[i].name);
        header->positions[i] = found.at;
    }
    return true;
}

bool header_find(struct export *export, const struct schema *schema, struct header *out,
                 struct error *err)
{
    AUTO(search_free) struct search chosen = {.schema = schema};
    size_t all = schema->field_count;
    struct flaw first_flaw = {0};

    for (size_t view = 0; view < export->view_count; view++) {
        AUTO(search_free) struct search search = {.schema = schema, .best.view = view};

        if (!export_read(export, view, on_record, &search, &search.best.flaw, err))
            return false;
        if (search.out_of_memory)
            return fail_memory(err);
        if (search.found < all && search.bad_bytes.kind &&
            (!search.found || record_has_any_bad_bytes(&search.best.record)))
            search.best.flaw = search.bad_bytes;
        if (view == 0)
            first_flaw = search.best.flaw;
        if (export->workbook && search.found == all && chosen.found == all)
            return refuse(err,
                          "the sheets \"%s\" and \"%s\" both have the columns. Set `sheet` on the "
                          "input.",
                          export_sheet(export, chosen.best.view), export_sheet(export, view));
        if (is_better(&search, &chosen)) {
            struct search loser = chosen;

            chosen = search;
            search = loser;
        }
        if (!export->workbook && chosen.found == all && all > 1)
            break;
    }
    if (chosen.found < all) {
        out->flaw = chosen.found ? chosen.best.flaw : first_flaw;
        return out->flaw.kind || refuse_missing(&chosen, err);
    }
    *out = chosen.best;
    chosen.best = (struct header){0};
    return place_fields(schema, out, err);
}

void header_explain(const struct header *header, const struct schema *schema,
                    const struct findings *findings)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        struct slice heading = header->record.cells[header->positions[i]];
        size_t matches = 0;

        for (size_t at = 0; at < header->record.count; at++)
            matches += match(field, header->record.cells[at]) != LIKE_NONE;
        if (matches > 1 || match(field, heading) == LIKE_ALIAS)
            reply_notice(findings->reply, findings->file, "%s is column %zu, %s%s.", field->name,
                         header->positions[i] + 1, quote(cell_trim(heading)).text,
                         matches > 1 ? ", which matches its name more closely than another" : "");
    }
}
