#include "server/web/page.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/template/template.h"
#include "server/web/address.h"
#include "server/web/assets.h"
#include "server/web/display.h"
#include "server/web/session.h"

#define CONTENT_POLICY                                                                             \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "              \
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'"

extern const struct embedded_file web_templates[];

static const struct entry {
    const char *path, *label;
    unsigned roles;
} navigation[] = {
    {"/reports", "Reports", ROLE_REVIEWER},
    {"/approvals", "Approvals", ROLE_APPROVER},
    {"/tasks", "Tasks", ROLE_REQUESTER},
    {"/policies", "Policies", ROLE_OWNER},
    {"/inputs", "Inputs", ROLE_REQUESTER | ROLE_OWNER},
    {"/proposals", "Proposals", ROLE_OWNER},
    {"/audit", "Audit log", ROLE_AUDITOR},
    {"/recalls", "Recalls", ROLE_OWNER | ROLE_AUDITOR},
    {"/retention", "Retention", ROLE_OWNER | ROLE_AUDITOR},
};

const char *page_home(const struct principal *caller)
{
    for (size_t i = 0; i < COUNT(navigation); i++)
        if (navigation[i].roles & caller->roles)
            return navigation[i].path;
    return NULL;
}

static bool add_navigation(json_t *values, unsigned roles, const char *section, struct error *err)
{
    AUTO_JSON json_t *entries = json_array();

    for (const struct entry *entry = navigation; entry < navigation + COUNT(navigation); entry++)
        if (entry->roles & roles &&
            !json_push(entries,
                       json_pack("{ss ss sb}", "path", entry->path, "label", entry->label,
                                 "is_current", section && strcmp(section, entry->path) == 0),
                       err))
            return false;
    return json_put(values, "navigation", TAKE(entries), err);
}

static bool add_caller(json_t *values, const struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_JSON json_t *roles = json_object();
    struct digest_text csrf;

    if (!(caller->roles & ROLE_PERSON))
        return true;
    for (unsigned i = 0; role_names[i]; i++)
        if (!json_put(roles, role_names[i], json_boolean(caller->roles & 1U << i), err))
            return false;
    return session_csrf_token(exchange, &csrf, err) &&
           json_put(values, "me",
                    json_pack("{ss ss ss sO ss}", "name", caller->name, "tenant", caller->tenant,
                              "clearance", classification_names[caller->clearance], "roles", roles,
                              "csrf", csrf.text),
                    err);
}

/* Compiling the templates takes some microseconds, and leaves nothing for threads to share. */
bool page_respond(struct exchange *exchange, const struct view *view, json_t *values,
                  struct error *err)
{
    AUTO_JSON json_t *given = values;
    AUTO_JSON json_t *displayed = NULL;
    AUTO_TEMPLATES struct templates templates = {0};
    struct response *response = &exchange->response;
    struct digest_text assets;

    if (!assets_version(&assets, err) ||
        !json_put(given, "page",
                  json_pack("{ss ss ss so}", "template", view->template, "title", view->title,
                            "assets", assets.text, "address", address_of_view(exchange)),
                  err) ||
        !add_caller(given, exchange, err) ||
        !add_navigation(given, exchange->caller.roles, view->section, err) ||
        !display_values(given, &displayed, err) ||
        !templates_compile(web_templates, &templates, err) ||
        !template_render(&templates, "layout.html", displayed, &response->body, err))
        return false;
    response_header(response, "Content-Security-Policy", CONTENT_POLICY);
    response_header(response, "Cross-Origin-Opener-Policy", "same-origin");
    /* With no-referrer, a browser would send our own forms with the Origin "null". */
    response_header(response, "Referrer-Policy", "same-origin");
    return respond_bytes(response, view->status ? view->status : 200, "text/html; charset=utf-8",
                         SLICE(""), err);
}

bool page_redirect(struct exchange *exchange, const char *format, ...)
{
    char path[TARGET_MAX_BYTES + 1];
    va_list args;

    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    exchange->response.status = 303;
    response_header(&exchange->response, "Location", "%s", path);
    return true;
}

static const char *text_or_empty(const json_t *object, const char *name)
{
    const char *text = json_get_text(object, name);

    return text ? text : "";
}

const char *page_query(const struct exchange *exchange, const char *name)
{
    return text_or_empty(exchange->target.query, name);
}

const char *page_field(const struct exchange *exchange, const char *name)
{
    return text_or_empty(exchange->json, name);
}

json_t *page_sentence(const char *text)
{
    AUTO_JSON json_t *visible = display_text(slice_text(text));
    const char *whole = json_string_value(visible);

    if (!whole || !whole[0])
        return TAKE(visible);
    return json_sprintf("%c%s%s", toupper((unsigned char)whole[0]), whole + 1,
                        strchr(".?", whole[strlen(whole) - 1]) ? "" : ".");
}
