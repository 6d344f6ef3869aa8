/* listing.h: one page of an S3 store's ListObjectsV2 reply, in the file `listing`.
 *
 * The job chose the keys, so this is parsed here, away from the store's credential. The reply's
 * data is {objects: [{key, size, etag, modified}], next}, where `next` is absent on the last page.
 */
#pragma once

#include "common/confine/worker.h"

operation_fn read_listing;
