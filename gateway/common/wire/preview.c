#include "common/wire/preview.h"

#include "common/wire/pack.h"

bool picture_source(const struct request *request, struct slice *out, struct error *err)
{
    int64_t member = json_get_int(request->args, "member");
    struct pack_entry entry;
    struct slice pack;

    if (!request_pack(request, member ? "members" : "snapshot", &pack, err))
        return false;
    do {
        if (!pack_next(&pack, &entry))
            return fail(err, "it was handed no such file");
    } while (--member > 0);
    *out = entry.bytes;
    return true;
}
