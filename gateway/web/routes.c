#include "web/assets.h"
#include "web/page.h"
#include "web/sign_in.h"
#include "web/web.h"

static bool home(struct exchange *exchange, struct error *err)
{
    const char *path = page_home(&exchange->caller);

    if (path)
        return page_redirect(exchange, "%s", path);
    return page_respond(exchange, &(struct view){"home.html", .title = "Signed in"}, json_object(),
                        err);
}

/* clang-format off */
#define SHOW(pattern, roles, handler) {"GET", pattern, (roles) | VIA_SESSION, handler, BODY_NONE, NULL, NULL}
#define FORM(pattern, roles, handler) {"POST", pattern, (roles) | VIA_SESSION, handler, BODY_FORM, NULL, NULL}

const struct route web_routes[] = {
    {"GET", "/static/{version}/{name}", ROLE_ANYONE, assets_send, BODY_NONE, NULL, NULL},
    SHOW("/",                  ROLE_PERSON, home),
    SHOW("/sign-in",           ROLE_ANYONE, sign_in_show),
    FORM("/sign-in",           ROLE_ANYONE, sign_in_by_token),
    SHOW("/sign-in/{secret}",  ROLE_ANYONE, sign_in_link_show),
    FORM("/sign-in/{secret}",  ROLE_ANYONE, sign_in_by_link),
    FORM("/sign-out",          ROLE_PERSON, sign_out),
    {0},
};
/* clang-format on */
