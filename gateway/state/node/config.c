#include "state/node/config.h"

#include <sys/param.h>

#include "common/base/embed.h"
#include "common/base/io.h"
#include "common/base/path.h"

enum { CONFIG_FORMAT = 1, MAX_SLOTS = 64 };
enum { SPARE_SLOTS = 2 }; /* they keep the processors busy while other jobs wait for the disk */

extern const struct embedded_file config_template[];

void config_free(struct config *config)
{
    document_free(&config->document);
    arena_free(&config->arena);
}

bool config_create(const char *state, const char *extra, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);
    struct path path = path_join(state, CONFIG_FILE);

    if (access(path.text, F_OK) == 0)
        return fail_as(err, ERROR_CONFLICT, "%s is a state folder already", state);
    buffer_add(&text, config_template[0].bytes);
    buffer_add_text(&text, extra);
    return buffer_ok(&text, err) && io_make_folder(state, err) &&
           io_write_path(path.text, buffer_slice(&text), err);
}

struct node config_section(const struct config *config, const char *key)
{
    return node_get(node_root(&config->document), key);
}

static const char *join(struct arena *arena, const char *folder, const char *name)
{
    return arena_copy(arena, slice_text(path_join(folder, name).text));
}

bool config_path(const struct config *config, struct node node, struct arena *arena,
                 const char **out, struct error *err)
{
    if (!node_text(node, out, err))
        return false;
    return !node.value || (*out)[0] == '/' || (*out = join(arena, config->state, *out)) ||
           fail_memory(err);
}

bool config_secret(const struct config *config, struct node node, struct arena *arena,
                   const char **out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(4 * MIB); /* a bundle of authorities, at most */
    const char *path = NULL;

    if (!config_path(config, node, arena, &path, err))
        return false;
    if (!path)
        return true;
    if (!io_read_path(path, &text, err))
        return node_fail(node, err, "%s", err->text);
    return (*out = arena_copy(arena, slice_trim(buffer_slice(&text)))) || fail_memory(err);
}

static bool read_limits(struct node node, struct limits *limits, struct error *err)
{
#define X(member, key, unit, fallback) key,
    static const char *const names[] = {LIMITS(X) NULL};
#undef X
#define X(member, key, unit, fallback)                                                             \
    &&node_quantity(node_get(node, key), unit, 1, INT64_MAX, &limits->member, err)
    return node_mapping(node, names, err) LIMITS(X);
#undef X
}

static bool read_tls(struct node node, struct config *config, struct error *err)
{
    struct node certificate = node_get(node, "certificate"), key = node_get(node, "key");

    return !node.value ||
           (node_mapping(node, NAMES("certificate", "key"), err) &&
            node_require(certificate, err) && node_require(key, err) &&
            config_path(config, certificate, &config->arena, &config->tls_certificate, err) &&
            config_path(config, key, &config->arena, &config->tls_key, err));
}

static bool read_front(struct node root, struct config *config, struct error *err)
{
    struct node url = node_get(root, "publicUrl"), proxy = node_get(root, "behindProxy");

    if (!node_text(node_get(root, "listen"), &config->listen, err) ||
        !node_text(url, &config->public_url, err) ||
        !node_bool(proxy, &config->behind_proxy, err) ||
        !read_tls(node_get(root, "tls"), config, err))
        return false;
    struct slice host = slice_text(config->public_url);
    bool has_scheme =
        slice_strip_prefix(&host, SLICE("https://")) || slice_strip_prefix(&host, SLICE("http://"));

    slice_strip_suffix(&host, SLICE("/"));
    if (url.value && (!has_scheme || host.len == 0 || host.len > 255 ||
                      strcspn((const char *)host.ptr, "/?#@ \"<>\r\n") < host.len))
        return node_fail(url, err, "publicUrl must look like https://lazaret.example.com");
    return !config->behind_proxy || url.value ||
           node_fail(proxy, err, "behindProxy needs publicUrl, the address of the proxy");
}

static bool read_keys(struct node root, struct config *config, struct error *err)
{
    const char *const *keys = NAMES(
        "format", "listen", "publicUrl", "tls", "behindProxy", "signatures", "allowTestSignatures",
        "slots", "limits", "logRequests", "quotas", "publicMetrics", "executor", "backends",
        "upstreams", "oidc", "notifications", "database", "blobs", "node");
    uint64_t format = CONFIG_FORMAT;

    return node_mapping(root, keys, err) &&
           node_quantity(node_get(root, "format"), UNIT_COUNT, 1, CONFIG_FORMAT, &format, err) &&
           read_front(root, config, err) &&
           config_path(config, node_get(root, "signatures"), &config->arena, &config->signatures,
                       err) &&
           node_bool(node_get(root, "allowTestSignatures"), &config->allow_test_signatures, err) &&
           node_quantity(node_get(root, "slots"), UNIT_COUNT, 1, MAX_SLOTS, &config->slots, err) &&
           node_bool(node_get(root, "logRequests"), &config->log_requests, err) &&
           node_bool(node_get(root, "publicMetrics"), &config->public_metrics, err) &&
           read_limits(node_get(root, "limits"), &config->limits, err);
}

bool config_load(const char *state, struct config *out, struct error *err)
{
    AUTO_FREE char *folder = realpath(state, NULL);
    const char *path = join(&out->arena, state, CONFIG_FILE);
    long processors = sysconf(_SC_NPROCESSORS_ONLN);

    if (!path)
        return fail_memory(err);
    if (!folder || (access(path, F_OK) < 0 && errno == ENOENT))
        return fail_as(err, ERROR_INVALID,
                       "%s is not a state folder. Make one with `lazaret init --state %s`", state,
                       state);
    if (!(out->state = arena_copy(&out->arena, slice_text(folder))) ||
        !(out->keys = join(&out->arena, folder, "keys")))
        return fail_memory(err);
    out->listen = "127.0.0.1:8700";
    out->slots = (uint64_t)MIN(MAX(processors, 1) + SPARE_SLOTS, MAX_SLOTS);
    out->limits = limits_default();
    out->log_requests = true;
    return document_load(path, &out->document, err) &&
           read_keys(node_root(&out->document), out, err);
}

const char *config_signature_source(const struct config *config)
{
    const char *chosen = getenv("LAZARET_SIGNATURES");

    if (!chosen || !chosen[0])
        chosen = config->signatures;
    return chosen && strcmp(chosen, "system") != 0 ? chosen : SYSTEM_SIGNATURES;
}
