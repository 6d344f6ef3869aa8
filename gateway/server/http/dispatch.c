#include "server/http/dispatch.h"

#include "server/http/header.h"
#include "server/http/router.h"
#include "state/node/log.h"
#include "state/users/token.h"

/* A form carries its proof in its body. Anything else is settled before the body is read. */
static bool admit_browser(const struct site *site, struct exchange *exchange, struct error *err)
{
    const struct route *route = exchange->route;

    exchange->is_browser = true;
    if (!site->browser->authenticate(exchange, err))
        return false;
    if (!exchange->caller.roles && !(route->roles & ROLE_ANYONE))
        return fail_as(err, ERROR_UNAUTHENTICATED, "you are not signed in");
    return strcmp(route->method, "GET") == 0 || route->body == BODY_FORM ||
           site->browser->check_origin(exchange, err);
}

static bool authenticate(const struct site *site, struct exchange *exchange, struct error *err)
{
    struct slice credential = slice_text(exchange_header(exchange, "Authorization")), token;
    AUTO_DB struct db *db = NULL;

    if (credential.len == 0 && exchange->route->roles & VIA_SESSION)
        return admit_browser(site, exchange, err);
    if (credential.len == 0 && exchange->route->roles & ROLE_ANYONE)
        return true;
    if (!header_bearer(credential, &token))
        return fail_as(err, ERROR_UNAUTHENTICATED,
                       "this call needs the header Authorization: Bearer TOKEN");
    return db_connect(exchange->gateway->store, &db, err) &&
           token_authenticate(db, token, &exchange->caller, err);
}

static struct name_list describe_roles(unsigned roles)
{
    const char *names[16] = {0};
    size_t count = 0;

    for (unsigned i = 0; role_names[i]; i++)
        if (roles & 1U << i)
            names[count++] = role_names[i];
    if (roles & ROLE_OPERATOR)
        names[count++] = "admin of the tenant operator";
    if (roles & ROLE_PERSON)
        names[count++] = "a user";
    if (roles & ROLE_AGENT)
        names[count++] = "the task's agent";
    return names_join(names);
}

/* Where the path names a thing, the answer is that for a thing that does not exist. */
static bool authorize(const struct exchange *exchange, struct error *err)
{
    unsigned roles = exchange->route->roles;

    return roles & (exchange->caller.roles | ROLE_ANYONE) ||
           fail_as(err, exchange->params[0] ? ERROR_NOT_FOUND : ERROR_FORBIDDEN,
                   "this call is only for: %s", describe_roles(roles).text);
}

static bool check_known(json_t *object, const char *const *known, const char *what,
                        struct error *err)
{
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value)
        if (!known || names_find(known, name) < 0)
            return fail_as(err, ERROR_INVALID, "unknown %s \"%.100s\". This call takes: %s", what,
                           name, known ? names_join(known).text : "none");
    return true;
}

/* Mail programs add parameters of their own to the links that people follow. */
static bool check_query(const struct exchange *exchange, struct error *err)
{
    return exchange->is_browser ||
           check_known(exchange->target.query, exchange->route->query, "parameter", err);
}

static bool check_size(const struct exchange *exchange, uint64_t size, struct error *err)
{
    const struct limits *limits = &exchange->gateway->config.limits;
    bool is_upload = exchange->route->body == BODY_UPLOAD;
    uint64_t limit = is_upload ? limits->input_bytes : limits->request_bytes;

    return size <= limit ||
           fail_as(err, ERROR_TOO_LARGE, "the body is larger than %s (the limit %s)",
                   units_format(UNIT_BYTES, limit).text, is_upload ? "inputBytes" : "requestBytes");
}

static bool check_quota(struct exchange *exchange, uint64_t size, bool is_final, struct error *err)
{
    struct gateway *gateway = exchange->gateway;
    bool is_upload = exchange->route->body == BODY_UPLOAD;
    struct quota_claim claim = {exchange->caller.tenant, is_upload ? size : 0, is_final};

    return !(is_upload || exchange->route->roles & STORES) ||
           quotas_admit(&gateway->quotas, &gateway->config, gateway->store, &claim, err);
}

bool dispatch_identify(const struct site *site, struct exchange *exchange, const char *method,
                       struct slice raw_target, struct error *err)
{
    exchange->site = site;
    exchange->is_head = strcmp(method, "HEAD") == 0;
    exchange->text = buffer_new(exchange->gateway->config.limits.request_bytes);
    return target_parse(raw_target, &exchange->target, err) &&
           router_find(site->tables, exchange->is_head ? "GET" : method, exchange, err) &&
           authenticate(site, exchange, err);
}

bool dispatch_admit(struct exchange *exchange, uint64_t declared, struct error *err)
{
    if (!authorize(exchange, err) || !check_query(exchange, err) ||
        !check_size(exchange, declared, err) || !check_quota(exchange, declared, false, err))
        return false;
    return exchange->route->body != BODY_UPLOAD ||
           blob_draft_begin(exchange->gateway->store, &exchange->upload, err);
}

bool dispatch_add_body(struct exchange *exchange, struct slice bytes, struct error *err)
{
    if (exchange->route->body == BODY_UPLOAD)
        return check_size(exchange, exchange->upload.blob.size + bytes.len, err) &&
               blob_draft_add(&exchange->upload, bytes, err);
    if (!check_size(exchange, exchange->text.len + bytes.len, err))
        return false;
    buffer_add(&exchange->text, bytes);
    return buffer_ok(&exchange->text, err);
}

/* A call that takes no body still refuses one that asks for something. */
static bool read_json(struct exchange *exchange, struct error *err)
{
    struct slice text = slice_trim(buffer_slice(&exchange->text));

    slice_strip_prefix(&text, SLICE("\xEF\xBB\xBF"));
    if (!json_parse(text.len ? text : SLICE("{}"), &exchange->json, err))
        return fail_within(err, "the body");
    if (!json_is_object(exchange->json))
        return fail_as(err, ERROR_INVALID, "the body must be a JSON object");
    return check_known(exchange->json, exchange->route->fields, "field", err);
}

static bool read_form(const struct site *site, struct exchange *exchange, struct error *err)
{
    return form_parse(buffer_slice(&exchange->text), &exchange->json, err) &&
           (!exchange->is_browser || site->browser->check_origin(exchange, err));
}

static bool handle(struct exchange *exchange, struct error *err)
{
    return exchange->route->handle(exchange, err) &&
           (!exchange->response.headers.failed || fail(err, "a response header is malformed"));
}

bool dispatch_finish(struct exchange *exchange, struct error *err)
{
    enum body_kind body = exchange->route->body;

    if ((body == BODY_JSON || body == BODY_NONE) && !read_json(exchange, err))
        return false;
    if (body == BODY_FORM && !read_form(exchange->site, exchange, err))
        return false;
    if (body == BODY_UPLOAD && !check_quota(exchange, exchange->upload.blob.size, true, err))
        return false;
    return handle(exchange, err);
}

bool dispatch_again(struct exchange *exchange, struct error *err)
{
    principal_free(&exchange->caller);
    exchange->caller = (struct principal){0};
    return authenticate(exchange->site, exchange, err) && authorize(exchange, err) &&
           handle(exchange, err);
}

/* With no route to tell, the Accept header does. */
static bool wants_page(const struct exchange *exchange)
{
    struct slice accepted = slice_text(exchange_header(exchange, "Accept"));

    return exchange->route ? exchange->is_browser : slice_starts_with(accepted, SLICE("text/html"));
}

void dispatch_refuse(const struct site *site, struct exchange *exchange, const struct error *cause)
{
    struct error ignored; /* the problem still tells */

    if (status_for(cause->kind) >= 500)
        log_error("request-failed", cause, json_pack("{ss}", "request_id", exchange->id.text));
    if (site->note_refusal)
        site->note_refusal(exchange, cause);
    if (!site->browser || !wants_page(exchange) ||
        !site->browser->refuse(exchange, cause, &ignored))
        respond_problem(&exchange->response, cause, exchange->id.text, exchange->problem);
    if (cause->kind == ERROR_WRONG_METHOD)
        response_header(&exchange->response, "Allow", "%s",
                        router_methods(site->tables, &exchange->target).text);
}
