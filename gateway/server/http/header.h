/* header.h: the values of the headers that we read or write ourselves. Any bytes may come in. */
#pragma once

#include "common/base/buffer.h"

/* The token of an Authorization header. False for any scheme but Bearer. */
MUST_USE bool header_bearer(struct slice header, struct slice *token);

/* The value of the first cookie with this name in a Cookie header. Empty if there is none. */
struct slice header_cookie(struct slice header, struct slice name);

/* Appends a Content-Disposition that saves the file under the last part of `path`. It is printable
 * ASCII, whatever the path holds. */
void header_add_disposition(struct buffer *out, struct slice path);
