/* Finding the parts of a workbook, and loading its shared strings. */

#include "common/base/utf8.h"
#include "validators/table/workbook_parts.h"

enum { MAX_SHEETS = 1000, MAX_STYLES = 1 << 20, MAX_SHEET_NAME = 128 };

/* The relationships of one part, and what is being looked for in the part itself. */
struct loader {
    struct workbook *workbook;
    const char *wanted;
    struct slice folder; /* of the part, with its last "/" */
    json_t *targets;     /* {id: the entry's index} */
    const struct zip_entry *document, *strings, *styles;
    struct buffer names; /* of every sheet, for a message */
};

bool workbook_parse(const struct workbook *workbook, const struct zip_entry *part,
                    const struct xml_handlers *handlers, void *context, struct error *err)
{
    AUTO_XML struct xml_reader *reader = NULL;

    return (xml_open(handlers, context, workbook->limits->nesting, &reader, err) &&
            zip_extract(part, xml_feed, reader, err) && xml_finish(reader, err)) ||
           fail_within(err, "the workbook cannot be read");
}

static const struct zip_entry *find_part(const struct loader *loader, const char *between,
                                         struct slice target, const char *ending)
{
    AUTO_BUFFER struct buffer path = buffer_new(MEMBER_MAX_NAME);

    if (!slice_strip_prefix(&target, SLICE("/")))
        buffer_add(&path, loader->folder);
    buffer_printf(&path, "%s%.*s%s", between, SLICE_ARGS(target), ending);
    return path.failed ? NULL : zip_find(&loader->workbook->zip, buffer_slice(&path));
}

static bool on_relationship(void *context, const struct xml_element *element, struct error *err)
{
    struct loader *loader = context;
    struct slice type = xml_attribute(element, "Type"), id = xml_attribute(element, "Id");
    struct slice target = xml_attribute(element, "Target");

    if (!element_is(element, "Relationship") || !target.len || !id.len)
        return true;
    const struct zip_entry *part = find_part(loader, "", target, "");

    if (slice_ends_with(type, SLICE("/officeDocument")))
        loader->document = part;
    else if (slice_ends_with(type, SLICE("/sharedStrings")))
        loader->strings = part;
    else if (slice_ends_with(type, SLICE("/styles")))
        loader->styles = part;
    if (!part || !slice_ends_with(type, SLICE("/worksheet")))
        return true;
    if (json_object_size(loader->targets) == MAX_SHEETS)
        return refuse(err, "it has more than %d sheets", MAX_SHEETS);
    return json_object_setn_new(loader->targets, (const char *)id.ptr, id.len,
                                json_integer(part - loader->workbook->zip.entries)) == 0 ||
           fail_memory(err);
}

static bool on_sheet(void *context, const struct xml_element *element, struct error *err)
{
    struct loader *loader = context;
    struct workbook *workbook = loader->workbook;
    struct slice name = utf8_head(xml_attribute(element, "name"), MAX_SHEET_NAME);
    struct slice id = xml_attribute(element, "id"), state = xml_attribute(element, "state");

    if (element_is(element, "workbookPr"))
        workbook->from_1904 |= element_has_flag(element, "date1904");
    if (!element_is(element, "sheet") || !id.len || !name.len)
        return true;
    const json_t *index = json_object_getn(loader->targets, (const char *)id.ptr, id.len);

    buffer_printf(&loader->names, "%s\"%.*s\"", loader->names.len ? ", " : "", SLICE_ARGS(name));
    if (!index || (loader->wanted ? !slice_equal_nocase(name, slice_text(loader->wanted))
                                  : state.len && !slice_is(state, "visible")))
        return true;
    struct sheet sheet = {arena_copy(&workbook->arena, name),
                          &workbook->zip.entries[json_integer_value(index)]};

    buffer_add(&workbook->sheets, slice_of(&sheet, sizeof sheet));
    return (sheet.name || fail_memory(err)) && buffer_ok(&workbook->sheets, err);
}

static bool take_escape(struct slice *text, uint32_t *code)
{
    char hex[5] = "";

    if (text->len < 7 || !slice_starts_with(*text, SLICE("_x")) || text->ptr[6] != '_')
        return false;
    memcpy(hex, text->ptr + 2, 4);
    *code = (uint32_t)strtoul(hex, NULL, 16);
    if (strspn(hex, "0123456789ABCDEFabcdef") < 4 || !*code || (*code >= 0xD800 && *code < 0xE000))
        return false;
    *text = slice_skip(*text, 7);
    return true;
}

void workbook_unescape(struct slice text, struct buffer *out)
{
    for (size_t at; text.len && (at = slice_find(text, SLICE("_x"))) != SLICE_NOWHERE;) {
        uint32_t code;

        buffer_add(out, slice_head(text, at));
        text = slice_skip(text, at);
        if (!take_escape(&text, &code)) {
            code = '_';
            text = slice_skip(text, 1);
        }
        utf8_add(out, code);
    }
    buffer_add(out, text);
}

/* A string is its <t> elements, less those of the pronunciation guide <rPh>. */
struct string_reader {
    struct workbook *workbook;
    struct buffer text;
    bool in_text, in_guide;
};

static bool on_string_start(void *context, const struct xml_element *element, struct error *err)
{
    struct string_reader *reader = context;

    (void)err;
    reader->in_guide |= element_is(element, "rPh");
    reader->in_text = element_is(element, "t") && !reader->in_guide;
    return true;
}

static bool on_string_text(void *context, struct slice text, struct error *err)
{
    struct string_reader *reader = context;

    if (reader->in_text)
        buffer_add(&reader->text, text);
    return !reader->text.failed || refuse(err, "a cell is longer than the limit cellBytes");
}

static bool on_string_end(void *context, const struct xml_element *element, struct error *err)
{
    struct string_reader *reader = context;
    struct workbook *workbook = reader->workbook;

    reader->in_text = false;
    reader->in_guide &= !element_is(element, "rPh");
    if (!element_is(element, "si"))
        return true;
    workbook_unescape(buffer_slice(&reader->text), &workbook->strings);
    buffer_add(&workbook->string_ends, slice_of(&workbook->strings.len, sizeof(size_t)));
    buffer_clear(&reader->text);
    return !(workbook->strings.failed || workbook->string_ends.failed) ||
           refuse(err, "its text does not fit in the limit workerMemory. Export it as CSV");
}

static bool load_strings(struct workbook *workbook, const struct zip_entry *part, struct error *err)
{
    static const struct xml_handlers handlers = {
        .start = on_string_start, .text = on_string_text, .end = on_string_end};
    struct string_reader reader = {workbook, .text = buffer_new(workbook->limits->cell_bytes)};
    bool loaded = workbook_parse(workbook, part, &handlers, &reader, err);

    buffer_free(&reader.text);
    return loaded;
}

/* `name` is the last step of the part's own name, and empty for the package as a whole. */
static bool load_relationships(struct loader *loader, struct slice name, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_relationship};
    const struct zip_entry *part = find_part(loader, "_rels/", name, ".rels");

    return !part || workbook_parse(loader->workbook, part, &handlers, loader, err);
}

static bool load(struct loader *loader, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_sheet};
    struct workbook *workbook = loader->workbook;

    if (!load_relationships(loader, SLICE(""), err))
        return false;
    const struct zip_entry *document = loader->document;

    if (!document || !slice_ends_with(document->member.name, SLICE(".xml")))
        return refuse(err, "the file is a zip, but no .xlsx workbook. Save it as .xlsx or CSV.");
    loader->folder = document->member.name;
    while (loader->folder.len && !slice_ends_with(loader->folder, SLICE("/")))
        loader->folder.len--;
    if (!load_relationships(loader, slice_skip(document->member.name, loader->folder.len), err) ||
        !workbook_parse(workbook, document, &handlers, loader, err))
        return false;
    if (!workbook->sheets.len && loader->wanted)
        return refuse(err,
                      "the workbook has no sheet \"%s\". Set `sheet` on the input to one of %s.",
                      loader->wanted, buffer_text(&loader->names));
    if (!workbook->sheets.len)
        return refuse(err, "the file has no visible sheet. Save the table as .xlsx or CSV.");
    return (!loader->strings || load_strings(workbook, loader->strings, err)) &&
           (!loader->styles || workbook_load_styles(workbook, loader->styles, err));
}

static void loader_free(struct loader *loader)
{
    json_decref(loader->targets);
    buffer_free(&loader->names);
}

bool workbook_open(struct slice bytes, const char *wanted, const struct limits *limits,
                   struct workbook **out, size_t *view_count, struct error *err)
{
    struct allowance allowance = allowance_new(limits);
    AUTO(loader_free)
    struct loader loader = {.workbook = *out = malloc(sizeof **out),
                            .wanted = wanted,
                            .targets = json_object(),
                            .names = buffer_new(sizeof err->text / 2)};

    if (!*out)
        return fail_memory(err);
    **out = (struct workbook){.limits = limits,
                              .sheets = buffer_new(MAX_SHEETS * sizeof(struct sheet)),
                              .styles = buffer_new(MAX_STYLES * sizeof(struct style)),
                              .strings = buffer_new(limits->worker_memory / 2),
                              .string_ends = buffer_new(limits->worker_memory / 4)};
    if (!zip_open(bytes, &allowance, &(*out)->zip, err))
        return fail_within(err, "the workbook cannot be read");
    if (!load(&loader, err))
        return false;
    *view_count = (*out)->sheets.len / sizeof(struct sheet);
    return true;
}

void workbook_free(struct workbook **workbook)
{
    if (!*workbook)
        return;
    zip_free(&(*workbook)->zip);
    buffer_free(&(*workbook)->sheets);
    buffer_free(&(*workbook)->styles);
    buffer_free(&(*workbook)->strings);
    buffer_free(&(*workbook)->string_ends);
    arena_free(&(*workbook)->arena);
    free(TAKE(*workbook));
}

const char *workbook_sheet(const struct workbook *workbook, size_t view)
{
    return ((const struct sheet *)workbook->sheets.ptr)[view].name;
}

void workbook_explain(const struct workbook *workbook, size_t view, const struct findings *findings)
{
    reply_notice(findings->reply, findings->file, "Read the sheet \"%s\" of the workbook.",
                 workbook_sheet(workbook, view));
    if (workbook->hidden_rows.count)
        reply_notice(findings->reply, findings->file, "Read although hidden or filtered out: %s.",
                     tally_cases(&workbook->hidden_rows).text);
}
