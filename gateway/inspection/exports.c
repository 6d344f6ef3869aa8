#include "inspection/exports.h"

#include <stdio.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/crypto/digest.h"
#include "common/policy/settings.h"

void exports_free(struct exports *exports)
{
    while (exports->count) {
        struct export_file *file = &exports->files[--exports->count];

        close_fd(&file->fd);
        json_release(&file->settings);
        json_release(&file->layout);
    }
}

struct export_name export_name(const struct export_file *file)
{
    struct export_name name;

    snprintf(name.text, sizeof name.text, file->number ? "%s#%zu" : "%s", file->input,
             file->number);
    return name;
}

bool exports_add(struct exports *exports, const char *input, struct export_file **out,
                 struct error *err)
{
    struct export_file *file = &exports->files[exports->count];

    if (!name_is_valid(input))
        return fail_as(err, ERROR_INVALID, "an input's name must be " NAME_RULE);
    if (exports->count == EXPORTS_MAX)
        return fail_as(err, ERROR_INVALID, EXPORTS_TOO_MANY, EXPORTS_MAX);
    exports->count++;
    for (; file > exports->files && strcmp(file[-1].input, input) > 0; file--)
        *file = file[-1];
    *file = (struct export_file){.fd = -1};
    snprintf(file->input, sizeof file->input, "%s", input);
    if (file > exports->files && strcmp(file[-1].input, input) == 0) {
        file[-1].number += !file[-1].number;
        file->number = file[-1].number + 1;
    }
    *out = file;
    return true;
}

bool exports_set(struct exports *exports, const char *assignment, struct error *err)
{
    AUTO_ASSIGNMENT struct assignment given = {0};
    bool has_file = false;

    if (!assignment_parse(assignment, &given, err))
        return false;
    for (struct export_file *file = exports->files; file < exports->files + exports->count;
         file++) {
        if (strcmp(file->input, given.input) != 0 ||
            (given.file && given.file != file->number + !file->number))
            continue;
        has_file = true;
        if (!file->settings)
            file->settings = json_object();
        if (!settings_merge(file->settings, given.settings, err))
            return false;
    }
    return has_file || fail_as(err, ERROR_INVALID,
                               "the setting %.200s names no file that was given", assignment);
}

json_t *exports_order(const struct exports *exports)
{
    AUTO_JSON json_t *files = json_array();

    for (const struct export_file *file = exports->files; file < exports->files + exports->count;
         file++) {
        json_t *given =
            file->settings ? json_pack("{ss sO}", "input", file->source, "settings", file->settings)
                           : json_string(file->source);

        if (json_array_append_new(files, json_pack("{ss so}", "name", file->input, "given", given)))
            return NULL;
    }
    return files_by_input(files, "given");
}

json_t *files_by_input(const json_t *files, const char *key)
{
    AUTO_JSON json_t *inputs = json_object();
    json_t *file;
    size_t i;

    json_array_foreach (files, i, file) {
        const char *name = json_get_text(file, "name");
        json_t *earlier = json_object_get(inputs, name), *value = json_object_get(file, key);

        if (json_is_array(earlier) ? json_array_append(earlier, value)
            : earlier ? json_object_set_new(inputs, name, json_pack("[OO]", earlier, value))
                      : json_object_set(inputs, name, value))
            return NULL;
    }
    return TAKE(inputs);
}

size_t exports_of_input(const struct exports *exports, size_t first)
{
    size_t end = first + 1;

    while (end < exports->count && exports->files[end].number > 1)
        end++;
    return end - first;
}

static bool check_count(const struct exports *exports, struct error *err)
{
    size_t inputs = 0;

    for (size_t i = 0; i < exports->count; i++)
        inputs += exports->files[i].number <= 1;
    return inputs <= POLICY_MAX_INPUTS ||
           fail_as(err, ERROR_INVALID, "a policy has at most %d inputs", POLICY_MAX_INPUTS);
}

bool exports_check_names(const struct exports *exports, const struct policy *policy,
                         struct error *err)
{
    const char *known[POLICY_MAX_INPUTS + 1] = {0};
    bool is_given[POLICY_MAX_INPUTS] = {0};

    if (!check_count(exports, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++)
        known[i] = policy->inputs[i].name;
    for (size_t i = 0; i < exports->count && !policy->takes_any_inputs; i++) {
        int at = names_find(known, exports->files[i].input);

        if (at < 0)
            return fail_as(err, ERROR_INVALID, "the policy has no input \"%s\". It has: %s",
                           exports->files[i].input, known[0] ? names_join(known).text : "none");
        is_given[at] = true;
    }
    for (size_t i = 0; i < policy->input_count; i++)
        if (!is_given[i])
            return fail_as(err, ERROR_INVALID, "the policy needs the input %s: add --input %s=FILE",
                           known[i], known[i]);
    return true;
}

struct print {
    uint64_t size;
    bool is_hashed;
    struct digest digest;
};

static bool hash_once(int fd, struct print *print, struct error *err)
{
    return print->is_hashed ||
           (print->is_hashed = digest_range(fd, 0, print->size, &print->digest, err));
}

static bool may_be_one_file(const struct export_file *a, const struct export_file *b)
{
    struct stat first, second;

    return strcmp(a->input, b->input) == 0 ||
           slice_equal(slice_text(a->file_name), slice_text(b->file_name)) ||
           (a->source && fstat(a->fd, &first) == 0 && fstat(b->fd, &second) == 0 &&
            first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

/* Only files of one size are hashed, so the usual case reads nothing. */
bool exports_check_distinct(const struct exports *exports, struct error *err)
{
    const struct export_file *files = exports->files;
    struct print prints[EXPORTS_MAX] = {0};

    for (size_t i = 0; i < exports->count; i++) {
        if (!io_size(files[i].fd, &prints[i].size, err))
            return false;
        for (size_t j = 0; j < i; j++) {
            if (prints[j].size != prints[i].size || prints[i].size == 0 ||
                !may_be_one_file(&files[j], &files[i]))
                continue;
            if (!hash_once(files[j].fd, &prints[j], err) ||
                !hash_once(files[i].fd, &prints[i], err))
                return false;
            if (digest_equal(&prints[j].digest, &prints[i].digest))
                return fail_as(err, ERROR_BAD_INPUT, "%s and %s are the same file, so %s",
                               export_name(&files[j]).text, export_name(&files[i]).text,
                               strcmp(files[j].input, files[i].input) == 0
                                   ? "every row would count twice. Give it once"
                                   : "it would be compared with itself. Give each its own export");
        }
    }
    return true;
}
