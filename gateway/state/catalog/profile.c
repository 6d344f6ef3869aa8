#include "state/catalog/profile.h"

#include "common/base/clock.h"
#include "common/broker/operations.h"

enum { MAX_VERSION = 1000000000, MAX_ATTEMPTS = 100000, MAX_QUESTIONS = 100, MAX_CPUS = 1024 };
enum { MAX_PROCESSES = 30000, MAX_INODES = 10000000 };
#define MAX_CPU_MS (MAX_CPUS * DAY_MS)
#define MAX_BYTES (1024 * GIB)

void profile_free(struct profile *profile)
{
    json_release(&profile->document);
    arena_free(&profile->arena);
}

bool reference_parse(const char *text, struct reference *out)
{
    struct slice rest = slice_text(text), name;
    bool has_version = slice_split(&rest, '@', &name);

    out->version = 0;
    return slice_to_text(name, out->name, sizeof out->name) && name_is_valid(out->name) &&
           (!has_version ||
            (slice_to_u64(rest, &out->version) && out->version > 0 && out->version <= MAX_VERSION));
}

static bool read_policy(struct node root, struct profile *out, struct error *err)
{
    struct node node = node_get(root, "policy");
    struct reference reference;
    const char *text = NULL;
    bool admits_any = false;

    if (!node_bool(node_get(root, "anyPolicy"), &admits_any, err))
        return false;
    if (admits_any)
        return !node.value ||
               node_fail(node, err,
                         "with anyPolicy, each task names its policy. Remove one of the two");
    if (!node_require(node, err) || !node_text(node, &text, err))
        return false;
    if (!reference_parse(text, &reference))
        return node_fail(node, err, "policy must be a policy's name, or NAME@VERSION");
    out->policy_version = reference.version;
    return (out->policy = arena_copy(&out->arena, slice_text(reference.name))) || fail_memory(err);
}

static bool read_class(struct node node, enum classification *out, struct error *err)
{
    unsigned choice = *out;

    if (!node_choice(node, classification_names, &choice, err))
        return false;
    *out = choice;
    return true;
}

static bool read_executor(struct node node, struct profile *out, struct error *err)
{
    static const char *const runtimes[] = {"bubblewrap", "gvisor", NULL};
    unsigned runtime = 0, cgroups = CGROUPS_PREFERRED;

    if (!node_mapping(node, NAMES("runtime", "environment", "cgroups"), err) ||
        !node_choice(node_get(node, "runtime"), runtimes, &runtime, err) ||
        !node_name(node_get(node, "environment"), &out->environment, err) ||
        !node_choice(node_get(node, "cgroups"), NAMES("preferred", "required", "never"), &cgroups,
                     err))
        return false;
    out->runtime = node.value ? runtimes[runtime] : NULL;
    out->cgroups = cgroups;
    return true;
}

#define AT(member) offsetof(struct profile, member)

static const struct budget {
    const char *key;
    enum unit unit;
    uint64_t min, max;
    size_t offset;
} budgets[] = {
    {"cpus", UNIT_COUNT, 1, MAX_CPUS, AT(cpus)},
    {"cpuTime", UNIT_MILLISECONDS, 100, MAX_CPU_MS, AT(cpu_ms)},
    {"wallTime", UNIT_MILLISECONDS, 100, DAY_MS, AT(wall_ms)},
    {"memory", UNIT_BYTES, 32 * MIB, MAX_BYTES, AT(memory_bytes)},
    {"processes", UNIT_COUNT, 8, MAX_PROCESSES, AT(processes)},
    {"outputs", UNIT_BYTES, 64 * KIB, MAX_BYTES, AT(outputs_bytes)},
    {"tmp", UNIT_BYTES, 64 * KIB, MAX_BYTES, AT(tmp_bytes)},
    {"inodes", UNIT_COUNT, 16, MAX_INODES, AT(inodes)},
    {"logs", UNIT_BYTES, KIB, MAX_BYTES, AT(log_bytes)},
};

static const struct budget *find_budget(const char *key)
{
    for (size_t i = 0; i < COUNT(budgets); i++)
        if (strcmp(budgets[i].key, key) == 0)
            return &budgets[i];
    return NULL;
}

uint64_t *profile_budget(struct profile *profile, const char *key)
{
    return (uint64_t *)((char *)profile + find_budget(key)->offset);
}

enum unit profile_budget_unit(const char *key)
{
    return find_budget(key)->unit;
}

json_t *profile_budgets(const struct profile *profile)
{
    json_t *all = json_object();

    for (size_t i = 0; i < COUNT(budgets); i++) {
        uint64_t value = *profile_budget((struct profile *)profile, budgets[i].key);

        if (json_object_set_new(all, budgets[i].key, json_integer((json_int_t)value)) != 0)
            json_release(&all);
    }
    return all;
}

static bool read_budgets(struct node node, struct profile *out, struct error *err)
{
    const char *keys[COUNT(budgets) + 2] = {"cpuTotal"};

    for (size_t i = 0; i < COUNT(budgets); i++)
        keys[i + 1] = budgets[i].key;
    if (!node_mapping(node, keys, err))
        return false;
    for (const struct budget *b = budgets; b < budgets + COUNT(budgets); b++)
        if (!node_quantity(node_get(node, b->key), b->unit, b->min, b->max,
                           profile_budget(out, b->key), err))
            return false;
    if (!out->cpu_ms)
        out->cpu_ms = out->cpus * out->wall_ms;
    out->cpu_total_ms = out->attempts * out->cpu_ms;
    return node_quantity(node_get(node, "cpuTotal"), UNIT_MILLISECONDS, 100,
                         MAX_CPU_MS * MAX_ATTEMPTS, &out->cpu_total_ms, err);
}

static bool read_terms(struct node root, struct profile *out, struct error *err)
{
    return read_class(node_get(root, "classification"), &out->classification, err) &&
           read_class(node_get(root, "agentClearance"), &out->agent_clearance, err) &&
           node_texts(node_get(root, "tenants"), &out->arena, &out->tenants, err) &&
           node_texts(node_get(root, "backends"), &out->arena, &out->backends, err) &&
           node_quantity(node_get(root, "attempts"), UNIT_COUNT, 1, MAX_ATTEMPTS, &out->attempts,
                         err) &&
           node_quantity(node_get(root, "questions"), UNIT_COUNT, 1, MAX_QUESTIONS, &out->questions,
                         err) &&
           node_quantity(node_get(root, "rehearsals"), UNIT_COUNT, 0, MAX_ATTEMPTS,
                         &out->rehearsals, err) &&
           node_quantity(node_get(root, "clock"), UNIT_MILLISECONDS, 1, HOUR_MS, &out->clock_ms,
                         err) &&
           node_quantity(node_get(root, "taskLifetime"), UNIT_MILLISECONDS, SECOND_MS, 30 * DAY_MS,
                         &out->task_lifetime_ms, err);
}

static bool check_broker(struct node node, struct error *err)
{
    AUTO_OPERATIONS struct operations operations = {0};

    return operations_read(node, &operations, err);
}

bool profile_read(const struct document *document, struct profile *out, struct error *err)
{
    static const char *const keys[] = {
        "name",     "version",    "description", "policy",       "classification", "agentClearance",
        "tenants",  "attempts",   "clock",       "taskLifetime", "executor",       "budgets",
        "backends", "rehearsals", "broker",      "questions",    "anyPolicy",      NULL};
    static const char *const no_backends[] = {NULL};
    struct node root = node_root(document), version = node_get(root, "version");
    const char *description;

    *out = (struct profile){
        .classification = CLASS_CONFIDENTIAL,
        .agent_clearance = CLASS_PUBLIC,
        .backends = no_backends,
        .attempts = 3,
        .rehearsals = 10,
        .questions = 1,
        .broker = node_get(root, "broker").value,
        .clock_ms = SECOND_MS,
        .task_lifetime_ms = DAY_MS,
        .cpus = 1,
        .wall_ms = 2 * MINUTE_MS,
        .memory_bytes = 4 * GIB,
        .outputs_bytes = GIB,
        .tmp_bytes = GIB,
        .processes = 256,
        .inodes = 50000,
        .log_bytes = 64 * MIB,
        .document = json_incref(document->root),
    };
    if (!node_mapping(root, keys, err) || !node_require(node_get(root, "name"), err) ||
        !node_name(node_get(root, "name"), &out->name, err) || !node_require(version, err) ||
        !node_quantity(version, UNIT_COUNT, 1, MAX_VERSION, &out->version, err) ||
        !node_text(node_get(root, "description"), &description, err) ||
        !read_policy(root, out, err) || !read_terms(root, out, err) ||
        !check_broker(node_get(root, "broker"), err) ||
        !read_executor(node_get(root, "executor"), out, err) ||
        !read_budgets(node_get(root, "budgets"), out, err))
        return false;
    return out->runtime || out->backends[0] ||
           node_fail(root, err, "a profile needs an executor, backends, or both");
}
