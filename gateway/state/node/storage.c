#include "state/node/storage.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

#include "common/base/path.h"
#include "state/node/s3_access.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
enum { PREFIX_MAX_BYTES = 256 };

static bool read_database(struct config *config, struct node section, struct shared_store *out,
                          struct error *err)
{
    struct node url = node_get(section, "url");

    return node_mapping(section, NAMES("url", "passwordFile"), err) && node_require(url, err) &&
           node_text(url, &out->database_url, err) &&
           (store_check_url(out->database_url, err) || node_fail(url, err, "url: %s", err->text)) &&
           config_secret(config, node_get(section, "passwordFile"), &config->arena, &out->password,
                         err);
}

static bool is_loopback(struct slice host)
{
    struct slice name;

    if (slice_starts_with(host, SLICE("[::1]")))
        return true;
    slice_split(&host, ':', &name);
    return slice_is(name, "127.0.0.1") || slice_is(name, "localhost");
}

static bool read_endpoint(struct config *config, struct node section, struct shared_store *out,
                          struct error *err)
{
    struct node node = node_get(section, "endpoint");
    bool allow_http = false;

    if (!node_require(node, err) || !node_text(node, &out->endpoint, err) ||
        !node_bool(node_get(section, "allowHttp"), &allow_http, err))
        return false;
    struct slice url = slice_text(out->endpoint);

    slice_strip_suffix(&url, SLICE("/"));
    struct slice host = url;
    bool is_plain = slice_strip_prefix(&host, SLICE("http://"));

    if ((!is_plain && !slice_strip_prefix(&host, SLICE("https://"))) || host.len == 0 ||
        strspn((const char *)host.ptr, NAME_BYTES ":[]") < host.len)
        return node_fail(node, err,
                         "endpoint must look like https://s3.example.com, without the bucket");
    if (is_plain && !allow_http && !is_loopback(host))
        return node_fail(node, err,
                         "blobs would cross the network unencrypted. Use https, or set allowHttp");
    return (out->endpoint = arena_copy(&config->arena, url)) || fail_memory(err);
}

static bool read_prefix(struct config *config, struct node node, struct shared_store *out,
                        struct error *err)
{
    char prefix[PREFIX_MAX_BYTES + 2];
    const char *text = "";

    if (!node_text(node, &text, err))
        return false;
    size_t len = strlen(text);

    if (len > PREFIX_MAX_BYTES || strspn(text, NAME_BYTES "/") < len || text[0] == '/' ||
        text[0] == '.' || strstr(text, "//") || strstr(text, "/."))
        return node_fail(node, err, "prefix must look like lazaret/production");
    snprintf(prefix, sizeof prefix, "%s%s", text, len && text[len - 1] != '/' ? "/" : "");
    return (out->prefix = arena_copy(&config->arena, slice_text(prefix))) || fail_memory(err);
}

static bool read_settings(const struct config *config, json_t **out, struct error *err)
{
    static const struct setting table[] = {
        {"endpoint", .kind = SETTING_TEXT},
        {"bucket", .kind = SETTING_TEXT},
        {"prefix", .kind = SETTING_TEXT},
        {"encryption", .kind = SETTING_TEXT},
        {"kmsKeyId", .kind = SETTING_TEXT},
        S3_ACCESS_SETTINGS,
        {0},
    };
    struct node section = config_section(config, "blobs");

    return settings_read(config, section, (const struct setting *[]){table, NULL}, out, err) &&
           s3_access_check(config, section, *out, err);
}

struct key_context {
    const struct config *config;
    const struct inspector *inspector; /* or NULL */
};

/* The files are read again each time, since whatever renews them replaces them. */
static bool fetch_keys(const void *opaque, struct s3_keys *out, struct error *err)
{
    const struct key_context *context = opaque;
    AUTO_INSPECTOR struct inspector own = {.limits = context->config->limits};
    AUTO_JSON json_t *settings = NULL;

    if (!read_settings(context->config, &settings, err))
        return false;
    if (context->inspector && context->inspector->launcher)
        return s3_access_keys(settings, context->inspector, out, err);
    return (!json_object_get(settings, "credentialCommand") ||
            launcher_start("test", &own.launcher, err)) &&
           s3_access_keys(settings, &own, out, err);
}

static bool read_encryption(struct node section, struct shared_store *out, struct error *err)
{
    struct node kind = node_get(section, "encryption"), key = node_get(section, "kmsKeyId");
    unsigned choice = 0;

    return node_choice(kind, NAMES("AES256", "aws:kms", "aws:kms:dsse"), &choice, err) &&
           node_text(kind, &out->encryption, err) && node_text(key, &out->kms_key, err) &&
           (!key.value || choice > 0 || node_fail(key, err, "kmsKeyId needs encryption: aws:kms"));
}

static bool keep(struct config *config, const json_t *settings, const char *key, const char **out,
                 struct error *err)
{
    const char *text = json_get_text(settings, key);

    return !text || (*out = arena_copy(&config->arena, slice_text(text))) || fail_memory(err);
}

static bool read_blobs(struct config *config, const struct inspector *inspector,
                       struct shared_store *out, struct error *err)
{
    struct node section = config_section(config, "blobs"), bucket = node_get(section, "bucket");
    struct key_context *context = arena_alloc(&config->arena, 1, sizeof *context);
    AUTO_JSON json_t *settings = NULL;

    if (!context)
        return fail_memory(err);
    *context = (struct key_context){config, inspector};
    out->keys = (struct key_source){fetch_keys, context};
    return read_settings(config, &settings, err) && read_endpoint(config, section, out, err) &&
           node_require(bucket, err) && node_name(bucket, &out->bucket, err) &&
           read_prefix(config, node_get(section, "prefix"), out, err) &&
           read_encryption(section, out, err) &&
           keep(config, settings, "region", &out->region, err) &&
           keep(config, settings, "ca", &out->ca_pem, err) &&
           keep(config, settings, "proxy", &out->proxy, err) &&
           keep(config, settings, "proxyLogin", &out->proxy_login, err);
}

bool storage_read(struct config *config, const struct inspector *inspector,
                  struct shared_store *out, struct error *err)
{
    struct node database = config_section(config, "database");
    struct node blobs = config_section(config, "blobs");

    *out = (struct shared_store){0};
    if (!database.value != !blobs.value)
        return node_fail(database.value ? database : blobs, err,
                         "`database` and `blobs` go together: nodes must share both");
    return !database.value ||
           (read_database(config, database, out, err) && read_blobs(config, inspector, out, err));
}

static bool has_file(const struct config *config, const char *name)
{
    return access(path_join(config->state, name).text, F_OK) == 0;
}

bool storage_has_embedded(const struct config *config)
{
    return has_file(config, STORE_DATABASE_FILE);
}

bool storage_is_read_only(const char *state)
{
    return (access(state, W_OK) < 0 ||
            access(path_join(state, STORE_DATABASE_FILE).text, W_OK) < 0) &&
           errno != ENOENT;
}

bool storage_open(struct config *config, const struct inspector *inspector, bool is_read_only,
                  struct store **out, struct error *err)
{
    struct shared_store shared;

    if (has_file(config, STORAGE_UNFINISHED_FILE))
        return fail_as(err, ERROR_INVALID,
                       "a restore into %s has not finished. If it was cut off, empty the folder "
                       "and restore again",
                       config->state);
    if (!storage_read(config, inspector, &shared, err))
        return false;
    if (shared.database_url && storage_has_embedded(config))
        return fail_as(err, ERROR_INVALID,
                       "the configuration names PostgreSQL, but the state is still in the embedded "
                       "store. Move it with `lazaret migrate --state %s`",
                       config->state);
    return is_read_only ? store_open_read_only(config->state, &shared, out, err)
                        : store_open_at(config->state, &shared, out, err);
}

bool storage_lock(const char *state, int *lock, struct error *err)
{
    if ((*lock = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(err, "open %s", state);
    return flock(*lock, LOCK_EX | LOCK_NB) == 0 ||
           fail_as(err, ERROR_INVALID, "another service is running on %s", state);
}
