#include "validators/content/office/formula.h"

#include "validators/content/words.h"

#define NAME_BYTES LETTERS DIGITS "._"

struct word_rule {
    const char *const *words;
    enum feature feature;
};

static const struct word_rule functions[] = {
    {NAMES("WEBSERVICE", "IMAGE", "RTD", "DDE", "STOCKHISTORY", "IMPORTDATA", "IMPORTXML",
           "IMPORTHTML", "IMPORTFEED", "IMPORTRANGE", "IMPORTTEXT", "IMPORTCSV", "TRANSLATE",
           "COPILOT"),
     FEATURE_EXTERNAL_REFERENCE},
    {NAMES("HYPERLINK"), FEATURE_HYPERLINK},
    {NAMES("CALL", "EXEC", "REGISTER", "EVALUATE", "PY"), FEATURE_MACRO},
    {0},
};

static const struct word_rule fields[] = {
    {NAMES("DDE", "DDEAUTO", "INCLUDE", "INCLUDETEXT", "INCLUDEPICTURE", "IMPORT", "LINK",
           "DATABASE", "RD"),
     FEATURE_EXTERNAL_REFERENCE},
    {NAMES("HYPERLINK"), FEATURE_HYPERLINK},
    {NAMES("MACROBUTTON"), FEATURE_MACRO},
    {NAMES("FORMTEXT", "FORMCHECKBOX", "FORMDROPDOWN", "FILLIN", "ASK"), FEATURE_FORM},
    {0},
};

static void apply(const struct subject *subject, const struct word_rule *rules, struct slice word,
                  const char *where, struct slice text)
{
    for (; rules->words; rules++)
        if (is_any(word, rules->words))
            subject_feature(subject, rules->feature, "%s: %.*s", where, EXCERPT(text));
}

bool formula_read(const struct subject *subject, const char *where, struct slice formula)
{
    struct slice rest = formula, skipped;
    bool calls = false;

    while (rest.len) {
        struct slice name = leading(rest, NAME_BYTES);
        uint8_t first = rest.ptr[0];

        rest = slice_skip(rest, name.len ? name.len : 1);
        if (first == '"' || first == '\'') {
            slice_split(&rest, first, &skipped);
        } else if (first == '|') {
            subject_feature(subject, FEATURE_EXTERNAL_REFERENCE, "%s: DDE, %.*s", where,
                            EXCERPT(formula));
            calls = true;
        } else if (name.len && starts_with(slice_skip(rest, leading(rest, SPACES).len), "(")) {
            /* Newer functions have a prefix, as in _xlfn.IMAGE. */
            apply(subject, functions, after_last(name, '.'), where, formula);
            calls = true;
        }
    }
    return calls;
}

void field_read(const struct subject *subject, const char *where, struct slice instruction)
{
    struct slice rest = slice_skip(instruction, leading(instruction, SPACES "\"").len);
    struct slice keyword = leading(rest, LETTERS);

    rest = slice_trim(slice_skip(rest, keyword.len));
    /* `\l "name"` with no address after it is a bookmark, as in a table of contents. */
    if (is_word(keyword, "HYPERLINK") && starts_with(rest, "\\l") &&
        slice_find(rest, SLICE(":")) == SLICE_NOWHERE && !contains(rest, "\\\\"))
        return;
    apply(subject, fields, keyword, where, slice_trim(instruction));
}
