/* grid_rows.h: asking the render worker about a stored report.
 *
 * The first time that a large report is asked something, the worker reads all its rows, and the
 * answer is kept (report_index.h). After that it gets only the rows of the page. */
#pragma once

#include "flow/tasks/task.h"
#include "state/jobs/job.h"
#include "state/node/gateway.h"

/* It starts zeroed, and borrows what it is opened with. */
struct stored_report {
    const struct gateway *gateway;
    const struct task *task;
    const struct job *job;
    struct policy policy; /* the task's, with the fields that its queries gave */
    json_t *withheld;     /* of the verdict */
    bool is_large;
    int tables; /* all of them, verified, once they are needed */
};

#define AUTO_STORED_REPORT AUTO(stored_report_free)
void stored_report_free(struct stored_report *report);

MUST_USE bool stored_report_open(const struct gateway *gateway, const struct task *task,
                                 const struct job *job, struct stored_report *out,
                                 struct error *err);

/* What the format `json` writes. */
MUST_USE bool stored_report_outline(struct stored_report *report, json_t **out, struct error *err);

/* The data of the operation `page`, for grid_view_args. `earlier` may be NULL. */
MUST_USE bool stored_report_page(struct stored_report *report, struct stored_report *earlier,
                                 json_t *args, json_t **out, struct error *err);
