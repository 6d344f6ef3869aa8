#include "inspection/free_bits.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_CLAIM (UINT64_C(1) << 48)

/* In the files of one output. */
struct extent {
    uint64_t bytes, name_bytes;
};

static uint64_t count_bits(const struct output *output, struct extent extent,
                           const json_t *measured)
{
    const json_t *claim = json_object_get(measured, output->pattern);
    unsigned choices = output->freedom.choices;
    uint64_t bits = 8 * extent.bytes;

    /* A table that is computed from the job's has no file, so its measure is all that there is. */
    if (!output->original && json_is_integer(claim) &&
        (uint64_t)json_integer_value(claim) < (output_is_computed(output) ? MAX_CLAIM : bits))
        bits = (uint64_t)json_integer_value(claim);
    if (choices & CHOICE_NAMES)
        bits += 8 * extent.name_bytes;
    /* Writing less, or nothing, is a choice too. */
    return bits + 1;
}

static struct quantity amount_of(uint64_t bits)
{
    struct quantity words;

    if (bits >= 64)
        return units_round_bytes((bits + 7) / 8);
    snprintf(words.text, sizeof words.text, "%" PRIu64 " bit%s", bits, bits == 1 ? "" : "s");
    return words;
}

static json_t *describe(const struct output *output, uint64_t bits)
{
    AUTO_BUFFER struct buffer message = buffer_new(MIB);

    buffer_add_text(&message, "the job chose ");
    freedom_describe(output, &message);
    buffer_printf(&message, ". Up to %s could be hidden there, where no check would find it.",
                  amount_of(bits).text);
    return message.failed
               ? NULL
               : json_pack("{ss sb sI so}", "file", output->pattern, "is_pattern",
                           output_is_pattern(output), "bits", (json_int_t)bits, "message",
                           json_visible(buffer_slice(&message), REPLY_MAX_TEXT));
}

bool free_bits_count(const struct inspection_order *order, const json_t *measured,
                     struct verdict *verdict, struct error *err)
{
    const struct policy *policy = order->policy;
    struct extent extents[POLICY_MAX_OUTPUTS] = {0};
    json_t *places = json_array();

    if (!json_put(verdict->document, "freedom", places, err))
        return false;
    for (size_t i = 0; i < order->snapshot->file_count; i++) {
        const struct snapshot_file *file = &order->snapshot->files[i];
        const struct output *output = policy_output(policy, slice_text(file->name));

        if (output) {
            extents[output - policy->outputs].bytes += file->size;
            extents[output - policy->outputs].name_bytes += strlen(file->name) + 1;
        }
    }
    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];

        if (!output->freedom.choices)
            continue;
        uint64_t bits = count_bits(output, extents[i], measured);

        verdict->free_bits += bits;
        if (!json_push(places, describe(output, bits), err))
            return false;
    }
    return json_put(verdict->document, "free_bits", json_integer((json_int_t)verdict->free_bits),
                    err);
}
