/* sigv4.h: AWS Signature Version 4, for S3.
 *
 * libcurl has one, but Debian 12's misorders a header whose name begins another's, as those of
 * server-side encryption do, and the store then refuses the signature. */
#pragma once

#include "common/base/json.h"
#include "common/net/s3.h"

/* `lines` holds the request's headers, as "name: value". Adds those that sign it. */
MUST_USE bool sigv4_sign(const struct s3_client *client, const struct peer_request *request,
                         json_t *lines, struct error *err);
