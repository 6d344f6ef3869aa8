#include "server/web/assets.h"

#include "common/base/embed.h"

enum { VERSION_DIGITS = 12 };

extern const struct embedded_file web_assets[];

static const struct {
    const char *ending, *type;
} types[] = {
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

bool assets_version(struct digest_text *out, struct error *err)
{
    AUTO_HASHER struct hasher hasher = {0};
    struct digest digest;

    for (const struct embedded_file *file = web_assets; file->name; file++)
        hasher_add(&hasher, file->bytes);
    if (!hasher_finish(&hasher, &digest, err))
        return false;
    *out = digest_hex(&digest);
    out->text[VERSION_DIGITS] = '\0';
    return true;
}

/* During an upgrade one node may be asked for another's version, and that answer is not kept. */
bool assets_send(struct exchange *exchange, struct error *err)
{
    const struct embedded_file *file = embedded_find(web_assets, exchange->params[1]);
    struct digest_text version;

    if (!assets_version(&version, err))
        return false;
    if (strcmp(version.text, exchange->params[0]) == 0)
        response_header(&exchange->response, "Cache-Control", "max-age=31536000, immutable");
    for (size_t i = 0; file && i < COUNT(types); i++)
        if (slice_ends_with(slice_text(file->name), slice_text(types[i].ending)))
            return respond_bytes(&exchange->response, 200, types[i].type, file->bytes, err);
    return fail_as(err, ERROR_NOT_FOUND, "there is no such file");
}
