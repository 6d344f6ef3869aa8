/* digest.h: SHA-256. */
#pragma once

#include "common/base/json.h"

enum { DIGEST_BYTES = 32 };

struct digest {
    uint8_t bytes[DIGEST_BYTES];
};

/* "sha256:" and 64 hex digits. */
struct digest_text {
    char text[7 + 2 * DIGEST_BYTES + 1];
};

struct digest_text digest_format(const struct digest *digest);
struct digest_text digest_hex(const struct digest *digest); /* without the prefix */
MUST_USE bool digest_parse(const char *text, struct digest *out);
bool digest_equal(const struct digest *a, const struct digest *b);

/* It starts zeroed. A failure is remembered until hasher_finish. */
struct hasher {
    void *context;
    bool failed;
};

#define AUTO_HASHER AUTO(hasher_free)
void hasher_add(struct hasher *hasher, struct slice bytes);
/* Leaves the hasher ready to start again. */
MUST_USE bool hasher_finish(struct hasher *hasher, struct digest *out, struct error *err);
void hasher_free(struct hasher *hasher);

MUST_USE bool digest_bytes(struct slice bytes, struct digest *out, struct error *err);
MUST_USE bool digest_range(int fd, uint64_t offset, uint64_t len, struct digest *out,
                           struct error *err);
/* Of what json_write gives. */
MUST_USE bool digest_json(const json_t *value, struct digest *out, struct error *err);
