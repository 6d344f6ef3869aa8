#include "validators/table/row_set.h"

#include <wctype.h>

#include "common/base/utf8.h"

static bool take_prefix(struct slice *text, struct slice prefix)
{
    uint32_t wanted, found;

    while (utf8_take(&prefix, &wanted))
        if (!utf8_take(text, &found) || towlower(found) != towlower(wanted))
            return false;
    return true;
}

/* Stars alone are themselves, since that is how SAP marks a total. */
static bool matches(struct slice cell, const char *pattern)
{
    struct slice wanted = cell_trim(slice_text(pattern));
    bool has_text = pattern[strspn(pattern, "* ")];
    bool any_start = has_text && slice_strip_prefix(&wanted, SLICE("*"));
    bool any_end = has_text && slice_strip_suffix(&wanted, SLICE("*"));
    uint32_t skipped;

    do {
        struct slice rest = cell;

        if (take_prefix(&rest, wanted) && (any_end || !rest.len))
            return true;
    } while (any_start && utf8_take(&cell, &skipped));
    return false;
}

bool row_set_has(const struct row_set *set, const struct record *record)
{
    for (size_t i = 0; i < set->line_count; i++)
        if (set->lines[i] == record->line)
            return true;
    for (const char *const *text = set->texts; text && *text; text++)
        for (size_t at = 0; at < record->count; at++)
            if (!**text || matches(cell_trim(record->cells[at]), *text))
                return true;
    return false;
}

void row_list_offer(const struct row_list *list, const char *key, const char *label,
                    json_t **choices)
{
    if (list->tally.count > ROW_LIST_MAX)
        return;
    json_t *lines = json_array();

    for (size_t i = 0; i < list->tally.count; i++)
        json_array_append_new(lines, json_pack("{sI}", "line", (json_int_t)list->lines[i]));
    choices_add(choices, key, NULL, lines, "%s: %s", label, tally_cases(&list->tally).text);
}
