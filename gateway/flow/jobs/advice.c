#include "flow/jobs/advice.h"

#include "common/base/slice.h"

#define ASK_OPERATOR "This is no fault of the code. Ask the operator."

static const struct {
    const char *code, *advice;
} table[] = {
    {"job_failed", "The code did not exit with 0. A rehearsal shows its traceback."},
    {"checks_failed", "The outputs broke the rules under `findings`. A rehearsal explains each."},
    {"table_failed", "A table that the code reads could not be computed, so the code did not run. "
                     "A rehearsal explains such faults."},
    {"missing_import", "Import only the packages in the contract. `lazaret env list` shows the "
                       "catalog of approved environments."},
    {"deadline_exceeded", "The job ran past wall_ms in the contract's limits."},
    {"cpu_exceeded", "The job used up cpu_ms in the contract's limits, or the task's cpu_ms_left."},
    {"memory_exceeded", "The job passed memory_bytes in the contract's limits. Read row by row."},
    {"processes_exceeded", "The job started more processes and threads than the contract allows."},
    {"disk_exceeded", "The job wrote more than the contract's outputs_bytes or tmp_bytes."},
    {"inodes_exceeded", "The job made more files and folders than the contract's inodes."},
    {"logs_exceeded", "The job printed more than the contract's log_bytes."},
    {"cancelled", "The job was cancelled, and nothing of it is released."},
    {"interrupted", "The gateway stopped while the job ran. Submit it again."},
    {"approval_needed", "Every check passed, and people must now approve. Do not submit again."},
    {"inspection_unfinished", "A check could not finish, and is tried again. Do not submit again."},
    {"inspection_failed", "A check could not get through the job's data. Write smaller or plainer "
                          "files, or ask the task's requester which limit was passed."},
    {"approval_refused", "An approver refused the result. Ask the task's requester why."},
    {"recalled", "The result was called back. Ask the task's requester why."},
    {"reference_not_found", "The backend has nothing under that ref for this task."},
    {"producer_refused", "The producer was not isolated or stopped as the policy or backend asks."},
    {"outputs_changed", "The outputs changed while they were pulled. Stop writing, then submit."},
    {"pull_failed", "The outputs could not be read from the backend."},
    {"backend_unavailable", ASK_OPERATOR},
    {"runtime_unavailable", ASK_OPERATOR},
    {"environment_unavailable", ASK_OPERATOR},
    {"broker_unavailable", ASK_OPERATOR},
    {"profile_unqualified", ASK_OPERATOR},
    {"internal_error", ASK_OPERATOR},
};

const char *advice_for(const char *code)
{
    for (size_t i = 0; code && i < COUNT(table); i++)
        if (strcmp(table[i].code, code) == 0)
            return table[i].advice;
    return NULL;
}
