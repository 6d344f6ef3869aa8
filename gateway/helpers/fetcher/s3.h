/* s3.h: requests to an S3-compatible store.
 *
 * The arguments are the backend's settings and `folder`, the job's prefix, outside which nothing is
 * touched. No reply's text is passed on, since a store's errors quote the credential. */
#pragma once

#include "common/confine/worker.h"

/* Copies to `spool` one page, from `token`, of the keys that go on with `start`. */
operation_fn s3_list;
/* Writes `objects`, [{name, size, etag}], to `spool` as a pack, if each still has its ETag. */
operation_fn s3_read;
/* Deletes `objects`, [{name}], in that order. */
operation_fn s3_delete;
