#include "cli/policy_tools/mutate.h"

#include "cli/policy_tools/bench.h"
#include "common/wire/pack.h"

static bool try_appending(struct bench *bench, const char *file, const char *what, const char *text,
                          struct error *err)
{
    AUTO_BUFFER struct buffer bytes = buffer_new(SIZE_MAX / 2);
    struct pack_entry entry;

    if (pack_find(bench->pack, slice_text(file), &entry))
        buffer_add(&bytes, entry.bytes);
    buffer_printf(&bytes, "%s\n", text);
    struct slice damaged = buffer_slice(&bytes);

    return buffer_ok(&bytes, err) &&
           bench_try(bench, (struct damage){file, NULL, what}, &damaged, err);
}

static bool mutate_plain_file(struct bench *bench, const struct output *output, const char *file,
                              struct error *err)
{
    (void)output;
    for (size_t i = 0; i < bench->leak_count; i++)
        if (!try_appending(bench, file, bench->leaks[i].damage, bench->leaks[i].text, err))
            return false;
    return try_appending(bench, file, "add a line of text", "A line that nobody asked for.", err) &&
           try_appending(bench, file, "put in a card number", " 4111 1111 1111 1111", err);
}

/* The first file of an output stands for the others. */
static bool mutate_output(struct bench *bench, const struct output *output, struct error *err)
{
    static __typeof__(mutate_table) *const by_kind[] = {
        [OUTPUT_FILE] = mutate_plain_file,
        [OUTPUT_TABLE] = mutate_table,
        [OUTPUT_JSON] = mutate_document,
        [OUTPUT_XML] = mutate_document,
    };
    const struct snapshot *snapshot = &bench->case_run->snapshot;

    for (size_t i = 0; i < snapshot->file_count; i++) {
        const char *file = snapshot->files[i].name;

        if (policy_output(bench->case_run->policy, slice_text(file)) == output)
            return bench_try(bench, (struct damage){file, NULL, "leave the file out"}, NULL, err) &&
                   by_kind[output->kind](bench, output, file, err);
    }
    return true;
}

bool mutate(const struct case_run *case_run, const char *case_name, struct damage_report *report,
            struct error *err)
{
    AUTO_BENCH struct bench bench = {case_run, case_name, .report = report};

    if (!bench_open(&bench, err))
        return false;
    for (size_t i = 0; i < case_run->policy->output_count; i++)
        if (!mutate_output(&bench, &case_run->policy->outputs[i], err))
            return false;
    return try_appending(&bench, "uninvited.txt", "add this file", "Nobody asked for this.", err);
}
