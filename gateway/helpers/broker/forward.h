/* forward.h: making one permitted call to the upstream. The upstream is not trusted. */
#pragma once

#include "common/broker/operations.h"
#include "common/broker/outcome.h"

struct upstream {
    const json_t *settings; /* {url, header, credential, authorities, addresses} */
    int body;               /* a scratch file */
};

/* `parameters` have passed operations_check. With CALL_OK, `*answer` is for the job; otherwise
 * `why` is, and holds nothing of the upstream's or the credential. */
enum call_outcome forward(const struct upstream *upstream, const struct broker_operation *operation,
                          json_t *parameters, json_t **answer, struct error *why);
