#include "validators/table/findings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/scan.h"
#include "common/base/utf8.h"
#include "validators/table/csv.h"

/* No card number or IBAN has fewer digits, and no well-known credential fewer characters. */
enum { SECRET_DIGITS = 12, SECRET_BYTES = 20, WORDS_BYTES = 48, SHOWN_BYTES = 6 };
enum { LABEL_BYTES = 200 };

static bool could_be_secret(struct slice text)
{
    size_t digits = 0, others = 0;

    for (size_t i = 0; i < text.len && i <= WORDS_BYTES; i++) {
        digits += is_digit(text.ptr[i]);
        others += (text.ptr[i] < 'a' || text.ptr[i] > 'z') && !strchr(" _", text.ptr[i]);
    }
    if (text.len < SECRET_BYTES)
        return digits >= SECRET_DIGITS;
    return text.len > WORDS_BYTES || others > 0;
}

struct quote quote(struct slice text)
{
    struct quote out;

    if (could_be_secret(text))
        snprintf(out.text, sizeof out.text, "\"%.*s…\" (%zu bytes)",
                 SLICE_ARGS(utf8_head(text, SHOWN_BYTES)), text.len);
    else
        snprintf(out.text, sizeof out.text, "\"%.*s\"", SLICE_ARGS(text.len ? text : SLICE("")));
    return out;
}

struct cases tally_cases(const struct tally *tally)
{
    struct cases out;

    if (tally->count == 1)
        snprintf(out.text, sizeof out.text, "line %" PRIu64, tally->line);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64 " rows, first on line %" PRIu64,
                 tally->count, tally->line);
    return out;
}

void findings_add(const struct findings *findings, uint64_t line, const char *column,
                  uint64_t count, const char *format, ...)
{
    struct finding finding = {.rule = findings->rule,
                              .file = findings->file,
                              .row = line,
                              .column = column,
                              .count = count,
                              .choices = findings->choices};
    char message[REPLY_MAX_TEXT];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    reply_finding(findings->reply, &finding, "%s", message);
}

void choices_add(json_t **choices, const char *key, const char *field, json_t *value,
                 const char *label, ...)
{
    char text[LABEL_BYTES];
    va_list args;

    va_start(args, label);
    vsnprintf(text, sizeof text, label, args);
    va_end(args);
    if (!*choices)
        *choices = json_array();
    AUTO_JSON json_t *choice =
        json_pack("{ss so? so so}", "key", key, "field",
                  field ? json_visible(slice_text(field), REPLY_MAX_TEXT) : NULL, "value", value,
                  "label", json_visible(slice_text(text), sizeof text));

    if (json_array_size(*choices) < REPLY_MAX_CHOICES)
        json_array_append(*choices, choice);
}

static json_t *common_encodings(void)
{
    static const char *const names[][2] = {
        {"Windows-1252", "Western European"},
        {"Windows-1250", "Central European"},
        {"Windows-1251", "Cyrillic"},
        {"Windows-1253", "Greek"},
        {"Windows-1254", "Turkish"},
        {"Windows-1255", "Hebrew"},
        {"Windows-1256", "Arabic"},
        {"Windows-1257", "Baltic"},
        {"CP932", "Japanese"},
        {"GB18030", "Simplified Chinese"},
        {"BIG5", "Traditional Chinese"},
        {"CP949", "Korean"},
        {"UTF-16LE", "Unicode with no byte order mark"},
    };
    json_t *choices = NULL;

    for (size_t i = 0; i < COUNT(names); i++)
        choices_add(&choices, "encoding", NULL, json_string(names[i][0]), "%s (%s)", names[i][1],
                    names[i][0]);
    return choices;
}

#define USE_A_WRITER "Write the file with the csv module or pandas."
#define WRITE_UTF8 "Write the file with encoding=\"utf-8\"."

static const struct {
    const char *problem, *export_fix, *output_fix;
} flaws[] = {
    [FLAW_ENCODING] = {"has bytes that are not text in the file's encoding",
                       "Save the export as UTF-8, or set `encoding` on the input, such as "
                       "Windows-1252 for Western Europe.",
                       WRITE_UTF8},
    [FLAW_NUL] = {"has a NUL byte, so this is not a text file",
                  "Export it as CSV or XLSX, or set `encoding` on the input.", WRITE_UTF8},
    [FLAW_OPEN_QUOTE] = {"opens a quote that is never closed",
                         "Close or remove it, or export the file again.", USE_A_WRITER},
    [FLAW_STRAY_QUOTE] = {"has a quote in the middle of a cell", "", USE_A_WRITER},
};

void findings_add_flaw(const struct findings *findings, struct flaw flaw,
                       const struct limits *limits)
{
    bool is_encoding = flaw.kind == FLAW_ENCODING || flaw.kind == FLAW_NUL;
    AUTO_JSON json_t *choices =
        is_encoding && findings_are_of_export(findings) ? common_encodings() : NULL;
    struct findings offering = findings_offering(findings, choices);

    if (flaw.kind == FLAW_LONG_CELL)
        findings_add(findings, flaw.line, NULL, 1,
                     "line %" PRIu64 " has a cell of more than %s (the limit cellBytes). Look for "
                     "a quote that is never closed.",
                     flaw.line, units_format(UNIT_BYTES, limits->cell_bytes).text);
    else if (flaw.kind == FLAW_WIDE_ROW)
        findings_add(findings, flaw.line, NULL, 1,
                     "line %" PRIu64 " has more than %" PRIu64 " columns (the limit tableColumns).",
                     flaw.line, limits->table_columns);
    else if (flaw.kind != FLAW_NONE)
        findings_add(&offering, flaw.line, NULL, 1, "line %" PRIu64 " %s. %s", flaw.line,
                     flaws[flaw.kind].problem,
                     findings_are_of_export(findings) ? flaws[flaw.kind].export_fix
                                                      : flaws[flaw.kind].output_fix);
}

void findings_finish(const struct findings *findings)
{
    char version[64];

    snprintf(version, sizeof version, "table %s, %s", LAZARET_VERSION, csv_library);
    reply_check(findings->reply, findings->rule, version);
}
