#include "backends/sandbox/broker/upstream.h"

#include "common/base/io.h"
#include "common/broker/address.h"

static bool read_addresses(struct node node, json_t *settings, struct error *err)
{
    size_t count = 0;

    if (!node_list(node, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!network_is_valid(json_string_value(node_at(node, i).value)))
            return node_fail(node_at(node, i), err, "an address must look like 10.1.0.0/16");
    return !count || json_put(settings, "addresses", json_deep_copy(node.value), err);
}

static bool read_url(struct node node, json_t *settings, struct error *err)
{
    const char *url = "";

    if (!node_require(node, err) || !node_text(node, &url, err))
        return false;
    struct slice whole = slice_text(url);

    slice_strip_suffix(&whole, SLICE("/"));
    struct slice host = whole;
    bool is_plain = slice_strip_prefix(&host, SLICE("http://"));

    if (!(is_plain || slice_strip_prefix(&host, SLICE("https://"))) || host.len == 0 ||
        strcspn((const char *)host.ptr, "/?#@\\ \r\n") < host.len)
        return node_fail(node, err, "url must look like https://rates.example.com, with no path");
    if (is_plain && !json_object_get(settings, "addresses"))
        return node_fail(node, err,
                         "http:// sends the credential in the clear. Use https://, or list the "
                         "addresses on your own network that it may go to");
    return json_put(settings, "url", json_stringn(url, whole.len), err);
}

static bool read_credential(const struct config *config, struct node node, json_t *settings,
                            struct error *err)
{
    struct node file = node_get(node, "credentialFile");
    const char *secret = NULL, *header = NULL;
    AUTO_ARENA struct arena arena = {0};

    if (!config_secret(config, file, &arena, &secret, err) ||
        !node_name(node_get(node, "credentialHeader"), &header, err))
        return false;
    if (!secret)
        return !header || node_require(file, err);
    if (!secret[0] || strpbrk(secret, "\r\n"))
        return node_fail(file, err, "credentialFile must hold one line: the credential");
    return json_put(settings, "credential", json_string(secret), err) &&
           json_put(settings, "header",
                    header ? json_sprintf("%s: %s", header, secret)
                           : json_sprintf("Authorization: Bearer %s", secret),
                    err);
}

static bool read_authorities(const struct config *config, struct node node, json_t *settings,
                             struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_ARENA struct arena arena = {0};
    const char *path = NULL;

    if (!config_path(config, node, &arena, &path, err))
        return false;
    if (path && !io_read_path(path, &text, err))
        return node_fail(node, err, "%s", err->text);
    return !path || json_put(settings, "authorities", json_string(buffer_text(&text)), err);
}

bool upstream_load(const struct config *config, const char *name, json_t **out, struct error *err)
{
    struct node node = node_get(config_section(config, "upstreams"), name);
    AUTO_JSON json_t *settings = json_object();

    if (!node.value)
        return fail_as(
            err, ERROR_INVALID,
            "the profile's broker needs the upstream \"%s\". Add it under `upstreams` in "
            "lazaret.yaml",
            name);
    if (!node_mapping(
            node, NAMES("url", "credentialFile", "credentialHeader", "caFile", "addresses"), err) ||
        !read_addresses(node_get(node, "addresses"), settings, err) ||
        !read_url(node_get(node, "url"), settings, err) ||
        !read_credential(config, node, settings, err) ||
        !read_authorities(config, node_get(node, "caFile"), settings, err))
        return false;
    *out = TAKE(settings);
    return true;
}

bool upstreams_check(const struct config *config, struct error *err)
{
    struct node section = config_section(config, "upstreams");
    const char *name;
    json_t *value;

    if (!node_mapping(section, NULL, err))
        return false;
    json_object_foreach (section.value, name, value) {
        AUTO_JSON json_t *settings = NULL;

        if (!upstream_load(config, name, &settings, err))
            return false;
    }
    return true;
}
