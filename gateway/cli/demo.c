/* `lazaret demo`: a state folder with one user for each role, a service, and a sample run. */
#include "cli/demo.h"

#include "cli/server_process.h"
#include "cli/state.h"
#include "common/base/path.h"
#include "state/audit/audit.h"
#include "state/catalog/tenant.h"
#include "state/users/session.h"
#include "state/users/token.h"
#include "state/users/user.h"

#define DEMO_TENANT "demo"
#define OTHER_TENANT "elsewhere"
#define DEMO_CONFIG                                                                                \
    "\n# Written by `lazaret demo`.\nallowTestSignatures: true\nlogRequests: false\n"

static const struct demo_user {
    const char *tenant, *name;
    const char *roles[2];
} demo_users[] = {
    {DEMO_TENANT, "requester", {"requester"}},
    {DEMO_TENANT, "reviewer", {"reviewer"}},
    {DEMO_TENANT, "approver1", {"approver"}},
    {DEMO_TENANT, "approver2", {"approver"}},
    {DEMO_TENANT, "owner", {"owner"}},
    {DEMO_TENANT, "auditor", {"auditor"}},
    {DEMO_TENANT, "outsider", {"requester", "reviewer"}},
    {OTHER_TENANT, "stranger", {"requester", "reviewer"}},
    {OPERATOR_TENANT, "operator", {"admin", "auditor"}},
};

static bool add_users(struct db *db, struct error *err)
{
    if (!tenant_add(db, DEMO_TENANT, ACTOR_CONSOLE, err) ||
        !tenant_add(db, OTHER_TENANT, ACTOR_CONSOLE, err))
        return false;
    for (const struct demo_user *user = demo_users; user < demo_users + COUNT(demo_users); user++) {
        AUTO_JSON json_t *roles = json_pack("[s s*]", user->roles[0], user->roles[1]);
        struct user_change change = {user->tenant, user->name, roles, .clearance = "confidential",
                                     .actor = ACTOR_CONSOLE};

        if (!user_add(db, &change, err))
            return false;
    }
    return true;
}

static bool issue_token(struct db *db, const struct demo_user *user, json_t *tokens,
                        struct error *err)
{
    AUTO_PRINCIPAL struct principal holder = {0};
    struct token token;

    if (!principal_by_name(db, user->tenant, user->name, &holder, err))
        return fail_as(err, ERROR_INVALID, "this state folder is not a demo's. Name a new one");
    return token_issue(
               db, &(struct token_order){&holder, NULL, clock_now() + 30 * DAY_MS, ACTOR_CONSOLE},
               &token, err) &&
           json_put(tokens, user->name, json_string(token.secret.text), err);
}

/* A folder that an earlier demo made is used again, with new tokens. */
static bool prepare_state(const char *state, struct gateway *gateway, json_t *tokens,
                          struct error *err)
{
    AUTO_DB struct db *db = NULL;
    bool is_new = config_create(state, DEMO_CONFIG, err);

    if ((!is_new && err->kind != ERROR_CONFLICT) || !gateway_open(state, gateway, err) ||
        !db_begin(gateway->store, &db, err) || (is_new && !add_users(db, err)))
        return false;
    for (size_t i = 0; i < COUNT(demo_users); i++)
        if (!issue_token(db, &demo_users[i], tokens, err))
            return false;
    return db_commit(db, err);
}

static bool choose_state(const struct arguments *args, struct path *out, struct error *err)
{
    const char *scratch = getenv("TMPDIR");

    if (args_has(args, "state")) {
        *out = path_format("%s", args_value(args, "state"));
        return true;
    }
    *out = path_format("%s/lazaret-demo-XXXXXX", scratch && scratch[0] ? scratch : "/tmp");
    return mkdtemp(out->text) || fail_errno(err, "make a state folder");
}

static bool issue_links(struct gateway *gateway, const char *base, json_t *links, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_begin(gateway->store, &db, err))
        return false;
    for (const struct demo_user *user = demo_users; user < demo_users + COUNT(demo_users); user++) {
        AUTO_PRINCIPAL struct principal holder = {0};
        json_t *url;

        if (!principal_by_name(db, user->tenant, user->name, &holder, err) ||
            !sign_in_link_issue(db, base, &holder, ACTOR_CONSOLE, &url, err) ||
            !json_put(links, user->name, url, err))
            return false;
    }
    return db_commit(db, err);
}

static bool announce(const struct arguments *args, const struct demo *demo, json_t *links,
                     struct error *err)
{
    AUTO_JSON json_t *ready =
        json_pack("{ss sO sO so}", "url", demo->url, "tokens", demo->tokens, "sign_in_links", links,
                  "state", json_visible(slice_text(demo->state), PATH_MAX));

    if (args_has(args, "json"))
        return print_json(ready, err);
    if (args_has(args, "once"))
        return true;
    printf("\nThe service is at %s until you press Ctrl-C.\n"
           "\nTo use the command line as one of its users:\n  export LAZARET_URL=%s\n",
           demo->url, demo->url);
    for (size_t i = 0; i < COUNT(demo_users); i++)
        printf("  export LAZARET_TOKEN=%s  # %s\n", json_get_text(demo->tokens, demo_users[i].name),
               demo_users[i].name);
    puts("\nTo sign in with a browser, open a link. Each works once; after that, paste the token.");
    for (size_t i = 0; i < COUNT(demo_users); i++)
        printf("  %-10s %s\n", demo_users[i].name, json_get_text(links, demo_users[i].name));
    return fflush(stdout) == 0 || fail_errno(err, "write the output");
}

static bool run_demo(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *listen = args_has(args, "listen") ? args_value(args, "listen") : "127.0.0.1:0";
    AUTO_SERVER_PROCESS struct server_process server = {0};
    AUTO_GATEWAY struct gateway gateway = {0};
    AUTO_JSON json_t *tokens = json_object();
    AUTO_JSON json_t *links = json_object();
    struct path state;

    (void)code;
    if (!choose_state(args, &state, err) || !prepare_state(state.text, &gateway, tokens, err) ||
        !server_process_start(state.text, listen, &server, err))
        return false;
    struct demo demo = {gateway.config.state, server.url, tokens,
                        args_has(args, "json") ? stderr : stdout};

    if (!demo_run_sample(&demo, err) || !issue_links(&gateway, server.url, links, err) ||
        !announce(args, &demo, links, err))
        return false;
    return args_has(args, "once") || server_process_wait(&server, err);
}

const struct command command_demo = {
    .name = "demo",
    .operands = "",
    .summary = "Start a trial service, and take sample jobs through it",
    .example = "lazaret demo --state trial --listen 127.0.0.1:8700",
    .options = OPTIONS({"state", "DIR", "the state folder (default: a new temporary one)", 0},
                       OPTION_LISTEN, {"once", NULL, "exit after the sample jobs", 0},
                       {"json", NULL, "print {url, tokens, sign_in_links, state} when ready", 0}),
    .run = run_demo,
};
