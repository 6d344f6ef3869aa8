#include "validators/table/unpack.h"

#include <stdio.h>

#include "common/base/utf8.h"
#include "validators/lib/archive/stream.h"
#include "validators/lib/archive/zip.h"
#include "validators/table/book.h"

void unpacked_free(struct unpacked *unpacked)
{
    buffer_free(&unpacked->bytes);
    json_release(&unpacked->choices);
}

bool unpack_is_needed(struct slice head)
{
    return slice_starts_with(head, SLICE("PK\3\4")) || stream_is_compressed(head);
}

static bool check_size(uint64_t size, const struct limits *limits, struct error *err)
{
    bool is_input = limits->input_bytes <= limits->archive_bytes;
    uint64_t most = is_input ? limits->input_bytes : limits->archive_bytes;

    if (size > most)
        return fail_as(err, ERROR_TOO_LARGE, "it holds more than %s (the limit %s)",
                       units_format(UNIT_BYTES, most).text,
                       is_input ? "inputBytes" : "archiveBytes");
    return true;
}

static bool decompress(struct slice file, const struct limits *limits, struct unpacked *out,
                       struct error *err)
{
    AUTO_STREAM struct stream *stream = NULL;
    struct slice piece;

    if (!stream_open(-1, file, &stream, err))
        return false;
    do {
        if (!stream_next(stream, &piece, err) ||
            !check_size(out->bytes.len + piece.len, limits, err))
            return false;
        buffer_add(&out->bytes, piece);
    } while (piece.len);
    snprintf(out->notice, sizeof out->notice, "The file is compressed, and was unpacked.");
    return buffer_ok(&out->bytes, err);
}

/* macOS adds files of its own to each zip. */
static bool is_content(const struct member *member)
{
    return !member->is_folder && !slice_starts_with(member->name, SLICE("__MACOSX/")) &&
           !slice_ends_with(member->name, SLICE(".DS_Store"));
}

static bool choose_member(const struct zip *zip, const char *wanted, struct unpacked *out,
                          const struct zip_entry **chosen, struct error *err)
{
    size_t count = 0;

    for (const struct zip_entry *entry = zip->entries; entry < zip->entries + zip->count; entry++) {
        if (!is_content(&entry->member))
            continue;
        count++;
        *chosen = entry;
        choices_add(&out->choices, "sheet", NULL, json_visible(entry->member.name, MEMBER_MAX_NAME),
                    "%.*s", SLICE_ARGS(entry->member.name));
    }
    if ((out->is_named = wanted && zip_find(zip, slice_text(wanted))))
        *chosen = zip_find(zip, slice_text(wanted));
    else if (count != 1)
        return refuse(err,
                      "it holds %zu files. Set `sheet` on the input to the name of one, or "
                      "unpack it and give the input each file",
                      count);
    json_release(&out->choices);
    snprintf(out->notice, sizeof out->notice, "Read \"%.*s\" from the zip%s.",
             SLICE_ARGS(utf8_head((*chosen)->member.name, BOOK_MAX_NAME)),
             count > 1 ? ", and left out its other files" : "");
    return true;
}

static bool unzip(struct slice file, const char *wanted, const struct limits *limits,
                  struct unpacked *out, struct error *err)
{
    struct allowance allowance = allowance_new(limits);
    AUTO_ZIP struct zip zip = {0};
    const struct zip_entry *chosen = NULL;

    if (!zip_open(file, &allowance, &zip, err))
        return false;
    if (zip_find(&zip, SLICE("_rels/.rels")) || zip_find(&zip, SLICE("mimetype")))
        return true;
    return choose_member(&zip, wanted, out, &chosen, err) &&
           check_size(chosen->member.size, limits, err) && zip_read(chosen, &out->bytes, err);
}

bool unpack(struct slice file, const char *wanted, const struct limits *limits,
            struct unpacked *out, struct error *err)
{
    out->bytes = buffer_new(limits->input_bytes);
    return (stream_is_compressed(file) ? decompress(file, limits, out, err)
                                       : unzip(file, wanted, limits, out, err)) ||
           fail_within(err, "the packed file cannot be read");
}
