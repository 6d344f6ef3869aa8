#include "validators/rules/rule_check.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/decimal.h"
#include "common/base/utf8.h"
#include "validators/lib/keys/key.h"

enum { QUOTED_BYTES = 60, QUOTED_CELLS = 8, MASK_ENDS = 4 };

struct phrase phrase_of(const char *format, ...)
{
    struct phrase out;
    va_list args;

    va_start(args, format);
    vsnprintf(out.text, sizeof out.text, format, args);
    va_end(args);
    return out;
}

/* This worker has no detectors, so it goes by shape: a card number or an IBAN has many digits, and
 * a credential one long word. */
static bool could_be_secret(struct slice text)
{
    enum { SECRET_DIGITS = 12, SECRET_WORD = 20 };
    size_t digits = 0, word = 0;

    for (size_t i = 0; i < text.len && digits < SECRET_DIGITS && word < SECRET_WORD; i++) {
        digits += isdigit(text.ptr[i]) != 0;
        word = isalnum(text.ptr[i]) ? word + 1 : 0;
    }
    return digits == SECRET_DIGITS || word == SECRET_WORD;
}

static struct phrase abridge(struct slice text)
{
    AUTO_BUFFER struct buffer visible = buffer_new(sizeof(struct phrase));
    bool is_masked = could_be_secret(text);
    struct slice head = utf8_head(text, is_masked ? MASK_ENDS : QUOTED_BYTES);

    utf8_add_visible(&visible, head);
    if (head.len < text.len)
        buffer_add_text(&visible, "...");
    if (is_masked && utf8_valid(slice_skip(text, text.len - MASK_ENDS)))
        utf8_add_visible(&visible, slice_skip(text, text.len - MASK_ENDS));
    return phrase_of("%s", buffer_text(&visible));
}

struct phrase quote_cell(const struct rule_check *check, const struct field *field,
                         const struct cell *cell)
{
    if (cell->kind == CELL_MISSING)
        return phrase_of("(empty)");
    if (check->evidence->is_discreet)
        return phrase_of("(withheld)");
    if (cell->kind == CELL_TEXT)
        return phrase_of("\"%s\"", abridge(cell->text).text);
    if (field->type == FIELD_BOOLEAN)
        return phrase_of("%s", cell->integer ? "true" : "false");
    return abridge(slice_text(decimal_format(cell->integer, field->scale).text));
}

struct phrase quote_key(const struct rule_check *check, struct keyed_table source, struct slice key)
{
    struct phrase out = {""};

    for (size_t i = 0; i < source.key.count && i < QUOTED_CELLS && !check->evidence->is_discreet;
         i++) {
        const struct field *field = &source.table->schema->fields[source.key.at[i]];
        struct cell cell = key_take(&key, i + 1 == source.key.count);

        out = phrase_of("%s%s%s %s", out.text, i ? ", " : "", field->name,
                        quote_cell(check, field, &cell).text);
    }
    return out;
}

bool fault_count(struct fault *fault, struct slice file, uint64_t line)
{
    if (fault->count++)
        return false;
    fault->first = (struct position){file, line};
    return true;
}

void fault_count_key(struct fault *fault, const struct rule_check *check, struct keyed_table source,
                     const struct row *row)
{
    if (fault_count(fault, row->file, row->line))
        fault->example = quote_key(check, source, row->key.bytes);
}

static struct phrase first_case(const struct fault *fault)
{
    const char *example = fault->example.text, *colon = example[0] ? ": " : "";
    bool is_one = fault->count == 1;

    if (fault->first.line)
        return phrase_of(", %sat row %" PRIu64 "%s%s", is_one ? "" : "first ", fault->first.line,
                         colon, example);
    return phrase_of("%s%s", is_one || !example[0] ? colon : ", first: ", example);
}

void fault_report(const struct rule_check *check, const struct fault *fault, struct wording wording)
{
    struct finding finding = {.rule = check->name,
                              .action = check->action,
                              .file = fault->first.file,
                              .row = fault->first.line,
                              .column = wording.column,
                              .count = fault->count};

    if (fault->count)
        reply_finding(check->reply, &finding, "%" PRIu64 " row%s %s%s.%s%s", fault->count,
                      fault->count == 1 ? "" : "s", wording.what, first_case(fault).text,
                      wording.advice ? " " : "", wording.advice ? wording.advice : "");
}

void rule_check_abandon(const struct rule_check *check, struct slice file, uint64_t line,
                        const char *reason)
{
    struct finding finding = {
        .rule = check->name, .action = ACTION_REJECT, .file = file, .row = line};

    reply_finding(check->reply, &finding, "this rule cannot be checked: %s.", reason);
}
