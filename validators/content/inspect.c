#include "validators/content/inspect.h"

#include <stdio.h>

#include "common/policy/policy.h"
#include "validators/content/format.h"
#include "validators/content/sniff.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/xml/reader.h"

/* A person who inspects one file wants to see many places. A verdict needs only the first. */
enum { PLACES_FOR_ONE_FILE = 50, PLACES_FOR_A_VERDICT = 1 };

static const char *const remedies[FEATURE_COUNT] = {
    [FEATURE_EMBEDDED_OBJECT] = "Remove it, or write it as a file of its own",
    [FEATURE_ENCRYPTED] = "Write the file without encryption",
    [FEATURE_EXTERNAL_REFERENCE] = "Put the content in the file itself",
    [FEATURE_FORM] = "Flatten the form",
    [FEATURE_FORMULA] = "Write the value, or put an apostrophe before text",
    [FEATURE_HIDDEN_CONTENT] = "Show it or remove it",
    [FEATURE_HYPERLINK] = "Write the address as plain text",
    [FEATURE_LAUNCH_ACTION] = "Remove the action",
    [FEATURE_MACRO] = "Save the file without macros",
    [FEATURE_SCRIPT] = "Write a static page or image",
};

bool content_prepare(void **state, struct error *err)
{
    struct sniffer *sniffer;

    if (*state)
        return true;
    xml_prepare();
    if (!tar_prepare(err) || !sniffer_open(&sniffer, err))
        return false;
    *state = sniffer;
    return true;
}

static const char *first_place(const struct account *account, enum feature feature)
{
    const json_t *place;
    size_t i;

    json_array_foreach (account->places, i, place)
        if (json_text_is(json_object_get(place, "feature"), feature_names[feature]))
            return json_get_text(place, "where");
    return "";
}

static void judge_feature(const struct subject *file, enum feature feature)
{
    const struct account *account = file->account;
    enum treatment treatment = account->rules->features[feature];
    struct finding finding = {
        .rule = CHECK_CONTENT, .file = file->path, .count = account->counts[feature]};

    if (feature == FEATURE_ENCRYPTED && account->has_locked_member)
        treatment = TREATMENT_REJECT;
    finding.action = treatment == TREATMENT_HOLD ? ACTION_HOLD : ACTION_REJECT;
    if (treatment == TREATMENT_ALLOW)
        reply_notice(file->survey->reply, file->path, "%s, which the policy allows: %s",
                     feature_names[feature], first_place(account, feature));
    else
        reply_finding(file->survey->reply, &finding, "%s: %s. %s", feature_names[feature],
                      first_place(account, feature), remedies[feature]);
}

static json_t *name_not_shown(const struct subject *file)
{
    json_t *words = json_array();

    if (file->account->counts[FEATURE_EMBEDDED_OBJECT])
        subject_not_shown(file, NOT_SHOWN_EMBEDDED);
    if (file->account->counts[FEATURE_SCRIPT])
        subject_not_shown(file, NOT_SHOWN_SCRIPTS);
    for (size_t i = 0; i < NOT_SHOWN_COUNT; i++)
        if (file->account->not_shown & 1u << i &&
            json_array_append_new(words, json_string(not_shown_kinds[i].word)) != 0)
            json_release(&words);
    return words;
}

static json_t *judge(const struct subject *file)
{
    const struct account *account = file->account;
    AUTO_JSON json_t *counts = json_object();

    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (!account->counts[feature])
            continue;
        judge_feature(file, feature);
        if (json_object_set_new(counts, feature_names[feature],
                                json_integer((json_int_t)account->counts[feature])) != 0)
            return NULL;
    }
    if (account->has_pixels)
        reply_notice(file->survey->reply, file->path,
                     "the pixels of images were not checked for sensitive data");
    return json_pack("{so ss sO sO so sO*}", "name", json_visible(file->path, PACK_MAX_NAME),
                     "type", file->format ? file->format->type : "unknown", "features",
                     account->places, "counts", counts, "not_shown", name_not_shown(file),
                     "refused", account->refusal);
}

static void account_free(struct account *account)
{
    json_decref(account->places);
    json_decref(account->refusal);
}

/* `output` is NULL where there is no policy. */
static bool inspect_file(struct survey *survey, const struct pack_entry *entry,
                         const struct output *output, json_t *files, struct error *err)
{
    static const struct content_rules strictest = {0};
    AUTO(account_free)
    struct account account = {.rules = output ? &output->content : &strictest,
                              .name_len = entry->name.len,
                              .max_places = output ? PLACES_FOR_A_VERDICT : PLACES_FOR_ONE_FILE,
                              .places = json_array()};
    struct subject file = {
        .survey = survey, .account = &account, .path = entry->name, .bytes = entry->bytes};
    bool is_rendered = output && output->kind == OUTPUT_TABLE && !output->original;

    file.is_mute = output && output->kind == OUTPUT_TABLE;
    return (is_rendered ? subject_inspect_table : subject_inspect)(&file, err) &&
           json_push(files, judge(&file), err);
}

static bool inspect_files(struct survey *survey, const struct request *request, json_t *files,
                          struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct slice snapshot;
    struct pack_entry entry;

    if (!request_pack(request, "snapshot", &snapshot, err) ||
        (request->policy && !policy_from_json(request->policy, &policy, err)))
        return false;
    while (pack_next(&snapshot, &entry)) {
        const struct output *output = request->policy ? policy_output(&policy, entry.name) : NULL;

        /* The gateway rejects a file that the policy does not name. */
        if ((output || !request->policy) && !inspect_file(survey, &entry, output, files, err))
            return false;
    }
    return true;
}

static void survey_free(struct survey *survey)
{
    buffer_free(&survey->asides);
    json_decref(survey->pictures);
}

bool content_inspect(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    AUTO(survey_free)
    struct survey survey = {.limits = &request->limits,
                            .allowance = allowance_new(&request->limits),
                            .sniffer = state,
                            .reply = reply,
                            .pictures =
                                json_get_bool(request->args, "pictures") ? json_array() : NULL,
                            .asides = buffer_new(request->limits.worker_file_bytes)};
    AUTO_JSON json_t *files = json_array();
    char version[64];
    int members, text;

    if (!request_file(request, "members", &members, err) ||
        !request_file(request, "text", &text, err))
        return false;
    writer_init(&survey.members, members);
    writer_init(&survey.text, text);
    if (!inspect_files(&survey, request, files, err) || !writer_flush(&survey.members, err) ||
        !writer_flush(&survey.text, err))
        return false;
    snprintf(version, sizeof version, "content " LAZARET_VERSION ", libmagic %d.%02d",
             sniffer_version() / 100, sniffer_version() % 100);
    reply_check(reply, CHECK_TYPE, version);
    reply_check(reply, CHECK_CONTENT, "content " LAZARET_VERSION);
    reply_data(reply, "files", TAKE(files));
    if (survey.pictures)
        reply_data(reply, "pictures", TAKE(survey.pictures));
    reply_data(reply, "has_pdf", json_boolean(survey.has_pdf));
    reply_data(reply, "past_limit", json_boolean(survey.is_past_limit));
    return true;
}
