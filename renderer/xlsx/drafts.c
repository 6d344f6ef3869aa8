#include "renderer/xlsx/drafts.h"

#include <stdio.h>

#include "common/base/buffer.h"

struct draft {
    struct buffer bytes;
    size_t position;
};

static bool was_used, has_failed; /* the library passes no context */

/* The library only ever appends. */
static ssize_t draft_write(void *cookie, const char *bytes, size_t len)
{
    struct draft *draft = cookie;

    draft->bytes.failed |= draft->position != draft->bytes.len;
    buffer_add(&draft->bytes, slice_of(bytes, len));
    draft->position = draft->bytes.len;
    has_failed |= draft->bytes.failed;
    return draft->bytes.failed ? 0 : (ssize_t)len;
}

static ssize_t draft_read(void *cookie, char *out, size_t len)
{
    struct draft *draft = cookie;
    struct slice bytes = slice_head(slice_skip(buffer_slice(&draft->bytes), draft->position), len);

    memcpy(out, bytes.ptr, bytes.len);
    draft->position += bytes.len;
    return (ssize_t)bytes.len;
}

static int draft_seek(void *cookie, off64_t *offset, int whence)
{
    struct draft *draft = cookie;

    *offset += (off64_t)(whence == SEEK_END   ? draft->bytes.len
                         : whence == SEEK_CUR ? draft->position
                                              : 0);
    draft->position = (size_t)*offset;
    return 0;
}

static int draft_close(void *cookie)
{
    buffer_free(&((struct draft *)cookie)->bytes);
    free(cookie);
    return 0;
}

/* The dynamic linker gives the library this in place of its own. Its header is left out, since the
 * parameter is const in some versions only. */
FILE *lxw_tmpfile(const char *tmpdir);

FILE *lxw_tmpfile(const char *tmpdir)
{
    static const cookie_io_functions_t functions = {draft_read, draft_write, draft_seek,
                                                    draft_close};
    struct draft *draft = calloc(1, sizeof *draft);
    FILE *file = draft ? fopencookie(draft, "w+", functions) : NULL;

    (void)tmpdir;
    was_used = true;
    if (file)
        draft->bytes = buffer_new(SIZE_MAX / 2);
    else
        free(draft);
    return file;
}

bool drafts_ok(struct error *err)
{
    if (!was_used)
        return fail(err,
                    "this libxlsxwriter keeps to its own temporary files, which it does not check");
    return !has_failed || fail_memory(err);
}
