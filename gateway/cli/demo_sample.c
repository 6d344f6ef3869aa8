#include "cli/client/download.h"
#include "cli/demo.h"
#include "common/base/embed.h"
#include "common/base/io.h"

extern const struct embedded_file demo_files[], demo_question[];

static struct slice sample(const char *name)
{
    return embedded_find(demo_files, name)->bytes;
}

static struct client client_for(const struct demo *demo, const char *user)
{
    return (struct client){demo->url, slice_text(json_get_text(demo->tokens, user)), NULL};
}

static bool upload(const struct demo *demo, const struct embedded_file *file, json_t **input,
                   struct error *err)
{
    struct client requester = client_for(demo, "requester");
    AUTO_CLOSE int fd = -1;
    char path[64];

    snprintf(path, sizeof path, "/v1/inputs?name=%s", file->name);
    return io_memory_file(&fd, err) && io_write(fd, file->bytes, err) &&
           (lseek(fd, 0, SEEK_SET) == 0 || fail_errno(err, "seek")) &&
           client_call(&requester,
                       &(struct api_call){"POST", path, .type = "text/csv", .body_file = &fd},
                       input, err);
}

static bool make_task(const struct demo *demo, json_t **task, struct error *err)
{
    struct client requester = client_for(demo, "requester");
    AUTO_JSON json_t *ledger = NULL;
    AUTO_JSON json_t *bank = NULL;

    if (!upload(demo, embedded_find(demo_files, "ledger.csv"), &ledger, err) ||
        !upload(demo, embedded_find(demo_files, "bank.csv"), &bank, err))
        return false;
    AUTO_JSON json_t *order = json_pack("{ss s{ss ss} s[s]}", "profile", "reconciliation@1",
                                        "inputs", "ledger", json_get_text(ledger, "id"), "bank",
                                        json_get_text(bank, "id"), "recipients", "reviewer");

    return client_call(&requester, &(struct api_call){"POST", "/v1/tasks", .json = order}, task,
                       err);
}

/* Submits as the agent, and follows as the requester. */
static bool run_job(const struct demo *demo, const json_t *task, const char *key, const char *text,
                    const char *expected, json_t **job, struct error *err)
{
    struct client agent = {demo->url, slice_text(json_get_text(task, "agent_token")), NULL};
    struct client requester = client_for(demo, "requester");
    AUTO_JSON json_t *order = json_pack("{ss}", key, text);
    AUTO_JSON json_t *admitted = NULL;
    char path[128];

    snprintf(path, sizeof path, "/v1/tasks/%s/jobs", json_get_text(task, "id"));
    if (!client_call(&agent, &(struct api_call){"POST", path, .json = order}, &admitted, err))
        return false;
    snprintf(path, sizeof path, "/v1/jobs/%s?wait=300", json_get_text(admitted, "id"));
    if (!client_call(&requester, &(struct api_call){"GET", .path = path}, job, err))
        return false;
    const char *reason = json_get_text(*job, "reason");

    return json_text_is(json_object_get(*job, "state"), expected) ||
           fail(err, "the sample job is %s, not %s: %s", json_get_text(*job, "state"), expected,
                reason ? reason : "no reason is given");
}

static bool run_wrong_job(const struct demo *demo, const json_t *task, struct error *err)
{
    AUTO_BUFFER struct buffer code = buffer_new(MIB);
    struct slice right = sample("reconcile.py"), last_call = SLICE("writerows(rows");
    AUTO_JSON json_t *job = NULL;

    buffer_add(&code, slice_head(right, slice_find(right, last_call) + last_call.len));
    buffer_add_text(&code, "[1:])\n");
    if (!buffer_ok(&code, err) ||
        !run_job(demo, task, "code", buffer_text(&code), "rejected", &job, err))
        return false;
    const json_t *finding = json_array_get(json_object_get(job, "findings"), 0);

    if (!json_get_text(finding, "message"))
        return fail(err, "the sample job did not run: %s", json_get_text(job, "reason"));
    fprintf(demo->story, "5. The agent's first job leaves out a row, and is rejected:\n   %s: %s\n",
            json_get_text(finding, "file"), json_get_text(finding, "message"));
    return true;
}

/* Those of the newest release. */
static bool save_reports(const struct demo *demo, const char *name, const char *only,
                         struct error *err)
{
    struct client reviewer = client_for(demo, "reviewer");
    AUTO_JSON json_t *inbox = NULL;
    struct path folder = path_join(demo->state, name), saved;
    json_t *file;
    size_t i;

    if (!client_call(&reviewer, &(struct api_call){"GET", .path = "/v1/releases"}, &inbox, err))
        return false;
    const json_t *release = json_array_get(json_object_get(inbox, "releases"), 0);

    json_array_foreach (json_object_get(release, "files"), i, file) {
        if (only && !json_text_is(json_object_get(file, "name"), only))
            continue;
        if (!client_download(&reviewer, file, folder.text, &saved, err))
            return false;
        fprintf(demo->story, "   %s\n", saved.text);
    }
    return true;
}

static bool approve(const struct demo *demo, const json_t *job, struct error *err)
{
    struct client approver = client_for(demo, "approver1");
    AUTO_JSON json_t *held = NULL;
    AUTO_JSON json_t *vote = NULL;
    char path[128];

    snprintf(path, sizeof path, "/v1/approvals/%s", json_get_text(job, "id"));
    if (!client_call(&approver, &(struct api_call){"GET", .path = path}, &held, err))
        return false;
    AUTO_JSON json_t *ballot =
        json_pack("{ss ss ss}", "decision", "approve", "reason", "The queries give monthly totals",
                  "verdict", json_get_text(held, "verdict_digest"));

    snprintf(path, sizeof path, "/v1/approvals/%s/votes", json_get_text(job, "id"));
    return client_call(&approver, &(struct api_call){"POST", path, .json = ballot}, &vote, err);
}

static bool ask_question(const struct demo *demo, struct error *err)
{
    const char *plan = (const char *)embedded_find(demo_question, "by-month.yaml")->bytes.ptr;
    struct client requester = client_for(demo, "requester");
    AUTO_JSON json_t *ledger = NULL;
    AUTO_JSON json_t *task = NULL;
    AUTO_JSON json_t *job = NULL;

    if (!upload(demo, embedded_find(demo_question, "ledger.csv"), &ledger, err))
        return false;
    AUTO_JSON json_t *order =
        json_pack("{ss s{ss} s[s]}", "profile", "analysis@1", "inputs", "ledger",
                  json_get_text(ledger, "id"), "recipients", "reviewer");

    if (!client_call(&requester, &(struct api_call){"POST", "/v1/tasks", .json = order}, &task,
                     err) ||
        !run_job(demo, task, "plan", plan, "held", &job, err) || !approve(demo, job, err))
        return false;
    fprintf(demo->story,
            "1. The requester uploads a ledger, and asks an agent: %s\n"
            "2. The agent sees only the headings, and sends a plan. Lazaret computes its tables.\n"
            "3. An approver reads the queries and agrees, and the reviewer gets the answer:\n",
            json_get_text(json_object_get(job, "plan"), "title"));
    return save_reports(demo, "sample-answer", "report.pdf", err);
}

/* So that the approvers have something to judge. */
static bool run_held_job(const struct demo *demo, struct error *err)
{
    struct client requester = client_for(demo, "requester");
    AUTO_JSON json_t *order =
        json_pack("{ss s[s]}", "profile", "review@1", "recipients", "reviewer");
    AUTO_JSON json_t *task = NULL;
    AUTO_JSON json_t *job = NULL;

    if (!client_call(&requester, &(struct api_call){"POST", "/v1/tasks", .json = order}, &task,
                     err) ||
        !run_job(demo, task, "code", (const char *)sample("memo.py").ptr, "held", &job, err))
        return false;
    fputs("8. Another job writes a memo that cannot be recomputed, and waits for two approvals.\n",
          demo->story);
    return true;
}

bool demo_run_sample(const struct demo *demo, struct error *err)
{
    AUTO_JSON json_t *task = NULL;
    AUTO_JSON json_t *job = NULL;

    if (!ask_question(demo, err) || !make_task(demo, &task, err))
        return false;
    fputs("4. The requester uploads a ledger and a bank export, and orders a reconciliation.\n",
          demo->story);
    if (!run_wrong_job(demo, task, err) ||
        !run_job(demo, task, "code", (const char *)sample("reconcile.py").ptr, "released", &job,
                 err))
        return false;
    const json_t *verdict = json_object_get(job, "verdict");

    fprintf(demo->story, "6. Its second job passes all %zu checks, and is released.\n",
            json_array_size(json_object_get(verdict, "checks")));
    if (json_text_is(json_object_get(json_object_get(verdict, "signatures"), "source"), "test"))
        fputs(
            "   (The malware scan used the bundled test signatures, which find no real malware.)\n",
            demo->story);
    fputs("7. The reviewer downloads the report:\n", demo->story);
    return save_reports(demo, "sample-report", NULL, err) && run_held_job(demo, err);
}
