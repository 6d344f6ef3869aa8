#include "inspection/reading.h"

#include "common/base/io.h"

bool read_in_worker(const struct inspector *inspector, const struct sent_text *sent,
                    struct document *out, struct error *err)
{
    AUTO_JSON json_t *args =
        json_pack("{so sb}", "file", json_visible(slice_text(sent->file), KIB / 2), "has_lines",
                  !sent->has_no_lines);
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int text = -1;

    if (!args)
        return fail_memory(err);
    if (!io_memory_file(&text, err) || !io_write(text, sent->text, err))
        return false;
    struct order order = {"document",     "read", NAMES(CHECK_POLICY),
                          sent->plan_for, args,   .reads = FILES({"text", text})};

    if (!call_worker(inspector, &order, &reply, err))
        return false;
    const json_t *fault = json_array_get(reply.findings, 0);

    if (fault)
        return fail_as(err, ERROR_INVALID, "%s", json_get_text(fault, "message"));
    return document_unpack(json_object_get(reply.data, "document"), sent->file, out, err) &&
           (!sent->has_no_lines || document_name_places(out, err));
}
