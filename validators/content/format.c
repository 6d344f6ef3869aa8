#include "validators/content/format.h"

#include "validators/content/words.h"

#define MARKUP NAMES("text/html", "text/xml", "image/svg", "application/xhtml")
#define PACKED_TAR                                                                                 \
    NAMES("application/x-tar", "application/x-gtar", "application/gzip", "application/x-xz",       \
          "application/zstd")
/* libmagic goes by the first few members, so it is left to the reader to tell these apart. */
#define OOXML                                                                                      \
    NAMES("application/vnd.openxmlformats", "application/vnd.ms-", "application/zip",              \
          "application/encrypted", "application/x-ole-storage", "application/CDFV2")
#define ODF NAMES("application/vnd.oasis.opendocument", "application/zip")

static const struct format formats[] = {
    {"csv", NAMES(".csv"), NULL, FORMAT_TEXT, read_csv},
    {"tsv", NAMES(".tsv", ".tab"), NULL, FORMAT_TEXT, read_csv},
    {"json", NAMES(".json", ".geojson"), MARKUP, FORMAT_TEXT, read_json},
    {"jsonl", NAMES(".jsonl", ".ndjson"), MARKUP, FORMAT_TEXT, read_json_lines},
    {"text", NAMES(".txt", ".text", ".log"), NULL, FORMAT_TEXT, read_text},
    {"markdown", NAMES(".md", ".markdown"), MARKUP, FORMAT_TEXT, read_markdown},
    {"xml", NAMES(".xml"), MARKUP, FORMAT_TEXT, read_xml},
    {"html", NAMES(".html", ".htm"), MARKUP, FORMAT_TEXT, read_html},
    {"css", NAMES(".css"), NULL, FORMAT_TEXT, read_css},
    {"svg", NAMES(".svg"), MARKUP, FORMAT_TEXT, read_svg},
    {"png", NAMES(".png"), NAMES("image/png"), 0, read_png},
    {"jpeg", NAMES(".jpg", ".jpeg"), NAMES("image/jpeg"), 0, read_jpeg},
    {"pdf", NAMES(".pdf"), NAMES("application/pdf"), 0, read_pdf},
    {"xlsx", NAMES(".xlsx"), OOXML, FORMAT_ZIP, read_ooxml},
    {"xlsm", NAMES(".xlsm"), OOXML, FORMAT_ZIP, read_ooxml},
    {"docx", NAMES(".docx"), OOXML, FORMAT_ZIP, read_ooxml},
    {"docm", NAMES(".docm"), OOXML, FORMAT_ZIP, read_ooxml},
    {"pptx", NAMES(".pptx"), OOXML, FORMAT_ZIP, read_ooxml},
    {"pptm", NAMES(".pptm"), OOXML, FORMAT_ZIP, read_ooxml},
    {"ods", NAMES(".ods"), ODF, FORMAT_ZIP, read_odf},
    {"odt", NAMES(".odt"), ODF, FORMAT_ZIP, read_odf},
    {"odp", NAMES(".odp"), ODF, FORMAT_ZIP, read_odf},
    {"zip", NAMES(".zip"), NAMES("application/zip"), FORMAT_ZIP | FORMAT_ARCHIVE, read_zip},
    {"tar", NAMES(".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.zst", ".tzst"), PACKED_TAR,
     FORMAT_ARCHIVE, read_tar},
};

const struct format *format_of_type(const char *type)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (strcmp(formats[i].type, type) == 0)
            return &formats[i];
    return NULL;
}

const struct format *format_of_name(struct slice path)
{
    struct slice name = after_last(path, '/');

    for (size_t i = 0; i < COUNT(formats); i++)
        if (ends_with_any(name, formats[i].extensions))
            return &formats[i];
    return after_last(name, '.').len == name.len ? format_of_type("text") : NULL;
}
