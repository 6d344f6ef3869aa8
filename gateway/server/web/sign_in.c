#include "server/web/sign_in.h"

#include "server/web/address.h"
#include "server/web/page.h"
#include "server/web/session.h"
#include "state/users/token.h"

static bool show(struct exchange *exchange, unsigned status, const char *next, const char *problem,
                 struct error *err)
{
    bool has_provider = config_section(&exchange->gateway->config, "oidc").value != NULL;

    return page_respond(exchange, &(struct view){"sign-in.html", "Sign in", .status = status},
                        json_pack("{ss sb sb so*}", "next", session_destination(next),
                                  "has_provider", has_provider, "is_switching",
                                  page_query(exchange, "switch")[0] != '\0', "problem",
                                  problem ? page_sentence(problem) : NULL),
                        err);
}

bool sign_in_show(struct exchange *exchange, struct error *err)
{
    return show(exchange, 200, page_query(exchange, "next"), NULL, err);
}

static bool is_evidence(const struct route *route)
{
    return slice_ends_with(slice_text(route->pattern), SLICE("/receipt")) ||
           slice_starts_with(slice_text(route->pattern), SLICE("/audit/save/"));
}

/* A GET is a 200, because Word and mail scanners give up on a link that answers anything else. */
bool sign_in_instead(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *next = address_of_view(exchange);

    if (strcmp(exchange->route->method, "GET") != 0)
        return show(exchange, 403, address_came_from(exchange),
                    "you were signed out, so nothing was changed", err);

    /* Nobody mails these, and with a 200 the page could be saved as the file. */
    if (is_evidence(exchange->route))
        return show(exchange, 403, address_came_from(exchange),
                    "you were signed out, so nothing was saved. Sign in, and ask for it again",
                    err);
    return show(exchange, 200, json_string_value(next), NULL, err);
}

static bool start_with_token(struct exchange *exchange, struct error *err)
{
    struct slice secret = slice_trim(slice_text(page_field(exchange, "token")));
    AUTO_PRINCIPAL struct principal user = {0};
    AUTO_DB struct db *db = NULL;
    struct id token;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !token_identify(db, secret, &user, &token, err))
        return false;
    db_release(&db);
    if (!(user.roles & ROLE_PERSON))
        return fail_as(err, ERROR_UNAUTHENTICATED, "that is an agent's token. Use your own");
    struct session_order order = {user.user.text, "token", token.text};

    return db_begin(exchange->gateway->store, &db, err) &&
           session_start(exchange, db, &order, page_field(exchange, "next"), err) &&
           db_commit(db, err);
}

static bool ask_again(struct exchange *exchange, struct error *err)
{
    struct error cause = *err;

    return cause.kind == ERROR_UNAUTHENTICATED &&
           show(exchange, 403, page_field(exchange, "next"), cause.text, err);
}

bool sign_in_by_token(struct exchange *exchange, struct error *err)
{
    return start_with_token(exchange, err) || ask_again(exchange, err);
}

bool sign_in_link_show(struct exchange *exchange, struct error *err)
{
    return page_respond(exchange, &(struct view){"sign-in-link.html", .title = "Sign in"},
                        json_pack("{ss}", "secret", exchange->params[0]), err);
}

static bool start_with_link(struct exchange *exchange, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct id user;

    return db_begin(exchange->gateway->store, &db, err) &&
           sign_in_link_spend(db, slice_text(exchange->params[0]), &user, err) &&
           session_start(exchange, db, &(struct session_order){user.text, .method = "link"}, NULL,
                         err) &&
           db_commit(db, err);
}

bool sign_in_by_link(struct exchange *exchange, struct error *err)
{
    return start_with_link(exchange, err) || ask_again(exchange, err);
}

/* With `next`, it is to come back there as someone else. */
bool sign_out(struct exchange *exchange, struct error *err)
{
    const char *next = page_field(exchange, "next");
    AUTO_JSON json_t *back = json_pack("{ss ss}", "next", session_destination(next), "switch", "1");
    AUTO_JSON json_t *query = next[0] ? address_query(back) : NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) && session_end(exchange, db, err) &&
           db_commit(db, err) &&
           page_redirect(exchange, "/sign-in%s", query ? json_string_value(query) : "");
}
