#include "server/http/exchange.h"

#include <microhttpd.h>

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

void exchange_free(struct exchange *exchange)
{
    principal_free(&exchange->caller);
    target_free(&exchange->target);
    buffer_free(&exchange->text);
    json_release(&exchange->json);
    blob_draft_free(&exchange->upload);
    response_free(&exchange->response);
    json_release(&exchange->problem);
    json_release(&exchange->memory);
}
