#include "inspection/checks.h"

#include <sys/sysinfo.h>

#include "common/base/io.h"
#include "inspection/evidence.h"
#include "inspection/free_bits.h"

/* The files that pass between workers. docs/contributors/workers.md says what each holds. */
enum file {
    SNAPSHOT,
    TABLES,
    DOCUMENTS,
    CORRECTED,
    MEMBERS,
    TEXT,
    PDF_TEXT,
    SPARE,
    FILE_COUNT,
    INPUTS = FILE_COUNT
};
static const char *const file_names[] = {"snapshot", "tables", "documents", "corrected",
                                         "members",  "text",   "pdf-text",  "spare"};

enum step { PARSE, VALIDATE, INSPECT, COMPUTE, RULES, SCAN, EXTRACT, SEARCH, STEP_COUNT };

#define BIT(index) (1U << (index))

struct run {
    const struct inspector *inspector;
    struct inspection_order *order;
    struct stagers *stagers;
    struct verdict *verdict;
    struct computed *computed;
    int files[FILE_COUNT];
    const char *rule_checks[POLICY_MAX_RULES + 2];
    struct call calls[STEP_COUNT];
    json_t *chosen_bits; /* as the rules measured them */
    /* Sets of steps. */
    unsigned started, finished;
    unsigned accepted; /* finished, and rejected nothing */
    unsigned barred;   /* only ever once the snapshot is rejected */
    bool has_pdf, has_inputs;
};

static bool has_output(const struct run *run, enum output_kind kind)
{
    for (size_t i = 0; i < run->order->policy->output_count; i++)
        if (run->order->policy->outputs[i].kind == kind &&
            !output_is_computed(&run->order->policy->outputs[i]))
            return true;
    return false;
}

static bool has_tables(const struct run *run)
{
    return has_output(run, OUTPUT_TABLE);
}

static bool has_documents(const struct run *run)
{
    return has_output(run, OUTPUT_JSON) || has_output(run, OUTPUT_XML);
}

static bool has_rules(const struct run *run)
{
    const struct policy *policy = run->order->policy;
    bool has_keys = false;

    for (size_t i = 0; i < policy->input_count; i++)
        has_keys |= policy->inputs[i].schema.foreign_key_count && policy_computes(policy);
    for (size_t i = 0; i < policy->output_count; i++)
        has_keys |= policy->outputs[i].schema.foreign_key_count > 0;
    return has_tables(run) || has_keys || policy->rule_names[0];
}

static bool has_computed(const struct run *run)
{
    return policy_computes(run->order->policy);
}

static bool has_files(const struct run *run)
{
    return run->order->snapshot->file_count || policy_needs_job(run->order->policy);
}

static bool has_pdf(const struct run *run)
{
    return run->has_pdf;
}

/* In the order in which they are waited for. No step that parses the snapshot reads INPUTS. */
static const struct plan {
    const char *worker, *operation; /* NULL for the step that takes several calls */
    const char *const *checks;      /* NULL for the policy's rules */
    bool (*applies)(const struct run *run);
    unsigned reads, writes;
    unsigned after;       /* steps that must have finished, if they apply */
    unsigned accepted_by; /* steps that must also have rejected nothing */
} plans[STEP_COUNT] = {
    [PARSE] = {"table", "parse", NAMES(CHECK_TABLE), has_tables, BIT(SNAPSHOT), BIT(TABLES), 0, 0},
    [VALIDATE] = {"schema", "validate", NAMES(CHECK_SCHEMA), has_documents, BIT(SNAPSHOT),
                  BIT(DOCUMENTS), 0, 0},
    [INSPECT] = {"content", "inspect", NAMES(CHECK_TYPE, CHECK_CONTENT), has_files, BIT(SNAPSHOT),
                 BIT(MEMBERS) | BIT(TEXT), 0, 0},
    [COMPUTE] = {NULL, NULL, NAMES(CHECK_COMPUTE), has_computed, BIT(INPUTS), 0, 0, BIT(PARSE)},
    [RULES] = {"rules", "check", NULL, has_rules, BIT(INPUTS) | BIT(TABLES) | BIT(DOCUMENTS),
               BIT(CORRECTED) | BIT(SPARE), 0, BIT(PARSE) | BIT(VALIDATE) | BIT(COMPUTE)},
    [SCAN] = {"scan", "scan", NAMES(CHECK_MALWARE), has_files, BIT(SNAPSHOT) | BIT(MEMBERS), 0,
              BIT(INSPECT), 0},
    [EXTRACT] = {"pdftext", "extract", NAMES(CHECK_PDF_TEXT), has_pdf, BIT(SNAPSHOT) | BIT(MEMBERS),
                 BIT(PDF_TEXT), BIT(INSPECT), 0},
    [SEARCH] = {"sensitive", "search", NAMES(CHECK_SENSITIVE), NULL,
                BIT(INPUTS) | BIT(TABLES) | BIT(TEXT) | BIT(PDF_TEXT) | BIT(SNAPSHOT), 0,
                BIT(INSPECT) | BIT(EXTRACT), BIT(PARSE) | BIT(COMPUTE)},
};

static const char *const *checks_of(const struct run *run, enum step step)
{
    return plans[step].checks ? plans[step].checks : run->rule_checks;
}

static bool applies(const struct run *run, enum step step)
{
    return !plans[step].applies || plans[step].applies(run);
}

static void list_files(const struct run *run, unsigned wanted, struct input_files *list)
{
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (wanted & BIT(i))
            list->files[list->count++] = (struct named_fd){file_names[i], run->files[i]};
}

static void start(struct run *run, enum step step)
{
    struct input_files reads = {0}, writes = {0};
    struct order order = {
        .worker = plans[step].worker,
        .operation = plans[step].operation,
        .checks = checks_of(run, step),
        .policy = run->order->policy,
        .reads = reads.files,
        .writes = writes.files,
    };

    list_files(run, plans[step].reads, &reads);
    if (plans[step].reads & BIT(INPUTS))
        input_files_add(&reads, order.policy, run->order->staging,
                        step == RULES ? INPUTS_FOR_SQL : INPUTS_WHOLE);
    list_files(run, plans[step].writes, &writes);
    if (order.worker)
        call_start(run->inspector, &order, &run->calls[step]);
    run->started |= BIT(step);
}

/* What is searched is what will be rendered. */
static unsigned steps_before(const struct run *run, enum step step)
{
    return plans[step].after |
           (step == SEARCH && policy_corrects(run->order->policy) ? BIT(RULES) : 0);
}

static void start_what_is_ready(struct run *run)
{
    unsigned needless = 0;

    for (enum step step = 0; step < STEP_COUNT; step++)
        needless |= applies(run, step) ? 0 : BIT(step);
    for (enum step step = 0; step < STEP_COUNT; step++)
        if (!((run->started | needless | run->barred) & BIT(step)) &&
            (run->has_inputs || !(plans[step].reads & BIT(INPUTS))) &&
            !(steps_before(run, step) & ~(run->finished | needless)) &&
            !(plans[step].accepted_by & ~(run->accepted | needless)))
            start(run, step);
}

/* What unpacks past the limits is rejected already, and is not worth unpacking again. */
static void note_contents(struct run *run, const struct reply *reply)
{
    run->has_pdf = json_get_bool(reply->data, "has_pdf");
    if (json_get_bool(reply->data, "past_limit") && reply_has(reply, ACTION_REJECT))
        run->barred |= BIT(SCAN) | BIT(EXTRACT) | BIT(SEARCH);
}

static void list_rule_checks(struct run *run)
{
    run->rule_checks[0] = CHECK_FOREIGN_KEYS;
    for (size_t i = 0; i < POLICY_MAX_RULES && run->order->policy->rule_names[i]; i++)
        run->rule_checks[i + 1] = run->order->policy->rule_names[i];
}

/* From here on, the policy is the one in which every table has its fields. */
static bool compute(struct run *run, struct error *err)
{
    const struct reply *reply = &run->computed->reply;
    json_t *document = run->verdict->document;
    struct error failure;

    if (!compute_tables(run->inspector, run->order->policy, run->order->staging, run->files[TABLES],
                        run->computed, &failure))
        return verdict_add_error(run->verdict, checks_of(run, COMPUTE), failure.text, err);
    run->finished |= BIT(COMPUTE);
    if (reply_has(reply, ACTION_REJECT))
        return verdict_add(run->verdict, reply, err);
    run->accepted |= BIT(COMPUTE);
    run->order->policy = &run->computed->policy;
    list_rule_checks(run);
    return verdict_add(run->verdict, reply, err) &&
           evidence_add_withheld(run->verdict, run->order->policy, reply->data, err) &&
           json_put(document, "fields", json_incref(json_object_get(reply->data, "fields")), err) &&
           json_put(document, "columns", policy_coverage(run->order->policy), err);
}

/* SQLite cannot interrupt one call of a function, so a query can outlast the worker. Which one did
 * is not known, so the first stands for them all. */
static bool reject_queries(const struct run *run, const struct error *failure, struct error *err)
{
    const struct policy *policy = run->order->policy;
    AUTO_REPLY struct reply reply = reply_new();

    for (size_t i = 0; i < policy->output_count; i++)
        for (size_t j = 0; j < policy->outputs[i].rule_count; j++) {
            const struct rule *rule = &policy->outputs[i].rules[j];

            if (rule->kind != RULE_SQL || reply_has(&reply, ACTION_REJECT))
                continue;
            reply_check(&reply, rule->name, "lazaret " LAZARET_VERSION);
            reply_finding(&reply, &(struct finding){.rule = rule->name},
                          "this or another SQL rule cannot be checked: %s", failure->text);
        }
    return reply_has(&reply, ACTION_REJECT)
               ? verdict_add(run->verdict, &reply, err)
               : verdict_add_error(run->verdict, checks_of(run, RULES), failure->text, err);
}

static bool finish(struct run *run, enum step step, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    struct error failure;

    if (!call_finish(&run->calls[step], &reply, &failure))
        return step == RULES && call_ended_by_its_work(&run->calls[step])
                   ? reject_queries(run, &failure, err)
                   : verdict_add_error(run->verdict, checks_of(run, step), failure.text, err);
    run->finished |= BIT(step);
    run->accepted |= reply_has(&reply, ACTION_REJECT) ? 0 : BIT(step);
    if (step == INSPECT)
        note_contents(run, &reply);
    if (step == RULES && policy_corrects(run->order->policy)) {
        close_fd(&run->files[TABLES]);
        run->files[TABLES] = take_fd(&run->files[CORRECTED]);
    }
    if (step == RULES)
        run->chosen_bits = json_incref(json_object_get(reply.data, "chosen_bits"));
    return verdict_add(run->verdict, &reply, err) &&
           (step != INSPECT || evidence_add_types(run->verdict, reply.data, err)) &&
           (step != RULES ||
            evidence_add_withheld(run->verdict, run->order->policy, reply.data, err)) &&
           (step != SCAN || evidence_add_signatures(run->verdict, reply.data, err));
}

/* Only a command stages its inputs here, and it starts with no templates. */
static void overlap_staging(const struct run *run)
{
    if (run->stagers->started < (size_t)get_nprocs())
        fingerprints_start(run->order->staging->fingerprints);
    if (has_rules(run) || has_computed(run))
        call_warm_up(run->inspector, plans[RULES].worker);
    call_warm_up(run->inspector, plans[SEARCH].worker);
    if (run->order->render && (has_tables(run) || has_computed(run)))
        call_warm_up(run->inspector, "render");
}

/* The rules leave a processor idle, so hashing starts here if staging had none to spare. */
static bool await_inputs(struct run *run, struct error *err)
{
    if (!stage_await(run->stagers, err))
        return false;
    run->has_inputs = true;
    start_what_is_ready(run);
    fingerprints_start(run->order->staging->fingerprints);
    return true;
}

static void run_free(struct run *run)
{
    json_release(&run->chosen_bits);
    for (size_t i = SNAPSHOT + 1; i < FILE_COUNT; i++)
        close_fd(&run->files[i]);
}

static bool open_files(struct run *run, struct error *err)
{
    run->files[SNAPSHOT] = run->order->snapshot->pack;
    for (size_t i = SNAPSHOT + 1; i < FILE_COUNT; i++)
        run->files[i] = -1;
    for (size_t i = SNAPSHOT + 1; i < FILE_COUNT; i++)
        if (!io_scratch_file(run->inspector->scratch, &run->files[i], err))
            return false;
    return true;
}

bool run_checks(const struct inspector *inspector, struct inspection_order *order,
                struct stagers *stagers, struct inspection *out, struct buffer *required,
                struct error *err)
{
    AUTO(run_free)
    struct run run = {inspector, order, stagers, &out->verdict, .computed = &out->computed};
    bool recorded = true;

    /* With a file missing or astray, the rules would only report the same fault less clearly. */
    run.barred = out->verdict.rejects ? BIT(COMPUTE) | BIT(RULES) : 0;
    list_rule_checks(&run);
    run.has_inputs = !stagers;
    if (!open_files(&run, err))
        return false;
    if (stagers)
        overlap_staging(&run);
    for (enum step step = 0; step < STEP_COUNT; step++) {
        start_what_is_ready(&run);
        if (plans[step].reads & BIT(INPUTS))
            recorded = recorded && await_inputs(&run, err);
        if (run.started & BIT(step))
            recorded &= step == COMPUTE ? compute(&run, err) : finish(&run, step, err);
        for (const char *const *name = checks_of(&run, step); *name && applies(&run, step); name++)
            buffer_add(required, slice_of(name, sizeof *name));
    }
    out->has_tables = run.accepted & BIT(has_computed(&run) ? COMPUTE : PARSE);
    if (out->has_tables)
        out->tables = take_fd(&run.files[TABLES]);
    return recorded && free_bits_count(order, run.chosen_bits, run.verdict, err);
}
