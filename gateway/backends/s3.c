/* The gateway's side of a pull from a prefix in an object store.
 *
 * The fetcher (fetcher/s3.h) has the keys and parses nothing. The collect worker parses each page
 * of the listing, and has no keys. Every name is checked here before it is asked for. */
#include <inttypes.h>

#include "backends/type.h"
#include "common/base/io.h"
#include "common/wire/pack.h"
#include "inspection/manifest.h"
#include "state/node/s3_access.h"

enum { VERSION_MAX_BYTES = 256 }; /* of an ETag and a time together */

static const struct setting settings[] = {
    {"url", SETTING_TEXT, .is_required = true},
    {"prefix", SETTING_TEXT, .fallback = ""},
    {"marker", SETTING_TEXT, .fallback = "_SUCCESS"},
    {"wait", .kind = SETTING_DURATION},
    S3_ACCESS_SETTINGS,
    {0},
};

static bool check(const struct config *config, struct node node, json_t *values, struct error *err)
{
    struct slice url = slice_text(json_get_text(values, "url"));
    struct slice prefix = slice_text(json_get_text(values, "prefix"));
    const char *scheme = json_get_bool(values, "allowHttp") ? "http://" : "https://";

    slice_strip_suffix(&url, SLICE("/"));
    slice_strip_suffix(&prefix, SLICE("/"));
    if ((!slice_starts_with(url, slice_text(scheme)) &&
         !slice_starts_with(url, SLICE("https://"))) ||
        strpbrk(json_get_text(values, "url"), "?#@ "))
        return node_fail(node_get(node, "url"), err,
                         "url must be the bucket's, such as https://s3.example.com/bucket. For "
                         "plain HTTP, set allowHttp: true");
    if (prefix.len && !path_is_plain(prefix))
        return node_fail(node_get(node, "prefix"), err, "prefix must be a path such as jobs/out");
    if (!path_is_plain(slice_text(json_get_text(values, "marker"))))
        return node_fail(node_get(node, "marker"), err, "marker must be a name such as _SUCCESS");
    return s3_access_check(config, node, values, err) &&
           json_put(values, "url", json_sprintf("%.*s", SLICE_ARGS(url)), err) &&
           json_put(values, "prefix",
                    json_sprintf("%.*s%s", SLICE_ARGS(prefix), prefix.len ? "/" : ""), err);
}

/* Puts this step's keys in the place of their source, which the fetcher has no need to see. */
static bool authorize(struct pull *pull, struct error *err)
{
    json_t *values = pull->settings;
    struct s3_keys keys;

    if (!s3_access_keys(values, pull->inspector, &keys, err))
        return false;
    for (const char *const *key = NAMES("credentialCommand", "webIdentityToken", "secrets",
                                        "secretFiles", "environment");
         *key; key++)
        json_object_del(values, *key);
    return json_put(values, "accessKey", json_string(keys.access), err) &&
           json_put(values, "secretKey", json_string(keys.secret), err) &&
           json_put(values, "sessionToken", json_string(keys.token), err);
}

/* `*page` stays NULL if the store refuses. */
static bool read_page(struct pull *pull, const char *start, const char *token, json_t **page,
                      struct error *err)
{
    static const char *const no_checks[] = {NULL};
    AUTO_JSON json_t *args = json_pack("{ss ss*}", "start", start, "token", token);
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int spool = -1;

    if (!(args || fail_memory(err)) || !io_memory_file(&spool, err))
        return false;
    struct order fetch = {"fetcher", "s3-list", .args = args, .writes = FILES({"spool", spool})};
    struct order parse = {"collect", "listing", no_checks, .reads = FILES({"listing", spool})};

    if (!pull_call(pull, fetch, NULL, err) ||
        (!pull->instance->code && !call_worker(pull->inspector, &parse, &reply, err)))
        return false;
    json_release(page);
    *page = json_incref(reply.data);
    return true;
}

static bool add_page(const char *folder, const json_t *page, json_t *objects, struct error *err)
{
    json_t *object;
    size_t i;

    json_array_foreach (json_object_get(page, "objects"), i, object) {
        struct slice name = slice_text(json_get_text(object, "key"));
        const char *etag = json_get_text(object, "etag"), *time = json_get_text(object, "modified");

        if (!slice_strip_prefix(&name, slice_text(folder)) || name.len > PACK_MAX_NAME || !etag ||
            !time || strlen(etag) + strlen(time) > VERSION_MAX_BYTES)
            return fail(err, "the store listed a key that was not asked for, or a malformed one");
        if (!json_push(objects,
                       json_pack("{ss% sI ss ss}", "name", name.ptr, name.len, "size",
                                 (json_int_t)json_get_int(object, "size"), "etag", etag, "modified",
                                 time),
                       err))
            return false;
    }
    return true;
}

/* Each file may come with a placeholder for its folder, and there is the marker. */
static size_t most_objects(const struct pull *pull)
{
    return 2 * pull->inspector->limits.snapshot_files + pull->inspector->limits.snapshot_depth + 1;
}

/* [{name, size, etag, modified}] for the job's keys that go on with `start`. It ends early once it
 * has more than most_objects. */
static bool list(struct pull *pull, const char *start, json_t **out, struct error *err)
{
    json_t *folder = json_sprintf("%s%s/", json_get_text(pull->settings, "prefix"), pull->ref);
    int64_t deadline = clock_monotonic() + json_get_int(pull->settings, "timeout");
    AUTO_JSON json_t *page = NULL;

    *out = json_array();
    if (!json_put(pull->settings, "folder", folder, err))
        return false;
    do {
        if (clock_until(deadline) == 0)
            return fail(err, "the listing took longer than the backend's timeout");
        if (!read_page(pull, start, json_get_text(page, "next"), &page, err) ||
            !add_page(json_string_value(folder), page, *out, err))
            return false;
    } while (json_get_text(page, "next") && json_array_size(*out) <= most_objects(pull));
    return true;
}

static json_t *find_marker(const struct pull *pull, const json_t *objects)
{
    json_t *object;
    size_t i;

    json_array_foreach (objects, i, object)
        if (json_equal(json_object_get(object, "name"), json_object_get(pull->settings, "marker")))
            return object;
    return NULL;
}

static bool stop(struct pull *pull, struct error *err)
{
    const char *marker = json_get_text(pull->settings, "marker");
    AUTO_JSON json_t *objects = NULL;

    if (!authorize(pull, err) || !list(pull, marker, &objects, err))
        return false;
    if (pull->instance->code)
        return true;
    if ((pull->instance->is_early = !find_marker(pull, objects)))
        return fail(err, "the marker %s/%s is not there. Write it after the outputs", pull->ref,
                    marker);
    return pull_record_producer(pull, false, false, NULL, err);
}

static bool reject_change(struct pull *pull, const char *what)
{
    return instance_reject(pull->instance, CODE_OUTPUTS_CHANGED,
                           "%s. Write the marker last, and nothing after it", what);
}

/* Adds the objects that are files to `files`, as far as the first that is refused. */
static bool choose_files(struct pull *pull, const json_t *objects, json_t *files,
                         struct snapshot *listed, struct error *err)
{
    const json_t *marker = find_marker(pull, objects);
    struct snapshot_file *file;
    struct manifest manifest;
    json_t *object;
    size_t i;

    if (!manifest_begin(&pull->inspector->limits, listed, &manifest, err))
        return false;
    if (json_array_size(objects) > most_objects(pull)) {
        reply_finding(&listed->collection, &(struct finding){.rule = CHECK_SNAPSHOT},
                      "there are more than %" PRIu64 " files (the limit snapshotFiles)",
                      pull->inspector->limits.snapshot_files);
        return true;
    }
    if (!marker)
        return reject_change(pull, "the marker was taken away");
    json_array_foreach (objects, i, object) {
        struct slice name = slice_text(json_get_text(object, "name"));
        uint64_t size = (uint64_t)json_get_int(object, "size");

        if (strcmp(json_get_text(object, "modified"), json_get_text(marker, "modified")) > 0)
            return reject_change(pull, "an object is newer than the marker");
        if (object == marker || (size == 0 && (!name.len || slice_ends_with(name, SLICE("/")))))
            continue;
        if (!manifest_add(&manifest, name, size, &file, err))
            return false;
        if (!file)
            return true;
        if (!json_push(files, json_incref(object), err))
            return false;
    }
    return true;
}

static bool read_files(struct pull *pull, const json_t *objects, json_t *files,
                       struct snapshot *out, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{sO}", "objects", files);
    AUTO_JSON json_t *afterwards = NULL;
    AUTO_CLOSE int pack = -1;

    if (!(args || fail_memory(err)) || !io_scratch_file(pull->inspector->scratch, &pack, err))
        return false;
    struct order order = {"fetcher", "s3-read", .args = args, .writes = FILES({"spool", pack})};

    if (!pull_call(pull, order, NULL, err) ||
        (!pull->instance->code && !list(pull, "", &afterwards, err)))
        return false;
    if (pull->instance->code)
        return true;
    if (!json_equal(objects, afterwards))
        return reject_change(pull, "the prefix changed while it was being read");
    return snapshot_of_pack(pull->inspector, pack, out, err);
}

static bool collect(struct pull *pull, struct snapshot *out, struct error *err)
{
    AUTO_JSON json_t *files = json_array();
    AUTO_JSON json_t *objects = NULL;

    if (!authorize(pull, err) || !list(pull, "", &objects, err) ||
        (!pull->instance->code && !choose_files(pull, objects, files, out, err)))
        return false;
    if (pull->instance->code || json_array_size(out->collection.findings))
        return true;
    snapshot_free(out);
    return read_files(pull, objects, files, out, err);
}

/* The marker goes first, so that what is half deleted never looks complete. */
static bool dispose(struct pull *pull, struct error *err)
{
    int64_t deadline = clock_monotonic() + json_get_int(pull->settings, "timeout");

    if (!authorize(pull, err))
        return false;
    for (bool more = true; more && !pull->instance->code;) {
        AUTO_JSON json_t *objects = NULL;

        if (clock_until(deadline) == 0)
            return fail(err, "deleting took longer than the backend's timeout");
        if (!list(pull, "", &objects, err))
            return false;
        more = json_array_size(objects) > most_objects(pull);
        AUTO_JSON json_t *args = json_pack("{sO}", "objects", objects);
        json_t *marker = json_pack("{sO}", "name", json_object_get(pull->settings, "marker"));

        if (json_array_insert_new(objects, 0, marker) != 0 || !args)
            return fail_memory(err);
        if (!pull_call(pull, (struct order){"fetcher", "s3-delete", .args = args}, NULL, err))
            return false;
    }
    return true;
}

const struct pull_type s3_type = {"s3", settings, false, check, stop, collect, dispose};
