#include "validators/sensitive/tally.h"

#include <inttypes.h>

#include "common/wire/pack.h"

static uint64_t line_breaks(struct slice text)
{
    uint64_t count = 0;

    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == '\n' || (text.ptr[i] == '\r' && byte_at(text, i + 1) != '\n');
    return count;
}

static void keep_ending(const struct hit *hit, struct tally_entry *entry)
{
    size_t missing = sizeof entry->ending - 1;

    for (size_t at = hit->span.end; missing && at-- > hit->span.start;)
        if (is_alphanumeric(byte_at(hit->text, at)))
            entry->ending[--missing] = (char)byte_at(hit->text, at);
}

static void count_hit(void *context, const struct hit *hit)
{
    struct tally *tally = context;
    struct tally_entry *entry = &tally->entries[hit->detector];

    if (entry->count++)
        return;
    tally->seen |= DETECTOR_BIT(hit->detector);
    entry->what = hit->what;
    entry->line = tally->line;
    if (tally->line && !tally->is_cell)
        entry->line += line_breaks(slice_head(hit->text, hit->span.start));
    if (hit->detector == DETECTOR_CARD || hit->detector == DETECTOR_IBAN)
        keep_ending(hit, entry);
}

struct sink tally_sink(struct tally *tally)
{
    return (struct sink){count_hit, tally};
}

static void describe(const struct tally_entry *entry, const char *place, bool can_be_exempted,
                     struct buffer *out)
{
    buffer_printf(out, "%s holds %s", place, entry->what);
    if (entry->ending[0])
        buffer_printf(out, " ending in %s", entry->ending);
    if (entry->count > 1)
        buffer_printf(out, ", and %" PRIu64 " more of the kind", entry->count - 1);
    buffer_add_text(out, ". Remove or mask it");
    if (can_be_exempted)
        buffer_add_text(out, ". If it is harmless, the policy's owner can list the column under "
                             "sensitiveData.exempt");
}

bool tally_report(const struct tally *tally, struct detectors *detectors, struct slice file,
                  const char *column, const char *place, struct reply *reply, struct error *err)
{
    const struct sensitive_rules *rules = detectors->rules;
    AUTO_BUFFER struct buffer masked = buffer_new(4 * PACK_MAX_NAME);

    if (!tally->seen)
        return true;
    if (!detectors_mask(detectors, file, &masked, err))
        return false;
    for (size_t i = 0; i < COUNT(tally->entries); i++) {
        AUTO_BUFFER struct buffer message = buffer_new(REPLY_MAX_TEXT);
        const struct tally_entry *entry = &tally->entries[i];

        if (!entry->count)
            continue;
        struct finding finding = {
            .rule = CHECK_SENSITIVE,
            .action = i < DETECTOR_PATTERNS ? rules->action
                                            : rules->patterns[i - DETECTOR_PATTERNS].action,
            .file = buffer_slice(&masked),
            .row = entry->line,
            .column = column,
            .count = entry->count,
        };
        describe(entry, place, column != NULL, &message);
        reply_finding(reply, &finding, "%s", buffer_text(&message));
    }
    return true;
}
