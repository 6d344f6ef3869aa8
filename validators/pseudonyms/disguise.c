#include "validators/pseudonyms/disguise.h"

#include "common/base/decimal.h"
#include "common/crypto/hmac.h"
#include "common/policy/clean_csv.h"
#include "common/policy/policy.h"

/* Only letters follow, so that no detector or spreadsheet takes one for a number. Sixteen of them
 * hold 75 bits. */
#define PREFIX "id_"
enum { LETTERS = 16, ALPHABET = 26, PREFIX_BYTES = sizeof PREFIX - 1 };

struct pseudonym {
    uint8_t text[PREFIX_BYTES + LETTERS];
};

struct disguise {
    const struct schema *schema;
    struct slice key;
    struct cell *row;
    struct pseudonym *pseudonyms; /* one for each column */
    struct writer rows, csv;
    bool has_csv;
};

/* OpenSSL reads its configuration and loads its algorithms when it is first used. */
bool disguise_prepare(void **state, struct error *err)
{
    struct digest ignored;

    (void)state;
    return hmac_sha256(SLICE("key"), SLICE("message"), &ignored, err);
}

static bool disguise_cell(const struct disguise *disguise, size_t column, struct error *err)
{
    struct cell *cell = &disguise->row[column];
    struct decimal_text number =
        decimal_format(cell->integer, disguise->schema->fields[column].scale);
    uint8_t *text = disguise->pseudonyms[column].text;
    struct digest digest;

    if (!hmac_sha256(disguise->key, cell->kind == CELL_TEXT ? cell->text : slice_text(number.text),
                     &digest, err))
        return false;
    memcpy(text, PREFIX, PREFIX_BYTES);
    for (size_t i = 0; i < LETTERS; i++)
        text[PREFIX_BYTES + i] =
            (uint8_t)('a' + (digest.bytes[2 * i] << 8 | digest.bytes[2 * i + 1]) % ALPHABET);
    *cell = (struct cell){.kind = CELL_TEXT, .text = slice_of(text, sizeof(struct pseudonym))};
    return true;
}

static bool disguise_rows(struct disguise *disguise, struct rows *from, struct slice kinds,
                          struct error *err)
{
    const struct schema *schema = disguise->schema;
    struct rows_writer to = rows_begin(&disguise->rows, kinds);
    uint64_t line;

    if (disguise->has_csv)
        clean_add_header(&disguise->csv, schema);
    while (rows_next(from, &line, disguise->row)) {
        for (size_t i = 0; i < schema->field_count; i++)
            if (schema->fields[i].is_pseudonymous && disguise->row[i].kind != CELL_MISSING &&
                !disguise_cell(disguise, i, err))
                return false;
        rows_add(&to, line, disguise->row);
        if (disguise->has_csv)
            clean_add_row(&disguise->csv, schema, disguise->row);
    }
    rows_end(&to);
    return rows_finished(from, err) && writer_flush(&disguise->rows, err) &&
           (!disguise->has_csv || writer_flush(&disguise->csv, err));
}

bool disguise_input(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct disguise disguise = {.key = slice_text(json_get_text(request->args, "key")),
                                .has_csv = request_has_file(request, "csv")};
    struct slice bytes;
    struct rows rows;
    int out, csv = -1;

    (void)state;
    if (!policy_from_json(request->policy, &policy, err) ||
        !request_map(request, "rows", &bytes, err) || !request_file(request, "out", &out, err) ||
        (disguise.has_csv && !request_file(request, "csv", &csv, err)))
        return false;
    const struct input *input = policy_input(&policy, json_get_text(request->args, "input"));

    if (!input || !input->disguised || !disguise.key.len)
        return fail(err, "it was asked for pseudonyms of no such input, or with no key");
    disguise.schema = &input->schema;
    disguise.row = arena_alloc(&policy.arena, input->schema.field_count, sizeof *disguise.row);
    disguise.pseudonyms =
        arena_alloc(&policy.arena, input->schema.field_count, sizeof *disguise.pseudonyms);
    if (!disguise.row || !disguise.pseudonyms)
        return fail_memory(err);
    writer_init(&disguise.rows, out);
    writer_init(&disguise.csv, csv);
    reply_check(reply, CHECK_INPUT, "pseudonyms 1");
    return rows_open(bytes, input->schema.kinds, &rows, err) &&
           disguise_rows(&disguise, &rows, input->disguised->kinds, err);
}
