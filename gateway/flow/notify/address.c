#include "flow/notify/address.h"

#include "flow/access.h"
#include "flow/jobs/visibility.h"

enum { BATCH = 50 };

/* One topic of one event. */
struct mailing {
    struct db *db;
    const struct channels *channels;
    const struct topic *topic;
    const struct task *task;
    const char *job;
    int64_t created_at;
};

/* Those who might be told: [{id, email, path}]. */
static bool list_candidates(const struct mailing *mailing, json_t **out, struct error *err)
{
    const struct task *task = mailing->task;

    switch (mailing->topic->audience) {
    case AUDIENCE_RECIPIENTS:
        return db_all(mailing->db, out, err,
                      "SELECT users.id, email, '/reports/' || links.id AS path FROM links"
                      " JOIN releases ON releases.id = release_id"
                      " JOIN users ON users.id = recipient WHERE job = $1 AND revoked_at IS NULL",
                      mailing->job);
    case AUDIENCE_APPROVERS:
        return db_all(mailing->db, out, err,
                      "SELECT id, email, '/approvals/' || $2 AS path FROM users"
                      " WHERE tenant = $1 AND roles_json LIKE '%\"approver\"%'",
                      task->tenant, mailing->job);
    default:
        return db_all(mailing->db, out, err,
                      "SELECT id, email, '/jobs/' || $2 AS path FROM users WHERE id = $1",
                      task->requester, mailing->job);
    }
}

/* Nobody is sent a link that they could not open. */
static bool may_follow(const struct mailing *mailing, const struct principal *user)
{
    switch (mailing->topic->audience) {
    case AUDIENCE_RECIPIENTS:
        return may_download(mailing->task, user);
    case AUDIENCE_APPROVERS:
        return may_approve(mailing->task, user);
    default:
        return owns_task(mailing->task, user);
    }
}

/* A job chooses when it ends, so its requester is told no sooner than they could see it. */
static int64_t time_to_tell(const struct mailing *mailing, const struct principal *user)
{
    struct viewer viewer = viewer_of(mailing->task, user);

    return is_requester_of(user, mailing->task) ? viewer_time(&viewer, mailing->created_at)
                                                : mailing->created_at;
}

static bool reaches(const struct channel *channel, const char *tenant, const json_t *person)
{
    return (!channel->tenant || strcmp(channel->tenant, tenant) == 0) &&
           (!channel->needs_email || json_get_text(person, "email"));
}

static bool address_person(const struct mailing *mailing, const json_t *person, struct error *err)
{
    AUTO_PRINCIPAL struct principal user = {0};
    struct id id;

    if (!principal_by_id(mailing->db, json_get_text(person, "id"), &user, err))
        return false;
    for (size_t i = 0; may_follow(mailing, &user) && i < mailing->channels->count; i++) {
        const struct channel *channel = &mailing->channels->at[i];

        if (reaches(channel, user.tenant, person) &&
            !(id_new("msg", &id, err) &&
              db_run(mailing->db, err,
                     "INSERT INTO outbox (id, tenant, channel, type, job, recipient, path, state,"
                     " due_at, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, 'pending', $8, $8)",
                     id.text, user.tenant, channel->name, mailing->topic->type, mailing->job,
                     user.user.text, json_get_text(person, "path"), time_to_tell(mailing, &user))))
            return false;
    }
    return true;
}

static bool address_topic(const struct mailing *mailing, struct error *err)
{
    AUTO_JSON json_t *people = NULL;
    json_t *person;
    size_t i;

    if (!list_candidates(mailing, &people, err))
        return false;
    json_array_foreach (people, i, person)
        if (!address_person(mailing, person, err))
            return false;
    return true;
}

static bool address_event(struct db *db, const struct channels *channels, const json_t *event,
                          struct error *err)
{
    const char *job = json_get_text(event, "job"), *state = json_get_text(event, "state");
    AUTO_TASK struct task task = {0};
    struct mailing mailing = {db, channels, topics, &task, job, json_get_int(event, "created_at")};

    if (!task_load(db, json_get_text(event, "task"), &task, err))
        return false;
    for (; mailing.topic->type; mailing.topic++)
        if (mailing.topic->state == job_state_of(state) && !address_topic(&mailing, err))
            return false;
    return db_run(db, err, "DELETE FROM outbox_events WHERE job = $1 AND state = $2", job, state);
}

static bool list_events(struct db *db, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT job, task, outbox_events.state, outbox_events.created_at"
                  " FROM outbox_events JOIN jobs ON jobs.id = job"
                  " ORDER BY outbox_events.created_at LIMIT $1",
                  BATCH);
}

bool address_events(struct store *store, const struct channels *channels, size_t *count,
                    struct error *err)
{
    AUTO_JSON json_t *events = NULL;
    AUTO_DB struct db *db = NULL;
    json_t *event;
    size_t i;

    /* A look first, so that an idle service takes no lock. */
    if (!db_connect(store, &db, err) || !list_events(db, &events, err))
        return false;
    if ((*count = json_array_size(events)) == 0)
        return true;
    json_release(&events);
    db_release(&db);
    if (!db_begin_on(store, "outbox", &db, err) || !list_events(db, &events, err))
        return false;
    json_array_foreach (events, i, event)
        if (!address_event(db, channels, event, err))
            return false;
    return db_commit(db, err);
}
