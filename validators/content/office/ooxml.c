#include "validators/content/office/ooxml.h"

#include "validators/content/format.h"
#include "validators/content/sniff.h"
#include "validators/content/words.h"

#define OFFICE_TYPE(name) "application/vnd.openxmlformats-officedocument." name ".main+xml"

/* A name for macros also admits a file without any. */
static const struct kind {
    const char *plain, *with_macros;
    const char *plain_content, *macro_content;
} kinds[] = {
    {"xlsx", "xlsm", OFFICE_TYPE("spreadsheetml.sheet"),
     "application/vnd.ms-excel.sheet.macroEnabled.main+xml"},
    {"docx", "docm", OFFICE_TYPE("wordprocessingml.document"),
     "application/vnd.ms-word.document.macroEnabled.main+xml"},
    {"pptx", "pptm", OFFICE_TYPE("presentationml.presentation"),
     "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml"},
};

struct content_types {
    struct ooxml *document;
    char main[128]; /* the main part's */
    bool is_overridden;
};

static void note_macros(struct ooxml *document, const struct zip_entry *entry)
{
    struct part *part = part_of(document, entry);

    if (part->role != ROLE_ACTIVE)
        subject_feature(document->subject, FEATURE_MACRO, "%.*s", EXCERPT(entry->member.name));
    if (part->role < ROLE_ACTIVE)
        part->role = ROLE_ACTIVE;
}

static bool on_content_type(void *context, const struct xml_element *element, struct error *err)
{
    struct content_types *types = context;
    struct ooxml *document = types->document;
    struct slice type = xml_attribute(element, "ContentType");
    struct slice name = xml_attribute(element, "PartName");

    slice_strip_prefix(&name, SLICE("/"));
    const struct zip_entry *entry = zip_find(&document->zip, name);
    bool is_default = slice_equal_nocase(xml_attribute(element, "Extension"),
                                         after_last(document->main->member.name, '.'));

    if (entry && (contains(type, "vbaProject") || contains(type, "macrosheet")))
        note_macros(document, entry);
    if (entry == document->main && types->is_overridden)
        return refuse(err, "it gives the main part two types");
    if (entry != document->main && (!is_default || types->is_overridden))
        return true;
    types->is_overridden = entry == document->main;
    return slice_to_text(type, types->main, sizeof types->main) ||
           refuse(err, "the main part is of no known type");
}

static bool read_content_types(struct content_types *types, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_content_type};
    struct ooxml *document = types->document;
    const struct zip_entry *entry = zip_find(&document->zip, SLICE("[Content_Types].xml"));

    if (!entry)
        return refuse(err, "it has no [Content_Types].xml, so it is not an Office file");
    part_of(document, entry)->is_read = true;
    return package_read_xml(document->subject, entry, &handlers, types, err);
}

static bool confirm_type(const char *claimed, const char *content_type, struct error *err)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        bool is_plain = is_word(slice_text(content_type), kind->plain_content);

        if (!is_plain && !is_word(slice_text(content_type), kind->macro_content))
            continue;
        if (strcmp(claimed, kind->with_macros) == 0 ||
            (is_plain && strcmp(claimed, kind->plain) == 0))
            return true;
        return refuse(err, "its name says %s, but its content is %s. Name it for what it is",
                      claimed, is_plain ? kind->plain : kind->with_macros);
    }
    return refuse(err, "its name says %s, but its main part is of another type, \"%s\"", claimed,
                  content_type);
}

static bool read_parts(struct ooxml *document, struct error *err)
{
    /* The main part comes first, since it names the sheets. */
    part_of(document, document->main)->is_read = true;
    if (!ooxml_read_markup(document, document->main, err))
        return false;
    for (size_t i = 0; i < document->zip.count; i++) {
        struct zip_entry *entry = &document->zip.entries[i];
        const struct part *part = &document->parts[i];

        if (part->is_read || entry->member.is_folder)
            continue;
        if (ends_with_any(entry->member.name, NAMES("vbaProject.bin")))
            note_macros(document, entry);
        if (part->role == ROLE_XML
                ? !ooxml_read_markup(document, entry, err)
                : !package_read_binary(document->subject, entry, part->role, err))
            return false;
    }
    return true;
}

/* With a password, the zip is a stream of this name in an OLE file. */
static bool read_ole(const struct subject *subject, struct error *err)
{
    if (slice_find(subject->bytes, SLICE("E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0")) ==
        SLICE_NOWHERE)
        return refuse(err, "it is %s", sniff_forbidden(subject->bytes));
    subject_locked(subject);
    return true;
}

static void ooxml_free(struct ooxml *document)
{
    zip_free(&document->zip);
    json_decref(document->main_targets);
    arena_free(&document->arena);
}

bool read_ooxml(const struct subject *subject, struct error *err)
{
    AUTO(ooxml_free) struct ooxml document = {.subject = subject, .main_targets = json_object()};
    struct content_types types = {.document = &document};

    if (slice_starts_with(subject->bytes, OLE_MAGIC))
        return read_ole(subject, err);
    if (!package_open(subject, &document.zip, err))
        return false;
    document.parts = arena_alloc(&document.arena, document.zip.count, sizeof *document.parts);
    if (!document.parts || !document.main_targets)
        return fail_memory(err);
    return ooxml_read_relationships(&document, err) && read_content_types(&types, err) &&
           read_parts(&document, err) && confirm_type(subject->format->type, types.main, err);
}
