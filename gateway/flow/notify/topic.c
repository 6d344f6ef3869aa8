#include "flow/notify/topic.h"

const struct topic topics[] = {
    {"report.ready", JOB_RELEASED, AUDIENCE_RECIPIENTS, "A report is ready for you",
     "A report has been released to you. The link expires, so open it soon."},
    {"approval.requested", JOB_HELD, AUDIENCE_APPROVERS, "A result waits for your approval",
     "A job's files cannot be released until they are approved."},
    {"job.released", JOB_RELEASED, AUDIENCE_REQUESTER, "Your result was released",
     "A job in your task has been released to its recipients."},
    {"job.held", JOB_HELD, AUDIENCE_REQUESTER, "Your result waits for approval",
     "A job in your task is held until it is approved."},
    {"job.rejected", JOB_REJECTED, AUDIENCE_REQUESTER, "A job of yours was rejected",
     "A job in your task was rejected, and nothing from it was released."},
    {"job.quarantined", JOB_QUARANTINED, AUDIENCE_REQUESTER, "Your result is delayed",
     "The checks on a job in your task could not finish. They will be tried again."},
    {0},
};

const struct topic *topic_find(const char *type)
{
    for (const struct topic *topic = topics; topic->type; topic++)
        if (slice_is(slice_text(type), topic->type))
            return topic;
    return NULL;
}
