/* inspect.h: one file through the content worker, for the two targets that share it. */
#pragma once

#include "common/base/names.h"
#include "common/base/utf8.h"
#include "common/wire/pack.h"
#include "tests/fuzz/support/operation.h"
#include "validators/content/inspect.h"

static inline void fuzz_inspect(struct slice name, struct slice bytes)
{
    static void *state;
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    struct pack_entry entry;
    struct error err;

    SUCCEEDS(content_prepare(&state, &err), err);
    harness_add_pack(&harness, "snapshot", slice_head(name, 255), bytes);
    harness_add(&harness, "members", SLICE(""));
    harness_add(&harness, "text", SLICE(""));
    bool passed = harness_run(&harness, content_inspect, state, NAMES(CHECK_TYPE, CHECK_CONTENT));
    const json_t *file = json_array_get(json_object_get(harness.reply.data, "files"), 0);

    /* With no policy, only a file of a known type with no active feature passes. */
    HOLDS(passed == (!json_object_get(file, "refused") &&
                     json_object_size(json_object_get(file, "counts")) == 0));
    HOLDS(!passed || !json_text_is(json_object_get(file, "type"), "unknown"));
    harness_pack(&harness, "members");
    for (struct slice text = harness_pack(&harness, "text"); passed && pack_next(&text, &entry);)
        HOLDS(utf8_valid(entry.bytes));
}
