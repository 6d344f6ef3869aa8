/* engine.h: libclamav, held to one promise: "clean" means scanned to the end.
 *
 * Left alone, the library answers clean when it has no signatures or no temporary folder, when a
 * file passes one of its limits, and when a file is encrypted. docs/operators/malware.md lists each
 * case. */
#pragma once

#include "common/base/limits.h"
#include "validators/scan/database.h"

struct engine {
    struct cl_engine *clam;
    struct database database;
    struct fingerprint digest;
    unsigned count;     /* of signatures, without the canary's */
    int64_t updated_at; /* zero for the test set, which has no age */
    bool is_outdated;   /* the folder has changed since they were loaded */
};

/* Loads the signatures into a zeroed engine, and later only looks whether they have changed. */
MUST_USE bool engine_refresh(struct engine *engine, const char *setting, struct error *err);

/* Of the library, such as "1.4.6". */
const char *engine_version(void);

enum detection_kind {
    DETECTION_TOO_LARGE, /* zero is not clean */
    DETECTION_ENCRYPTED,
    DETECTION_UNDECODED, /* a macro's source is not text in the code page that it names */
    DETECTION_MALWARE,
    DETECTION_NONE,
};

struct detection {
    enum detection_kind kind;
    const char *name; /* of the signature or the limit; lasts as long as the engine */
    bool warned;      /* the library met something odd, and went on */
};

/* `bytes` is untrusted. False means that the scanner failed, and says nothing of the bytes. */
MUST_USE bool engine_scan(const struct engine *engine, const struct limits *limits,
                          struct slice bytes, struct detection *out, struct error *err);
