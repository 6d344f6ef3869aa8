#include "backends/kubernetes/connection.h"

#include <libgen.h>

#include "common/base/io.h"
#include "common/base/path.h"
#include "common/crypto/encoding.h"
#include "common/net/outbound.h"

#define ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define PLUGIN_API "client.authentication.k8s.io/"

enum { CREDENTIAL_MAX_BYTES = 256 * KIB };

/* `where` is the setting to blame. */
static bool take_file(struct node where, const char *path, const char *name, json_t *values,
                      struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(CREDENTIAL_MAX_BYTES);

    if (!io_read_path(path, &text, err))
        return node_fail(where, err, "%s", err->text);
    struct slice trimmed = slice_trim(buffer_slice(&text));

    return json_push(json_object_get(values, "files"), json_string(path), err) &&
           (json_put(values, name, json_stringn((const char *)trimmed.ptr, trimmed.len), err) ||
            node_fail(where, err, "%s is not text", path));
}

/* A path in a kubeconfig starts at that file's folder. */
static struct path beside(struct node node, const char *path)
{
    struct path file = path_format("%s", node.document->file);

    return path[0] == '/' ? path_format("%s", path) : path_join(dirname(file.text), path);
}

/* kubectl writes null or "" for what is not set. */
static struct node member(struct node mapping, const char *key)
{
    struct node node = node_get(mapping, key);

    if (json_is_null(node.value) || json_text_is(node.value, ""))
        node.value = NULL;
    return node;
}

static bool take_named_file(struct node node, const char *name, json_t *values, struct error *err)
{
    const char *path = NULL;

    return node_text(node, &path, err) &&
           (!path || take_file(node, beside(node, path).text, name, values, err));
}

/* PEM, from KEY-data in base64, or else from the file that KEY names. */
static bool take_pem(struct node owner, const char *key, const char *name, json_t *values,
                     struct error *err)
{
    struct path data_key = path_format("%s-data", key);
    struct node data = member(owner, data_key.text);
    AUTO_BUFFER struct buffer pem = buffer_new(CREDENTIAL_MAX_BYTES);

    if (!data.value)
        return take_named_file(member(owner, key), name, values, err);
    return (base64_decode(slice_trim(slice_text(json_string_value(data.value))), &pem) && pem.len &&
            json_put(values, name, json_string(buffer_text(&pem)), err)) ||
           node_fail(data, err, "%s must be PEM text in base64", data_key.text);
}

/* The `kind` part of the entry called `name` in the list `kind`s. */
static bool find_entry(struct node root, const char *kind, struct node name, struct node *out,
                       struct error *err)
{
    struct node list = node_get(root, path_format("%ss", kind).text);
    const char *wanted = NULL;

    if (!node_require(name, err) || !node_text(name, &wanted, err))
        return false;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        *out = node_get(node_at(list, i), kind);
        if (json_equal(node_get(node_at(list, i), "name").value, name.value))
            return node_require(*out, err) && node_mapping(*out, NULL, err);
    }
    return node_fail(name, err, "the kubeconfig has no %s \"%s\"", kind, wanted);
}

/* To ignore one of these would be to connect otherwise than kubectl does. */
static bool refuse_keys(struct node owner, const char *const *keys, const char *fix,
                        struct error *err)
{
    for (; *keys; keys++) {
        struct node node = member(owner, *keys);

        if (node.value && !json_is_false(node.value))
            return node_fail(node, err, "%s is not supported. %s", *keys, fix);
    }
    return true;
}

static bool take_server(struct node where, const char *server, json_t *values, struct error *err)
{
    struct slice url = slice_text(server);

    slice_strip_suffix(&url, SLICE("/"));
    if (!url_is_protected(server) || strpbrk(server, "?#@ "))
        return node_fail(where, err, "server must be an address that starts with https://");
    return json_put(values, "server", json_sprintf("%.*s", SLICE_ARGS(url)), err);
}

static bool read_cluster(struct node cluster, json_t *values, struct error *err)
{
    struct node server = member(cluster, "server");
    const char *url = NULL;

    return refuse_keys(cluster, NAMES("insecure-skip-tls-verify", "tls-server-name", "proxy-url"),
                       "Name the server as its certificate does, and give its authority", err) &&
           node_require(server, err) && node_text(server, &url, err) &&
           take_server(server, url, values, err) &&
           take_pem(cluster, "certificate-authority", "ca", values, err);
}

/* A bare name is looked for where the invoker's PATH would lead. */
static bool locate(struct node command, json_t *argv, struct error *err)
{
    const char *name = NULL;

    if (!node_require(command, err) || !node_text(command, &name, err))
        return false;
    if (strchr(name, '/'))
        return json_push(argv, json_string(beside(command, name).text), err);
    for (const char *const *folder = NAMES("/usr/local/bin", "/usr/bin", "/bin"); *folder; folder++)
        if (access(path_join(*folder, name).text, F_OK) == 0)
            return json_push(argv, json_string(path_join(*folder, name).text), err);
    return node_fail(command, err,
                     "%s is not in /usr/local/bin or /usr/bin. Install it, or give its path", name);
}

/* What a plugin finds in KUBERNETES_EXEC_INFO. */
static bool describe_call(struct node exec, struct node cluster, const json_t *values,
                          struct buffer *out, struct error *err)
{
    const char *version = json_get_text(exec.value, "apiVersion");
    AUTO_BUFFER struct buffer authority = buffer_new(2 * (size_t)CREDENTIAL_MAX_BYTES);
    json_t *extension, *own = NULL;
    size_t i;

    if (names_find(NAMES(PLUGIN_API "v1", PLUGIN_API "v1beta1"), version) < 0)
        return node_fail(node_get(exec, "apiVersion"), err,
                         "apiVersion must be " PLUGIN_API "v1 or v1beta1");
    if (json_text_is(json_object_get(exec.value, "interactiveMode"), "Always"))
        return node_fail(node_get(exec, "interactiveMode"), err,
                         "a service has no terminal. Use a plugin that asks nothing");
    json_array_foreach (json_object_get(cluster.value, "extensions"), i, extension)
        if (json_text_is(json_object_get(extension, "name"), PLUGIN_API "exec"))
            own = json_object_get(extension, "extension");
    base64_encode(slice_text(json_get_text(values, "ca")), &authority);
    json_t *details = json_get_bool(exec.value, "provideClusterInfo")
                          ? json_pack("{ss ss* sO*}", "server", json_get_text(values, "server"),
                                      "certificate-authority-data",
                                      authority.len ? buffer_text(&authority) : NULL, "config", own)
                          : NULL;
    AUTO_JSON json_t *call =
        json_pack("{ss ss s{sb so*}}", "apiVersion", version, "kind", "ExecCredential", "spec",
                  "interactive", 0, "cluster", details);

    return json_write(call, out, err);
}

static bool read_plugin(struct node exec, struct node cluster, json_t *values, struct error *err)
{
    struct node args = member(exec, "args"), variables = member(exec, "env");
    AUTO_BUFFER struct buffer call = buffer_new(MIB);
    json_t *plugin = json_pack("{s[] s{}}", "argv", "environment");
    json_t *argv = json_object_get(plugin, "argv");
    json_t *environment = json_object_get(plugin, "environment");
    const char *name = NULL, *text = NULL;

    if (!json_put(values, "plugin", plugin, err) || !locate(member(exec, "command"), argv, err))
        return false;
    for (size_t i = 0; i < json_array_size(args.value); i++)
        if (!node_text(node_at(args, i), &text, err) || !json_push(argv, json_string(text), err))
            return false;
    json_object_update(environment, json_object_get(values, "environment"));
    for (size_t i = 0; i < json_array_size(variables.value); i++) {
        struct node key = node_get(node_at(variables, i), "name");

        text = "";
        if (!node_require(key, err) || !node_text(key, &name, err) ||
            !node_text(member(node_at(variables, i), "value"), &text, err) ||
            !json_put(environment, name, json_string(text), err))
            return false;
    }
    return describe_call(exec, cluster, values, &call, err) &&
           json_put(environment, "KUBERNETES_EXEC_INFO", json_string(buffer_text(&call)), err);
}

static bool read_user(struct node user, struct node cluster, json_t *values, struct error *err)
{
    const char *token = NULL;

    /* A token's file comes second, since it wins. */
    if (!refuse_keys(user, NAMES("auth-provider", "username", "as", "as-groups", "as-uid"),
                     "Give a token, a client certificate or an exec plugin", err) ||
        !node_text(member(user, "token"), &token, err) ||
        (token && !json_put(values, "token", json_string(token), err)) ||
        !take_named_file(member(user, "tokenFile"), "token", values, err) ||
        !take_pem(user, "client-certificate", "clientCertificateData", values, err) ||
        !take_pem(user, "client-key", "clientKeyData", values, err))
        return false;
    if (!json_object_get(values, "clientCertificateData") !=
        !json_object_get(values, "clientKeyData"))
        return node_fail(user, err, "a client certificate and its key go together");
    if (json_object_get(values, "token") || json_object_get(values, "clientCertificateData"))
        return true;
    return member(user, "exec").value
               ? read_plugin(member(user, "exec"), cluster, values, err)
               : node_fail(user, err, "this user has no token, client certificate or exec plugin");
}

static bool read_kubeconfig(struct node backend, json_t *values, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    struct node chosen = node_get(backend, "context"), context, cluster, user;

    for (const char *const *key = NAMES("server", "tokenFile", "caFile"); *key; key++)
        if (node_get(backend, *key).value)
            return node_fail(node_get(backend, *key), err,
                             "%s is for a service account. Give that or kubeconfigFile", *key);
    if (!document_load(json_get_text(values, "kubeconfigFile"), &document, err))
        return false;
    struct node root = node_root(&document);

    return find_entry(root, "context", chosen.value ? chosen : member(root, "current-context"),
                      &context, err) &&
           find_entry(root, "cluster", member(context, "cluster"), &cluster, err) &&
           find_entry(root, "user", member(context, "user"), &user, err) &&
           read_cluster(cluster, values, err) && read_user(user, cluster, values, err);
}

/* With no `server`, Lazaret runs in the cluster, which has given it all three. */
static bool read_account(struct node backend, json_t *values, struct error *err)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    const char *server = json_get_text(values, "server");
    struct node where = node_get(backend, "server");

    if (server)
        return node_require(node_get(backend, "tokenFile"), err) &&
               take_server(where, server, values, err);
    if (!host || !port)
        return node_fail(where, err,
                         "Lazaret is not in a pod. Give kubeconfigFile, or server and tokenFile");
    struct path url = strchr(host, ':') ? path_format("https://[%s]:%s", host, port)
                                        : path_format("https://%s:%s", host, port);

    return take_server(where, url.text, values, err) &&
           (json_object_get(values, "token") ||
            take_file(where, ACCOUNT_FOLDER "/token", "token", values, err)) &&
           (json_object_get(values, "ca") ||
            take_file(where, ACCOUNT_FOLDER "/ca.crt", "ca", values, err));
}

bool connection_read(struct node node, json_t *values, struct error *err)
{
    return json_put(values, "files", json_array(), err) &&
           (json_object_get(values, "kubeconfigFile") ? read_kubeconfig(node, values, err)
                                                      : read_account(node, values, err));
}
