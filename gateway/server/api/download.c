#include "flow/releases/downloads.h"
#include "server/api/handlers.h"
#include "server/http/attachment.h"

bool links_download(struct exchange *exchange, struct error *err)
{
    struct download download = {&exchange->caller, exchange->params[0], .name = exchange->params[1],
                                .is_clicked = exchange->is_browser};
    struct range range;

    if (!download_find(exchange->gateway, &download, err) ||
        !attachment_prepare(exchange, download.name, download.digest.text, &range, err))
        return false;
    if (exchange->is_head || range.kind == RANGE_UNSATISFIABLE)
        return true;
    download.offset = range.offset;
    download.len = range.len;
    return download_record(exchange->gateway, &download, err);
}
