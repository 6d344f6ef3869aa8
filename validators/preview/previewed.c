#include "common/wire/pack.h"
#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/preview/operations.h"

static bool previewed_entry(const struct request *request, struct reply *reply,
                            struct pack_entry *out, struct error *err)
{
    struct slice pack;

    if (!request_pack(request, "snapshot", &pack, err))
        return false;
    reply_check(reply, CHECK_PREVIEW, PREVIEW_VERSION);
    return pack_next(&pack, out) || fail(err, "it was handed no file");
}

bool previewed_bytes(const struct request *request, struct reply *reply, struct slice *out,
                     struct error *err)
{
    struct pack_entry entry;

    if (!previewed_entry(request, reply, &entry, err))
        return false;
    *out = entry.bytes;
    return true;
}

bool previewed_text(const struct request *request, struct reply *reply, struct buffer *storage,
                    struct slice *out, struct error *err)
{
    struct pack_entry entry;

    if (!previewed_entry(request, reply, &entry, err))
        return false;
    const struct format *format = format_of_name(entry.name);

    /* Bytes that are no text are shown as their codes. */
    if (!decode_unscreened(entry.bytes, format ? format->type : NULL, storage, out, err))
        *out = entry.bytes;
    return true;
}
