#include "flow/releases/rescan.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"
#include "state/store/row.h"

/* It starts zeroed but for its first two members. The rest borrows from `row`. */
struct rescan {
    struct gateway *gateway;
    const char *release;
    struct digest_text stamp;
    const char *tenant, *job;
    const char *version; /* of the signatures with this stamp, or NULL if it is not known yet */
    const char *scanned_with;
    bool is_revoked, is_due;
    json_t *row;
};

static void rescan_free(struct rescan *rescan)
{
    json_release(&rescan->row);
}

static void stamp_file(struct hasher *hasher, int folder, const char *name)
{
    struct stat file = {0};
    int64_t outcome = fstatat(folder, name, &file, 0);
    int64_t facts[] = {outcome,      (int64_t)file.st_dev, (int64_t)file.st_ino,
                       file.st_size, file.st_ctim.tv_sec,  file.st_ctim.tv_nsec};

    hasher_add(hasher, slice_of(name, strlen(name) + 1));
    hasher_add(hasher, slice_of(facts, sizeof facts));
}

/* A digest that changes whenever the signatures may have, without reading them. */
static bool stamp_signatures(const struct config *config, struct digest *out, struct error *err)
{
    const char *source = config_signature_source(config);
    AUTO_FOLDER DIR *folder = strcmp(source, "test") != 0 ? opendir(source) : NULL;
    AUTO_HASHER struct hasher hasher = {0};

    /* A stamp without the files would stay the same when they change. */
    if (!folder && strcmp(source, "test") != 0 && errno != ENOENT)
        return fail_errno(err, "list the malware signatures (a new folder needs a restart)");
    hasher_add(&hasher, SLICE(LAZARET_VERSION));
    hasher_add(&hasher, slice_text(source));
    if (folder) {
        for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
            if (strcmp(entry->d_name, "..") != 0)
                stamp_file(&hasher, dirfd(folder), entry->d_name);
        if (errno)
            return fail_errno(err, "list the malware signatures");
    }
    return hasher_finish(&hasher, out, err);
}

/* The worker's own words belong in no reply. */
static bool call_scanner(const struct gateway *gateway, const struct order *order,
                         struct reply *reply, struct error *err)
{
    return call_worker(&gateway->inspector, order, reply, err) ||
           fail_as(err, ERROR_UNAVAILABLE,
                   "this release must be scanned with the newest malware signatures first, and the "
                   "%s worker could not finish. Try again, or tell the operator",
                   order->worker);
}

static json_t *version_in(const struct reply *reply)
{
    enum { VERSION_MAX_BYTES = 128 };
    const json_t *signatures = json_object_get(reply->data, "signatures");

    return json_visible(slice_text(json_get_text(signatures, "version")), VERSION_MAX_BYTES);
}

static bool ask_status(const struct gateway *gateway, struct reply *reply, struct error *err)
{
    struct order order = {"scan", "status", .checks = NAMES(CHECK_MALWARE)};

    return call_scanner(gateway, &order, reply, err);
}

/* The stamp was taken first, and a scanner that is still loading it is not believed, so the version
 * that is kept for it is never an older one. */
static bool learn_version(void *context, struct error *err)
{
    const struct rescan *rescan = context;
    const struct gateway *gateway = rescan->gateway;
    AUTO_REPLY struct reply reply = {0};
    AUTO_DB struct db *db = NULL;

    if (!ask_status(gateway, &reply, err))
        return false;
    if (json_get_bool(reply.data, "is_outdated"))
        return true;
    AUTO_JSON json_t *version = version_in(&reply);

    return (version || fail_memory(err)) && db_begin(gateway->store, &db, err) &&
           db_run(db, err,
                  "INSERT INTO signature_stamps (stamp, version) VALUES ($1, $2)"
                  " ON CONFLICT DO NOTHING",
                  rescan->stamp.text, json_string_value(version)) &&
           db_commit(db, err);
}

static bool pack_files(struct store *store, const char *release, int pack, struct error *err)
{
    AUTO_JSON json_t *files = NULL;
    AUTO_DB struct db *db = NULL;
    struct writer writer;
    json_t *file;
    size_t i;

    if (!db_connect(store, &db, err) ||
        !db_all(db, &files, err,
                "SELECT name, digest, size FROM release_files WHERE release_id = $1"
                " AND is_original = 1 ORDER BY name",
                release))
        return false;
    db_release(&db);
    json_array_foreach (files, i, file) {
        uint64_t size = (uint64_t)json_get_int(file, "size");
        AUTO_CLOSE int fd = -1;

        writer_init(&writer, pack);
        pack_add_header(&writer, slice_text(json_get_text(file, "name")), size);
        if (!writer_flush(&writer, err) ||
            !blob_open(store, json_get_text(file, "digest"), &fd, err) ||
            !io_copy(fd, 0, size, pack, err))
            return false;
    }
    return true;
}

/* The content worker only unpacks here: the scanner must see each member of an archive. */
static bool scan(const struct gateway *gateway, const char *release, struct reply *reply,
                 struct error *err)
{
    const char *scratch = gateway->inspector.scratch;
    AUTO_REPLY struct reply unpacked = {0};
    AUTO_CLOSE int pack = -1;
    AUTO_CLOSE int members = -1;
    AUTO_CLOSE int text = -1;

    if (!io_scratch_file(scratch, &pack, err) || !io_scratch_file(scratch, &members, err) ||
        !io_scratch_file(scratch, &text, err) || !pack_files(gateway->store, release, pack, err))
        return false;
    struct order unpack = {"content", "inspect", NAMES(CHECK_TYPE, CHECK_CONTENT),
                           .reads = FILES({"snapshot", pack}),
                           .writes = FILES({"members", members}, {"text", text})};
    struct order search = {"scan", "scan", NAMES(CHECK_MALWARE),
                           .reads = FILES({"snapshot", pack}, {"members", members})};

    return call_scanner(gateway, &unpack, &unpacked, err) &&
           call_scanner(gateway, &search, reply, err);
}

static bool record_scan(struct db *db, const struct rescan *rescan, const struct reply *reply,
                        const char *outcome, struct error *err)
{
    return audit_record(
        db, &(struct audit_event){rescan->tenant, "rescanned", ACTOR_GATEWAY, rescan->job},
        json_pack("{ss so ss ss*}", "release", rescan->release, "signatures", version_in(reply),
                  "outcome", outcome, "finding",
                  json_get_text(json_array_get(reply->findings, 0), "message")),
        err);
}

static bool settle(const struct rescan *rescan, const struct reply *reply, struct error *err)
{
    static const char *const found = "newer malware signatures found something in it";
    AUTO_JSON json_t *version = version_in(reply);
    AUTO_DB struct db *db = NULL;

    if (!db_begin(rescan->gateway->store, &db, err))
        return false;

    /* Only a signature's match revokes, since that cannot be undone. */
    if (json_get_bool(reply->data, "found_malware"))
        return record_scan(db, rescan, reply, "fail", err) &&
               release_stop(db, rescan->job, ACTOR_GATEWAY, found, err) && db_commit(db, err) &&
               fail_as(err, ERROR_GONE, "this release was revoked: %s", found);

    /* Any other finding says that a file was not read to its end, which is no pass either. */
    if (json_array_size(reply->findings))
        return record_scan(db, rescan, reply, "error", err) && db_commit(db, err) &&
               fail_as(err, ERROR_UNAVAILABLE,
                       "this release must be scanned with the newest malware signatures first, and "
                       "is past the scanner's limits. Ask the operator to raise archiveBytes or "
                       "archiveMembers");
    return record_scan(db, rescan, reply, "pass", err) &&
           db_run(db, err, "UPDATE releases SET scanned_with = $2 WHERE id = $1", rescan->release,
                  json_string_value(version)) &&
           db_commit(db, err);
}

static bool look(struct rescan *rescan, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    json_release(&rescan->row);
    if (!db_connect(rescan->gateway->store, &db, err) ||
        !db_one(db, &rescan->row, err,
                "SELECT tenant, job, revoked_at, scanned_with, version, (SELECT COUNT(*)"
                " FROM release_files WHERE release_id = $1 AND is_original = 1) AS originals"
                " FROM releases LEFT JOIN signature_stamps ON stamp = $2 WHERE id = $1",
                rescan->release, rescan->stamp.text))
        return false;
    struct row_reader reader = {.row = rescan->row};
    const char *scanned_with = row_text_or_null(&reader, "scanned_with");
    bool has_originals = row_int(&reader, "originals") > 0;

    rescan->tenant = row_text(&reader, "tenant");
    rescan->job = row_text(&reader, "job");
    rescan->version = row_text_or_null(&reader, "version");
    rescan->scanned_with = scanned_with;
    rescan->is_revoked = row_int_or_zero(&reader, "revoked_at") != 0;
    rescan->is_due = has_originals && !(rescan->version && scanned_with &&
                                        strcmp(rescan->version, scanned_with) == 0);
    return row_finish(&reader, "a release", err);
}

/* While new signatures load, the ones in use decide. */
static bool excuse_if_loading(struct rescan *rescan, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};

    if (!rescan->is_due || rescan->version || !rescan->scanned_with)
        return true;
    if (!ask_status(rescan->gateway, &reply, err))
        return false;
    AUTO_JSON json_t *in_use = version_in(&reply);

    rescan->is_due = !json_text_is(in_use, rescan->scanned_with);
    return true;
}

/* Another caller's scan may have ended since the last look. */
static bool scan_if_due(void *context, struct error *err)
{
    struct rescan *rescan = context;
    AUTO_REPLY struct reply reply = {0};

    if (!look(rescan, err) || !excuse_if_loading(rescan, err))
        return false;
    if (rescan->is_revoked)
        return fail_as(err, ERROR_GONE, "this release was revoked");
    return !rescan->is_due ||
           (scan(rescan->gateway, rescan->release, &reply, err) && settle(rescan, &reply, err));
}

bool rescan_release(struct gateway *gateway, const char *release, struct error *err)
{
    AUTO(rescan_free) struct rescan rescan = {gateway, .release = release};
    char key[sizeof rescan.stamp + sizeof(struct id)];
    struct digest stamp;

    if (!stamp_signatures(&gateway->config, &stamp, err))
        return false;
    rescan.stamp = digest_hex(&stamp);
    if (!look(&rescan, err))
        return false;
    if (!rescan.is_due)
        return true;
    snprintf(key, sizeof key, "%s%s", rescan.stamp.text, release);
    return (rescan.version ||
            shared_work_do(&gateway->rescans, rescan.stamp.text, learn_version, &rescan, err)) &&
           shared_work_do(&gateway->rescans, key, scan_if_due, &rescan, err);
}
