#include "state/node/settings.h"

#include "common/base/clock.h"

enum { MAX_SETTINGS = 40, MAX_COUNT = 100 };

struct reading {
    const struct config *config;
    struct arena arena;
};

static void reading_free(struct reading *reading)
{
    arena_free(&reading->arena);
}

static bool read_text(struct reading *reading, struct node node, enum setting_kind kind,
                      json_t **out, struct error *err)
{
    const char *text = NULL;
    bool read =
        kind == SETTING_PATH   ? config_path(reading->config, node, &reading->arena, &text, err)
        : kind == SETTING_FILE ? config_secret(reading->config, node, &reading->arena, &text, err)
                               : node_text(node, &text, err);

    return read && ((*out = json_string(text)) || node_fail(node, err, "%s is not text", node.key));
}

static bool read_bool(struct reading *reading, struct node node, enum setting_kind kind,
                      json_t **out, struct error *err)
{
    bool value = false;

    (void)reading, (void)kind;
    return node_bool(node, &value, err) && (*out = json_boolean(value));
}

static bool read_quantity(struct reading *reading, struct node node, enum setting_kind kind,
                          json_t **out, struct error *err)
{
    bool is_count = kind == SETTING_COUNT;
    uint64_t value = 0;

    (void)reading;
    if (!node_quantity(node, is_count ? UNIT_COUNT : UNIT_MILLISECONDS, 1,
                       is_count ? MAX_COUNT : DAY_MS, &value, err))
        return false;
    *out = json_integer((json_int_t)value);
    return true;
}

static bool read_list(struct reading *reading, struct node node, enum setting_kind kind,
                      json_t **out, struct error *err)
{
    const char *const *texts;
    size_t count;

    (void)kind;
    if (!node_list(node, &count, err) || !node_texts(node, &reading->arena, &texts, err))
        return false;
    *out = json_incref(node.value);
    return true;
}

static bool read_variables(struct reading *reading, struct node node, enum setting_kind kind,
                           json_t **out, struct error *err)
{
    const char *name;
    json_t *unread;

    if (!node_mapping(node, NULL, err))
        return false;
    *out = json_object();
    json_object_foreach (node.value, name, unread) {
        struct node entry = node_get(node, name);
        json_t *value = NULL;

        if (!name_is_valid(name) || strpbrk(name, ".-"))
            return node_fail(entry, err, "a variable's name takes letters, digits and '_'");
        if (!read_text(reading, entry, kind == SETTING_FILES ? SETTING_FILE : SETTING_TEXT, &value,
                       err) ||
            !json_put(*out, name, value, err))
            return false;
    }
    return true;
}

static bool (*const readers[])(struct reading *, struct node, enum setting_kind, json_t **,
                               struct error *) = {
    [SETTING_TEXT] = read_text,       [SETTING_PATH] = read_text,
    [SETTING_FILE] = read_text,       [SETTING_BOOL] = read_bool,
    [SETTING_COUNT] = read_quantity,  [SETTING_DURATION] = read_quantity,
    [SETTING_LIST] = read_list,       [SETTING_VARIABLES] = read_variables,
    [SETTING_FILES] = read_variables,
};

static bool read_setting(struct reading *reading, struct node backend,
                         const struct setting *setting, json_t *out, struct error *err)
{
    AUTO_JSON json_t *fallback = json_string(setting->fallback);
    AUTO_JSON json_t *value = NULL;
    struct node node = node_get(backend, setting->key);

    if (setting->is_required && !node_require(node, err))
        return false;
    if (!node.value)
        node.value = fallback;
    return !node.value ||
           (readers[setting->kind](reading, node, setting->kind, &value, err) &&
            json_put(out, setting->name ? setting->name : setting->key, TAKE(value), err));
}

bool settings_read(const struct config *config, struct node backend,
                   const struct setting *const *tables, json_t **out, struct error *err)
{
    AUTO(reading_free) struct reading reading = {.config = config};
    AUTO_JSON json_t *settings = json_object();
    const struct setting *all[MAX_SETTINGS];
    const char *keys[MAX_SETTINGS + 1] = {0};
    size_t count = 0;

    for (; *tables; tables++)
        for (const struct setting *each = *tables; each->key; each++) {
            if (count == MAX_SETTINGS)
                return fail(err, "a section has more than %d settings", MAX_SETTINGS);
            keys[count] = each->key;
            all[count++] = each;
        }
    if (!node_mapping(backend, keys, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!read_setting(&reading, backend, all[i], settings, err))
            return false;
    *out = TAKE(settings);
    return true;
}
