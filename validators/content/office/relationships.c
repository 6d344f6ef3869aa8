#include "validators/content/office/ooxml.h"
#include "validators/content/words.h"

#define KNOWN_SCHEMAS                                                                              \
    NAMES("http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/",                     \
          "http://schemas.microsoft.com/office/")

/* By the last step of the type's URI, which the strict and transitional forms share. */
static const struct relation {
    const char *const *kinds;
    enum role role;
    enum feature feature;
} relations[] = {
    /* Every kind of document */
    {NAMES("officeDocument", "core-properties", "extended-properties", "extendedProperties",
           "custom-properties", "customProperties", "customXml", "customXmlProps", "theme",
           "themeOverride", "styles", "drawing", "vmlDrawing", "chart", "chartEx", "chartStyle",
           "chartColorStyle", "chartUserShapes", "diagramData", "diagramLayout", "diagramColors",
           "diagramQuickStyle", "diagramDrawing", "comments", "classificationlabels", "signature"),
     ROLE_XML, INERT},
    /* Workbooks */
    {NAMES("worksheet", "chartsheet", "sharedStrings", "calcChain", "table", "tableSingleCells",
           "pivotTable", "pivotCacheDefinition", "pivotCacheRecords", "slicer", "slicerCache",
           "timeline", "timelineCache", "sheetMetadata", "threadedComment", "person", "xmlMaps",
           "namedSheetView", "rdRichValue", "rdRichValueStructure", "rdRichValueTypes", "rdArray",
           "richValueRel", "richStyles", "rdSupportingPropertyBag", "usernames",
           "rdSupportingPropertyBagStructure", "FeaturePropertyBag"),
     ROLE_XML, INERT},
    /* Text documents */
    {NAMES("settings", "webSettings", "fontTable", "numbering", "stylesWithEffects", "header",
           "footer", "footnotes", "endnotes", "glossaryDocument", "people", "commentsExtended",
           "commentsIds", "commentsExtensible", "intelligence", "wordVbaData"),
     ROLE_XML, INERT},
    /* Presentations */
    {NAMES("slide", "slideLayout", "slideMaster", "notesSlide", "notesMaster", "handoutMaster",
           "presProps", "viewProps", "tableStyles", "commentAuthors", "authors", "tags",
           "revisionInfo", "changesInfo"),
     ROLE_XML, INERT},
    {NAMES("image", "thumbnail", "hdphoto"), ROLE_IMAGE, INERT},
    {NAMES("printerSettings", "font", "origin", "customProperty"), ROLE_OPAQUE, INERT},
    {NAMES("vbaProject", "vbaProjectSignature", "vbaProjectSignatureAgile", "vbaProjectSignatureV3",
           "keyMapCustomizations", "attachedToolbars"),
     ROLE_ACTIVE, FEATURE_MACRO},
    {NAMES("xlMacrosheet", "xlIntlMacrosheet", "dialogsheet", "extensibility"), ROLE_XML,
     FEATURE_MACRO},
    {NAMES("externalLink", "connections", "queryTable", "volatileDependencies", "webextension",
           "webextensiontaskpanes", "rdRichValueWebImage", "recipientData"),
     ROLE_XML, FEATURE_EXTERNAL_REFERENCE},
    {NAMES("oleObject", "package", "aFChunk", "activeXControlBinary", "audio", "video", "media"),
     ROLE_EMBEDDED, FEATURE_EMBEDDED_OBJECT},
    {NAMES("control", "ctrlProp"), ROLE_XML, FEATURE_FORM},
    {NAMES("revisionHeaders", "revisionLog"), ROLE_XML, FEATURE_HIDDEN_CONTENT},
};

struct reading {
    struct ooxml *document;
    struct slice name;   /* of the .rels part */
    struct slice folder; /* of the part that it describes, with its last "/" */
    bool is_root, is_main;
};

static const struct relation *relation_of(struct slice type)
{
    static const struct relation unknown = {NULL, ROLE_EMBEDDED, FEATURE_EMBEDDED_OBJECT};

    for (size_t i = 0; i < COUNT(relations) && starts_with_any(type, KNOWN_SCHEMAS); i++)
        if (is_any(after_last(type, '/'), relations[i].kinds))
            return &relations[i];
    return &unknown;
}

/* NULL if the package has no such part. */
static const struct zip_entry *resolve(const struct reading *reading, struct slice target)
{
    AUTO_BUFFER struct buffer path = buffer_new(2 * MEMBER_MAX_NAME);
    struct slice step;

    if (!slice_strip_prefix(&target, SLICE("/")))
        buffer_add(&path, reading->folder);
    while (slice_split(&target, '/', &step)) {
        if (slice_is(step, "..") && path.len) {
            path.len--;
            path.len -= after_last(buffer_slice(&path), '/').len;
        } else if (step.len && !slice_is(step, ".") && !slice_is(step, "..")) {
            buffer_add(&path, step);
            buffer_add_byte(&path, '/');
        }
    }
    buffer_add(&path, step);
    return path.failed ? NULL : zip_find(&reading->document->zip, buffer_slice(&path));
}

static bool remember(const struct reading *reading, const struct xml_element *element,
                     const struct zip_entry *target, struct error *err)
{
    struct ooxml *document = reading->document;
    struct slice id = xml_attribute(element, "Id");

    if (reading->is_root &&
        is_word(after_last(xml_attribute(element, "Type"), '/'), "officeDocument")) {
        if (document->main)
            return refuse(err, "it names two main parts");
        document->main = target;
    }
    return !reading->is_main || !id.len ||
           json_object_setn_new(document->main_targets, (const char *)id.ptr, id.len,
                                json_integer(target - document->zip.entries)) == 0 ||
           fail_memory(err);
}

static bool read_internal(const struct reading *reading, const struct xml_element *element,
                          struct error *err)
{
    struct slice type = xml_attribute(element, "Type"), target = xml_attribute(element, "Target");
    const struct relation *relation = relation_of(type);
    const struct zip_entry *entry = resolve(reading, target);

    if (relation->feature != INERT)
        subject_feature(reading->document->subject, relation->feature, "%.*s (%s%.*s)",
                        EXCERPT(entry ? entry->member.name : target),
                        relation->kinds ? "" : "an unknown relationship, ",
                        EXCERPT(after_last(type, '/')));
    if (!entry)
        return true;
    struct part *part = part_of(reading->document, entry);

    if (part->role < relation->role)
        part->role = relation->role;
    return remember(reading, element, entry, err);
}

static bool on_relationship(void *context, const struct xml_element *element, struct error *err)
{
    const struct reading *reading = context;
    const struct subject *subject = reading->document->subject;
    struct slice kind = after_last(xml_attribute(element, "Type"), '/');
    struct slice target = xml_attribute(element, "Target");
    struct slice mode = xml_attribute(element, "TargetMode");
    bool is_link = is_word(kind, "hyperlink");

    for (size_t i = 0; i < element->attribute_count; i++)
        if (element->depth > 1 && element->attributes[i].name.space.len)
            return refuse(err, "a relationship has an attribute of another namespace");
    if (element->depth == 1 || (is_link && starts_with(target, "#")))
        return true;
    if (!is_link && !target_is_remote(target) && (!mode.ptr || is_word(mode, "Internal")))
        return read_internal(reading, element, err);
    subject_aside(subject, target);
    subject_feature(subject, is_link ? FEATURE_HYPERLINK : FEATURE_EXTERNAL_REFERENCE,
                    "%.*s: %.*s to %.*s", EXCERPT(reading->name), EXCERPT(kind), EXCERPT(target));
    return true;
}

/* FOLDER/_rels/NAME.rels describes FOLDER/NAME. Any other name is left for an unknown part. */
static bool read_part(struct ooxml *document, const struct zip_entry *entry, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_relationship};
    struct slice name = entry->member.name, source = after_last(name, '/');
    struct slice folder = slice_head(name, name.len - source.len);

    if (part_of(document, entry)->is_read || !ends_with_any(source, NAMES(".rels")) ||
        !ends_with_any(folder, NAMES("_rels/")))
        return true;
    source.len -= strlen(".rels");
    folder.len -= strlen("_rels/");
    struct slice main = document->main ? document->main->member.name : SLICE("");
    struct reading reading = {document, name, folder, !document->main,
                              slice_strip_prefix(&main, folder) && slice_equal(main, source)};

    part_of(document, entry)->is_read = true;
    return package_read_xml(document->subject, entry, &handlers, &reading, err);
}

bool ooxml_read_relationships(struct ooxml *document, struct error *err)
{
    const struct zip_entry *root = zip_find(&document->zip, SLICE("_rels/.rels"));

    if (root && !read_part(document, root, err))
        return false;
    if (!document->main)
        return refuse(err, "it is a zip file with no Office document in it");
    for (size_t i = 0; i < document->zip.count; i++)
        if (!read_part(document, &document->zip.entries[i], err))
            return false;
    for (size_t i = 0; i < document->zip.count; i++)
        if (document->parts[i].is_read && document->parts[i].role != ROLE_UNKNOWN)
            return refuse_member(document->zip.entries[i].member.name,
                                 "is both a list of relationships and a part", err);
    return true;
}
