/* Each budget, scaled down, against a job that wants several times as much. */
#include <stdio.h>

#include "backends/sandbox/qualify/probe.h"

static const struct {
    const char *key;
    uint64_t value;
} scaled[] = {
    {"cpuTime", 100},       {"wallTime", 200},  {"memory", 48 * MIB}, {"processes", 8},
    {"outputs", 256 * KIB}, {"tmp", 256 * KIB}, {"inodes", 16},       {"logs", 64 * KIB},
};

/* The job prints the marker if it gets all that it wants. */
bool probe_budget(struct probe *probe, struct error *err)
{
    uint64_t *budget = profile_budget(&probe->profile, probe->name);
    AUTO_RUN struct run run = run_new();
    char name[64];

    for (size_t i = 0; i < COUNT(scaled); i++)
        if (strcmp(scaled[i].key, probe->name) == 0)
            *budget = scaled[i].value;
    AUTO_JSON json_t *details = json_pack("[sI]", probe->name, (json_int_t)*budget);

    if (!probe_start(probe, "exhaust", details, NULL, &run, err))
        return false;
    run_finish(&run, probe->cancel);
    snprintf(name, sizeof name, "budget-%s", probe->name);
    return probe_record(probe, name,
                        observation(!probe_finds_marker(probe, run.stdout_file),
                                    "it did not get what it wanted", "it got all that it wanted"),
                        (struct observation){strcmp(run.cause, probe->name) == 0, run.reason}, err);
}
