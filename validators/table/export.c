#include "validators/table/export.h"

#include "common/base/io.h"
#include "common/base/names.h"
#include "validators/lib/archive/member.h"
#include "validators/table/csv.h"
#include "validators/table/workbook.h"

enum { HEAD_BYTES = 512, DOS_END_OF_FILE = 0x1A };

#define SIGNATURE(literal)                                                                         \
    {                                                                                              \
        (const uint8_t *)(literal), sizeof(literal) - 1                                            \
    }

static const struct {
    struct slice mark;
    const char *encoding;
} byte_order_marks[] = {
    {SIGNATURE("\xEF\xBB\xBF"), "UTF-8"}, {SIGNATURE("\xFF\xFE\0\0"), "UTF-32LE"},
    {SIGNATURE("\xFF\xFE"), "UTF-16LE"},  {SIGNATURE("\0\0\xFE\xFF"), "UTF-32BE"},
    {SIGNATURE("\xFE\xFF"), "UTF-16BE"},
};

static const struct {
    struct slice mark;
    const char *what;
} other_formats[] = {
    {SIGNATURE("\xD0\xCF\x11\xE0"), "an old .xls workbook, or one with a password"},
    {SIGNATURE("%PDF-"), "a PDF"},
    {SIGNATURE("\x1F\x8B"), "compressed with gzip"},
    {SIGNATURE("PAR1\x15"), "a Parquet file"},
    {SIGNATURE("<?xml"), "XML"},
    {SIGNATURE("<html"), "a web page"},
    {SIGNATURE("<!DOCTYPE"), "a web page"},
};

bool export_settings_read(const struct input *input, struct export_settings *out, struct error *err)
{
    const char *delimiter = input->delimiter;

    AUTO(text_close) struct text trial = {0};

    *out = (struct export_settings){.encoding = input->encoding,
                                    .sheet = input->sheets ? input->sheets[0] : NULL};
    if (input->encoding && !text_set_encoding(&trial, input->encoding))
        return fail_as(err, ERROR_INVALID,
                       "the encoding \"%s\" is not one that `iconv --list` gives, such as "
                       "Windows-1252",
                       input->encoding);
    if (!delimiter)
        return true;
    if (names_find(NAMES("tab", "\\t"), delimiter) >= 0)
        delimiter = "\t";
    out->delimiter = (uint8_t)delimiter[0];
    return (strlen(delimiter) == 1 && !strpbrk(delimiter, "\"\r\n")) ||
           fail_as(err, ERROR_INVALID,
                   "the delimiter must be `tab` or one ASCII character, and not a quote");
}

/* A byte order mark outranks the policy: the file says what it is. */
static bool choose_encoding(struct export *export, struct slice head, struct error *err)
{
    const char *name = export->settings.encoding ? export->settings.encoding : "UTF-8";

    for (size_t i = 0; i < COUNT(byte_order_marks) && !export->marked_encoding; i++) {
        if (!slice_starts_with(head, byte_order_marks[i].mark))
            continue;
        name = export->marked_encoding = byte_order_marks[i].encoding;
        export->text.offset = byte_order_marks[i].mark.len;
    }
    return text_set_encoding(&export->text, name) || fail(err, "iconv cannot read %s", name);
}

static bool drop_dos_ending(struct export *export, struct error *err)
{
    uint8_t last;

    if (export->text.end == export->text.offset || !export->text.tolerant)
        return true;
    if (!io_read_at(export->text.fd, &last, 1, export->text.end - 1, err))
        return false;
    export->text.end -= last == DOS_END_OF_FILE;
    return true;
}

/* Excel's way to name the delimiter: a first line of sep=; */
static bool choose_delimiters(struct export *export, struct error *err)
{
    uint8_t block[TEXT_BLOCK_BYTES], delimiter = export->settings.delimiter;
    struct text text = export->text;
    struct slice line = slice_of(block, 0), word;
    enum flaw_kind flaw;

    text.end = text.end < HEAD_BYTES ? text.end : HEAD_BYTES;
    if (!text_next(&text, block, &line.len, &flaw, err))
        return false;
    slice_strip_prefix(&line, SLICE("\""));
    export->has_sep_line = slice_take(&line, 4, &word) && slice_equal_nocase(word, SLICE("sep=")) &&
                           line.len && line.ptr[0] < 0x80 && !strchr("\"\r\n", line.ptr[0]);
    if (export->has_sep_line && !delimiter)
        delimiter = line.ptr[0];
    memcpy(export->delimiters, ",;\t|", sizeof export->delimiters);
    if (delimiter)
        export->delimiters[0] = delimiter;
    export->view_count = delimiter ? 1 : COUNT(export->delimiters);
    return true;
}

bool export_open(int fd, struct export *out, struct error *err)
{
    uint8_t bytes[HEAD_BYTES];

    out->text.fd = fd;
    if (!io_size(fd, &out->text.end, err))
        return false;
    struct slice head = slice_head(slice_of(bytes, sizeof bytes), out->text.end);

    if (head.len == 0)
        return refuse(err, "the file is empty. An export needs at least its header.");
    if (!io_read_at(fd, bytes, head.len, 0, err))
        return false;
    if (slice_starts_with(head, SLICE("PK\3\4")))
        return io_map(fd, &out->mapping, err) &&
               workbook_open(out->mapping, out->settings.sheet, out->limits, &out->workbook,
                             &out->view_count, err);
    for (size_t i = 0; i < COUNT(other_formats); i++)
        if (slice_starts_with(head, other_formats[i].mark))
            return refuse(err, "the file is %s. Save it as CSV, or as .xlsx with no password.",
                          other_formats[i].what);
    return choose_encoding(out, head, err) && drop_dos_ending(out, err) &&
           choose_delimiters(out, err);
}

void export_free(struct export *export)
{
    workbook_free(&export->workbook);
    io_unmap(&export->mapping);
    text_close(&export->text);
}

bool export_read(struct export *export, size_t view, record_fn *each, void *context,
                 struct flaw *flaw, struct error *err)
{
    if (export->workbook)
        return workbook_read(export->workbook, view, each, context, flaw, err);
    struct csv_dialect dialect = {.delimiter = export->delimiters[view], .forgiving = true};

    return csv_read(export->text, dialect, export->limits, each, context, flaw, err);
}

const char *export_sheet(const struct export *export, size_t view)
{
    return export->workbook ? workbook_sheet(export->workbook, view) : NULL;
}

void export_explain(const struct export *export, size_t view, const struct findings *findings)
{
    if (export->workbook) {
        workbook_explain(export->workbook, view, findings);
        return;
    }
    char delimiter[] = {'"', (char)export->delimiters[view], '"', '\0'};

    if (export->marked_encoding && export->text.decoder)
        reply_notice(findings->reply, findings->file, "Read as %s, going by its byte order mark.",
                     export->marked_encoding);
    if (!export->settings.delimiter && (delimiter[1] != ',' || export->has_sep_line))
        reply_notice(findings->reply, findings->file, "The delimiter is %s, going by the %s.",
                     delimiter[1] == '\t' ? "a tab" : delimiter,
                     export->has_sep_line ? "sep= line" : "header");
}

bool export_conclude(bool done, const struct findings *findings, const struct error *err)
{
    if (!done && !error_is_refusal(err))
        return false;
    if (!done)
        findings_add(findings, 0, NULL, 1, "%s", err->text);
    findings_finish(findings);
    return true;
}
