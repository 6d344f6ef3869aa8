#include "common/broker/outcome.h"

#include "common/base/names.h"

const char *const call_outcome_names[] = {
    [CALL_REVOKED] = "revoked",
    [CALL_INVALID] = "invalid_call",
    [CALL_PAST_QUOTA] = "quota_exceeded",
    [CALL_ADDRESS_REFUSED] = "address_refused",
    [CALL_UPSTREAM_UNAVAILABLE] = "upstream_unavailable",
    [CALL_REDIRECTED] = "redirect_refused",
    [CALL_REPLY_TOO_LARGE] = "reply_too_large",
    [CALL_REPLY_WITHHELD] = "reply_withheld",
    [CALL_OK] = "ok",
    NULL,
};

enum call_outcome call_outcome_of(const char *name)
{
    int position = name ? names_find(call_outcome_names, name) : -1;

    return position < 0 ? CALL_REVOKED : (enum call_outcome)position;
}
