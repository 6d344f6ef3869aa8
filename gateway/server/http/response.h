/* response.h: what a handler answers with. */
#pragma once

#include "common/base/json.h"

/* A body that is made as it is sent. */
struct stream {
    void *source;
    /* Sets `*out` to the next bytes, at most `max`, and to none at the end. Failing cuts the
     * connection, so that the client cannot take a part for the whole. */
    bool (*read)(void *source, uint64_t position, size_t max, struct slice *out, struct error *err);
    void (*close)(void *source);
    uint64_t size; /* or STREAM_SIZE_UNKNOWN */
};

#define STREAM_SIZE_UNKNOWN UINT64_MAX

struct response {
    unsigned status;
    struct buffer headers; /* each name and each value ends in a NUL */
    struct buffer body;
    struct stream stream; /* in place of the body, if it has a source */
};

struct response response_new(void);
void response_free(struct response *response);

/* A value with a control character in it spoils the whole response. */
PRINTF(3, 4)
void response_header(struct response *response, const char *name, const char *format, ...);

/* Takes `value` over. Members named "at" or "..._at" that hold milliseconds are sent as RFC 3339,
 * at any depth but not within a "verdict" or a "document", which are sent as they were hashed. */
MUST_USE bool respond_json(struct response *response, unsigned status, json_t *value,
                           struct error *err);
MUST_USE bool respond_bytes(struct response *response, unsigned status, const char *type,
                            struct slice bytes, struct error *err);

/* Starts again, with an RFC 9457 problem. The text of an internal error is for the log alone. */
void respond_problem(struct response *response, const struct error *cause, const char *request_id,
                     json_t *members);
unsigned status_for(enum error_kind kind);

/* The times that respond_json would rewrite, rewritten in place. */
MUST_USE bool json_format_times(json_t *value, struct error *err);
