/* report.json: the outline, for the gateway's own pages. */
#include "renderer/format.h"
#include "renderer/outline.h"

bool json_report_write(const struct rendering *rendering, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(SPELL_MAX_BYTES);
    AUTO_JSON json_t *outline = outline_make(&rendering->document);

    if (!json_write(outline, &text, err))
        return false;
    pack_add(rendering->out, SLICE("report.json"), buffer_slice(&text));
    return true;
}
