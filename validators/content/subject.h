/* subject.h: one file under inspection, and where what is learnt about it goes.
 *
 * A format's reader gets a subject, whose bytes are hostile. It reports features and text here,
 * and refuses the file by failing with ERROR_BAD_INPUT or ERROR_TOO_LARGE. A refusal becomes a
 * finding, so its text may quote the file. Any other failure ends the worker. */
#pragma once

#include "common/base/writer.h"
#include "common/policy/features.h"
#include "common/wire/not_shown.h"
#include "common/wire/pack.h"
#include "validators/lib/archive/member.h"

/* What is owed before the next text, if the line has begun. */
enum gap { GAP_SEAM = 1 << 0, GAP_SPACE = 1 << 1 };

/* What one request shares among its files. */
struct survey {
    const struct limits *limits;
    struct allowance allowance;
    struct sniffer *sniffer;
    struct reply *reply;
    struct writer members, text;
    struct buffer asides;             /* text that waits for the next break */
    const struct subject *text_owner; /* whose entry is open in `text`, or NULL */
    struct pack_mark text_mark;
    unsigned gap;
    uint64_t member_count;
    json_t *pictures; /* [{name, member, kind}], or NULL if nobody asked */
    bool is_mid_line, has_pdf, is_past_limit;
};

enum { PLACE_BYTES = 300 };

/* What is known of one file of the snapshot, with all that it holds. */
struct account {
    const struct content_rules *rules;
    size_t name_len;
    uint64_t counts[FEATURE_COUNT];
    uint64_t max_places; /* for each feature */
    json_t *places;      /* [{feature, where}] */
    json_t *refusal;     /* the first, or NULL */
    uint64_t picture_count;
    unsigned not_shown; /* 1 << each enum not_shown */
    bool has_pixels, has_locked_member;
};

struct subject {
    struct survey *survey;
    struct account *account;
    struct slice path; /* outer.zip/inner/name */
    struct slice bytes;
    const struct format *format;
    uint64_t depth;  /* how many files it is inside */
    uint64_t member; /* its place in `members`, from 1; zero for a file of the snapshot */
    /* In a document that already counts as embedded-object for it: only its text matters. */
    bool is_embedded;
    bool is_mute;   /* its text is recorded elsewhere */
    bool is_reread; /* a second reading, which adds only features that the first did not find */
};

/* For printf's "%.*s": the start of a value from the file. */
#define EXCERPT(slice) SLICE_ARGS(slice_head(slice, 120))

/* `where` says what and where: "Sheet1!B2: =SUM(A:A)". */
PRINTF(3, 4)
void subject_feature(const struct subject *subject, enum feature feature, const char *where, ...);

/* Reports a file that needs a password, of which nothing else can be known. */
void subject_locked(const struct subject *subject);

/* For an approver: the subject can be drawn as a picture, or has something that cannot. */
void subject_picture(const struct subject *subject, const char *kind);
void subject_not_shown(const struct subject *subject, enum not_shown what);

/* Text for the sensitive-data rules, in UTF-8. Pieces run together until a break. An aside, such
 * as an attribute, gets a line of its own after the next break. */
void subject_text(const struct subject *subject, struct slice text);
void subject_aside(const struct subject *subject, struct slice text);
void subject_break(const struct subject *subject);
/* Text of markup in which any run of white space reads as one space. */
void subject_flow(const struct subject *subject, struct slice text);
/* Only style says whether the pieces on either side touch (common/wire/text.h). */
void subject_seam(const struct subject *subject);
/* Binary data: all of it if it is UTF-8 text, or else the readable runs. */
void subject_strings(const struct subject *subject, struct slice bytes);
/* Ends the open entry of `text`, as must be done before its subject goes out of scope. */
void survey_close_text(struct survey *survey);

/* Settles the type and runs its reader. A refusal is recorded, and is a true result. */
MUST_USE bool subject_inspect(struct subject *subject, struct error *err);
/* The check of a file that the table worker parses: only that it is not something else. */
MUST_USE bool subject_inspect_table(struct subject *subject, struct error *err);

/* Writes all the bytes of `source` to `sink`. */
typedef bool extract_fn(void *source, sink_fn *sink, void *context, struct error *err);

/* A file inside another: its bytes are in `members`, for the malware scan, and mapped. */
struct inner {
    struct subject subject;
    struct buffer path;
    struct slice mapping;
};

#define AUTO_INNER AUTO(inner_free)
void inner_free(struct inner *inner);

/* `*out` must start zeroed, and needs inner_free whatever the result. */
MUST_USE bool inner_unpack(const struct subject *outer, struct slice name, extract_fn *extract,
                           void *source, struct inner *out, struct error *err);
/* The extract_fn for a struct slice, and that for a struct zip_entry. */
MUST_USE bool extract_bytes(void *bytes, sink_fn *sink, void *context, struct error *err);
MUST_USE bool extract_zip_entry(void *entry, sink_fn *sink, void *context, struct error *err);
