#include "flow/notify/channel.h"

static bool add_webhook(const struct config *config, struct node node, struct channels *out,
                        struct error *err)
{
    struct channel *webhook = &out->at[out->count];

    if (!webhook_read(config, node, &out->arena, webhook, err))
        return false;
    bool is_taken = strcmp(webhook->name, EMAIL_CHANNEL) == 0;

    for (size_t i = 0; i < out->count; i++)
        is_taken |= strcmp(webhook->name, out->at[i].name) == 0;
    out->count++;
    return !is_taken ||
           node_fail(node, err, "the name %s is taken. Give this webhook another", webhook->name);
}

bool channels_read(const struct config *config, struct channels *out, struct error *err)
{
    struct node section = config_section(config, "notifications");
    struct node email = node_get(section, "email"), webhooks = node_get(section, "webhooks");
    size_t count = 0;

    out->retry_for_ms = 3 * DAY_MS;
    if (!node_mapping(section, NAMES("email", "webhooks", "retryFor"), err) ||
        !node_quantity(node_get(section, "retryFor"), UNIT_MILLISECONDS, SECOND_MS, 30 * DAY_MS,
                       &out->retry_for_ms, err) ||
        !node_list(webhooks, &count, err) ||
        (email.value && !email_read(config, email, &out->arena, &out->at[out->count++], err)))
        return false;
    if (count > MAX_WEBHOOKS)
        return node_fail(webhooks, err, "there can be at most %d webhooks", MAX_WEBHOOKS);
    for (size_t i = 0; i < count; i++)
        if (!add_webhook(config, node_at(webhooks, i), out, err))
            return false;
    return true;
}
