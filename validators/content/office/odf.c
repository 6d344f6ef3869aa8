#include "validators/content/office/odf.h"

#include <fnmatch.h>

#include "validators/content/format.h"
#include "validators/content/words.h"

#define MEDIA_TYPE "application/vnd.oasis.opendocument."

enum { MEDIA_TYPE_BYTES = 128 };

static const struct kind {
    const char *type, *media_type;
} kinds[] = {
    {"ods", MEDIA_TYPE "spreadsheet"},
    {"odt", MEDIA_TYPE "text"},
    {"odp", MEDIA_TYPE "presentation"},
};

/* The first pattern that matches decides. A "*" also matches "/", so a chart's parts are covered.
 */
static const struct part_rule {
    const char *const *patterns;
    enum role role;
    enum feature feature;
} part_rules[] = {
    {NAMES("*Basic/script-lc.xml", "*Basic/*/script-lb.xml", "Dialogs/dialog-lc.xml",
           "Dialogs/*/dialog-lb.xml"),
     ROLE_XML, INERT},
    {NAMES("*Basic/*.xml", "Dialogs/*.xml"), ROLE_XML, FEATURE_MACRO},
    {NAMES("*Basic/*", "*Scripts/*"), ROLE_ACTIVE, FEATURE_MACRO},
    {NAMES("content.xml", "styles.xml", "meta.xml", "settings.xml", "manifest.rdf", "*/content.xml",
           "*/styles.xml", "*/meta.xml", "*/settings.xml", "META-INF/manifest.xml",
           "META-INF/documentsignatures.xml", "*Configurations2/*.xml"),
     ROLE_XML, INERT},
    {NAMES("*Pictures/*", "Thumbnails/*", "media/*"), ROLE_IMAGE, INERT},
    {NAMES("mimetype", "layout-cache", "ObjectReplacements/*", "Fonts/*"), ROLE_OPAQUE, INERT},
};

static const struct part_rule *rule_of(struct slice name)
{
    static const struct part_rule unknown = {NULL, ROLE_UNKNOWN, INERT};
    char path[MEMBER_MAX_NAME + 1];

    for (size_t i = 0; i < COUNT(part_rules) && slice_to_text(name, path, sizeof path); i++)
        for (const char *const *pattern = part_rules[i].patterns; *pattern; pattern++)
            if (fnmatch(*pattern, path, 0) == 0)
                return &part_rules[i];
    return &unknown;
}

static bool confirm_type(const struct subject *subject, const struct zip *zip, struct error *err)
{
    const struct zip_entry *entry = zip_find(zip, SLICE("mimetype"));
    AUTO_BUFFER struct buffer media_type = buffer_new(MEDIA_TYPE_BYTES);

    if (!entry || entry->member.size >= MEDIA_TYPE_BYTES)
        return refuse(err, "it is a zip file with no OpenDocument in it");
    if (!zip_read(entry, &media_type, err))
        return false;
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (strcmp(kinds[i].type, subject->format->type) == 0 &&
            slice_is(slice_trim(buffer_slice(&media_type)), kinds[i].media_type))
            return true;
    return refuse(err, "its name says %s, but its content is %s. Name it for what it is",
                  subject->format->type, buffer_text(&media_type));
}

static bool on_manifest_element(void *is_locked, const struct xml_element *element,
                                struct error *err)
{
    (void)err;
    *(bool *)is_locked |= slice_is(element->name.local, "encryption-data");
    return true;
}

static bool allow_doctype(void *context, bool is_entity, struct slice system_id, struct error *err)
{
    (void)context, (void)is_entity, (void)system_id, (void)err;
    return true;
}

static bool read_manifest(const struct subject *subject, const struct zip *zip, bool *is_locked,
                          struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_manifest_element,
                                                 .declaration = allow_doctype};
    const struct zip_entry *manifest = zip_find(zip, SLICE("META-INF/manifest.xml"));

    if (!manifest)
        return refuse(err, "it has no META-INF/manifest.xml");
    return package_read_xml(subject, manifest, &handlers, is_locked, err);
}

static bool read_part(const struct subject *subject, struct zip_entry *entry, struct error *err)
{
    const struct part_rule *rule = rule_of(entry->member.name);

    if (rule->feature != INERT)
        subject_feature(subject, rule->feature, "%.*s", EXCERPT(entry->member.name));
    return rule->role == ROLE_XML ? odf_read_markup(subject, entry, err)
                                  : package_read_binary(subject, entry, rule->role, err);
}

bool read_odf(const struct subject *subject, struct error *err)
{
    AUTO_ZIP struct zip zip = {0};
    bool is_locked = false;

    if (!package_open(subject, &zip, err) || !confirm_type(subject, &zip, err) ||
        !read_manifest(subject, &zip, &is_locked, err))
        return false;
    if (is_locked) {
        subject_locked(subject);
        return true;
    }
    if (!zip_find(&zip, SLICE("content.xml")))
        return refuse(err, "it has no content.xml");
    for (size_t i = 0; i < zip.count; i++)
        if (!zip.entries[i].member.is_folder && !read_part(subject, &zip.entries[i], err))
            return false;
    return true;
}
