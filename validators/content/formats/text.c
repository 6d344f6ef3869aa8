/* Plain text. */
#include "validators/content/decode.h"
#include "validators/content/format.h"

bool read_text(const struct subject *subject, struct error *err)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct slice text;

    if (!decode_text(subject->bytes, &storage, &text, err))
        return false;
    subject_text(subject, text);
    return true;
}
