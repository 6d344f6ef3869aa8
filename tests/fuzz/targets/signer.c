/* What a compromised server may ask the signer to sign. The input is tried as a statement, as a
 * checkpoint, and as what follows the installation's name in one. */
#include "helpers/signer/messages.h"
#include "tests/fuzz/support/fuzz.h"

/* With no file to differ from, these keys stay. */
static struct key_files files = {.folder = "/dev/null/absent"};

static bool signs(const char *name, struct slice text)
{
    AUTO_JSON json_t *message = json_pack("{ss so*}", "message", name, "text",
                                          json_stringn((const char *)text.ptr, text.len));
    AUTO_BUFFER struct buffer signature = buffer_new(KIB);
    struct error err;

    return message_answer(&files, false, message, &signature, &err);
}

static size_t count_lines(struct slice text)
{
    size_t count = 0;

    for (struct slice line; slice_split(&text, '\n', &line);)
        count++;
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = slice_of(data, strnlen((const char *)data, size));
    AUTO_BUFFER struct buffer note = buffer_new(size + KIB);
    struct origin_prefix prefix;
    struct error err;

    for (; files.ring.count < 2; files.ring.count++)
        SUCCEEDS(key_generate(files.ring.count ? KEY_ED25519 : KEY_P256,
                              &files.ring.keys[files.ring.count], &err),
                 err);
    SUCCEEDS(keyring_origin_prefix(&files.ring, &prefix, &err), err);
    buffer_add_text(&note, prefix.text);
    buffer_add(&note, input);
    HOLDS(!signs("sign-checkpoint", input) || slice_starts_with(input, slice_text(prefix.text)));
    HOLDS(!signs("sign-receipt", buffer_slice(&note)));
    HOLDS(!signs("sign-checkpoint", buffer_slice(&note)) ||
          (count_lines(input) == 3 && slice_ends_with(input, SLICE("=\n"))));
    HOLDS(!signs("sign-receipt", input) || slice_starts_with(slice_trim(input), SLICE("{")));
    return 0;
}
