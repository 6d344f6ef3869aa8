/* Each budget, scaled down, against a job that wants several times as much. */
#include <stdio.h>

#include "backends/sandbox/qualify/trial.h"

static const struct {
    const char *key;
    uint64_t value;
} scaled[] = {
    {"cpuTime", 100},       {"wallTime", 200},  {"memory", 48 * MIB}, {"processes", 8},
    {"outputs", 256 * KIB}, {"tmp", 256 * KIB}, {"inodes", 16},       {"logs", 64 * KIB},
};

/* The job prints the marker if it gets all that it wants. */
bool probe_budget(struct trial *trial, struct error *err)
{
    uint64_t *budget = profile_budget(&trial->profile, trial->name);
    AUTO_RUN struct run run = run_new();
    char name[64];

    for (size_t i = 0; i < COUNT(scaled); i++)
        if (strcmp(scaled[i].key, trial->name) == 0)
            *budget = scaled[i].value;
    AUTO_JSON json_t *details = json_pack("[sI]", trial->name, (json_int_t)*budget);

    if (!trial_start(trial, "exhaust", details, NULL, &run, err))
        return false;
    run_finish(&run, trial->cancel);
    snprintf(name, sizeof name, "budget-%s", trial->name);
    return trial_record(trial, name,
                        sighting(!trial_finds_marker(trial, run.stdout_file),
                                 "it did not get what it wanted", "it got all that it wanted"),
                        (struct sighting){strcmp(run.cause, trial->name) == 0, run.reason}, err);
}
