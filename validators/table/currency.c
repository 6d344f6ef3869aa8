#include "validators/table/currency.h"

#include "common/base/utf8.h"

enum { CODE_BYTES = 3, MAX_CODES_IN_ROW = 4, MAX_SIGNS = 1000 };

/* Every code of ISO 4217, in order. The build takes them from the iso-codes package. */
static const char codes[][CODE_BYTES + 1] = {CURRENCY_CODES};

/* Where one begins or ends another, the longer comes first. */
static const char *const signs[] = {
    "US$", "CA$", "AU$", "NZ$", "HK$", "MX$", "NT$", "R$",  "A$",   "C$",  "S$", "$",
    "£",   "¥",   "￥",  "฿",   "円",  "元",  "원",  "zł",  "Kč",   "kr.", "kr", "SFr.",
    "Fr.", "Ft",  "Rs.", "Rs",  "Rp",  "RM",  "TL",  "lei", "руб.", "лв.",
};

static int compare_codes(const void *a, const void *b)
{
    return memcmp(a, b, CODE_BYTES);
}

bool currency_is_code(struct slice text)
{
    return text.len == CODE_BYTES &&
           bsearch(text.ptr, codes, COUNT(codes), sizeof *codes, compare_codes);
}

/* Unicode's block of currency symbols, each of which is three bytes long too. */
static bool is_symbol(struct slice text)
{
    uint32_t code;

    return utf8_take(&text, &code) && code >= 0x20A0 && code <= 0x20CF;
}

static struct slice edge(struct slice text, bool at_end, size_t len)
{
    return at_end && len < text.len ? slice_skip(text, text.len - len) : slice_head(text, len);
}

bool currency_strip(struct slice *text, bool at_end, struct currency *out)
{
    struct slice found = edge(*text, at_end, CODE_BYTES);
    bool is_known = currency_is_code(found) || is_symbol(found);

    for (size_t i = 0; i < COUNT(signs) && !is_known; i++)
        is_known = slice_is(found = edge(*text, at_end, strlen(signs[i])), signs[i]);
    if (is_known)
        *text = edge(*text, !at_end, text->len - found.len);
    return is_known && slice_to_text(found, out->text, sizeof out->text);
}

void currencies_free(struct currencies *currencies)
{
    json_release(&currencies->signs);
}

/* A code must be repeated in another field. A sign must always go with the same codes. */
static bool is_said(struct currencies *currencies, const char *currency, const struct cell *row,
                    size_t width)
{
    char said[MAX_CODES_IN_ROW * CODE_BYTES + 1] = "";
    size_t len = 0;

    for (size_t i = 0; i < width && len + CODE_BYTES < sizeof said; i++) {
        if (row[i].kind != CELL_TEXT || !currency_is_code(row[i].text))
            continue;
        if (slice_is(row[i].text, currency))
            return true;
        memcpy(said + len, row[i].text.ptr, CODE_BYTES);
        len += CODE_BYTES;
    }
    if (!len || currency_is_code(slice_text(currency)))
        return false;
    if (!currencies->signs)
        currencies->signs = json_object();
    if (!json_object_get(currencies->signs, said) &&
        json_object_size(currencies->signs) < MAX_SIGNS)
        json_object_set_new(currencies->signs, said, json_string(currency));
    return json_text_is(json_object_get(currencies->signs, said), currency);
}

void currencies_add(struct currencies *currencies, struct currency currency, const struct cell *row,
                    size_t width, uint64_t line, struct slice sample)
{
    if (!currencies->first.text[0])
        currencies->first = currency;
    if (strcmp(currencies->first.text, currency.text) != 0)
        tally_add(&currencies->others, line, sample);
    currencies->is_unsaid =
        currencies->is_unsaid || !is_said(currencies, currency.text, row, width);
}
