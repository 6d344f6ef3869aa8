/* XLSX: finding the parts of a workbook, and loading its shared strings and styles. Only stored
 * values are read: no formula is evaluated, and no link followed. */
#include "validators/table/workbook_parts.h"

/* The relationships of one part, and what is being looked for in the part itself. */
struct loader {
    struct workbook *workbook;
    struct book *book;
    struct slice folder; /* of the part, with its last "/" */
    json_t *targets;     /* {id: the entry's index} */
    const struct zip_entry *document, *strings, *styles;
    bool in_formats, in_cell_styles;
};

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
    if (json_object_size(loader->targets) == BOOK_MAX_SHEETS)
        return refuse(err, "it has more than %d sheets", BOOK_MAX_SHEETS);
    return json_object_setn_new(loader->targets, (const char *)id.ptr, id.len,
                                json_integer(part - loader->workbook->zip.entries)) == 0 ||
           fail_memory(err);
}

static bool on_sheet(void *context, const struct xml_element *element, struct error *err)
{
    struct loader *loader = context;
    struct workbook *workbook = loader->workbook;
    struct slice name = xml_attribute(element, "name");
    struct slice id = xml_attribute(element, "id"), state = xml_attribute(element, "state");

    if (element_is(element, "workbookPr") && element_has_flag(element, "date1904"))
        cell_formats_use_1904(workbook->formats);
    if (!element_is(element, "sheet") || !id.len || !name.len)
        return true;
    const json_t *index = json_object_getn(loader->targets, (const char *)id.ptr, id.len);

    if (!index)
        return true;
    struct worksheet *sheet = arena_alloc(&loader->book->arena, 1, sizeof *sheet);

    if (!sheet)
        return fail_memory(err);
    *sheet = (struct worksheet){&workbook->zip.entries[json_integer_value(index)],
                                .merges = buffer_new(workbook->limits->worker_file_bytes)};
    return book_add_sheet(loader->book, name, state.len && !slice_is(state, "visible"), sheet, err);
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
    workbook_unescape(buffer_slice(&reader->text), &workbook->strings.text);
    buffer_clear(&reader->text);
    return shared_strings_end(&workbook->strings, err);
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

static bool on_style(void *context, const struct xml_element *element, struct error *err)
{
    struct loader *loader = context;
    struct cell_formats *formats = loader->workbook->formats;
    uint64_t id;
    bool has_id = slice_to_u64(xml_attribute(element, "numFmtId"), &id);

    if (element->depth == 2) {
        loader->in_formats = element_is(element, "numFmts");
        loader->in_cell_styles = element_is(element, "cellXfs");
    }
    if (loader->in_formats && element_is(element, "numFmt") && has_id)
        cell_formats_define(formats, id, xml_attribute(element, "formatCode"));
    return !loader->in_cell_styles || !element_is(element, "xf") ||
           cell_formats_add_style(formats, has_id ? id : 0, err);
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
    static const struct xml_handlers handlers = {.start = on_sheet}, styles = {.start = on_style};
    struct workbook *workbook = loader->workbook;

    if (!load_relationships(loader, SLICE(""), err))
        return false;
    const struct zip_entry *document = loader->document;

    if (!document || !slice_ends_with(document->member.name, SLICE(".xml")))
        return refuse(err, "it is a zip, but no .xlsx workbook. Save it as .xlsx or CSV");
    loader->folder = document->member.name;
    while (loader->folder.len && !slice_ends_with(loader->folder, SLICE("/")))
        loader->folder.len--;
    if (!load_relationships(loader, slice_skip(document->member.name, loader->folder.len), err) ||
        !workbook_parse(workbook, document, &handlers, loader, err))
        return false;
    return (!loader->strings || load_strings(workbook, loader->strings, err)) &&
           (!loader->styles || workbook_parse(workbook, loader->styles, &styles, loader, err));
}

static void loader_free(struct loader *loader)
{
    json_decref(loader->targets);
}

static bool open_workbook(struct book *book, struct slice bytes, struct error *err)
{
    struct allowance allowance = allowance_new(book->limits);
    struct workbook *workbook = book->state = arena_alloc(&book->arena, 1, sizeof *workbook);
    AUTO(loader_free) struct loader loader = {workbook, book, .targets = json_object()};

    if (!workbook)
        return fail_memory(err);
    *workbook = (struct workbook){book->limits, .strings = shared_strings_new(book->limits)};
    return cell_formats_open(&workbook->formats, err) &&
           zip_open(bytes, &allowance, &workbook->zip, err) && load(&loader, err);
}

static void close_workbook(struct book *book)
{
    struct workbook *workbook = book->state;

    for (size_t i = 0; i < book->sheet_count; i++)
        buffer_free(&((struct worksheet *)book->sheets[i].data)->merges);
    if (!workbook)
        return;
    zip_free(&workbook->zip);
    cell_formats_free(&workbook->formats);
    shared_strings_free(&workbook->strings);
}

const struct book_format xlsx_format = {"the workbook", open_workbook, workbook_read,
                                        .close = close_workbook};
