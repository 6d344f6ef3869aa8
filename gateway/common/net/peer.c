#include "common/net/peer.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "common/base/clock.h"

enum { CONNECT_SECONDS = 15, RECEIVE_BYTES = 512 * 1024, HEADER_MAX_BYTES = 16 * 1024 };

struct peer {
    struct peer_options options;
    CURL *curl;
    size_t sockets_used;
    int stand_in; /* libcurl's, until it is replaced */
    /* The request under way. */
    const struct peer_request *request;
    struct error *sink_error;
    bool sink_failed;
    off_t body_offset;
};

bool peer_prepare(struct error *err)
{
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK || fail(err, "cannot start libcurl");
}

void peer_free(struct peer **peer)
{
    if (*peer)
        curl_easy_cleanup((*peer)->curl);
    free(TAKE(*peer));
}

static long status_of(const struct peer *peer)
{
    long status = 0;

    curl_easy_getinfo(peer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool deliver(const struct peer_request *request, bool is_success, struct slice bytes,
                    struct error *err)
{
    struct buffer *reply = request->reply;

    if (is_success && request->sink)
        return request->sink(request->context, bytes, err);
    if (!reply)
        return true;
    buffer_add(reply, is_success ? bytes : slice_head(bytes, reply->max - reply->len));
    return !reply->failed || fail_as(err, ERROR_TOO_LARGE, "the server's reply is too large");
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct peer *peer = context;
    long status = status_of(peer);

    peer->sink_failed = !deliver(peer->request, status / 100 == 2 || status == 101,
                                 slice_of(bytes, size * count), peer->sink_error);
    return peer->sink_failed ? CURL_WRITEFUNC_ERROR : size * count;
}

static size_t on_upload(char *room, size_t size, size_t count, void *context)
{
    struct peer *peer = context;
    const struct peer_body *body = peer->request->body;
    struct slice part =
        slice_head(slice_skip(body->bytes, (size_t)peer->body_offset), size * count);
    ssize_t got = (ssize_t)part.len;

    if (part.ptr)
        memcpy(room, part.ptr, part.len);
    else if ((got = pread(body->fd, room, size * count, peer->body_offset)) < 0)
        return CURL_READFUNC_ABORT;
    peer->body_offset += got;
    return (size_t)got;
}

/* libcurl starts again when a kept connection turns out to be closed. */
static int on_rewind(void *context, curl_off_t offset, int origin)
{
    ((struct peer *)context)->body_offset = offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static bool use_body(struct peer *peer, const struct peer_body *body)
{
    peer->body_offset = 0;
    return !curl_easy_setopt(peer->curl, CURLOPT_UPLOAD, (long)(body != NULL)) &&
           (!body ||
            (!curl_easy_setopt(peer->curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)body->size) &&
             !curl_easy_setopt(peer->curl, CURLOPT_READFUNCTION, on_upload) &&
             !curl_easy_setopt(peer->curl, CURLOPT_READDATA, peer) &&
             !curl_easy_setopt(peer->curl, CURLOPT_SEEKFUNCTION, on_rewind) &&
             !curl_easy_setopt(peer->curl, CURLOPT_SEEKDATA, peer)));
}

/* libcurl 7.88 connects a socket even when it is told that it is connected. So it gets a stand-in,
 * a datagram socket whose connect sends nothing, and the real one takes its place before the
 * request is written. */
static curl_socket_t on_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    struct peer *peer = context;

    (void)purpose;
    return peer->stand_in = peer->sockets_used < peer->options.socket_count
                                ? socket(address->family, SOCK_DGRAM | SOCK_CLOEXEC, 0)
                                : CURL_SOCKET_BAD;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl fixes the signature. */
static int on_connected(void *context, char *remote, char *local, int remote_port, int local_port)
{
    struct peer *peer = context;
    int stand_in = take_fd(&peer->stand_in);

    (void)remote, (void)local, (void)remote_port, (void)local_port;
    return stand_in < 0 ||
                   dup3(peer->options.sockets[peer->sockets_used++], stand_in, O_CLOEXEC) >= 0
               ? CURL_PREREQFUNC_OK
               : CURL_PREREQFUNC_ABORT;
}

static bool use_sockets(struct peer *peer)
{
    return !curl_easy_setopt(peer->curl, CURLOPT_OPENSOCKETFUNCTION, on_socket) &&
           !curl_easy_setopt(peer->curl, CURLOPT_OPENSOCKETDATA, peer) &&
           !curl_easy_setopt(peer->curl, CURLOPT_PREREQFUNCTION, on_connected) &&
           !curl_easy_setopt(peer->curl, CURLOPT_PREREQDATA, peer);
}

static curl_socket_t on_address(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    const struct peer_options *options = context;

    (void)purpose;
    return options->may_connect(options->context, &address->addr)
               ? socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol)
               : CURL_SOCKET_BAD;
}

static bool use_address_check(struct peer *peer)
{
    return !curl_easy_setopt(peer->curl, CURLOPT_OPENSOCKETFUNCTION, on_address) &&
           !curl_easy_setopt(peer->curl, CURLOPT_OPENSOCKETDATA, &peer->options);
}

/* The environment has no say, either way. */
static bool use_proxy(CURL *curl, const struct peer_options *options)
{
    return !curl_easy_setopt(curl, CURLOPT_PROXY, options->proxy ? options->proxy : "") &&
           !curl_easy_setopt(curl, CURLOPT_NOPROXY, "") &&
           (!options->proxy_login ||
            !curl_easy_setopt(curl, CURLOPT_PROXYUSERPWD, options->proxy_login));
}

static bool use_authorities(CURL *curl, const char *pem)
{
    struct curl_blob blob = {(char *)pem, strlen(pem), CURL_BLOB_COPY};

    return !curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob) &&
           !curl_easy_setopt(curl, CURLOPT_CAINFO, NULL) &&
           !curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

static bool use_certificate(CURL *curl, const struct peer_options *options)
{
    struct curl_blob certificate = {(char *)options->certificate_pem,
                                    strlen(options->certificate_pem), CURL_BLOB_COPY};
    struct curl_blob key = {(char *)options->key_pem, slice_text(options->key_pem).len,
                            CURL_BLOB_COPY};

    return !curl_easy_setopt(curl, CURLOPT_SSLCERT_BLOB, &certificate) &&
           !curl_easy_setopt(curl, CURLOPT_SSLKEY_BLOB, &key);
}

bool peer_open(const struct peer_options *options, struct peer **out, struct error *err)
{
    struct peer *peer = *out = calloc(1, sizeof *peer);
    int64_t silence_ms = options->silence_ms ? options->silence_ms : MINUTE_MS;

    if (!peer || !(peer->curl = curl_easy_init()))
        return fail_memory(err);
    CURL *curl = peer->curl;

    peer->options = *options;
    if (curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") || !use_proxy(curl, options) ||
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
        curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L) ||
        curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) ||
        curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES) ||
        curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) ||
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)options->total_ms) ||
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L) ||
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)(silence_ms / SECOND_MS + 1)) ||
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body) ||
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, peer) ||
        (options->ca_pem && !use_authorities(curl, options->ca_pem)) ||
        (options->certificate_pem && !use_certificate(curl, options)) ||
        (options->may_connect && !use_address_check(peer)) ||
        (options->socket_count && !use_sockets(peer)))
        return fail(err, "cannot set a connection up");
    return true;
}

static void headers_free(struct curl_slist **headers)
{
    curl_slist_free_all(*headers);
}

static bool list_headers(const char *const *lines, struct curl_slist **out, struct error *err)
{
    for (; lines && *lines; lines++) {
        if (strlen(*lines) > HEADER_MAX_BYTES || strpbrk(*lines, "\r\n"))
            return fail_as(err, ERROR_INVALID, "a header is too long, or holds a line break");
        struct curl_slist *longer = curl_slist_append(*out, *lines);

        if (!longer)
            return fail_memory(err);
        *out = longer;
    }
    return true;
}

bool peer_call(struct peer *peer, const struct peer_request *request, long *status,
               struct error *err)
{
    AUTO(headers_free) struct curl_slist *headers = NULL;
    AUTO_BUFFER struct buffer url = buffer_new(64 * KIB);
    CURL *curl = peer->curl;

    buffer_printf(&url, "%s%s", peer->options.url, request->target);
    if (!buffer_ok(&url, err) || !list_headers(request->headers, &headers, err))
        return false;
    if (curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&url)) || !use_body(peer, request->body) ||
        curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0)) ||
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method) ||
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers))
        return fail(err, "cannot set a request up");
    if (request->reply)
        buffer_clear(request->reply);
    peer->request = request;
    peer->sink_error = err;
    peer->sink_failed = false;
    CURLcode result = curl_easy_perform(curl);

    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    *status = status_of(peer);
    return !peer->sink_failed && (result == CURLE_OK || fail_as(err, ERROR_UNAVAILABLE, "%s",
                                                                curl_easy_strerror(result)));
}

const char *peer_header(struct peer *peer, const char *name)
{
    struct curl_header *header;

    return curl_easy_header(peer->curl, name, 0, CURLH_HEADER, -1, &header) ? NULL : header->value;
}
