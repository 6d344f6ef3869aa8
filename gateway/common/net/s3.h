/* s3.h: signed requests to an S3-compatible store, and what its answers mean.
 *
 * The store is not trusted: of a refusal, only a code that is one plain word is kept. */
#pragma once

#include "common/base/names.h"
#include "common/net/peer.h"

struct s3_keys {
    char access[256], secret[256];
    char token[12 * 1024]; /* empty for a long-lived key */
    int64_t expires_at;    /* or zero */
};

/* Takes the three texts, of which the token may be empty. False if one is missing or too long. */
MUST_USE bool s3_keys_set(struct s3_keys *keys, struct slice access, struct slice secret,
                          struct slice token);

/* Everything is borrowed. `url` is the peer's. */
struct s3_client {
    struct peer *peer;
    const char *url, *region;
    const struct s3_keys *keys;
};

struct s3_answer {
    long status;
    char code[NAME_MAX_BYTES + 1]; /* empty for a success, and for any answer to HEAD */
};

/* peer_call with a signature, tried again while the store says that it is busy or timed out. The
 * query must be sorted by name, with an '=' for each. An x-amz- header's name is in lower case. */
MUST_USE bool s3_call(const struct s3_client *client, struct peer_request request,
                      struct s3_answer *out, struct error *err);

void s3_answer_read(long status, struct slice reply, struct s3_answer *out);
/* Whether it says that there is no such object. A missing bucket or KMS key is a 404 too. */
bool s3_is_missing(const struct s3_answer *answer);
bool s3_is_busy(const struct s3_answer *answer);
/* Whether newer keys might do better. */
bool s3_wants_new_keys(const struct s3_answer *answer);

/* Sleeps after a failed try, counted from 1: twice as long each time, with jitter. */
void s3_back_off(unsigned try);

/* The text of the next <TAG> in `*xml`, which moves past it. Nothing that is read needs
 * unescaping, so no XML parser has to be in this process. */
MUST_USE bool s3_take_element(struct slice *xml, const char *tag, struct slice *text);
/* RFC 3339, to the second. */
MUST_USE bool s3_parse_time(struct slice stamp, int64_t *out);
