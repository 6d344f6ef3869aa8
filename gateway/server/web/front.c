/* What a browser gets in place of a problem. */
#include "server/web/address.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/session.h"
#include "server/web/sign_in.h"
#include "server/web/web.h"

static const struct wording {
    enum error_kind kind;
    const char *title;
    const char *text; /* in place of the error's own, or NULL */
} wordings[] = {
    {ERROR_INTERNAL, "Something went wrong",
     "Lazaret could not finish this. Its operator can find out why from the reference below"},
    {ERROR_NOT_FOUND, "Not found",
     "There is no such page, or it is not for this account. A report's link works only for the "
     "person whom it was sent to"},
    {ERROR_UNAUTHENTICATED, "You are not signed in", NULL},
    {ERROR_FORBIDDEN, "Not allowed", NULL},
    {ERROR_GONE, "No longer available", NULL},
    {ERROR_TOO_LARGE, "Too large", NULL},
    {ERROR_BUSY, "Try again shortly", NULL},
    {ERROR_UNAVAILABLE, "Try again shortly", NULL},
};

static struct wording wording_for(enum error_kind kind)
{
    for (size_t i = 0; i < COUNT(wordings); i++)
        if (wordings[i].kind == kind)
            return wordings[i];
    return (struct wording){kind, "That could not be done", NULL};
}

static bool refuse(struct exchange *exchange, const struct error *cause, struct error *err)
{
    struct wording wording = wording_for(cause->kind);

    if (exchange->route && exchange->route->body == BODY_UPLOAD)
        return false; /* the page's script sent it, and reads the problem */
    response_free(&exchange->response);
    if (!exchange->route && !session_authenticate(exchange, err))
        return false;
    if (cause->kind == ERROR_UNAUTHENTICATED && exchange->route &&
        !(exchange->route->roles & ROLE_ANYONE))
        return sign_in_instead(exchange, err);
    if (cause->kind == ERROR_GONE && address_is_of_file(exchange) &&
        web_report_show_ended(exchange, err))
        return true;
    return page_respond(
        exchange, &(struct view){"error.html", wording.title, .status = status_for(cause->kind)},
        json_pack("{so ss sb}", "text", page_sentence(wording.text ? wording.text : cause->text),
                  "request_id", exchange->id.text, "may_be_for_another",
                  cause->kind == ERROR_NOT_FOUND || cause->kind == ERROR_FORBIDDEN),
        err);
}

const struct browser_front web_front = {session_authenticate, session_check_origin, refuse};
