#include "helpers/fetcher/kubernetes/api.h"

#include "common/base/names.h"
#include "common/crypto/encoding.h"
#include "helpers/fetcher/complaint.h"
#include "helpers/fetcher/kubernetes/stream.h"

enum { REPLY_MAX_BYTES = 16 * MIB, GRACE_SECONDS = 1 };

void cluster_free(struct cluster *cluster)
{
    peer_free(&cluster->peer);
    json_release(&cluster->issued);
    buffer_free(&cluster->authorization);
    buffer_free(&cluster->target);
    buffer_free(&cluster->body);
}

/* The settings name a credential's parts as a plugin's `status` does. */
static bool find_credential(const struct request *request, struct cluster *cluster,
                            const json_t **out, struct error *err)
{
    struct slice text;

    *out = cluster->settings;
    if (!request_has_file(request, "credential"))
        return true;
    if (request_map(request, "credential", &text, err) && json_parse(text, &cluster->issued, err) &&
        json_text_is(json_object_get(cluster->issued, "kind"), "ExecCredential")) {
        *out = json_object_get(cluster->issued, "status");
        if (json_get_text(*out, "token") || json_get_text(*out, "clientCertificateData"))
            return true;
    }
    return fail_as(err, ERROR_FORBIDDEN,
                   "the kubeconfig's credential plugin printed no ExecCredential with a token or a "
                   "certificate");
}

bool cluster_open(const struct request *request, struct cluster *out, struct error *err)
{
    const json_t *credential;

    *out = (struct cluster){request->args, .authorization = buffer_new(16 * KIB),
                            .target = buffer_new(32 * KIB), .body = buffer_new(REPLY_MAX_BYTES)};
    if (!find_credential(request, out, &credential, err))
        return false;
    struct peer_options options = {
        .url = json_get_text(out->settings, "server"),
        .ca_pem = json_get_text(out->settings, "ca"),
        .certificate_pem = json_get_text(credential, "clientCertificateData"),
        .key_pem = json_get_text(credential, "clientKeyData"),
    };
    const char *token = json_get_text(credential, "token");

    /* libcurl leaves out a header that has no value. */
    buffer_add_text(&out->authorization, "Authorization:");
    if (token && *token)
        buffer_printf(&out->authorization, " Bearer %s", token);
    return buffer_ok(&out->authorization, err) && peer_open(&options, &out->peer, err);
}

/* Appends `fixed`, then `value` percent-encoded, to the next request's target. */
static void aim(struct cluster *cluster, const char *fixed, const char *value)
{
    buffer_add_text(&cluster->target, fixed);
    percent_encode(&cluster->target, slice_text(value), "");
}

static void aim_at_pods(struct cluster *cluster, const char *name)
{
    aim(cluster, "/api/v1/namespaces/", json_get_text(cluster->settings, "namespace"));
    aim(cluster, name ? "/pods/" : "/pods", name);
}

static bool send_request(struct cluster *cluster, struct peer_request request, long *status,
                         struct error *err)
{
    request.target = buffer_text(&cluster->target);
    request.reply = &cluster->body;
    bool sent = buffer_ok(&cluster->target, err) && peer_call(cluster->peer, &request, status, err);

    buffer_clear(&cluster->target);
    return sent || fail_within(err, "the cluster");
}

static bool fail_with_status(const struct cluster *cluster, long status, struct error *err)
{
    return fail_as(err, status == 401 || status == 403 ? ERROR_FORBIDDEN : ERROR_UNAVAILABLE,
                   "the cluster answered %ld%s", status,
                   complaint_in(buffer_slice(&cluster->body)).text);
}

/* `sent` is the request's body, or NULL. */
static bool call(struct cluster *cluster, const char *method, const json_t *sent, long *status,
                 struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);

    if (sent && !json_write(sent, &text, err))
        return false;
    struct peer_body body = {.size = text.len, .bytes = buffer_slice(&text)};
    struct peer_request request = {
        method,
        .headers = NAMES(buffer_text(&cluster->authorization), "Accept: application/json",
                         "Content-Type: application/json"),
        .body = sent ? &body : NULL,
    };

    return send_request(cluster, request, status, err);
}

static bool read_reply(const struct cluster *cluster, long status, json_t **out, struct error *err)
{
    return status / 100 == 2 ? json_parse(buffer_slice(&cluster->body), out, err)
                             : fail_with_status(cluster, status, err);
}

static bool get(struct cluster *cluster, json_t **out, struct error *err)
{
    long status;

    return call(cluster, "GET", NULL, &status, err) && read_reply(cluster, status, out, err);
}

bool cluster_get_pod(struct cluster *cluster, const char *name, json_t **out, struct error *err)
{
    long status;

    json_release(out);
    /* The server decodes a path before it routes it, so a '/' would reach a pod's log or proxy. */
    if (!name || strchr(name, '/'))
        return true;
    aim_at_pods(cluster, name);
    return call(cluster, "GET", NULL, &status, err) &&
           (status == 404 || read_reply(cluster, status, out, err));
}

bool cluster_create_pod(struct cluster *cluster, const json_t *pod, json_t **out, struct error *err)
{
    long status;

    aim_at_pods(cluster, NULL);
    return call(cluster, "POST", pod, &status, err) && read_reply(cluster, status, out, err);
}

bool cluster_delete_pod(struct cluster *cluster, const char *name, const char *uid,
                        struct error *err)
{
    AUTO_JSON json_t *options =
        json_pack("{ss ss si s{ss}}", "apiVersion", "v1", "kind", "DeleteOptions",
                  "gracePeriodSeconds", GRACE_SECONDS, "preconditions", "uid", uid);
    long status;

    if (!options || !name)
        return fail(err, "the cluster did not say which pod it was");
    aim_at_pods(cluster, name);
    return call(cluster, "DELETE", options, &status, err) &&
           (status / 100 == 2 || status == 404 || status == 409 ||
            fail_with_status(cluster, status, err));
}

/* A list that is asked for with no limit comes whole. */
bool cluster_list_policies(struct cluster *cluster, json_t **out, struct error *err)
{
    AUTO_JSON json_t *list = NULL;

    aim(cluster, "/apis/networking.k8s.io/v1/namespaces/",
        json_get_text(cluster->settings, "namespace"));
    aim(cluster, "/networkpolicies", NULL);
    if (!get(cluster, &list, err))
        return false;
    *out = json_incref(json_object_get(list, "items"));
    return json_is_array(*out) || fail(err, "the cluster did not list its NetworkPolicies");
}

const char *pod_address(const json_t *pod, const char *family)
{
    json_t *entry;
    size_t i;

    json_array_foreach (json_object_get(json_object_get(pod, "status"), "podIPs"), i, entry) {
        const char *address = json_get_text(entry, "ip");

        if (address && strcmp(strchr(address, ':') ? "ipv6" : "ipv4", family) == 0)
            return address;
    }
    return NULL;
}

bool cluster_describe(struct cluster *cluster, const json_t *pod, json_t **out, struct error *err)
{
    AUTO_JSON json_t *version = NULL;

    aim(cluster, "/version", NULL);
    if (!get(cluster, &version, err))
        return false;
    *out = json_pack(
        "{so sb sb}", "version",
        json_sprintf("%.*s.%.*s", SLICE_ARGS(slice_text(json_get_text(version, "major"))),
                     SLICE_ARGS(slice_text(json_get_text(version, "minor")))),
        "ipv4", pod_address(pod, "ipv4") != NULL, "ipv6", pod_address(pod, "ipv6") != NULL);
    return *out || fail_memory(err);
}

bool cluster_exec(struct cluster *cluster, const struct execution *execution, struct error *err)
{
    AUTO_STREAM struct stream stream = stream_new(execution->sink, execution->context);
    /* The key only keeps a cache from answering, and none sees into this connection. */
    const char *const *headers = NAMES(
        buffer_text(&cluster->authorization), "Connection: Upgrade", "Upgrade: websocket",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: bGF6YXJldC1mZXRjaGVyLg==", "Sec-WebSocket-Protocol: v4.channel.k8s.io");
    struct peer_request request = {"GET", .headers = headers, .sink = stream_add,
                                   .context = &stream};
    long status = 0;

    aim_at_pods(cluster, execution->pod);
    aim(cluster, "/exec?stdout=true&container=", execution->container);
    for (const char *const *argument = execution->argv; *argument; argument++)
        aim(cluster, "&command=", *argument);
    /* How the connection ends does not matter once the stream has. */
    if (!send_request(cluster, request, &status, err) && !stream.is_closed)
        return false;
    return status == 101 ? stream_finish(&stream, err) : fail_with_status(cluster, status, err);
}
