#include "common/wire/signing.h"

bool statement_is_receipt(const json_t *statement)
{
    const json_t *type = json_object_get(statement, "predicateType");

    return json_text_is(json_object_get(statement, "_type"), STATEMENT_TYPE) &&
           (json_text_is(type, PREDICATE_RELEASE) || json_text_is(type, PREDICATE_REJECTION));
}

bool statement_encode(struct slice statement, struct buffer *out, struct error *err)
{
    buffer_printf(out, "DSSEv1 %zu %s %zu ", strlen(PAYLOAD_TYPE), PAYLOAD_TYPE, statement.len);
    buffer_add(out, statement);
    return buffer_ok(out, err);
}
