#include "client/download.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>

#include "base/io.h"
#include "crypto/digest.h"

static bool stays_inside(const char *name)
{
    struct slice rest = slice_text(name), part;

    for (bool more = true; more;) {
        more = slice_split(&rest, '/', &part);
        if (part.len == 0 || slice_is(part, ".."))
            return false;
    }
    return true;
}

static bool has_digest(int fd, const struct digest *expected)
{
    struct digest found;
    struct error ignored;
    uint64_t size;

    return io_size(fd, &size, &ignored) && digest_range(fd, 0, size, &found, &ignored) &&
           digest_equal(&found, expected);
}

static bool fetch(const struct client *client, const json_t *file, const struct digest *digest,
                  const char *path, struct error *err)
{
    AUTO_JSON json_t *problem = NULL;
    char draft[PATH_MAX];

    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    struct api_call call = {"GET", json_get_text(file, "url"), .sink = &fd};

    if (fd < 0)
        return fail_as(err, ERROR_INVALID, "cannot write %s: %m", path);
    bool saved = client_call(client, &call, &problem, err) &&
                 (has_digest(fd, digest) || fail(err, "the download does not match its digest")) &&
                 (rename(draft, path) == 0 || fail_errno(err, "save %s", path));

    if (!saved)
        unlink(draft);
    return saved;
}

bool client_download(const struct client *client, const json_t *file, const char *folder,
                     struct saved_file *out, struct error *err)
{
    struct digest digest;

    if (!stays_inside(json_get_text(file, "name")) || !json_get_text(file, "url") ||
        !digest_parse(json_get_text(file, "digest"), &digest))
        return fail(err, "the gateway describes a file in a way that is not safe to save");
    snprintf(out->path, sizeof out->path, "%s/%s", folder, json_get_text(file, "name"));
    AUTO_CLOSE int existing = open(out->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct saved_file parent = *out;

    if (existing >= 0)
        return has_digest(existing, &digest) ||
               fail_as(err, ERROR_INVALID,
                       "%s is there already, and differs. Choose another folder", out->path);
    return io_make_folder(dirname(parent.path), err) &&
           fetch(client, file, &digest, out->path, err);
}
