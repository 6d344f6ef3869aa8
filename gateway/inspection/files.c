#include "inspection/files.h"

#include <inttypes.h>

static void check_output(const struct policy *policy, const struct output *output,
                         const struct snapshot *snapshot, struct reply *reply)
{
    struct finding finding = {.rule = CHECK_FILES};
    uint64_t count = 0;

    for (size_t i = 0; i < snapshot->file_count; i++) {
        const struct snapshot_file *file = &snapshot->files[i];

        finding.file = slice_text(file->name);
        if (policy_output(policy, finding.file) != output)
            continue;
        count++;
        if (file->size > output->max_bytes)
            reply_finding(reply, &finding, "it has %" PRIu64 " bytes, and maxBytes allows %s",
                          file->size, units_format(UNIT_BYTES, output->max_bytes).text);
    }
    finding.file = slice_text(output->pattern);
    if (count == 0 && output->required)
        reply_finding(reply, &finding,
                      "this file is required and is missing. Write it under /outputs, even if it "
                      "has nothing to report");
    if (count > output->max_files)
        reply_finding(reply, &finding, "%" PRIu64 " files match, and maxFiles allows %" PRIu64,
                      count, output->max_files);
}

static void check_named(const struct policy *policy, const struct snapshot *snapshot,
                        struct reply *reply)
{
    struct finding finding = {.rule = CHECK_FILES};
    const char *patterns[8] = {0};
    size_t count = 0;

    for (size_t i = 0; i < policy->output_count; i++)
        if (!output_is_computed(&policy->outputs[i]) && ++count < COUNT(patterns))
            patterns[count - 1] = policy->outputs[i].pattern;
    for (size_t i = 0; i < snapshot->file_count; i++) {
        finding.file = slice_text(snapshot->files[i].name);
        const struct output *output = policy_output(policy, finding.file);

        if (output && output_is_computed(output))
            reply_finding(reply, &finding, "Lazaret computes the table %s. Do not write this file",
                          output->name);
        if (!output)
            reply_finding(reply, &finding, "the policy does not name this file. It allows: %s%s",
                          count ? names_join(patterns).text : "none",
                          count < COUNT(patterns) ? "" : ", and more");
    }
}

void check_files(const struct policy *policy, const struct snapshot *snapshot, struct reply *reply)
{
    check_named(policy, snapshot, reply);
    for (size_t i = 0; i < policy->output_count; i++)
        if (!output_is_computed(&policy->outputs[i]))
            check_output(policy, &policy->outputs[i], snapshot, reply);
    if (snapshot->file_count == 0 && !policy_computes(policy) && !reply_has(reply, ACTION_REJECT))
        reply_finding(reply, &(struct finding){.rule = CHECK_FILES},
                      "there are no files, so there is nothing to release");
    reply_check(reply, CHECK_FILES, "lazaret " LAZARET_VERSION);
}
