#include "cli/policy_tools/cases.h"

#include <dirent.h>
#include <sys/stat.h>

#include "common/base/path.h"
#include "common/policy/node.h"
#include "flow/authoring/paths.h"

#define CASE_FILE "case.yaml"
#define PLAN_FILE "plan.yaml"

const char *const expectation_names[] = {"pass", "hold", "fail", "bad-input", "bad-plan", NULL};

/* What a folder holds, less hidden files, by name. */
struct listing {
    const char *folder;
    struct dirent **entries;
    int count;
};

static void listing_free(struct listing *listing)
{
    while (listing->count > 0)
        free(listing->entries[--listing->count]);
    free(listing->entries);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool list(const char *folder, struct listing *out, struct error *err)
{
    out->folder = folder;
    out->count = scandir(folder, &out->entries, is_visible, alphasort);
    return out->count >= 0 ||
           fail_as(err, ERROR_INVALID,
                   "cannot read the cases in %s: %m. Each case is a folder there, with the inputs "
                   "and a folder named out",
                   folder);
}

static bool join(struct arena *arena, const char *folder, const char *name, const char **out,
                 struct error *err)
{
    struct path path = path_join(folder, name);

    if (!path.text[0])
        return fail_as(err, ERROR_INVALID, "the path of %s is too long", name);
    return (*out = arena_copy(arena, slice_text(path.text))) || fail_memory(err);
}

static bool is_folder(const char *path)
{
    struct stat st;

    return stat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

/* Leaves `*out` as it was if the folder has no file for the input. */
static bool find_input(const struct listing *listing, const char *input, struct arena *arena,
                       const char **out, struct error *err)
{
    const char *found = NULL, *path;

    for (int i = 0; i < listing->count; i++) {
        const char *name = listing->entries[i]->d_name;

        if (!slice_is(path_stem(name), input) || strcmp(name, CASE_FILE) == 0)
            continue;
        if (!join(arena, listing->folder, name, &path, err))
            return false;
        if (is_folder(path))
            continue;
        if (found)
            return fail_as(err, ERROR_INVALID, "both %s and %s could be the input %s. Keep one",
                           found, path, input);
        *out = found = path;
    }
    return true;
}

static bool read_text(struct node node, struct arena *arena, const char **out, struct error *err)
{
    const char *text = NULL;

    if (!node_text(node, &text, err))
        return false;
    return !text || (*out = arena_copy(arena, slice_text(text))) || fail_memory(err);
}

static bool read_expectation(const char *path, struct arena *arena, struct policy_case *out,
                             struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    unsigned expect = EXPECT_PASS;

    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!document_load(path, &document, err))
        return false;
    struct node root = node_root(&document);

    if (!node_mapping(root, NAMES("description", "expect", "rule", "message", "parameters"), err) ||
        !node_require(node_get(root, "expect"), err) ||
        !node_choice(node_get(root, "expect"), expectation_names, &expect, err))
        return false;
    out->expect = (enum expectation)expect;
    AUTO_JSON json_t *brief = json_pack("{sO*}", "parameters", node_get(root, "parameters").value);
    AUTO_FREE char *text = json_dumps(brief, 0);

    if (!text || !(out->brief = arena_copy(arena, slice_text(text))))
        return fail_memory(err);
    return read_text(node_get(root, "rule"), arena, &out->rule, err) &&
           read_text(node_get(root, "message"), arena, &out->message, err);
}

static bool read_case(const struct listing *shared, const char *folder, const struct policy *policy,
                      struct arena *arena, struct policy_case *out, struct error *err)
{
    AUTO(listing_free) struct listing own = {0};
    const char *path;

    if (!list(folder, &own, err) || !join(arena, folder, "out", &out->outputs, err))
        return false;
    if (!is_folder(out->outputs))
        out->outputs = NULL;
    if (!out->outputs && policy_needs_job(policy))
        return fail_as(err, ERROR_INVALID, "%s has no folder named out, for the job's files",
                       folder);
    if (policy->takes_plans && !join(arena, folder, PLAN_FILE, &out->plan, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++) {
        const char *name = policy->inputs[i].name;

        if (!find_input(shared, name, arena, &out->inputs[i], err) ||
            !find_input(&own, name, arena, &out->inputs[i], err))
            return false;
        if (!out->inputs[i])
            return fail_as(err, ERROR_INVALID,
                           "%s lacks the input %s. Put %s.csv there, or in the folder above",
                           folder, name, name);
    }
    return join(arena, folder, CASE_FILE, &path, err) && read_expectation(path, arena, out, err);
}

void cases_free(struct cases *cases)
{
    arena_free(&cases->arena);
}

bool cases_load(const char *policy_path, const char *folder, const struct policy *policy,
                struct cases *out, struct error *err)
{
    AUTO(listing_free) struct listing listing = {0};
    const char *file = path_base(policy_path), *path;
    struct path usual = path_format("%.*scases/%.*s", (int)(file - policy_path), policy_path,
                                    SLICE_ARGS(path_stem(file)));

    if (policy->takes_any_inputs)
        return fail_as(
            err, ERROR_INVALID,
            "cases need declared inputs. Try a policy with `inputs: any` with `lazaret check`");
    if (!list(folder ? folder : usual.text, &listing, err))
        return false;
    if (!(out->all = arena_alloc(&out->arena, (size_t)listing.count, sizeof *out->all)))
        return fail_memory(err);
    for (int i = 0; i < listing.count; i++) {
        if (!join(&out->arena, listing.folder, listing.entries[i]->d_name, &path, err))
            return false;
        if (!is_folder(path))
            continue;
        struct policy_case *next = &out->all[out->count++];

        next->name = path_base(path);
        if (!read_case(&listing, path, policy, &out->arena, next, err))
            return false;
    }
    return out->count || fail_as(err, ERROR_INVALID, "%s has no case. Each is a folder of its own",
                                 listing.folder);
}
