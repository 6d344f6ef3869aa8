/* feed.h: a response that is read from the database a batch at a time, as it is sent. */
#pragma once

#include "server/http/exchange.h"

/* The first member of a struct on the heap, zeroed but for its functions. */
struct feed {
    /* Appends a batch, which may be empty, to `out`, and sets `is_done` with the last. */
    bool (*fill)(struct feed *feed, struct db *db, struct error *err);
    void (*close)(struct feed *feed); /* or NULL; it does not free the struct */
    bool is_done;
    struct buffer out;

    struct store *store;
    size_t sent;
};

/* Takes the struct over, and answers with it as a file to save. */
void feed_respond(struct exchange *exchange, struct feed *feed, const char *type, const char *name);

/* Appends a comma and a CSV cell that no spreadsheet takes for a formula. */
void feed_add_cell(struct buffer *out, struct slice text);

/* Appends each item of the array as one line of JSON. */
MUST_USE bool feed_add_lines(struct feed *feed, const json_t *items, struct error *err);
