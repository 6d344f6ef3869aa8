/* The shared blob store: ENDPOINT/BUCKET/PREFIXab/abcdef..., as in folder.c. */
#include <inttypes.h>
#include <stdio.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/crypto/encoding.h"
#include "common/net/s3.h"
#include "state/store/driver.h"

#define PUT_MAX_BYTES (5 * GIB)
#define LISTING_MAX_BYTES (4 * MIB)
#define PROBE "write-probe"
#define SILENCE_MS (30 * SECOND_MS)
enum { TRIES = 3, KEY_MAX_BYTES = 1024 };

struct loan {
    struct store *store;
    struct peer *peer;
};

static void give_back(struct loan *loan)
{
    struct store *store = loan->store;

    pthread_mutex_lock(&store->peers_lock);
    if (loan->peer && store->idle_peer_count < MAX_IDLE_PEERS)
        store->idle_peers[store->idle_peer_count++] = TAKE(loan->peer);
    pthread_mutex_unlock(&store->peers_lock);
    peer_free(&loan->peer);
}

static bool borrow(struct loan *loan, struct error *err)
{
    struct store *store = loan->store;
    const struct shared_store *s3 = &store->shared;
    struct peer_options options = {s3->endpoint, s3->ca_pem, .proxy = s3->proxy,
                                   .proxy_login = s3->proxy_login, .silence_ms = SILENCE_MS};

    pthread_mutex_lock(&store->peers_lock);
    if (store->idle_peer_count)
        loan->peer = store->idle_peers[--store->idle_peer_count];
    pthread_mutex_unlock(&store->peers_lock);
    if (loan->peer || peer_open(&options, &loan->peer, err))
        return true;
    peer_free(&loan->peer);
    return false;
}

/* A refusal may be mended while the service runs, so it is worth trying again. */
static bool fail_answer(const char *method, const struct s3_answer *answer, struct error *err)
{
    if (strcmp(method, "PUT") != 0 && s3_is_missing(answer))
        return fail_as(err, ERROR_NOT_FOUND, "a stored blob is missing");
    return fail_as(err, ERROR_UNAVAILABLE, "the blob store answered %ld %s%s", answer->status,
                   answer->code, s3_is_busy(answer) ? "" : ". Check `blobs` in the configuration");
}

/* Tries again after a fault on the way, and with new keys after the store has refused the old.
 * `download` is where a sink writes, to be emptied before another try; or -1. */
static bool call(struct loan *loan, struct peer_request request, int download, struct error *err)
{
    struct store *store = loan->store;
    struct s3_answer answer;
    struct s3_keys keys;

    if (!loan->peer && !borrow(loan, err))
        return false;
    struct s3_client client = {loan->peer, store->shared.endpoint, store->shared.region, &keys};

    for (unsigned try = 1;; try++) {
        if (!keyring_get(&store->keyring, &keys, err))
            return false;
        if (!s3_call(&client, request, &answer, err))
            error_prefix(err, "the blob store");
        else if (answer.status / 100 == 2 || fail_answer(request.method, &answer, err))
            return true;
        else if (s3_wants_new_keys(&answer))
            keyring_drop(&store->keyring, &keys);
        else
            return false;
        if (err->kind != ERROR_UNAVAILABLE || try == TRIES)
            return false;
        if (download >= 0 && (ftruncate(download, 0) < 0 || lseek(download, 0, SEEK_SET) < 0))
            return fail_errno(err, "empty a scratch file");
        s3_back_off(try);
    }
}

struct s3_path {
    char text[KEY_MAX_BYTES];
};

/* The configuration allows nothing in a bucket or a prefix that needs encoding. */
static struct s3_path path_of(const struct store *store, const struct object *object)
{
    struct s3_path path;

    snprintf(path.text, sizeof path.text, "/%s/%s%.2s/%s", store->shared.bucket,
             store->shared.prefix, object->name, object->name);
    return path;
}

/* The request carries the digest, so the store refuses bytes that changed on the way. A bucket with
 * Object Lock wants it as a checksum too. */
static bool upload(struct loan *loan, const char *path, const struct peer_body *body,
                   struct error *err)
{
    const struct shared_store *s3 = &loan->store->shared;
    AUTO_BUFFER struct buffer checksum = buffer_new(KIB);
    AUTO_BUFFER struct buffer cipher = buffer_new(KIB);
    AUTO_BUFFER struct buffer key = buffer_new(4 * KIB);
    struct digest digest;

    if (!hex_decode(slice_text(body->sha256), digest.bytes, sizeof digest.bytes))
        return fail(err, "a blob's name is no digest");
    buffer_add_text(&checksum, "x-amz-checksum-sha256: ");
    base64_encode(slice_of(digest.bytes, sizeof digest.bytes), &checksum);
    if (s3->encryption)
        buffer_printf(&cipher, "x-amz-server-side-encryption: %s", s3->encryption);
    if (s3->kms_key)
        buffer_printf(&key, "x-amz-server-side-encryption-aws-kms-key-id: %s", s3->kms_key);
    const char *headers[] = {buffer_text(&checksum), s3->encryption ? buffer_text(&cipher) : NULL,
                             s3->kms_key ? buffer_text(&key) : NULL, NULL};
    bool ok = buffer_ok(&checksum, err) && buffer_ok(&cipher, err) && buffer_ok(&key, err) &&
              call(loan, (struct peer_request){"PUT", path, headers, .body = body}, -1, err);

    atomic_store(&loan->store->takes_uploads, ok);
    return ok;
}

static bool put(struct store *store, const struct object *object, int fd, struct error *err)
{
    AUTO(give_back) struct loan loan = {store, NULL};
    struct s3_path path = path_of(store, object);
    struct peer_body body = {.fd = fd};

    memcpy(body.sha256, object->name, sizeof body.sha256 - 1);
    if (!io_size(fd, &body.size, err))
        return false;
    if (body.size > PUT_MAX_BYTES)
        return fail_as(err, ERROR_TOO_LARGE, "a file in S3 can be at most 5GiB");
    return upload(&loan, path.text, &body, err);
}

static bool write_to(void *fd, struct slice bytes, struct error *err)
{
    return io_write(*(int *)fd, bytes, err);
}

static bool open_object(struct store *store, const struct object *object, int *fd,
                        struct error *err)
{
    AUTO(give_back) struct loan loan = {store, NULL};
    struct s3_path path = path_of(store, object);
    AUTO_CLOSE int file = -1;

    return io_scratch_file(store->scratch.text, &file, err) &&
           call(&loan, (struct peer_request){"GET", path.text, .sink = write_to, .context = &file},
                file, err) &&
           io_reopen_readonly(file, fd, err);
}

static bool size_of(struct store *store, const struct object *object, uint64_t *size,
                    struct error *err)
{
    AUTO(give_back) struct loan loan = {store, NULL};
    struct s3_path path = path_of(store, object);

    return call(&loan, (struct peer_request){"HEAD", .target = path.text}, -1, err) &&
           (slice_to_u64(slice_text(peer_header(loan.peer, "Content-Length")), size) ||
            fail(err, "the blob store gave no size"));
}

static bool read_range(struct store *store, const struct object *object, uint64_t offset,
                       size_t len, struct buffer *out, struct error *err)
{
    AUTO(give_back) struct loan loan = {store, NULL};
    struct s3_path path = path_of(store, object);
    char range[64];

    snprintf(range, sizeof range, "Range: bytes=%" PRIu64 "-%" PRIu64, offset, offset + len - 1);
    return call(&loan, (struct peer_request){"GET", path.text, NAMES(range), .reply = out}, -1,
                err) &&
           (out->len == len || fail(err, "the blob store sent another range"));
}

static bool remove_object(struct store *store, const struct object *object, struct error *err)
{
    AUTO(give_back) struct loan loan = {store, NULL};
    struct s3_path path = path_of(store, object);

    return call(&loan, (struct peer_request){"DELETE", .target = path.text}, -1, err) ||
           err->kind == ERROR_NOT_FOUND;
}

static bool fetch_page(struct loan *loan, unsigned most, const char *after, struct buffer *page,
                       struct error *err)
{
    AUTO_BUFFER struct buffer target = buffer_new(8 * KIB);

    buffer_printf(&target, "/%s?list-type=2&max-keys=%u&prefix=", loan->store->shared.bucket, most);
    percent_encode(&target, slice_text(loan->store->shared.prefix), "");
    if (after[0]) {
        buffer_add_text(&target, "&start-after=");
        percent_encode(&target, slice_text(after), "");
    }
    return buffer_ok(&target, err) &&
           call(loan, (struct peer_request){"GET", buffer_text(&target), .reply = page}, -1, err);
}

/* A time that cannot be read counts as now, which keeps the object from being pruned. */
static int64_t time_of(struct slice stamp)
{
    int64_t when;

    return s3_parse_time(stamp, &when) ? when : clock_now();
}

static bool visit_page(const struct store *store, struct slice xml, struct s3_path *last,
                       const struct object_visitor *visitor, struct error *err)
{
    size_t shelved = strlen(store->shared.prefix) + strlen("ab/");
    struct slice key, stamp;

    while (s3_take_element(&xml, "<Key>", &key) &&
           s3_take_element(&xml, "<LastModified>", &stamp)) {
        if (!slice_to_text(key, last->text, sizeof last->text))
            return fail(err, "the blob store listed a malformed key");
        if (key.len > shelved && last->text[shelved - 1] == '/' &&
            strncmp(last->text + shelved - 3, last->text + shelved, 2) == 0 &&
            !visitor->visit(visitor->context, last->text + shelved, time_of(stamp), err))
            return false;
    }
    return true;
}

static bool list(struct store *store, const struct object_visitor *visitor, struct error *err)
{
    AUTO_BUFFER struct buffer page = buffer_new(LISTING_MAX_BYTES);
    AUTO(give_back) struct loan loan = {store, NULL};

    for (struct s3_path last = {""}, before = last;; before = last) {
        if (!fetch_page(&loan, 1000, last.text, &page, err) ||
            !visit_page(store, buffer_slice(&page), &last, visitor, err))
            return false;
        if (slice_find(buffer_slice(&page), SLICE("<IsTruncated>true<")) == SLICE_NOWHERE)
            return true;
        if (strcmp(last.text, before.text) <= 0)
            return fail(err, "the blob store's listing does not advance");
    }
}

/* Its name is on no shelf, so one that is left behind is never taken for a blob. */
static bool try_upload(struct loan *loan, struct error *err)
{
    const struct shared_store *s3 = &loan->store->shared;
    struct peer_body body = {.size = strlen(PROBE), .bytes = SLICE(PROBE)};
    struct error ignored;
    struct digest digest;
    struct s3_path path;

    snprintf(path.text, sizeof path.text, "/%s/%s" PROBE, s3->bucket, s3->prefix);
    if (!digest_bytes(body.bytes, &digest, err))
        return false;
    hex_encode(slice_of(digest.bytes, sizeof digest.bytes), body.sha256);
    if (!upload(loan, path.text, &body, err))
        return fail_within(err, "a trial upload");
    call(loan, (struct peer_request){"DELETE", .target = path.text}, -1, &ignored);
    return true;
}

static bool ping(struct store *store, struct error *err)
{
    AUTO_BUFFER struct buffer page = buffer_new(LISTING_MAX_BYTES);
    AUTO(give_back) struct loan loan = {store, NULL};

    return fetch_page(&loan, 1, "", &page, err) &&
           (atomic_load(&store->takes_uploads) || try_upload(&loan, err));
}

const struct blob_driver s3_driver = {put,           open_object, size_of, read_range,
                                      remove_object, list,        ping};
