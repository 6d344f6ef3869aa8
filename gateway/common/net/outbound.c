#include "common/net/outbound.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include "common/base/json.h"
#include "common/base/names.h"
#include "common/crypto/encoding.h"

enum { REFUSAL_MAX_BYTES = 500 };

struct session {
    const struct outbound *order;
    CURL *curl;
    struct curl_slist *list; /* of headers, or of recipients */
    struct slice unsent;
    struct buffer *reply;
    struct buffer refusal; /* the mail server's last reply, if that was one */
    bool is_mid_reply;
};

static void session_free(struct session *session)
{
    curl_easy_cleanup(session->curl);
    curl_slist_free_all(session->list);
    buffer_free(&session->refusal);
}

bool url_is_loopback(const char *url)
{
    CURLU *parts = curl_url();
    struct in_addr address;
    char *host = NULL;
    bool is_local = parts && !curl_url_set(parts, CURLUPART_URL, url, 0) &&
                    !curl_url_get(parts, CURLUPART_HOST, &host, 0) &&
                    (!strcmp(host, "localhost") || !strcmp(host, "[::1]") ||
                     (inet_pton(AF_INET, host, &address) == 1 &&
                      ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET));

    curl_free(host);
    curl_url_cleanup(parts);
    return is_local;
}

bool url_is_protected(const char *url)
{
    return slice_starts_with(slice_text(url), SLICE("https://")) ||
           (slice_starts_with(slice_text(url), SLICE("http://")) && url_is_loopback(url));
}

void form_add(struct buffer *form, const char *name, const char *value)
{
    buffer_printf(form, "%s%s=", form->len ? "&" : "", name);
    percent_encode(form, slice_text(value), "");
}

static size_t on_reply(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *reply = ((struct session *)context)->reply;

    if (reply)
        buffer_add(reply, slice_of(bytes, size * count));
    return reply && reply->failed ? CURL_WRITEFUNC_ERROR : size * count;
}

static size_t on_send(char *out, size_t size, size_t count, void *context)
{
    struct session *session = context;
    struct slice part = slice_head(session->unsent, size * count);

    memcpy(out, part.ptr, part.len);
    session->unsent = slice_skip(session->unsent, part.len);
    return part.len;
}

/* NOLINTNEXTLINE(bugprone-easily-swappable-parameters): libcurl's prototype */
static int on_progress(void *context, curl_off_t due, curl_off_t got, curl_off_t owed,
                       curl_off_t sent)
{
    const atomic_bool *cancel = ((struct session *)context)->order->cancel;

    (void)due, (void)got, (void)owed, (void)sent;
    return cancel && atomic_load(cancel);
}

static bool session_open(struct session *session, const char *protocols, const char *const *list,
                         struct error *err)
{
    const struct outbound *order = session->order;
    CURL *curl = session->curl = curl_easy_init();

    for (; curl && list && *list; list++) {
        if (strpbrk(*list, "\r\n"))
            return fail_as(err, ERROR_INVALID, "a header or an address holds a line break");
        struct curl_slist *longer = curl_slist_append(session->list, *list);

        if (!longer)
            return fail_memory(err);
        session->list = longer;
    }
    if (!curl || curl_easy_setopt(curl, CURLOPT_URL, order->url) ||
        curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, protocols) ||
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                         (long)(order->time_ms ? order->time_ms : OUTBOUND_TIME_MS)) ||
        curl_easy_setopt(curl, CURLOPT_USERAGENT, "Lazaret/" LAZARET_VERSION) ||
        curl_easy_setopt(curl, CURLOPT_USERNAME, order->user) ||
        curl_easy_setopt(curl, CURLOPT_PASSWORD, order->password) ||
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_reply) ||
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, session) ||
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress) ||
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, session) ||
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L) ||
        (url_is_loopback(order->url) && curl_easy_setopt(curl, CURLOPT_NOPROXY, "*")) ||
        (order->ca_file && (curl_easy_setopt(curl, CURLOPT_CAINFO, order->ca_file) ||
                            curl_easy_setopt(curl, CURLOPT_CAPATH, NULL))))
        return fail(err, "cannot set a connection up");
    return true;
}

static CURLcode perform(const struct session *session, long *status)
{
    CURLcode result = curl_easy_perform(session->curl);

    *status = 0;
    curl_easy_getinfo(session->curl, CURLINFO_RESPONSE_CODE, status);
    return result;
}

bool outbound_request(const struct outbound *order, const char *const *headers, long *status,
                      struct buffer *reply, struct error *err)
{
    AUTO(session_free) struct session session = {order, .reply = reply};
    struct slice body = order->body;

    if (!url_is_protected(order->url))
        return fail_as(err, ERROR_UNAVAILABLE, "its address does not start with https://");
    if (!session_open(&session, "http,https", headers, err))
        return false;
    if (curl_easy_setopt(session.curl, CURLOPT_HTTPHEADER, session.list) ||
        (body.len && (curl_easy_setopt(session.curl, CURLOPT_POSTFIELDSIZE, (long)body.len) ||
                      curl_easy_setopt(session.curl, CURLOPT_POSTFIELDS, body.ptr))))
        return fail(err, "cannot set a request up");
    CURLcode result = perform(&session, status);

    if (reply && reply->failed)
        return fail_as(err, ERROR_UNAVAILABLE, "its reply is too large");
    return result == CURLE_OK || fail_as(err, ERROR_UNAVAILABLE, "%s", curl_easy_strerror(result));
}

/* libcurl hands each line of an SMTP reply over as a header. What follows a refusal is only the
 * answer to QUIT. */
static size_t on_mail_line(char *bytes, size_t size, size_t count, void *context)
{
    struct session *session = context;
    struct buffer *refusal = &session->refusal;
    struct slice line = slice_trim(slice_of(bytes, size * count));

    if (!session->is_mid_reply && !slice_starts_with(line, SLICE("221")))
        buffer_clear(refusal);
    session->is_mid_reply = slice_starts_with(slice_skip(line, 3), SLICE("-"));
    if (slice_starts_with(line, SLICE("4")) || slice_starts_with(line, SLICE("5"))) {
        if (refusal->len)
            buffer_add_byte(refusal, ' ');
        buffer_add(refusal, slice_head(line, refusal->max - refusal->len));
    }
    return size * count;
}

static bool mail_open(struct session *session, const struct envelope *envelope,
                      const char *mechanisms, struct error *err)
{
    if (!session_open(session, "smtp,smtps", (const char *const[]){envelope->to, NULL}, err))
        return false;
    CURL *curl = session->curl;

    if (curl_easy_setopt(curl, CURLOPT_MAIL_FROM, envelope->from) ||
        curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, session->list) ||
        curl_easy_setopt(curl, CURLOPT_LOGIN_OPTIONS, mechanisms) ||
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, envelope->access_token) ||
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L) ||
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_send) ||
        curl_easy_setopt(curl, CURLOPT_READDATA, session) ||
        curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_mail_line) ||
        curl_easy_setopt(curl, CURLOPT_HEADERDATA, session) ||
        (envelope->start_tls && curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)CURLUSESSL_ALL)))
        return fail(err, "cannot set a mail up");
    return true;
}

static bool fail_mail(const struct session *session, CURLcode result, struct error *err)
{
    struct slice refusal = buffer_slice(&session->refusal);
    AUTO_JSON json_t *words = json_visible(refusal, REFUSAL_MAX_BYTES);
    enum error_kind kind = result == CURLE_LOGIN_DENIED ? ERROR_UNAUTHENTICATED : ERROR_INVALID;

    if (!refusal.len || !words)
        return fail_as(err, ERROR_UNAVAILABLE, "%s", curl_easy_strerror(result));
    return fail_as(err, slice_starts_with(refusal, SLICE("5")) ? kind : ERROR_UNAVAILABLE,
                   "the mail server answered %s", json_string_value(words));
}

/* Left to itself, libcurl takes GSSAPI wherever it is offered, which needs a Kerberos ticket. */
bool outbound_mail(const struct outbound *order, const struct envelope *envelope, struct error *err)
{
    const char *const *mechanisms =
        envelope->access_token
            ? NAMES("AUTH=XOAUTH2", "AUTH=OAUTHBEARER")
            : NAMES("AUTH=PLAIN;AUTH=LOGIN", "AUTH=DIGEST-MD5;AUTH=CRAM-MD5;AUTH=NTLM");

    for (; *mechanisms; mechanisms++) {
        AUTO(session_free)
        struct session session = {order, .unsent = order->body,
                                  .refusal = buffer_new(REFUSAL_MAX_BYTES)};
        long status;

        if (!mail_open(&session, envelope, *mechanisms, err))
            return false;
        CURLcode result = perform(&session, &status);
        bool is_none_offered = result == CURLE_LOGIN_DENIED && status == 250;

        if (!is_none_offered)
            return result == CURLE_OK || fail_mail(&session, result, err);
    }
    return fail_as(err, ERROR_UNAVAILABLE, "the mail server offers no sign-in with %s",
                   envelope->access_token ? "OAuth" : "a password. It may want `oauth`");
}
