#include "inspection/checks.h"

#include <stdio.h>

#include "common/base/io.h"
#include "inspection/evidence.h"
#include "inspection/free_bits.h"

/* The files that pass between workers. docs/workers.md says what each holds. */
enum file { SNAPSHOT, TABLES, DOCUMENTS, MEMBERS, TEXT, PDF_TEXT, FILE_COUNT, INPUTS = FILE_COUNT };
static const char *const file_names[] = {"snapshot", "tables", "documents",
                                         "members",  "text",   "pdf-text"};

enum step { PARSE, VALIDATE, INSPECT, RULES, SCAN, EXTRACT, SEARCH, STEP_COUNT };

#define BIT(index) (1U << (index))

struct run {
    const struct inspector *inspector;
    const struct inspection_order *order;
    struct stagers *stagers;
    struct verdict *verdict;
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
        if (run->order->policy->outputs[i].kind == kind)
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
    return has_tables(run) || run->order->policy->rule_names[0];
}

static bool has_pdf(const struct run *run)
{
    return run->has_pdf;
}

/* In the order in which they are waited for. No step that parses the snapshot reads INPUTS. */
static const struct plan {
    const char *worker, *operation;
    const char *const *checks; /* NULL for the policy's rules */
    bool (*applies)(const struct run *run);
    unsigned reads, writes;
    unsigned after;       /* steps that must have finished, if they apply */
    unsigned accepted_by; /* steps that must also have rejected nothing */
} plans[STEP_COUNT] = {
    [PARSE] = {"table", "parse", NAMES(CHECK_TABLE), has_tables, BIT(SNAPSHOT), BIT(TABLES), 0, 0},
    [VALIDATE] = {"schema", "validate", NAMES(CHECK_SCHEMA), has_documents, BIT(SNAPSHOT),
                  BIT(DOCUMENTS), 0, 0},
    [INSPECT] = {"content", "inspect", NAMES(CHECK_TYPE, CHECK_CONTENT), NULL, BIT(SNAPSHOT),
                 BIT(MEMBERS) | BIT(TEXT), 0, 0},
    [RULES] = {"rules", "check", NULL, has_rules, BIT(INPUTS) | BIT(TABLES) | BIT(DOCUMENTS), 0, 0,
               BIT(PARSE) | BIT(VALIDATE)},
    [SCAN] = {"scan", "scan", NAMES(CHECK_MALWARE), NULL, BIT(SNAPSHOT) | BIT(MEMBERS), 0,
              BIT(INSPECT), 0},
    [EXTRACT] = {"pdftext", "extract", NAMES(CHECK_PDF_TEXT), has_pdf, BIT(SNAPSHOT) | BIT(MEMBERS),
                 BIT(PDF_TEXT), BIT(INSPECT), 0},
    [SEARCH] = {"sensitive", "search", NAMES(CHECK_SENSITIVE), NULL,
                BIT(INPUTS) | BIT(TABLES) | BIT(TEXT) | BIT(PDF_TEXT) | BIT(SNAPSHOT), 0,
                BIT(INSPECT) | BIT(EXTRACT), BIT(PARSE)},
};

static const char *const *checks_of(const struct run *run, enum step step)
{
    return plans[step].checks ? plans[step].checks : run->rule_checks;
}

static bool applies(const struct run *run, enum step step)
{
    return !plans[step].applies || plans[step].applies(run);
}

struct file_list {
    struct named_fd files[FILE_COUNT + POLICY_MAX_INPUTS + 1];
    char input_names[POLICY_MAX_INPUTS][NAME_MAX_BYTES + 8];
};

static void list_files(const struct run *run, unsigned wanted, struct file_list *list)
{
    const struct policy *policy = run->order->policy;
    struct named_fd *next = list->files;

    for (size_t i = 0; i < FILE_COUNT; i++)
        if (wanted & BIT(i))
            *next++ = (struct named_fd){file_names[i], run->files[i]};
    for (size_t i = 0; wanted & BIT(INPUTS) && i < policy->input_count; i++) {
        snprintf(list->input_names[i], sizeof list->input_names[i], "input:%s",
                 policy->inputs[i].name);
        *next++ = (struct named_fd){list->input_names[i], run->order->staging->inputs[i].rows};
    }
    *next = (struct named_fd){0};
}

static void start(struct run *run, enum step step)
{
    struct file_list reads, writes;
    struct order order = {
        .worker = plans[step].worker,
        .operation = plans[step].operation,
        .checks = checks_of(run, step),
        .policy = run->order->policy,
        .reads = reads.files,
        .writes = writes.files,
    };

    list_files(run, plans[step].reads, &reads);
    list_files(run, plans[step].writes, &writes);
    call_start(run->inspector, &order, &run->calls[step]);
    run->started |= BIT(step);
}

static void start_what_is_ready(struct run *run)
{
    unsigned needless = 0;

    for (enum step step = 0; step < STEP_COUNT; step++)
        needless |= applies(run, step) ? 0 : BIT(step);
    for (enum step step = 0; step < STEP_COUNT; step++)
        if (!((run->started | needless | run->barred) & BIT(step)) &&
            (run->has_inputs || !(plans[step].reads & BIT(INPUTS))) &&
            !(plans[step].after & ~(run->finished | needless)) &&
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

static bool finish(struct run *run, enum step step, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    struct error failure;

    if (!call_finish(&run->calls[step], &reply, &failure))
        return verdict_add_error(run->verdict, checks_of(run, step), failure.text, err);
    run->finished |= BIT(step);
    run->accepted |= reply_has(&reply, ACTION_REJECT) ? 0 : BIT(step);
    if (step == INSPECT)
        note_contents(run, &reply);
    if (step == RULES)
        run->chosen_bits = json_incref(json_object_get(reply.data, "chosen_bits"));
    return verdict_add(run->verdict, &reply, err) &&
           (step != INSPECT || evidence_add_types(run->verdict, reply.data, err)) &&
           (step != RULES ||
            evidence_add_withheld(run->verdict, run->order->policy, reply.data, err)) &&
           (step != SCAN || evidence_add_signatures(run->verdict, reply.data, err));
}

/* Staging keeps every processor busy and the rules leave one idle, so hashing starts here. */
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

/* What an archive unpacks to can be large, so it goes to disk. Typed rows stay in memory. */
static bool open_files(struct run *run, struct error *err)
{
    run->files[SNAPSHOT] = run->order->snapshot->pack;
    for (size_t i = SNAPSHOT + 1; i < FILE_COUNT; i++)
        run->files[i] = -1;
    for (size_t i = SNAPSHOT + 1; i < FILE_COUNT; i++)
        if (!(i < MEMBERS ? io_memory_file(&run->files[i], err)
                          : io_scratch_file(run->inspector->scratch, &run->files[i], err)))
            return false;
    return true;
}

bool run_checks(const struct inspector *inspector, const struct inspection_order *order,
                struct stagers *stagers, struct inspection *out, struct buffer *required,
                struct error *err)
{
    AUTO(run_free) struct run run = {inspector, order, stagers, .verdict = &out->verdict};
    bool recorded = true;

    /* With a file missing or astray, the rules would only report the same fault less clearly. */
    run.barred = out->verdict.rejects ? BIT(RULES) : 0;
    run.rule_checks[0] = CHECK_FOREIGN_KEYS;
    for (size_t i = 0; i < POLICY_MAX_RULES && order->policy->rule_names[i]; i++)
        run.rule_checks[i + 1] = order->policy->rule_names[i];
    run.has_inputs = !stagers;
    if (!open_files(&run, err))
        return false;
    for (enum step step = 0; step < STEP_COUNT; step++) {
        start_what_is_ready(&run);
        if (plans[step].reads & BIT(INPUTS))
            recorded = recorded && await_inputs(&run, err);
        if (run.started & BIT(step))
            recorded &= finish(&run, step, err);
        for (const char *const *name = checks_of(&run, step); *name && applies(&run, step); name++)
            buffer_add(required, slice_of(name, sizeof *name));
    }
    out->has_tables = run.accepted & BIT(PARSE);
    if (out->has_tables)
        out->tables = take_fd(&run.files[TABLES]);
    return recorded && free_bits_count(order, run.chosen_bits, run.verdict, err);
}
