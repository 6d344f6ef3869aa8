#include "validators/table/findings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/scan.h"
#include "common/base/utf8.h"
#include "validators/table/csv.h"

/* No card number or IBAN has fewer digits, and no well-known credential fewer characters. */
enum { SECRET_DIGITS = 12, SECRET_BYTES = 20, WORDS_BYTES = 48, SHOWN_BYTES = 6 };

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
                              .count = count};
    char message[REPLY_MAX_TEXT];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    reply_finding(findings->reply, &finding, "%s", message);
}

#define USE_A_WRITER "Write the file with the csv module or pandas."
#define WRITE_UTF8 "Write the file with encoding=\"utf-8\"."

static const struct {
    const char *problem, *export_fix, *output_fix;
} flaws[] = {
    [FLAW_ENCODING] = {"has bytes that are not text in the file's encoding",
                       "Save the export as UTF-8, or set `encoding` on the input.", WRITE_UTF8},
    [FLAW_NUL] = {"has a NUL byte, so this is not a text file",
                  "Export it as CSV or XLSX, or set `encoding` on the input.", WRITE_UTF8},
    [FLAW_OPEN_QUOTE] = {"opens a quote that is never closed",
                         "Close or remove it, or export the file again.", USE_A_WRITER},
    [FLAW_STRAY_QUOTE] = {"has a quote in the middle of a cell", "", USE_A_WRITER},
};

void findings_add_flaw(const struct findings *findings, struct flaw flaw,
                       const struct limits *limits)
{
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
        findings_add(findings, flaw.line, NULL, 1, "line %" PRIu64 " %s. %s", flaw.line,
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
