#include "flow/approvals/shown.h"

#include "common/base/names.h"
#include "common/wire/not_shown.h"

const char *preview_kind(const char *type)
{
    if (names_find(NAMES("csv", "tsv", "xlsx", "xlsm"), type) >= 0)
        return "table";
    return names_find(NAMES("png", "jpeg"), type) >= 0 ? "image" : "text";
}

json_t *pictures_not_shown(const json_t *verdict)
{
    json_t *files = json_array(), *file;
    size_t i;

    json_array_foreach (json_object_get(verdict, "files"), i, file) {
        AUTO_JSON json_t *phrases = json_array();

        for (const struct not_shown_kind *kind = not_shown_kinds;
             kind < not_shown_kinds + NOT_SHOWN_COUNT; kind++)
            if (json_array_has_text(json_object_get(file, "not_shown"), kind->word) &&
                json_array_append_new(phrases, json_string(kind->phrase)) != 0)
                json_release(&files);
        if (json_array_size(phrases) &&
            json_array_append_new(files, json_pack("{sO sO}", "file", json_object_get(file, "name"),
                                                   "what", phrases)) != 0)
            json_release(&files);
    }
    return files;
}
