#include "validators/table/label.h"

#include <wctype.h>

#include "common/base/scan.h"
#include "common/base/utf8.h"

enum { LONGEST_LABEL = 100, LONGEST_CHARACTER = 4, SHORTEST_STEM = 5 };

/* In lower case. The longer ones also count at either end of a compound word. */
static const char *const totals[] = {
    "total",  "totals", "grand total",   "sub total", "subtotal", "sum",
    "summe",  "gesamt", "gesamtsumme",   "ergebnis",  "totaal",   "totale",
    "totalt", "totaux", "total général", "summa",     "suma",     "razem",
    "celkem", "итого",  "всего",         "合計",      "小計",     "合计",
    "总计",   "小计",   "합계",          "balance",   "saldo",    "solde",
};

static const char *const balances[] = {
    "opening balance", "closing balance",  "beginning balance", "starting balance",
    "ending balance",  "previous balance", "brought forward",   "carried forward",
    "balance b f",     "balance c f",      "anfangssaldo",      "endsaldo",
    "schlusssaldo",    "kontostand",       "beginsaldo",        "eindsaldo",
    "saldo inicial",   "saldo anterior",   "saldo final",       "solde initial",
    "solde final",     "ancien solde",     "nouveau solde",
};

/* Words in lower case, with one space between them. */
static struct slice fold(struct slice text, struct buffer *out)
{
    while (text.len && out->len + LONGEST_CHARACTER < out->max) {
        uint32_t code = text.ptr[0];

        if (code <= INT8_MAX)
            text = slice_skip(text, 1);
        else if (!utf8_take(&text, &code))
            break;
        if (code > INT8_MAX && iswalnum(code))
            utf8_add(out, towlower(code));
        else if (code <= INT8_MAX && (is_letter((uint8_t)code) || is_digit((uint8_t)code)))
            out->ptr[out->len++] = (uint8_t)code | 0x20;
        else if (out->len && out->ptr[out->len - 1] != ' ')
            out->ptr[out->len++] = ' ';
    }
    return slice_trim(buffer_slice(out));
}

static size_t hash_start(const void *start)
{
    const uint8_t *bytes = start;

    return ((bytes[0] * 65536U + bytes[1] * 256U + bytes[2]) * 2654435761U >> 16) %
           sizeof(struct label_filter);
}

void label_filter_fill(struct label_filter *filter)
{
    for (size_t i = 0; i < COUNT(totals); i++)
        filter->has[hash_start(totals[i])] = true;
    for (size_t i = 0; i < COUNT(balances); i++)
        filter->has[hash_start(balances[i])] = true;
}

static bool passes(const struct label_filter *filter, struct slice words)
{
    for (size_t at = 0; at + 2 < words.len; at++)
        if (filter->has[hash_start(words.ptr + at)])
            return true;
    return false;
}

static bool has_word(struct slice text, struct slice word)
{
    size_t at = slice_find(text, word), end = at + word.len;

    if (at == SLICE_NOWHERE)
        return false;
    bool starts = at == 0 || text.ptr[at - 1] == ' ',
         ends = end == text.len || text.ptr[end] == ' ';

    return word.len >= SHORTEST_STEM ? starts || ends : starts && ends;
}

enum label label_read(const struct label_filter *filter, struct slice text)
{
    uint8_t room[LONGEST_LABEL];
    /* Its room is its cap, so it never allocates. */
    struct buffer folded = {.ptr = room, .cap = sizeof room, .max = sizeof room};
    enum label label = LABEL_NONE;
    struct slice words = fold(text, &folded);

    if (!passes(filter, words))
        return LABEL_NONE;
    for (size_t i = 0; i < COUNT(balances); i++)
        if (has_word(words, slice_text(balances[i])))
            return LABEL_BALANCE;
    for (size_t i = 0; i < COUNT(totals) && label != LABEL_TOTAL; i++)
        if (has_word(words, slice_text(totals[i])))
            label = slice_is(words, totals[i]) ? LABEL_TOTAL : LABEL_MENTION;
    return label;
}
