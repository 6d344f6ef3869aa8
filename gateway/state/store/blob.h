/* blob.h: immutable bytes, named by their digest.
 *
 * A blob is synced first, and recorded in the transaction that refers to it. Its row keeps a digest
 * for each chunk, so that any part can be verified as it is read. The disk is not trusted. */
#pragma once

#include "common/crypto/digest.h"
#include "state/store/db.h"

#define BLOB_CHUNK_BYTES MIB /* part of the stored format */

/* It starts zeroed. */
struct blob {
    struct digest digest;
    struct digest_text name;
    uint64_t size;
    int64_t generation;   /* of the name that its bytes were written under */
    struct buffer chunks; /* their digests in hex, one after another */
};

#define AUTO_BLOB AUTO(blob_free)
void blob_free(struct blob *blob);

/* Writes a blob as its bytes arrive. It starts zeroed, and needs blob_draft_free. */
struct blob_draft {
    struct store *store;
    int fd;
    struct hasher whole, chunk;
    struct blob blob;
};

void blob_draft_free(struct blob_draft *draft);
MUST_USE bool blob_draft_begin(struct store *store, struct blob_draft *draft, struct error *err);
MUST_USE bool blob_draft_add(struct blob_draft *draft, struct slice bytes, struct error *err);
/* Afterwards `draft->blob` is durable, and ready for blob_record. */
MUST_USE bool blob_draft_finish(struct blob_draft *draft, struct error *err);

/* The same for a copy of a range of a file, or of a whole one. */
MUST_USE bool blob_put_range(struct store *store, int fd, uint64_t offset, uint64_t len,
                             struct blob *out, struct error *err);
MUST_USE bool blob_put_file(struct store *store, int fd, struct blob *out, struct error *err);

/* ERROR_UNAVAILABLE if a removal came between the write and this: write the blob again. */
MUST_USE bool blob_record(struct db *db, const struct blob *blob, struct error *err);

/* Forgets a blob, in the transaction that found nothing referring to it. An unknown one is no
 * fault. Its bytes go with the next blob_sweep, on any node. */
MUST_USE bool blob_remove(struct db *db, const char *name, struct error *err);
/* Deletes the bytes of every blob whose removal was committed. Call it outside a transaction. */
MUST_USE bool blob_sweep(struct store *store, struct error *err);

/* Opens a blob, having verified all of it. `name` is "sha256:HEX". */
MUST_USE bool blob_open(struct store *store, const char *name, int *fd, struct error *err);

/* Reads a blob one verified chunk at a time. */
struct blob_reader;

MUST_USE bool blob_reader_open(struct store *store, const char *name, struct blob_reader **out,
                               struct error *err);
void blob_reader_close(struct blob_reader **reader);
uint64_t blob_reader_size(const struct blob_reader *reader);
/* The bytes from `offset` to the end of its chunk, borrowed until the next call. */
MUST_USE bool blob_reader_at(struct blob_reader *reader, uint64_t offset, struct slice *out,
                             struct error *err);
