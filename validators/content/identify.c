/* From a subject's name to its reader, and from a refusal to a finding. */
#include <inttypes.h>

#include "validators/content/format.h"
#include "validators/content/sniff.h"

static bool check_place(const struct subject *subject, struct error *err)
{
    const struct content_rules *rules = subject->account->rules;
    uint64_t max_depth = subject->survey->limits->archive_depth;
    bool is_container = subject->is_embedded || subject->format->traits & FORMAT_ARCHIVE;

    if (is_container && subject->depth >= max_depth + subject->is_embedded)
        return fail_as(err, ERROR_TOO_LARGE,
                       "archives nest more than %" PRIu64 " deep (the limit archiveDepth)",
                       max_depth);
    if (!subject->is_embedded && !content_rules_admit(rules, subject->format->type))
        return refuse(err, "its type is %s, and the policy admits only: %s", subject->format->type,
                      names_join(rules->types).text);
    return true;
}

static bool record_refusal(const struct subject *subject, struct error *err)
{
    struct account *account = subject->account;
    struct reply *reply = subject->survey->reply;
    struct slice member = slice_skip(subject->path, account->name_len + 1);

    if (!error_is_refusal(err))
        return false;
    if (subject->is_embedded && err->kind != ERROR_TOO_LARGE) {
        reply_notice(reply, subject->path,
                     "this embedded file was scanned for malware, but its text was not checked: %s",
                     err->text);
        return true;
    }
    subject->survey->is_past_limit |= err->kind == ERROR_TOO_LARGE;
    reply_finding(reply, &(struct finding){.rule = CHECK_TYPE, .file = subject->path}, "%s",
                  err->text);
    if (member.len)
        error_prefix(err, "%.*s", EXCERPT(member));
    if (!account->refusal)
        account->refusal = json_visible(slice_text(err->text), 2 * PLACE_BYTES);
    return account->refusal || fail_memory(err);
}

bool subject_inspect(struct subject *subject, struct error *err)
{
    const struct format *format = subject->format ? subject->format : format_of_name(subject->path);

    subject->format = format;
    bool is_accepted = sniff_conflict(subject->survey->sniffer, format, subject->bytes, err) &&
                       format && check_place(subject, err) &&
                       sniff_polyglot(format, subject->bytes, err) && format->read(subject, err);

    survey_close_text(subject->survey);
    return is_accepted || record_refusal(subject, err);
}

bool subject_inspect_table(struct subject *subject, struct error *err)
{
    subject->format = format_of_type("csv");
    return sniff_conflict(subject->survey->sniffer, subject->format,
                          sniff_table_head(subject->bytes), err) ||
           record_refusal(subject, err);
}
