#include "cli/client/client.h"

#include <curl/curl.h>
#include <sys/stat.h>

#include "cli/client/progress.h"
#include "common/base/io.h"
#include "common/net/outbound.h"

enum { CONNECT_SECONDS = 15 };
#define REPLY_MAX_BYTES (256 * MIB)

struct transfer {
    const struct api_call *call;
    CURL *curl;
    struct curl_slist *headers;
    struct buffer url, request, reply;
    struct progress *progress;
    bool sink_failed;
    struct error sink_error;
    char problem[CURL_ERROR_SIZE];
};

static void transfer_free(struct transfer *transfer)
{
    progress_stop(&transfer->progress);
    curl_easy_cleanup(transfer->curl);
    curl_slist_free_all(transfer->headers);
    buffer_free(&transfer->url);
    buffer_free(&transfer->request);
    buffer_free(&transfer->reply);
}

/* A link holds the gateway's public name, which need not be the one that this client uses. */
static bool build_url(const struct client *client, const char *path, struct buffer *out,
                      struct error *err)
{
    struct slice base = slice_text(client->url);

    if (!url_is_protected(client->url))
        return fail_as(err, ERROR_INVALID,
                       "the gateway's URL must start with https://, or with http:// on loopback");
    if (path[0] != '/' && !(path = strstr(path, "/v1/")))
        return fail(err, "the gateway gave a URL that is not one of its own");
    slice_strip_suffix(&base, SLICE("/"));
    buffer_printf(out, "%.*s%s", SLICE_ARGS(base), path);
    return buffer_ok(out, err);
}

static long status_of(const struct transfer *transfer)
{
    long status = 0;

    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_reply(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct slice part = slice_of(bytes, size * count);

    if (transfer->call->sink && status_of(transfer) < 300)
        transfer->sink_failed = !io_write(*transfer->call->sink, part, &transfer->sink_error);
    else
        buffer_add(&transfer->reply, part);
    return transfer->sink_failed || transfer->reply.failed ? 0 : part.len;
}

static size_t on_upload(char *out, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t got;

    transfer->sink_failed =
        !io_read(*transfer->call->body_file, out, size * count, &got, &transfer->sink_error);
    return transfer->sink_failed ? CURL_READFUNC_ABORT : got;
}

static int on_progress(void *context, curl_off_t down_total, curl_off_t down, curl_off_t up_total,
                       curl_off_t up)
{
    const struct transfer *transfer = context;

    if (transfer->call->body_file)
        progress_bytes(transfer->progress, (uint64_t)up, (uint64_t)up_total);
    else if (transfer->call->sink)
        progress_bytes(transfer->progress, (uint64_t)down, (uint64_t)down_total);
    return 0;
}

static bool add_header(struct transfer *transfer, const char *start, struct slice value,
                       const char *end, struct error *err)
{
    AUTO_BUFFER struct buffer line = buffer_new(16 * KIB);

    buffer_printf(&line, "%s%.*s%s", start, SLICE_ARGS(value), end);
    if (line.failed || strpbrk(buffer_text(&line), "\r\n"))
        return fail_as(err, ERROR_INVALID, "a token or a key must be one short line");
    struct curl_slist *longer = curl_slist_append(transfer->headers, buffer_text(&line));

    if (longer)
        transfer->headers = longer;
    return longer || fail_memory(err);
}

static bool set_body(struct transfer *transfer, struct error *err)
{
    const struct api_call *call = transfer->call;
    CURL *curl = transfer->curl;
    struct stat st;

    if (call->body_file) {
        bool is_sized = fstat(*call->body_file, &st) == 0 && S_ISREG(st.st_mode);

        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_upload);
        curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)(is_sized ? st.st_size : -1));
        return add_header(transfer, "Content-Type: ", slice_text(call->type), "", err);
    }
    if (!call->json)
        return true;
    if (!json_write(call->json, &transfer->request, err))
        return false;
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buffer_text(&transfer->request));
    return add_header(transfer, "Content-Type: ", SLICE("application/json"), "", err);
}

static bool configure(const struct client *client, struct transfer *transfer, struct error *err)
{
    const char *key = transfer->call->idempotency_key;
    CURL *curl = transfer->curl = curl_easy_init();

    if (!curl)
        return fail_memory(err);
    if (!build_url(client, transfer->call->path, &transfer->url, err) || !set_body(transfer, err) ||
        !add_header(transfer, "Authorization: Bearer ", client->token, "", err) ||
        (key && !add_header(transfer, "Idempotency-Key: \"", slice_text(key), "\"", err)))
        return false;
    if (curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&transfer->url)) ||
        curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") ||
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, transfer->call->method) ||
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers) ||
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_reply) ||
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer) ||
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->problem) ||
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress) ||
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer) ||
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L) ||
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
        curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) ||
        (url_is_loopback(client->url) && curl_easy_setopt(curl, CURLOPT_NOPROXY, "*")) ||
        (client->ca_file && curl_easy_setopt(curl, CURLOPT_CAINFO, client->ca_file)))
        return fail(err, "cannot set the request up");
    return true;
}

static enum error_kind kind_of(long status)
{
    static const struct {
        long status;
        enum error_kind kind;
    } kinds[] = {
        {400, ERROR_INVALID},   {401, ERROR_UNAUTHENTICATED}, {403, ERROR_FORBIDDEN},
        {404, ERROR_NOT_FOUND}, {409, ERROR_CONFLICT},        {410, ERROR_GONE},
        {413, ERROR_TOO_LARGE}, {422, ERROR_BAD_INPUT},       {429, ERROR_BUSY},
    };

    for (size_t i = 0; i < COUNT(kinds); i++)
        if (kinds[i].status == status)
            return kinds[i].kind;
    return ERROR_UNAVAILABLE;
}

bool client_call(const struct client *client, const struct api_call *call, json_t **reply,
                 struct error *err)
{
    AUTO(transfer_free)
    struct transfer transfer = {call, .url = buffer_new(16 * KIB),
                                .request = buffer_new(REPLY_MAX_BYTES),
                                .reply = buffer_new(REPLY_MAX_BYTES)};

    *reply = NULL;
    if (!configure(client, &transfer, err))
        return false;
    transfer.progress = progress_start(call->body_file ? "Uploading"
                                       : call->sink    ? "Downloading"
                                                       : "Waiting for the gateway");
    CURLcode result = curl_easy_perform(transfer.curl);
    long status = status_of(&transfer);

    if (transfer.sink_failed)
        return fail(err, "%s", transfer.sink_error.text);
    if (result != CURLE_OK && status < 400)
        return fail_as(err, ERROR_UNAVAILABLE, "the gateway at %s: %s", client->url,
                       transfer.problem[0] ? transfer.problem : curl_easy_strerror(result));
    if (call->sink && status < 300)
        return true;
    if (!json_parse(buffer_slice(&transfer.reply), reply, err))
        return fail_as(err, ERROR_UNAVAILABLE, "%s answered %ld, but not as a Lazaret gateway does",
                       client->url, status);
    const char *detail = json_get_text(*reply, "detail");

    return status < 300 || fail_as(err, kind_of(status), "%s", detail ? detail : "refused");
}
