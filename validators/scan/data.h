/* data.h: the signatures and the canary that are compiled into the scanner, from data/. */
#pragma once

#include "common/base/embed.h"

#define DATA_TEST_SET "test.ndb"
#define DATA_CANARY_SIGNATURE "canary.ndb"
#define DATA_CANARY "canary.eml"
#define CANARY_NAME "Lazaret.Canary"

extern const struct embedded_file scan_data[];

static inline struct slice data_file(const char *name)
{
    const struct embedded_file *file = embedded_find(scan_data, name);

    return file ? file->bytes : SLICE("");
}
