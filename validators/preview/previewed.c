#include "common/wire/pack.h"
#include "validators/content/decode.h"
#include "validators/preview/operations.h"

bool previewed_bytes(const struct request *request, struct reply *reply, struct slice *out,
                     struct error *err)
{
    struct pack_entry entry;
    struct slice pack;

    if (!request_pack(request, "snapshot", &pack, err))
        return false;
    if (!pack_next(&pack, &entry))
        return fail(err, "it was handed no file");
    reply_check(reply, CHECK_PREVIEW, PREVIEW_VERSION);
    *out = entry.bytes;
    return true;
}

bool previewed_text(const struct request *request, struct reply *reply, struct buffer *storage,
                    struct slice *out, struct error *err)
{
    struct slice bytes;

    if (!previewed_bytes(request, reply, &bytes, err))
        return false;
    if (!decode_text(bytes, storage, out, err))
        *out = bytes;
    return true;
}
