#include "validators/scan/scan.h"

#include <stdio.h>

#include "common/wire/pack.h"
#include "validators/scan/data.h"
#include "validators/scan/engine.h"

bool scan_prepare(void **state, struct error *err)
{
    if (!*state && !(*state = calloc(1, sizeof(struct engine))))
        return fail_memory(err);
    return engine_refresh(*state, getenv("LAZARET_SIGNATURES"), err);
}

bool scan_is_outdated(const void *state)
{
    return ((const struct engine *)state)->is_outdated;
}

static bool check_age(const struct engine *engine, const struct limits *limits, struct error *err)
{
    int64_t age = clock_now() - engine->updated_at;

    if (engine->database.source == SOURCE_TEST || age < 0 || (uint64_t)age <= limits->signature_age)
        return true;
    return fail_as(err, ERROR_UNAVAILABLE,
                   "the ClamAV signatures in %s date from %s, which is past the limit "
                   "signatureAge (%s). Run freshclam",
                   engine->database.folder, clock_format(engine->updated_at).text,
                   units_format(UNIT_MILLISECONDS, limits->signature_age).text);
}

/* The canary is encoded, so finding it takes this child's parsers and temporary folder too. */
static bool check_canary(const struct engine *engine, struct error *err)
{
    struct limits limits = limits_default();
    struct detection found;

    if (!engine_scan(engine, &limits, data_file(DATA_CANARY), &found, err))
        return fail_within(err, "the scanner's self-test failed");
    if (found.kind != DETECTION_MALWARE ||
        !slice_starts_with(slice_text(found.name), SLICE(CANARY_NAME)))
        return fail_as(err, ERROR_UNAVAILABLE,
                       "the scanner's self-test failed: it did not find its canary. Look for an "
                       "exception among the signatures that hides it");
    return true;
}

bool scan_status(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    const struct engine *engine = state;
    const char *source = source_names[engine->database.source];
    char version[128];

    if (!check_age(engine, &request->limits, err) || !check_canary(engine, err))
        return false;
    if (engine->database.source == SOURCE_TEST)
        reply_notice(reply, SLICE(""),
                     "The malware scan used the bundled test signatures, which find only the "
                     "EICAR test file. For a real scan, install clamav-freshclam or set "
                     "LAZARET_SIGNATURES to a folder of signatures.");
    reply_data(reply, "signatures",
               json_pack("{ss ss sI sI}", "source", source, "version", engine->digest.hex, "count",
                         (json_int_t)engine->count, "updated_at", (json_int_t)engine->updated_at));
    if (engine->is_outdated)
        reply_data(reply, "is_outdated", json_true());
    snprintf(version, sizeof version, "ClamAV %s, %s signatures %s", engine_version(), source,
             engine->digest.hex);
    reply_check(reply, CHECK_MALWARE, version);
    return true;
}

static void report(struct reply *reply, struct slice file, const struct detection *found)
{
    struct finding finding = {.rule = CHECK_MALWARE, .file = file};

    switch (found->kind) {
    case DETECTION_MALWARE:
        reply_finding(reply, &finding, "ClamAV found malware: %s.", found->name);
        reply_data(reply, "found_malware", json_true());
        break;
    case DETECTION_ENCRYPTED:
        reply_finding(reply, &finding,
                      "It is encrypted (%s), so it cannot be scanned for malware. Save it "
                      "without a password.",
                      found->name);
        break;
    case DETECTION_UNDECODED:
        reply_finding(reply, &finding,
                      "ClamAV cannot decode the text of its macros or properties, so it cannot be "
                      "scanned for malware. Save it without macros.");
        break;
    case DETECTION_TOO_LARGE:
        reply_finding(reply, &finding,
                      "It is too large or too deeply nested to be scanned to its end (ClamAV's "
                      "%s). Split it into smaller, plainer files.",
                      found->name);
        break;
    case DETECTION_NONE:
        if (found->warned)
            reply_notice(reply, file, "ClamAV found no malware, but warned of its structure.");
    }
}

static bool scan_pack(const struct engine *engine, const struct request *request, const char *name,
                      struct reply *reply, struct error *err)
{
    struct slice pack;
    struct pack_entry file;
    struct detection found;

    if (!request_pack(request, name, &pack, err))
        return false;
    while (pack_next(&pack, &file)) {
        if (!engine_scan(engine, &request->limits, file.bytes, &found, err))
            return false;
        report(reply, file.name, &found);
    }
    return true;
}

/* Members are scanned one by one because ClamAV passes over archives that it cannot unpack. */
bool scan_files(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    return scan_status(state, request, reply, err) &&
           scan_pack(state, request, "snapshot", reply, err) &&
           scan_pack(state, request, "members", reply, err);
}
