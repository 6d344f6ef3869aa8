#include "flow/releases/rescan.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"

#define SYSTEM_SIGNATURES "/var/lib/clamav"

static const char *signature_source(const struct config *config)
{
    const char *chosen = getenv("LAZARET_SIGNATURES");

    if (!chosen || !chosen[0])
        chosen = config->signatures;
    return chosen && strcmp(chosen, "system") != 0 ? chosen : SYSTEM_SIGNATURES;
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
    const char *source = signature_source(config);
    AUTO_FOLDER DIR *folder = strcmp(source, "test") != 0 ? opendir(source) : NULL;
    AUTO_HASHER struct hasher hasher = {0};

    /* A stamp without the files would stay the same when they change. */
    if (!folder && strcmp(source, "test") != 0 && errno != ENOENT)
        return fail_errno(err, "list the malware signatures");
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

/* The stamp was taken first, so the version that is kept for it is never an older one. */
static bool learn_version(const struct gateway *gateway, const char *stamp, json_t *row,
                          struct error *err)
{
    struct order order = {"scan", "status", .checks = NAMES(CHECK_MALWARE)};
    AUTO_REPLY struct reply reply = {0};
    AUTO_DB struct db *db = NULL;

    return call_scanner(gateway, &order, &reply, err) &&
           json_put(row, "version", version_in(&reply), err) &&
           db_begin(gateway->store, &db, err) &&
           db_run(db, err,
                  "INSERT INTO signature_stamps (stamp, version) VALUES ($1, $2)"
                  " ON CONFLICT DO NOTHING",
                  stamp, json_get_text(row, "version")) &&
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
                "SELECT name, digest, size FROM release_files WHERE release_id = $1 ORDER BY name",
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

static bool scan_and_record(const struct gateway *gateway, const char *release, const json_t *row,
                            struct error *err)
{
    static const char *const found = "newer malware signatures found something in it";
    struct audit_event event = {json_get_text(row, "tenant"), "rescanned", ACTOR_GATEWAY,
                                json_get_text(row, "job")};
    AUTO_REPLY struct reply reply = {0};
    AUTO_DB struct db *db = NULL;

    if (!scan(gateway, release, &reply, err))
        return false;
    const json_t *finding = json_array_get(reply.findings, 0);
    AUTO_JSON json_t *version = version_in(&reply);

    return db_begin(gateway->store, &db, err) &&
           audit_record(db, &event,
                        json_pack("{ss sO ss ss*}", "release", release, "signatures", version,
                                  "outcome", finding ? "fail" : "pass", "finding",
                                  json_get_text(finding, "message")),
                        err) &&
           (finding ? release_stop(db, event.job, ACTOR_GATEWAY, found, err)
                    : db_run(db, err, "UPDATE releases SET scanned_with = $2 WHERE id = $1",
                             release, json_string_value(version))) &&
           db_commit(db, err) &&
           (!finding || fail_as(err, ERROR_GONE, "this release was revoked: %s", found));
}

bool rescan_release(const struct gateway *gateway, const char *release, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;
    struct digest stamp;

    if (!stamp_signatures(&gateway->config, &stamp, err) || !db_connect(gateway->store, &db, err) ||
        !db_one(db, &row, err,
                "SELECT tenant, job, scanned_with, version FROM releases"
                " LEFT JOIN signature_stamps ON stamp = $2 WHERE id = $1",
                release, digest_hex(&stamp).text))
        return false;
    db_release(&db);
    if (!json_get_text(row, "version") &&
        !learn_version(gateway, digest_hex(&stamp).text, row, err))
        return false;
    return json_text_is(json_object_get(row, "scanned_with"), json_get_text(row, "version")) ||
           scan_and_record(gateway, release, row, err);
}
