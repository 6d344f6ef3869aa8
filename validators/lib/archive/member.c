#include "validators/lib/archive/member.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/utf8.h"

enum { QUOTED_NAME_BYTES = 200, MAX_STEPS = 65 };

struct allowance allowance_new(const struct limits *limits)
{
    return (struct allowance){.max_bytes = limits->archive_bytes,
                              .max_members = limits->archive_members,
                              .bytes_key = "archiveBytes",
                              .members_key = "archiveMembers"};
}

bool allowance_spend(struct allowance *allowance, uint64_t members, uint64_t bytes,
                     struct error *err)
{
    if (members > allowance->max_members - allowance->members)
        return fail_as(err, ERROR_TOO_LARGE, "it has more than %" PRIu64 " members (the limit %s)",
                       allowance->max_members, allowance->members_key);
    if (bytes > allowance->max_bytes - allowance->bytes)
        return fail_as(err, ERROR_TOO_LARGE, "it unpacks to more than %s (the limit %s)",
                       units_format(UNIT_BYTES, allowance->max_bytes).text, allowance->bytes_key);
    allowance->members += members;
    allowance->bytes += bytes;
    return true;
}

void member_error(struct slice name, const char *problem, struct error *err)
{
    AUTO_BUFFER struct buffer shown = buffer_new(sizeof err->text);

    utf8_add_visible(&shown, slice_head(name, QUOTED_NAME_BYTES));
    error_set(err, ERROR_BAD_INPUT, "member \"%s\" %s", buffer_text(&shown), problem);
}

void member_names_free(struct member_names *names)
{
    json_release(&names->seen);
}

static bool has_control(struct slice name)
{
    for (uint32_t code; name.len;) {
        if (!utf8_take(&name, &code))
            name = slice_skip(name, 1); /* an old zip's code page */
        else if (unicode_is_control(code) || unicode_is_bidi_control(code))
            return true;
    }
    return false;
}

/* NULL for a sound name. */
static const char *name_problem(struct slice name)
{
    struct slice step;
    size_t steps = 0;
    bool more;

    if (name.len > MEMBER_MAX_NAME)
        return "has a name of more than 1024 bytes";
    if (has_control(name))
        return "has a control character in its name";
    if (slice_find(name, SLICE("\\")) != SLICE_NOWHERE)
        return "has a backslash in its name, which some tools take for a folder";
    if (slice_starts_with(name, SLICE("/")) || (name.len > 1 && name.ptr[1] == ':'))
        return "has an absolute path. Use relative names";
    do {
        more = slice_split(&name, '/', &step);
        if (slice_is(step, ".."))
            return "has a path that escapes the archive";
        if (step.len == 0 || slice_is(step, "."))
            return "has an empty or \".\" step in its path";
        if (++steps > MAX_STEPS)
            return "is more than 64 folders deep";
    } while (more);
    return NULL;
}

/* `name` is at most MEMBER_MAX_NAME long. */
static void fold(struct slice name, char folded[MEMBER_MAX_NAME])
{
    for (size_t i = 0; i < name.len; i++)
        folded[i] = (char)tolower(name.ptr[i]);
}

/* A folder is recorded as `true` and may be named again. A file is recorded as its position. */
static bool claim_path(struct member_names *names, const struct member *member, struct error *err)
{
    char folded[MEMBER_MAX_NAME];
    struct slice name = member->name;

    fold(name, folded);
    for (size_t len = 1; len <= name.len; len++) {
        if (len < name.len && folded[len] != '/')
            continue;
        bool is_folder = len < name.len || member->is_folder;
        const json_t *earlier = json_object_getn(names->seen, folded, len);

        if (earlier && !(is_folder && json_is_true(earlier)))
            return refuse_member(name, "repeats the name of an earlier one", err);
        if (json_object_setn_new_nocheck(names->seen, folded, len,
                                         is_folder ? json_true()
                                                   : json_integer((json_int_t)names->count - 1)))
            return fail_memory(err);
    }
    return true;
}

size_t member_names_find(const struct member_names *names, struct slice name)
{
    char folded[MEMBER_MAX_NAME];

    if (name.len > sizeof folded)
        return SLICE_NOWHERE;
    fold(name, folded);
    const json_t *position = json_object_getn(names->seen, folded, name.len);

    return json_is_integer(position) ? (size_t)json_integer_value(position) : SLICE_NOWHERE;
}

bool member_name(struct member_names *names, struct slice raw, struct member *member,
                 struct error *err)
{
    names->count++;
    member->name = raw;
    while (slice_strip_prefix(&member->name, SLICE("./")))
        continue;
    if (member->is_folder && (member->name.len == 0 || slice_is(member->name, "."))) {
        member->name = SLICE("");
        return true;
    }
    if (member->is_folder)
        slice_strip_suffix(&member->name, SLICE("/"));
    const char *problem = name_problem(member->name);

    if (problem)
        return refuse_member(raw, problem, err);
    if (!names->seen && !(names->seen = json_object()))
        return fail_memory(err);
    return claim_path(names, member, err);
}

bool sink_discard(void *context, struct slice bytes, struct error *err)
{
    (void)context, (void)bytes, (void)err;
    return true;
}
