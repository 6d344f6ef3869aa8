#include "common/policy/features.h"

const char *const feature_names[FEATURE_COUNT + 1] = {
    [FEATURE_EMBEDDED_OBJECT] = "embedded-object",
    [FEATURE_ENCRYPTED] = "encrypted",
    [FEATURE_EXTERNAL_REFERENCE] = "external-reference",
    [FEATURE_FORM] = "form",
    [FEATURE_FORMULA] = "formula",
    [FEATURE_HIDDEN_CONTENT] = "hidden-content",
    [FEATURE_HYPERLINK] = "hyperlink",
    [FEATURE_LAUNCH_ACTION] = "launch-action",
    [FEATURE_MACRO] = "macro",
    [FEATURE_SCRIPT] = "script",
};

const char *const treatment_names[] = {"reject", "hold", "allow", NULL};

const char *const file_type_names[] = {
    "csv",  "tsv", "json", "jsonl", "text", "markdown", "xml",  "html", "css",
    "svg",  "png", "jpeg", "pdf",   "xlsx", "xlsm",     "docx", "docm", "pptx",
    "pptm", "ods", "odt",  "odp",   "zip",  "tar",      NULL,
};

static bool read_types(struct node types, struct arena *arena, struct content_rules *out,
                       struct error *err)
{
    if (!node_texts(types, arena, &out->types, err))
        return false;
    if (out->types && !out->types[0])
        return node_fail(types, err, "types is empty. Leave it out to admit every known type");
    for (size_t i = 0; out->types && out->types[i]; i++)
        if (names_find(file_type_names, out->types[i]) < 0)
            return node_fail_unknown(node_at(types, i), "type", out->types[i], file_type_names,
                                     err);
    return true;
}

static bool read_features(struct node features, struct content_rules *out, struct error *err)
{
    if (!node_mapping(features, feature_names, err))
        return false;
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        unsigned treatment = TREATMENT_REJECT;

        if (!node_choice(node_get(features, feature_names[i]), treatment_names, &treatment, err))
            return false;
        out->features[i] = treatment;
    }
    return true;
}

bool content_rules_read(struct node output, struct arena *arena, struct content_rules *out,
                        struct error *err)
{
    return read_types(node_get(output, "types"), arena, out, err) &&
           read_features(node_get(output, "features"), out, err);
}

bool content_rules_admit(const struct content_rules *rules, const char *type)
{
    return !rules->types || names_find(rules->types, type) >= 0;
}
