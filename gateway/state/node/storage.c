#include "state/node/storage.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

#include "common/base/io.h"
#include "common/base/path.h"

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

static bool read_authorities(struct config *config, struct node node, struct shared_store *out,
                             struct error *err)
{
    AUTO_BUFFER struct buffer pem = buffer_new(4 * MIB);
    const char *path = NULL;

    if (!config_path(config, node, &config->arena, &path, err))
        return false;
    return !path ||
           ((io_read_path(path, &pem, err) || node_fail(node, err, "%s", err->text)) &&
            ((out->ca_pem = arena_copy(&config->arena, buffer_slice(&pem))) || fail_memory(err)));
}

static bool read_blobs(struct config *config, struct node section, struct shared_store *out,
                       struct error *err)
{
    struct node bucket = node_get(section, "bucket"), key = node_get(section, "accessKeyFile");
    struct node secret = node_get(section, "secretKeyFile");

    out->region = "us-east-1";
    return node_mapping(section,
                        NAMES("endpoint", "bucket", "prefix", "region", "accessKeyFile",
                              "secretKeyFile", "caFile", "allowHttp"),
                        err) &&
           read_endpoint(config, section, out, err) && node_require(bucket, err) &&
           node_name(bucket, &out->bucket, err) &&
           read_prefix(config, node_get(section, "prefix"), out, err) &&
           node_name(node_get(section, "region"), &out->region, err) && node_require(key, err) &&
           config_secret(config, key, &config->arena, &out->access_key, err) &&
           node_require(secret, err) &&
           config_secret(config, secret, &config->arena, &out->secret_key, err) &&
           read_authorities(config, node_get(section, "caFile"), out, err);
}

bool storage_read(struct config *config, struct shared_store *out, struct error *err)
{
    struct node database = config_section(config, "database");
    struct node blobs = config_section(config, "blobs");

    *out = (struct shared_store){0};
    if (!database.value != !blobs.value)
        return node_fail(database.value ? database : blobs, err,
                         "`database` and `blobs` go together: nodes must share both");
    return !database.value ||
           (read_database(config, database, out, err) && read_blobs(config, blobs, out, err));
}

static bool has_file(const struct config *config, const char *name)
{
    return access(path_join(config->state, name).text, F_OK) == 0;
}

bool storage_has_embedded(const struct config *config)
{
    return has_file(config, STORE_DATABASE_FILE);
}

bool storage_open(struct config *config, struct store **out, struct error *err)
{
    struct shared_store shared;

    if (has_file(config, STORAGE_UNFINISHED_FILE))
        return fail_as(err, ERROR_INVALID,
                       "a restore into %s has not finished. If it was cut off, empty the folder "
                       "and restore again",
                       config->state);
    if (!storage_read(config, &shared, err))
        return false;
    if (shared.database_url && storage_has_embedded(config))
        return fail_as(err, ERROR_INVALID,
                       "the configuration names PostgreSQL, but the state is still in the embedded "
                       "store. Move it with `lazaret migrate --state %s`",
                       config->state);
    return store_open_at(config->state, &shared, out, err);
}

bool storage_lock(const char *state, int *lock, struct error *err)
{
    if ((*lock = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(err, "open %s", state);
    return flock(*lock, LOCK_EX | LOCK_NB) == 0 ||
           fail_as(err, ERROR_INVALID, "another service is running on %s", state);
}
