/* The job's notes and pictures. Naming one in the text makes it an output. */
#include <sys/param.h>

#include "common/policy/report_parse.h"

static const char *const notes_types[] = {"markdown", "text", NULL};
static const char *const picture_types[] = {"png", "jpeg", NULL};

bool report_files_declare(struct node root, const struct included_files *files,
                          struct policy *policy, struct output *outputs, struct error *err)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->at[i].name;
        bool is_picture = files->at[i].kind == INCLUDED_PICTURE;
        struct output *output = outputs;

        while (output < outputs + policy->output_count && strcmp(output->pattern, name) != 0)
            output++;
        if (output->kind != OUTPUT_FILE || output->included)
            return node_fail(node_get(root, "text"), err,
                             "%s is a table or a document, or the text includes it twice", name);
        if (output == outputs + policy->output_count) {
            policy->output_count++;
            *output = (struct output){.pattern = name,
                                      .table = name,
                                      .required = true,
                                      .max_bytes = UINT64_MAX,
                                      .max_rows = UINT64_MAX,
                                      .max_files = UINT64_MAX,
                                      .from_job = true};
        }
        output->included = files->at[i].kind;
        output->content.types = is_picture ? picture_types : notes_types;
        output->max_bytes =
            MIN(output->max_bytes, is_picture ? REPORT_PICTURE_BYTES : REPORT_TEXT_BYTES);
    }
    return true;
}
