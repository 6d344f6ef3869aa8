#include "cli/client/download.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>

#include "common/base/io.h"
#include "common/crypto/digest.h"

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
    struct path copy = path_format("%s", path);
    const char *folder = dirname(copy.text);
    /* Not named after the file, whose name may be as long as one can be. */
    struct path draft = path_join(folder, "lazaret-partial.XXXXXX");

    if (!io_make_folder(folder, err))
        return false;
    AUTO_CLOSE int fd = mkostemp(draft.text, O_CLOEXEC);
    struct api_call call = {"GET", json_get_text(file, "url"), .sink = &fd};

    if (fd < 0)
        return fail_as(err, ERROR_INVALID, "cannot write %s: %m", path);
    bool saved = client_call(client, &call, &problem, err) &&
                 (has_digest(fd, digest) || fail(err, "the download does not match its digest")) &&
                 (rename(draft.text, path) == 0 || fail_errno(err, "save %s", path));

    if (!saved)
        unlink(draft.text);
    return saved;
}

bool client_download(const struct client *client, const json_t *file, const char *folder,
                     struct path *out, struct error *err)
{
    struct digest digest;

    if (!stays_inside(json_get_text(file, "name")) || !json_get_text(file, "url") ||
        !digest_parse(json_get_text(file, "digest"), &digest))
        return fail(err, "the gateway describes a file in a way that is not safe to save");
    *out = path_join(folder, json_get_text(file, "name"));
    if (!out->text[0])
        return fail_as(err, ERROR_INVALID,
                       "a file's path would be too long. Choose another folder");
    AUTO_CLOSE int existing = open(out->text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (existing >= 0)
        return has_digest(existing, &digest) ||
               fail_as(err, ERROR_INVALID,
                       "%s is there already, and differs. Choose another folder", out->text);
    return fetch(client, file, &digest, out->text, err);
}
