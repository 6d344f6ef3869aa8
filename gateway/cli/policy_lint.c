/* `lazaret policy lint`: every fault that a policy can have without data. */
#include <stdio.h>

#include "cli/local.h"
#include "common/base/utf8.h"
#include "flow/authoring/lint.h"

static void describe_freedom(const json_t *result, struct buffer *text)
{
    const json_t *freedom = json_object_get(result, "freedom"), *place;
    size_t i;

    json_array_foreach (freedom, i, place) {
        buffer_add_text(text, "  In ");
        utf8_add_visible(text, slice_text(json_get_text(place, "file")));
        buffer_add_text(text, " a job chooses ");
        utf8_add_visible(text, slice_text(json_get_text(place, "choice")));
        buffer_add_text(text, ".\n");
    }
    buffer_printf(text, "  %s\n", json_get_text(result, "consequence"));
}

static void print_coverage(const char *path, const json_t *result)
{
    const json_t *coverage = json_object_get(result, "coverage");
    AUTO_BUFFER struct buffer text = buffer_new(GIB);

    utf8_add_visible(&text, slice_text(path));
    buffer_add_text(&text, ": ok\n");
    for (size_t i = 0; i < json_array_size(coverage); i++) {
        const json_t *column = json_array_get(coverage, i);
        const char *word = json_get_text(column, "coverage");

        buffer_printf(&text, "  %-12s", word);
        utf8_add_visible(&text, slice_text(json_get_text(column, "file")));
        buffer_add_text(&text, ": ");
        utf8_add_visible(&text, slice_text(json_get_text(column, "column")));
        buffer_add_text(&text, strcmp(word, "free") ? "\n" : " (a job can write anything here)\n");
    }
    describe_freedom(result, &text);
    fputs(buffer_text(&text), stdout);
}

static json_t *lint_file(const struct inspector *inspector, const char *path, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    json_t *file = json_visible(slice_text(path), sizeof err->text), *result = NULL;
    struct digest digest;

    if (lint_load(inspector, path, &policy, err) && policy_digest(&policy, &digest, err))
        result = json_pack("{sO sb ss ss so so ss?}", "file", file, "valid", true, "name",
                           policy.name, "digest", digest_format(&digest).text, "coverage",
                           policy_coverage(&policy), "freedom", policy_freedom(&policy),
                           "consequence", freedom_consequence(&policy));
    else if (err->kind == ERROR_INVALID || err->kind == ERROR_TOO_LARGE)
        result = json_pack("{sO sb so}", "file", file, "valid", false, "error",
                           json_visible(slice_text(err->text), sizeof err->text));
    json_decref(file);
    return result;
}

static bool run_lint(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_INSPECTOR struct inspector inspector = {0};
    AUTO_JSON json_t *document = json_pack("{s[]}", "policies");

    if (!local_open(args, &inspector, err))
        return false;
    for (size_t i = 0; args_operand(args, i); i++) {
        error_set(err, ERROR_INTERNAL, "out of memory");
        json_t *result = lint_file(&inspector, args_operand(args, i), err);

        if (!result || !json_push(json_object_get(document, "policies"), result, err))
            return false;
        if (!json_get_bool(result, "valid"))
            *code = EXIT_FAULT;
        if (args_has(args, "json"))
            continue;
        if (json_get_bool(result, "valid"))
            print_coverage(args_operand(args, i), result);
        else
            fprintf(stderr, "%s\n", json_get_text(result, "error"));
    }
    return !args_has(args, "json") || print_json(document, err);
}

const struct command command_policy_lint = {
    .name = "policy lint",
    .operands = "FILE...",
    .summary = "Find mistakes in policies, and show how far the rules cover each column",
    .example = "lazaret policy lint policies/*.yaml",
    .options = OPTIONS(OPTION_JSON),
    .run = run_lint,
};
