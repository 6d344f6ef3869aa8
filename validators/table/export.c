#include "validators/table/export.h"

#include "common/base/io.h"
#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/lib/archive/stream.h"
#include "validators/table/compound.h"
#include "validators/table/csv.h"

enum { HEAD_BYTES = 512, TAR_MARK_AT = 257, FRAME_LINES = 100, DOS_END_OF_FILE = 0x1A };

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

/* By their first bytes. One with no format is refused. */
static const struct {
    struct slice mark;
    const struct book_format *format;
    const char *what;
} binary_formats[] = {
    {SIGNATURE("PK\3\4"), .format = &xlsx_format},
    {SIGNATURE(COMPOUND_MARK), .format = &xls_format},
    {SIGNATURE("%PDF-"), .what = "a PDF"},
    {SIGNATURE("PAR1\x15"), .what = "a Parquet file"},
    {SIGNATURE("ARROW1\0"), .what = "an Arrow file"},
    {SIGNATURE("SQLite format 3"), .what = "an SQLite database"},
    {SIGNATURE("\x09\x00\x04\x00"), .what = "an Excel 2 sheet"},
    {SIGNATURE("\x09\x02\x06\x00"), .what = "an Excel 3 sheet"},
    {SIGNATURE("\x09\x04\x06\x00"), .what = "an Excel 4 sheet"},
    {SIGNATURE("7z\xBC\xAF"), .what = "packed with 7-Zip"},
    {SIGNATURE("Rar!\x1A"), .what = "packed with RAR"},
    {SIGNATURE("MIME-Version:"), .what = "a web archive"},
    {SIGNATURE("OFXHEADER:"), .what = "an OFX statement"},
};

#define SAVE_AS "Export the table as CSV or .xlsx."

bool export_settings_read(const struct input *input, struct export_settings *out, struct error *err)
{
    const char *delimiter = input->delimiter;

    AUTO(text_close) struct text probe = {0};

    *out = (struct export_settings){.input = input};
    if (input->encoding && !text_set_encoding(&probe, input->encoding))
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
    const char *name =
        export->settings.input->encoding ? export->settings.input->encoding : "UTF-8";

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
    if (!text_read_at(&export->text, &last, 1, export->text.end - 1, err))
        return false;
    export->text.end -= last == DOS_END_OF_FILE;
    return true;
}

/* Excel's way to name the delimiter: a first line of sep=; */
static void choose_delimiters(struct export *export, struct slice line)
{
    uint8_t delimiter = export->settings.delimiter;
    struct slice word;

    slice_strip_prefix(&line, SLICE("\""));
    export->has_sep_line = slice_take(&line, 4, &word) && slice_equal_nocase(word, SLICE("sep=")) &&
                           line.len && line.ptr[0] < 0x80 && !strchr("\"\r\n", line.ptr[0]);
    if (export->has_sep_line && !delimiter)
        delimiter = line.ptr[0];
    memcpy(export->delimiters, ",;\t|", sizeof export->delimiters);
    if (delimiter)
        export->delimiters[0] = delimiter;
    export->view_count = delimiter ? 1 : COUNT(export->delimiters);
}

static bool is_wanted(const struct export *export, const struct sheet *sheet)
{
    for (const char *const *name = export->sheet_names; name && *name; name++)
        if (slice_equal_nocase(slice_text(*name), slice_text(sheet->name)))
            return true;
    return !sheet->is_hidden && (!export->sheet_names || names_find(export->sheet_names, "*") >= 0);
}

static bool require_sheet(struct export *export, const char *wanted, struct error *err)
{
    AUTO_BUFFER struct buffer names = buffer_new(sizeof err->text / 2);

    for (size_t view = 0; view < export->view_count; view++)
        if (strcmp(wanted, "*") == 0 ||
            slice_equal_nocase(slice_text(wanted), slice_text(export->views[view]->name)))
            return true;
    for (size_t i = 0; i < export->book.sheet_count; i++) {
        const char *name = export->book.sheets[i].name;

        buffer_printf(&names, "%s\"%s\"", i ? ", " : "", name);
        choices_add(&export->choices, "sheet", NULL, json_string(name), "%s", name);
    }
    return refuse(err, "%s has no sheet \"%s\". Set `sheet` on the input to one of %s.",
                  export->book.format->what, wanted, buffer_text(&names));
}

static bool open_book(struct export *export, const struct book_format *format, struct slice bytes,
                      struct error *err)
{
    struct book *book = &export->book;

    *book = (struct book){format, export->limits, .damaged = export->text.damaged};
    if (!format->open(book, bytes, err))
        return fail_within(err, "%s cannot be read", format->what);
    if (!book->sheet_count)
        return refuse(err, "%s has no table. " SAVE_AS, format->what);
    if (!(export->views = arena_alloc(&book->arena, book->sheet_count, sizeof(struct sheet *))))
        return fail_memory(err);
    for (size_t i = 0; i < book->sheet_count; i++)
        if (is_wanted(export, &book->sheets[i]))
            export->views[export->view_count++] = &book->sheets[i];
    for (const char *const *name = export->sheet_names; name && *name; name++)
        if (!require_sheet(export, *name, err))
            return false;
    return export->view_count || refuse(err, "%s has no visible sheet. " SAVE_AS, format->what);
}

static bool mentions(struct slice text, const char *word)
{
    for (; text.len; text = slice_skip(text, 1))
        if (slice_equal_nocase(slice_head(text, strlen(word)), slice_text(word)))
            return true;
    return false;
}

/* A header can start with a bracket too: [id],[amount] or <DATE>,<CLOSE>. */
static const struct book_format *text_format(struct slice head)
{
    head = slice_trim(head);
    struct slice second = slice_trim(slice_skip(head, 1)), tag;

    if (second.len && ((head.ptr[0] == '{' && strchr("\"}", second.ptr[0])) ||
                       (head.ptr[0] == '[' && strchr("{[]\"", second.ptr[0]))))
        return &json_format;
    if (!scan_byte(&head, '<'))
        return NULL;
    slice_split(&head, '>', &tag);
    return head.len && strchr(",;\t|", head.ptr[0]) && !mentions(head, "<table") ? NULL
                                                                                 : &html_format;
}

struct frame_search {
    bool has_rule, is_open;
};

static bool look_for_frame(void *context, const struct record *record)
{
    struct frame_search *search = context;

    if (record_is_rule(record))
        search->has_rule = true;
    else if (record->count > 1 && search->has_rule)
        search->is_open |= cell_trim(record->cells[0]).len > 0;
    return record->line < FRAME_LINES && !search->is_open;
}

/* People count the columns of a ruled list from its first bar, and not from the margin before. */
static bool find_frame(struct export *export, struct slice start, struct error *err)
{
    struct csv_dialect dialect = {.delimiter = '|', .forgiving = true};
    struct frame_search search = {0};
    struct flaw flaw;

    if ((mentions(start, "|") || mentions(start, "---")) &&
        !csv_read(export->text, dialect, export->limits, look_for_frame, &search, &flaw, err))
        return false;
    export->is_framed = search.has_rule && !search.is_open;
    return true;
}

static bool open_text(struct export *export, struct slice head, struct error *err)
{
    uint8_t block[TEXT_BLOCK_BYTES];
    struct slice start = slice_of(block, 0), whole;
    enum flaw_kind flaw;

    if (!choose_encoding(export, head, err) || !drop_dos_ending(export, err))
        return false;
    struct text text = export->text;

    text.end = text.end < HEAD_BYTES ? text.end : HEAD_BYTES;
    if (!text_next(&text, block, &start.len, &flaw, err))
        return false;
    const struct book_format *format = flaw == FLAW_NUL ? NULL : text_format(start);

    if (!format) {
        choose_delimiters(export, start);
        return find_frame(export, start, err);
    }
    export->decoded = buffer_new(export->limits->worker_file_bytes);
    if (!text_read_all(&export->text, &export->decoded, &flaw, err))
        return false;
    if (export->decoded.failed)
        return book_refuse_size(err);
    if (flaw)
        return refuse(err, "%s has bytes that are not text. Set `encoding` on the input.",
                      format->what);
    whole = buffer_slice(&export->decoded);
    if (format == &html_format && mentions(slice_head(whole, 4 * KIB), "<Workbook"))
        format = &spreadsheet_xml_format;
    else if (format == &html_format && !mentions(whole, "<table"))
        return refuse(err, "the file is XML, or a web page with no table. " SAVE_AS);
    return open_book(export, format, whole, err);
}

/* From here on, the text is the file within. */
static bool open_packing(struct export *export, struct error *err)
{
    const char *const *names = export->sheet_names;
    struct unpacked *unpacked = &export->unpacked;

    if (!unpack(export->mapping, names && !names[1] ? names[0] : NULL, export->limits, unpacked,
                err)) {
        export->choices = json_incref(unpacked->choices);
        return false;
    }
    if (unpacked->is_named)
        export->sheet_names = NULL;
    if (unpacked->notice[0])
        export->text =
            (struct text){.memory = buffer_slice(&unpacked->bytes).ptr, .end = unpacked->bytes.len};
    return true;
}

static bool read_head(const struct export *export, uint8_t *room, struct slice *head,
                      struct error *err)
{
    *head = slice_head(slice_of(room, HEAD_BYTES), export->text.end);
    return head->len ? text_read_at(&export->text, room, head->len, 0, err)
                     : refuse(err, "the file is empty. An export needs at least its header.");
}

bool export_open(int fd, struct export *out, struct error *err)
{
    static const struct input no_settings;
    uint8_t room[HEAD_BYTES];
    struct slice head;

    if (!out->settings.input)
        out->settings.input = &no_settings;
    const char *const *names = out->settings.input->sheets;

    out->sheet_names = names && names[0] ? names : NULL;
    out->text.fd = fd;
    if (!io_size(fd, &out->text.end, err) || !read_head(out, room, &head, err))
        return false;
    if (unpack_is_needed(head) && !(io_map(fd, &out->mapping, err) && open_packing(out, err) &&
                                    read_head(out, room, &head, err)))
        return false;
    if (stream_is_compressed(head) ||
        slice_starts_with(slice_skip(head, TAR_MARK_AT), SLICE("ustar")))
        return refuse(err,
                      "the file is a tar, or is packed twice. Unpack it, and upload the table.");
    for (size_t i = 0; i < COUNT(binary_formats); i++) {
        if (!slice_starts_with(head, binary_formats[i].mark))
            continue;
        if (!binary_formats[i].format)
            return refuse(err, "the file is %s, which Lazaret does not read. " SAVE_AS,
                          binary_formats[i].what);
        if (!out->mapping.ptr && !io_map(fd, &out->mapping, err))
            return false;
        return open_book(out, binary_formats[i].format,
                         out->text.memory ? buffer_slice(&out->unpacked.bytes) : out->mapping, err);
    }
    return open_text(out, head, err);
}

void export_free(struct export *export)
{
    book_free(&export->book);
    buffer_free(&export->decoded);
    text_close(&export->text);
    unpacked_free(&export->unpacked);
    io_unmap(&export->mapping);
    json_release(&export->choices);
}

bool export_read(struct export *export, size_t view, record_fn *each, void *context,
                 struct flaw *flaw, struct error *err)
{
    struct book *book = &export->book;

    if (book->format)
        return book->format->read(book, export->views[view]->data, each, context, flaw, err);
    struct csv_dialect dialect = {.delimiter = export->delimiters[view], .forgiving = true};

    dialect.has_margin = export->is_framed && dialect.delimiter == '|';
    return csv_read(export->text, dialect, export->limits, each, context, flaw, err);
}

const char *export_sheet(const struct export *export, size_t view)
{
    return export->book.format ? export->views[view]->name : NULL;
}

static void explain_sheets(const struct export *export, size_t view,
                           const struct findings *findings)
{
    const struct book *book = &export->book;
    const char *note = book->format->note;
    AUTO_BUFFER struct buffer others = buffer_new(REPLY_MAX_TEXT / 2);

    reply_notice(findings->reply, findings->file, "Read \"%s\" of %s.%s%s",
                 export_sheet(export, view), book->format->what, note ? " " : "", note ? note : "");
    for (const struct sheet *sheet = book->sheets; sheet < book->sheets + book->sheet_count;
         sheet++)
        if (sheet != export->views[view] && !(export->sheet_names && is_wanted(export, sheet)))
            buffer_printf(&others, "%s\"%s\"%s", others.len ? ", " : "", sheet->name,
                          sheet->is_hidden ? " (hidden)" : "");
    if (others.len && !(export->sheet_names && view))
        reply_notice(findings->reply, findings->file, "Left out the other sheets: %s%s.",
                     buffer_text(&others), others.failed ? " and more" : "");
    if (book->hidden_rows.count)
        reply_notice(findings->reply, findings->file, "Read although hidden or filtered out: %s.",
                     tally_cases(&book->hidden_rows).text);
}

void export_explain(const struct export *export, size_t view, const struct findings *findings)
{
    if (export->unpacked.notice[0])
        reply_notice(findings->reply, findings->file, "%s", export->unpacked.notice);
    if (export->marked_encoding && export->text.decoder)
        reply_notice(findings->reply, findings->file, "Read as %s, going by its byte order mark.",
                     export->marked_encoding);
    if (export->book.format) {
        explain_sheets(export, view, findings);
        return;
    }
    char delimiter[] = {'"', (char)export->delimiters[view], '"', '\0'};

    if (!export->settings.delimiter && (delimiter[1] != ',' || export->has_sep_line))
        reply_notice(findings->reply, findings->file, "The delimiter is %s, going by the %s.",
                     delimiter[1] == '\t' ? "a tab" : delimiter,
                     export->has_sep_line ? "sep= line" : "first rows");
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
