/* Plain-text mail, over SMTP. */
#include <time.h>

#include "flow/notify/channel.h"
#include "state/users/user.h"

static void add_date(struct buffer *mail, int64_t when)
{
    time_t seconds = when / SECOND_MS;
    char text[64] = "";
    struct tm parts;

    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof text, "%a, %d %b %Y %T +0000", &parts))
        buffer_printf(mail, "Date: %s\r\n", text);
}

static bool submit(struct oauth *oauth, const struct outbound *order, struct envelope envelope,
                   struct error *err)
{
    bool is_token_old = oauth && clock_monotonic() < oauth->renew_at;

    if (oauth && !is_token_old && !oauth_renew(oauth, order->cancel, err))
        return false;
    envelope.access_token = oauth ? oauth->access_token : NULL;
    if (outbound_mail(order, &envelope, err))
        return true;
    /* A token may be withdrawn before its time, so only the refusal of a new one is final. */
    if (oauth && err->kind != ERROR_INVALID)
        oauth->renew_at = 0;
    if (err->kind == ERROR_UNAUTHENTICATED)
        err->kind = is_token_old ? ERROR_UNAVAILABLE : ERROR_INVALID;
    return false;
}

static bool send_email(const struct channel *channel, const struct message *message,
                       struct error *err)
{
    AUTO_BUFFER struct buffer mail = buffer_new(16 * KIB);
    struct envelope envelope = channel->envelope;
    struct outbound order = channel->server;

    if (!email_is_valid(envelope.to = message->email))
        return fail_as(err, ERROR_INVALID, "the user has no e-mail address");
    add_date(&mail, message->created_at);
    buffer_printf(&mail,
                  "From: Lazaret <%s>\r\n"
                  "To: <%s>\r\n"
                  "Subject: %s\r\n"
                  "Message-ID: <%s%s>\r\n"
                  "Auto-Submitted: auto-generated\r\n"
                  "MIME-Version: 1.0\r\n"
                  "Content-Type: text/plain; charset=utf-8\r\n"
                  "\r\n"
                  "%s\r\n\r\n%s\r\n\r\n"
                  "You will be asked to sign in. The link alone lets nobody in.\r\n",
                  envelope.from, envelope.to, message->topic->subject, message->id,
                  strchr(envelope.from, '@'), message->topic->text, message->url);
    order.body = buffer_slice(&mail);
    return buffer_ok(&mail, err) && submit(channel->oauth, &order, envelope, err);
}

static bool check_server(struct node node, const struct channel *channel, struct error *err)
{
    const struct outbound *server = &channel->server;
    bool is_smtps = slice_starts_with(slice_text(server->url), SLICE("smtps://"));

    if (!is_smtps && !slice_starts_with(slice_text(server->url), SLICE("smtp://")))
        return node_fail(node_get(node, "url"), err,
                         "url must look like smtp://mail.example.com:587, or start with smtps://");
    if (!email_is_valid(channel->envelope.from))
        return node_fail(node_get(node, "from"), err, "from must look like name@example.com");
    if (channel->oauth && server->password)
        return node_fail(node, err, "give passwordFile or oauth, not both");
    if (!channel->oauth && !server->user != !server->password)
        return node_fail(node, err, "username and passwordFile go together");
    return !server->user || is_smtps || channel->envelope.start_tls ||
           url_is_loopback(server->url) ||
           node_fail(node_get(node, "startTls"), err,
                     "a password or a token is never sent without TLS");
}

bool email_read(const struct config *config, struct node node, struct arena *arena,
                struct channel *out, struct error *err)
{
    struct node url = node_get(node, "url"), from = node_get(node, "from");
    struct outbound *server = &out->server;

    *out = (struct channel){EMAIL_CHANNEL, .needs_email = true, .send = send_email};
    if (!node_mapping(
            node, NAMES("url", "from", "username", "passwordFile", "oauth", "caFile", "startTls"),
            err) ||
        !node_require(url, err) || !node_text(url, &server->url, err) || !node_require(from, err) ||
        !node_text(from, &out->envelope.from, err) ||
        !node_text(node_get(node, "username"), &server->user, err) ||
        !config_secret(config, node_get(node, "passwordFile"), arena, &server->password, err) ||
        !oauth_read(config, node_get(node, "oauth"), arena, &out->oauth, err) ||
        !config_path(config, node_get(node, "caFile"), arena, &server->ca_file, err))
        return false;
    if (out->oauth && !server->user)
        server->user = out->envelope.from;
    out->envelope.start_tls = server->ca_file || !url_is_loopback(server->url);
    return node_bool(node_get(node, "startTls"), &out->envelope.start_tls, err) &&
           check_server(node, out, err);
}
