#include "validators/table/label.h"

#include <wctype.h>

#include "common/base/utf8.h"

enum { LONGEST_LABEL = 80, SHORTEST_STEM = 5 };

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
static void fold(struct slice text, struct buffer *out)
{
    bool after_gap = false;
    uint32_t code;

    while (utf8_take(&text, &code)) {
        bool is_gap = !iswalnum(code);

        if (!is_gap && after_gap && out->len)
            buffer_add_byte(out, ' ');
        if (!is_gap)
            utf8_add(out, towlower(code));
        after_gap = is_gap;
    }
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

enum label label_read(struct slice text)
{
    uint8_t room[2 * LONGEST_LABEL];
    /* Its room is its cap, so it never allocates. */
    struct buffer folded = {.ptr = room, .cap = sizeof room, .max = sizeof room};
    enum label label = LABEL_NONE;

    fold(slice_head(text, LONGEST_LABEL), &folded);
    struct slice words = buffer_slice(&folded);

    for (size_t i = 0; i < COUNT(balances); i++)
        if (has_word(words, slice_text(balances[i])))
            return LABEL_BALANCE;
    for (size_t i = 0; i < COUNT(totals) && label != LABEL_TOTAL; i++)
        if (has_word(words, slice_text(totals[i])))
            label = slice_is(words, totals[i]) ? LABEL_TOTAL : LABEL_MENTION;
    return label;
}
