#include "flow/approvals/viewing.h"

#include <sys/param.h>

#include "common/base/io.h"
#include "common/wire/preview.h"

#define PREVIEW_TIME_MS MINUTE_MS

void viewing_free(struct viewing *viewing)
{
    held_file_free(&viewing->held);
    close_fd(&viewing->members);
    close_fd(&viewing->text);
    close_fd(&viewing->pdf_text);
    reply_free(&viewing->content);
    reply_free(&viewing->pdfs);
}

bool viewing_open(struct gateway *gateway, const struct principal *caller, const char *job,
                  const char *file, struct viewing *out, struct error *err)
{
    if (!held_file_open(gateway, caller, job, file, &out->held, err))
        return false;
    out->inspector = &gateway->inspector;
    out->type = json_get_text(out->held.file, "type");
    return true;
}

bool viewing_is(const struct viewing *viewing, const char *const *types)
{
    return names_find(types, viewing->type) >= 0;
}

/* A worker's own error may quote the file, and this one goes to the log. */
bool viewing_ask(const struct viewing *viewing, struct order order, struct reply *reply,
                 struct error *err)
{
    static const char *const preview_checks[] = {CHECK_PREVIEW, NULL};

    order.time_ms = MIN(PREVIEW_TIME_MS, viewing->inspector->limits.worker_time);
    if (!order.checks)
        order.checks = preview_checks;
    return call_worker(viewing->inspector, &order, reply, err) ||
           fail_as(err, ERROR_UNAVAILABLE, "the %s worker could not preview this file",
                   order.worker);
}

bool viewing_unpack(struct viewing *viewing, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{sb}", "pictures", true);

    if (viewing->members >= 0)
        return true;
    if (!io_scratch_file(viewing->inspector->scratch, &viewing->members, err) ||
        !io_scratch_file(viewing->inspector->scratch, &viewing->text, err))
        return false;
    struct order order = {"content",
                          "inspect",
                          NAMES(CHECK_TYPE, CHECK_CONTENT),
                          &viewing->held.found.task.policy,
                          .args = args,
                          .reads = FILES({"snapshot", viewing->held.pack}),
                          .writes = FILES({"members", viewing->members}, {"text", viewing->text})};

    return viewing_ask(viewing, order, &viewing->content, err);
}

bool viewing_extract(struct viewing *viewing, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{sb}", "pictures", true);

    if (viewing->pdf_text >= 0)
        return true;
    if (!viewing_unpack(viewing, err) ||
        !io_scratch_file(viewing->inspector->scratch, &viewing->pdf_text, err))
        return false;
    struct order order = {
        "pdftext",
        "extract",
        NAMES(CHECK_PDF_TEXT),
        &viewing->held.found.task.policy,
        .args = args,
        .reads = FILES({"snapshot", viewing->held.pack}, {"members", viewing->members}),
        .writes = FILES({"pdf-text", viewing->pdf_text})};

    return !json_get_bool(viewing->content.data, "has_pdf") ||
           viewing_ask(viewing, order, &viewing->pdfs, err);
}
