#include "helpers/fetcher/s3.h"

#include <stdio.h>

#include "common/crypto/encoding.h"
#include "common/net/s3.h"
#include "common/wire/fetch.h"
#include "common/wire/pack.h"

#define PAGE_MAX_BYTES (16 * MIB)

struct bucket {
    const json_t *args;
    struct reply *reply;
    struct s3_client client;
    struct s3_keys keys;
    struct s3_answer answer; /* the last */
    struct buffer target;
    struct spool spool;
    bool is_refused;
};

#define AUTO_BUCKET AUTO(bucket_free)

static void bucket_free(struct bucket *bucket)
{
    peer_free(&bucket->client.peer);
    buffer_free(&bucket->target);
}

static bool bucket_open(const struct request *request, struct reply *reply, struct bucket *out,
                        struct error *err)
{
    const json_t *args = request->args;
    struct peer_options options = {
        .url = json_get_text(args, "url"),
        .ca_pem = json_get_text(args, "ca"),
        .proxy = json_get_text(args, "proxy"),
        .proxy_login = json_get_text(args, "proxyLogin"),
    };

    *out = (struct bucket){args,
                           reply,
                           {NULL, options.url, json_get_text(args, "region"), &out->keys},
                           .target = buffer_new(32 * KIB)};
    return (s3_keys_set(&out->keys, slice_text(json_get_text(args, "accessKey")),
                        slice_text(json_get_text(args, "secretKey")),
                        slice_text(json_get_text(args, "sessionToken"))) ||
            fail(err, "the backend has no keys")) &&
           peer_open(&options, &out->client.peer, err);
}

static void add_argument(struct bucket *bucket, const char *name, const char *kept)
{
    percent_encode(&bucket->target, slice_text(json_get_text(bucket->args, name)), kept);
}

/* A proxy or store might resolve a ".." step, and so reach another task's objects. */
static bool aim_at(struct bucket *bucket, const json_t *object, struct error *err)
{
    buffer_clear(&bucket->target);
    buffer_add_byte(&bucket->target, '/');
    add_argument(bucket, "folder", "/");
    percent_encode(&bucket->target, slice_text(json_get_text(object, "name")), "/");
    struct slice path = buffer_slice(&bucket->target);

    return (slice_find(path, SLICE("/../")) == SLICE_NOWHERE &&
            !slice_ends_with(path, SLICE("/.."))) ||
           fail(err, "a key has a \"..\" step");
}

static bool send_request(struct bucket *bucket, struct peer_request request, long *status,
                         struct error *err)
{
    request.target = buffer_text(&bucket->target);
    request.context = &bucket->spool;
    bool ok =
        buffer_ok(&bucket->target, err) &&
        (s3_call(&bucket->client, request, &bucket->answer, err) || fail_within(err, "the store"));

    *status = bucket->answer.status;
    return ok;
}

/* A step that fails is tried again, with keys that are fetched anew. */
static bool explain_answer(struct bucket *bucket, struct error *err)
{
    const struct s3_answer *answer = &bucket->answer;

    if (s3_is_busy(answer) || (bucket->keys.token[0] && s3_wants_new_keys(answer)))
        return fail(err, "the store answered %ld %s", answer->status, answer->code);
    bucket->is_refused = true;
    return fetch_refuse(bucket->reply, CODE_BACKEND_UNAVAILABLE,
                        "the store answered %ld %s. Its operator should check the backend's url, "
                        "region and keys, and what those keys may do",
                        answer->status, answer->code);
}

bool s3_list(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_BUCKET struct bucket bucket = {0};
    long status;

    (void)state;
    if (!bucket_open(request, reply, &bucket, err) || !spool_open(request, &bucket.spool, err))
        return false;
    bucket.spool.room = PAGE_MAX_BYTES;
    buffer_add_text(&bucket.target, "/?");
    if (json_get_text(request->args, "token")) {
        buffer_add_text(&bucket.target, "continuation-token=");
        add_argument(&bucket, "token", "");
        buffer_add_byte(&bucket.target, '&');
    }
    buffer_add_text(&bucket.target, "encoding-type=url&list-type=2&prefix=");
    add_argument(&bucket, "folder", "");
    add_argument(&bucket, "start", "");
    return send_request(&bucket, (struct peer_request){"GET", .sink = spool_add}, &status, err) &&
           (status == 200 || explain_answer(&bucket, err));
}

static bool read_object(struct bucket *bucket, const json_t *object, struct error *err)
{
    const char *etag = json_get_text(object, "etag");
    uint64_t size = (uint64_t)json_get_int(object, "size");
    struct writer header;
    char condition[512];
    long status = 0;

    snprintf(condition, sizeof condition, "If-Match: %s", etag);
    writer_init(&header, bucket->spool.fd);
    pack_add_header(&header, slice_text(json_get_text(object, "name")), size);
    bucket->spool.room = size;
    struct peer_request get = {"GET", .headers = NAMES(condition), .sink = spool_add};

    if (!writer_flush(&header, err) || !aim_at(bucket, object, err) ||
        (!send_request(bucket, get, &status, err) && !bucket->spool.overflowed))
        return false;
    if (status != 200 && !s3_is_missing(&bucket->answer) && status != 412)
        return explain_answer(bucket, err);
    /* Not every store honours If-Match, so its own word is checked too. */
    bucket->is_refused = status != 200 || bucket->spool.overflowed ||
                         !slice_is(slice_text(peer_header(bucket->client.peer, "ETag")), etag);
    if (bucket->is_refused)
        return fetch_refuse(bucket->reply, CODE_OUTPUTS_CHANGED,
                            "an object changed between its listing and its reading");
    return bucket->spool.room == 0 || fail(err, "the store cut an object short");
}

static bool delete_object(struct bucket *bucket, const json_t *object, struct error *err)
{
    long status;

    return aim_at(bucket, object, err) &&
           send_request(bucket, (struct peer_request){.method = "DELETE"}, &status, err) &&
           (status / 100 == 2 || status == 404 || explain_answer(bucket, err));
}

static bool for_each_object(struct bucket *bucket,
                            bool (*act)(struct bucket *, const json_t *, struct error *),
                            struct error *err)
{
    const json_t *objects = json_object_get(bucket->args, "objects");

    for (size_t i = 0; i < json_array_size(objects) && !bucket->is_refused; i++)
        if (!act(bucket, json_array_get(objects, i), err))
            return false;
    return true;
}

bool s3_read(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_BUCKET struct bucket bucket = {0};

    (void)state;
    return bucket_open(request, reply, &bucket, err) && spool_open(request, &bucket.spool, err) &&
           for_each_object(&bucket, read_object, err);
}

bool s3_delete(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_BUCKET struct bucket bucket = {0};

    (void)state;
    return bucket_open(request, reply, &bucket, err) &&
           for_each_object(&bucket, delete_object, err);
}
