#include "renderer/render.h"

#include <ctype.h>
#include <locale.h>

#include "common/wire/render.h"
#include "renderer/format.h"
#include "renderer/page.h"
#include "renderer/pdf/fonts.h"

static const struct format {
    const char *name;
    format_fn *write;
    bool is_for_people;
} formats[] = {
    {"csv", csv_write, false},
    {"html", html_write, true},
    {"pdf", pdf_write, true},
    {"xlsx", xlsx_write, true},
    {REPORT_FORMAT_JSON, json_report_write, true},
};

bool render_prepare(void **state, struct error *err)
{
    if (*state)
        return true;
    /* For the case of letters. It is the same on every host, unlike the host's own locale. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        return fail(err, "the locale C.UTF-8 is missing. Install libc-bin");
    return fonts_load((struct fonts **)state, err);
}

/* `texts` keeps them in the policy's arena. */
static bool load(const struct request *request, struct policy *policy, struct texts *texts,
                 struct tables *tables, struct error *err)
{
    struct slice pack;

    *texts = (struct texts){.arena = &policy->arena};
    return policy_from_json(request->policy, policy, err) &&
           request_pack(request, "tables", &pack, err) &&
           tables_load(policy, pack, json_object_get(request->args, "withheld"), texts, tables,
                       err);
}

static const struct format *format_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

/* It starts from the rows as they came, so that no format depends on one written before it. */
static bool write_format(struct fonts *fonts, const struct request *request, const char *name,
                         struct reply *reply, struct error *err)
{
    const struct format *format = format_named(name);
    const char *marking = json_get_text(request->args, "classification");
    int classification = marking ? names_find(classification_names, marking) : -1;
    AUTO_POLICY struct policy policy = {0};
    struct writer out;
    struct rendering rendering = {
        .policy = &policy, .limits = &request->limits, .fonts = fonts, .reply = reply, .out = &out};
    struct texts texts;
    int fd;

    if (!format || classification < 0)
        return fail(err, "it was asked for an unknown format or classification");
    if (!request_file(request, name, &fd, err) ||
        !load(request, &policy, &texts, &rendering.tables, err))
        return false;
    for (size_t i = 0; i < rendering.tables.count; i++)
        table_arrange(&rendering.tables.at[i],
                      format->is_for_people ? ORDER_BY_VALUE : ORDER_BY_BYTES);
    if (format->is_for_people &&
        !document_compose(&policy, (enum classification)classification, rendering.tables, &texts,
                          &rendering.document, err))
        return false;
    for (size_t i = 0; marking[i] && i + 1 < sizeof rendering.marking; i++)
        rendering.marking[i] = (char)toupper(marking[i]);
    writer_init(&out, fd);
    return format->write(&rendering, err) && writer_flush(&out, err);
}

bool render_reports(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    const json_t *names = json_object_get(request->args, "formats"), *name;
    size_t i;

    reply_check(reply, CHECK_RENDER, RENDER_VERSION);
    json_array_foreach (names, i, name)
        if (!write_format(state, request, json_string_value(name), reply, err))
            return false;
    return true;
}

/* The report to compare with is read by its own policy, which may be another version. */
static bool load_earlier(const struct request *request, struct policy *policy, struct texts *texts,
                         struct tables *tables, struct error *err)
{
    json_t *about = json_object_get(request->args, "earlier");
    struct slice pack;

    return policy_from_json(json_object_get(about, "policy"), policy, err) &&
           request_pack(request, "earlier", &pack, err) &&
           tables_load(policy, pack, json_object_get(about, "withheld"), texts, tables, err);
}

bool render_page(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    bool has_earlier = request_has_file(request, "earlier");
    AUTO_POLICY struct policy earlier_policy = {0};
    AUTO_POLICY struct policy policy = {0};
    struct tables tables, earlier;
    struct texts texts;

    (void)state;
    reply_check(reply, CHECK_RENDER, RENDER_VERSION);
    return load(request, &policy, &texts, &tables, err) &&
           (!has_earlier || load_earlier(request, &earlier_policy, &texts, &earlier, err)) &&
           page_answer(tables, has_earlier ? &earlier : NULL, request, &texts, reply, err);
}

bool render_picked(void *state, const struct request *request, struct reply *reply,
                   struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct texts texts = {.arena = &policy.arena};
    struct slice rows;

    (void)state;
    reply_check(reply, CHECK_RENDER, RENDER_VERSION);
    return policy_from_json(request->policy, &policy, err) &&
           request_map(request, "rows", &rows, err) &&
           page_of_picked(&policy, rows, request->args, &texts, reply, err);
}
