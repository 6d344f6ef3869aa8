/* limits.h: every limit that an operator can set, in one list.
 *
 * The gateway sends its limits with each request to a worker. A refusal names the limit by its
 * key. docs/limits.md has the same table, and a test holds the two together. */
#pragma once

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/units.h"

/* member, key in the configuration, unit, default */
#define LIMITS(X)                                                                                  \
    X(input_bytes, "inputBytes", UNIT_BYTES, 2 * GIB)                                              \
    X(tenant_bytes, "tenantBytes", UNIT_BYTES, 1024 * GIB)                                         \
    X(snapshot_bytes, "snapshotBytes", UNIT_BYTES, GIB)                                            \
    X(snapshot_files, "snapshotFiles", UNIT_COUNT, 1000)                                           \
    X(snapshot_depth, "snapshotDepth", UNIT_COUNT, 16)                                             \
    X(archive_depth, "archiveDepth", UNIT_COUNT, 3)                                                \
    X(archive_bytes, "archiveBytes", UNIT_BYTES, 2 * GIB)                                          \
    X(archive_members, "archiveMembers", UNIT_COUNT, 10000)                                        \
    X(cell_bytes, "cellBytes", UNIT_BYTES, MIB)                                                    \
    X(table_columns, "tableColumns", UNIT_COUNT, 4096)                                             \
    X(nesting, "nesting", UNIT_COUNT, 128)                                                         \
    X(document_nodes, "documentNodes", UNIT_COUNT, 25000000)                                       \
    X(request_bytes, "requestBytes", UNIT_BYTES, MIB)                                              \
    X(connections, "connections", UNIT_COUNT, 1000)                                                \
    X(open_requests, "openRequests", UNIT_COUNT, 16000)                                            \
    X(client_time, "clientTime", UNIT_MILLISECONDS, 30 * SECOND_MS)                                \
    X(client_rate, "clientRate", UNIT_BYTES, 4 * KIB)                                              \
    X(requests_at_once, "requestsAtOnce", UNIT_COUNT, 256)                                         \
    X(reads_per_minute, "readsPerMinute", UNIT_COUNT, 600000)                                      \
    X(writes_per_minute, "writesPerMinute", UNIT_COUNT, 12000)                                     \
    X(log_bytes, "logBytes", UNIT_BYTES, MIB)                                                      \
    X(link_lifetime, "linkLifetime", UNIT_MILLISECONDS, 30 * DAY_MS)                               \
    X(session_lifetime, "sessionLifetime", UNIT_MILLISECONDS, 12 * HOUR_MS)                        \
    X(session_idle_time, "sessionIdleTime", UNIT_MILLISECONDS, 2 * HOUR_MS)                        \
    X(queued_jobs, "queuedJobs", UNIT_COUNT, 10000)                                                \
    X(queued_jobs_per_tenant, "queuedJobsPerTenant", UNIT_COUNT, 1000)                             \
    X(rehearsals_at_once, "rehearsalsAtOnce", UNIT_COUNT, 4)                                       \
    X(worker_time, "workerTime", UNIT_MILLISECONDS, 5 * MINUTE_MS)                                 \
    X(worker_memory, "workerMemory", UNIT_BYTES, 2 * GIB)                                          \
    X(worker_file_bytes, "workerFileBytes", UNIT_BYTES, 8 * GIB)                                   \
    X(sql_time, "sqlTime", UNIT_MILLISECONDS, MINUTE_MS)                                           \
    X(sql_steps, "sqlSteps", UNIT_COUNT, 1000000000)                                               \
    X(computed_rows, "computedRows", UNIT_COUNT, 1000000)                                          \
    X(sent_groups_bytes, "sentGroupsBytes", UNIT_BYTES, 512 * MIB)                                 \
    X(signature_age, "signatureAge", UNIT_MILLISECONDS, 7 * DAY_MS)

struct limits {
#define X(member, key, unit, fallback) uint64_t member;
    LIMITS(X)
#undef X
};

struct limits limits_default(void);

json_t *limits_to_json(const struct limits *limits);
struct limits limits_from_json(const json_t *object);
