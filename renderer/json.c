/* report.json: the overview, for the gateway's own pages. */
#include "renderer/format.h"

bool json_report_write(const struct rendering *rendering, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(SPELL_MAX_BYTES);

    if (!json_write(rendering->overview, &text, err))
        return false;
    pack_add(rendering->out, SLICE("report.json"), buffer_slice(&text));
    return true;
}
