/* member.h: what the zip and tar readers share: names, limits and refusals.
 *
 * An archive is hostile. One that is malformed, or that two readers could see differently, fails
 * with ERROR_BAD_INPUT, and one past a limit with ERROR_TOO_LARGE. Those two texts read on from
 * the archive's name and may quote a member's, so they belong in a finding and never in a log. */
#pragma once

#include "common/base/limits.h"

enum { MEMBER_MAX_NAME = 1024 };

struct member {
    struct slice name; /* relative, with no empty, "." or ".." step and no control character */
    uint64_t size;     /* a reader never delivers more */
    bool is_folder;
};

/* Takes the next bytes of a member, which it only borrows. */
typedef bool sink_fn(void *context, struct slice bytes, struct error *err);
sink_fn sink_discard;

/* What may still be unpacked. Archives inside archives share one. */
struct allowance {
    uint64_t bytes, members;
    uint64_t max_bytes, max_members;
    const char *bytes_key, *members_key; /* the limits' names, for a refusal */
};

/* From archiveBytes and archiveMembers. */
struct allowance allowance_new(const struct limits *limits);
MUST_USE bool allowance_spend(struct allowance *allowance, uint64_t members, uint64_t bytes,
                              struct error *err);

/* Whether the archive is at fault, and not the reader. */
static inline bool error_is_refusal(const struct error *err)
{
    return err->kind == ERROR_BAD_INPUT || err->kind == ERROR_TOO_LARGE;
}

#define refuse(err, ...) fail_as(err, ERROR_BAD_INPUT, __VA_ARGS__)
/* Refuses with `member "NAME" PROBLEM`. */
void member_error(struct slice name, const char *problem, struct error *err);
#define refuse_member(name, problem, err) (member_error(name, problem, err), failed())

/* The names seen so far in one archive. It starts zeroed. */
struct member_names {
    json_t *seen;
    size_t count;
};

void member_names_free(struct member_names *names);

/* Sets the name from `raw`, less any leading "./" and a folder's last "/". The root folder has an
 * empty name. Refuses a name that escapes, or that unpacks onto an earlier one where case is
 * ignored. */
MUST_USE bool member_name(struct member_names *names, struct slice raw, struct member *member,
                          struct error *err);

/* How many members came before the file of this name, whatever its case; or SLICE_NOWHERE. */
size_t member_names_find(const struct member_names *names, struct slice name);
