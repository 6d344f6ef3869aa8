/* The operations `validate` and `lint`. */
#include <inttypes.h>

#include "common/base/utf8.h"
#include "common/policy/policy.h"
#include "common/wire/pack.h"
#include "validators/lib/xml/memory.h"
#include "validators/lib/xml/xsd.h"
#include "validators/schema/compile.h"
#include "validators/schema/flatten.h"
#include "validators/schema/operations.h"

enum { MAX_FINDINGS_PER_FILE = 20, SHOWN_PATH_BYTES = 300 };

/* An output's schema, of either kind. It starts zeroed. */
struct validator {
    struct compiled json;
    struct xsd *xsd;
};

static void validator_free(struct validator *validator)
{
    compiled_free(&validator->json);
    xsd_free(&validator->xsd);
}

static bool validator_open(struct validator *validator, const struct output *output,
                           struct error *err)
{
    if (output->kind == OUTPUT_JSON && !compile_schema(output->json_schema, &validator->json, err))
        return fail_within(err, "the jsonSchema of %s", output->pattern);
    if (output->kind == OUTPUT_XML && !xsd_compile(slice_text(output->xsd), &validator->xsd, err))
        return fail_within(err, "the xsd of %s", output->pattern);
    return true;
}

struct job {
    const struct request *request;
    struct writer *documents;
    struct reply *reply;
};

static void report(const struct job *job, struct finding finding, const char *subject,
                   const char *problem)
{
    finding.rule = CHECK_SCHEMA;
    if (finding.count > 1)
        reply_finding(job->reply, &finding, "%s%s (%" PRIu64 " cases; this is the first)", subject,
                      problem, finding.count);
    else
        reply_finding(job->reply, &finding, "%s%s", subject, problem);
}

/* Turns an error into a finding, if it is the file's fault. */
static bool blame_file(const struct job *job, struct slice file, uint64_t line, const char *subject,
                       const struct error *err)
{
    if (err->kind != ERROR_BAD_INPUT && err->kind != ERROR_TOO_LARGE)
        return false;
    report(job, (struct finding){.file = file, .row = line}, subject, err->text);
    return true;
}

static void report_failure(const struct job *job, struct slice file, const struct value *root,
                           const struct failure *failure)
{
    AUTO_BUFFER struct buffer path = buffer_new(2 * FLATTEN_MAX_PATH);
    AUTO_BUFFER struct buffer subject = buffer_new(2 * SHOWN_PATH_BYTES);

    pointer_add(root, failure->value, &path);
    buffer_add(&subject,
               path.len ? utf8_head(buffer_slice(&path), SHOWN_PATH_BYTES) : SLICE("the document"));
    buffer_add_byte(&subject, ' ');
    report(job,
           (struct finding){.file = file,
                            .row = failure->value->line,
                            .column = buffer_text(&path),
                            .count = failure->count},
           buffer_text(&subject), failure->problem);
}

static bool apply_schema(const struct job *job, struct compiled *schema, struct slice file,
                         const struct value *root, struct error *err)
{
    struct run run = {.id = ++schema->runs, .last = &run.failures};
    struct use whole = {0};
    bool fits = evaluate(schema->root, &whole, &(struct visit){.run = &run, .value = root});
    size_t shown = 0;

    for (const struct failure *failure = run.failures; failure && shown++ < MAX_FINDINGS_PER_FILE;
         failure = failure->next)
        report_failure(job, file, root, failure);
    arena_free(&run.arena);
    if (run.gave_up)
        return fail(err, "a JSON Schema could not be applied: %s", run.gave_up);
    return fits || shown || fail(err, "a JSON Schema failed without a reason");
}

static bool validate_json(const struct job *job, struct validator *validator,
                          struct pack_entry file, struct error *err)
{
    AUTO_TREE struct tree tree = {0};

    if (!tree_read(file.bytes, job->request->limits.nesting, job->request->limits.document_nodes,
                   &tree, err))
        return blame_file(job, file.name, tree.line, "", err);
    struct pack_mark mark = pack_begin(job->documents, file.name);
    bool is_flat = flatten_json(tree_root(&tree), job->documents, err);

    pack_end(job->documents, mark);
    return is_flat ? apply_schema(job, &validator->json, file.name, tree_root(&tree), err)
                   : blame_file(job, file.name, 0, "", err);
}

static bool validate_xml(const struct job *job, struct validator *validator, struct pack_entry file,
                         struct error *err)
{
    struct pack_mark mark = pack_begin(job->documents, file.name);
    bool is_flat = markup_check_size(file.bytes, &job->request->limits, err) &&
                   flatten_xml(file.bytes, job->request->limits.nesting, job->documents, err);
    struct xsd_faults faults;

    pack_end(job->documents, mark);
    if (!is_flat)
        return blame_file(job, file.name, 0, "", err);
    if (!xsd_validate(validator->xsd, file.bytes, &faults, err))
        return false;
    for (const struct xsd_fault *fault = faults.all; fault < faults.all + faults.count; fault++)
        report(job, (struct finding){.file = file.name, .row = fault->line, .count = fault->count},
               "", fault->message);
    return true;
}

static bool validate_output(const struct job *job, const struct policy *policy,
                            const struct output *output, struct slice snapshot, struct error *err)
{
    AUTO(validator_free) struct validator validator = {0};
    struct pack_entry file;

    if (output->kind != OUTPUT_JSON && output->kind != OUTPUT_XML)
        return true;
    if (!validator_open(&validator, output, err))
        return false;
    while (pack_next(&snapshot, &file))
        if (policy_output(policy, file.name) == output &&
            !(output->kind == OUTPUT_JSON ? validate_json : validate_xml)(job, &validator, file,
                                                                          err))
            return false;
    return true;
}

bool schema_validate(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct writer documents;
    struct job job = {request, &documents, reply};
    struct slice snapshot;
    int fd;

    (void)state;
    if (!policy_from_json(request->policy, &policy, err) ||
        !request_pack(request, "snapshot", &snapshot, err) ||
        !request_file(request, "documents", &fd, err))
        return false;
    writer_init(&documents, fd);
    for (size_t i = 0; i < policy.output_count; i++)
        if (!validate_output(&job, &policy, &policy.outputs[i], snapshot, err))
            return false;
    reply_check(reply, CHECK_SCHEMA, SCHEMA_VERSION);
    return writer_flush(&documents, err);
}

bool schema_lint(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    if (!policy_from_json(request->policy, &policy, err))
        return false;
    for (size_t i = 0; i < policy.output_count; i++) {
        AUTO(validator_free) struct validator validator = {0};

        if (validator_open(&validator, &policy.outputs[i], err))
            continue;
        if (err->kind != ERROR_INVALID)
            return false;
        reply_finding(reply, &(struct finding){.rule = CHECK_POLICY}, "%s", err->text);
    }
    reply_check(reply, CHECK_POLICY, SCHEMA_VERSION);
    return true;
}
