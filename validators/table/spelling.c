#include "validators/table/spelling.h"

#include "validators/table/value.h"

void respell(const struct field *field, struct slice text, unsigned open, struct readings *out)
{
    bool numeric = value_is_numeric(field->type);

    out->valid = 0;
    out->differ = false;
    for (unsigned reading = 1; reading <= open; reading <<= 1) {
        struct spelling other, *spelling = out->valid ? &other : &out->first;

        if (!(open & reading) ||
            !(numeric ? respell_amount : respell_date)(field, text, reading, spelling))
            continue;
        out->valid |= reading;
        out->differ |= !slice_equal(spelling_text(spelling), spelling_text(&out->first));
    }
}

bool spelling_could_be(enum field_type type, struct slice text)
{
    struct readings readings;

    respell(&(struct field){.type = type}, text, ALL_READINGS, &readings);
    return readings.valid;
}
