/* The `release` and `retention` sections. */
#include "common/base/clock.h"
#include "common/policy/parse.h"

#define MAX_LINK_LIFETIME (30 * DAY_MS)
#define MAX_RETENTION (36500 * DAY_MS)
enum { MAX_APPROVALS = 2 };

static const char *const default_formats[] = {"html", "csv", NULL};

static bool parse_formats(struct node node, struct arena *arena, struct release_rules *out,
                          struct error *err)
{
    out->formats = default_formats;
    if (!node_texts(node, arena, &out->formats, err))
        return false;
    if (!out->formats[0])
        return node_fail(node, err, "formats needs at least one of %s",
                         names_join(report_formats).text);
    for (int i = 0; out->formats[i]; i++) {
        struct node item = node_at(node, (size_t)i);

        if (names_find(report_formats, out->formats[i]) < 0)
            return node_fail_unknown(item, "format", out->formats[i], report_formats, err);
        if (names_find(out->formats, out->formats[i]) != i)
            return node_fail(item, err, "formats names %s twice", out->formats[i]);
    }
    return true;
}

static bool parse_approvals(struct node node, struct release_rules *out, struct error *err)
{
    uint64_t always = 0;

    if (!node_quantity(node_get(node, "approvals"), UNIT_COUNT, 0, MAX_APPROVALS, &always, err))
        return false;
    uint64_t on_hold = always ? always : 1;

    if (!node_quantity(node_get(node, "approvalsOnHold"), UNIT_COUNT, on_hold, MAX_APPROVALS,
                       &on_hold, err))
        return false;
    out->approvals = (unsigned)always;
    out->accepts_freedom = node_get(node, "approvals").value && !always;
    out->approvals_on_hold = (unsigned)on_hold;
    return true;
}

static bool parse_recipients(struct node node, struct arena *arena, struct release_rules *out,
                             struct error *err)
{
    if (!node_mapping(node, NAMES("users", "groups"), err) ||
        !node_texts(node_get(node, "users"), arena, &out->recipient_users, err) ||
        !node_texts(node_get(node, "groups"), arena, &out->recipient_groups, err))
        return false;
    return !node.value || (out->recipient_users && out->recipient_users[0]) ||
           (out->recipient_groups && out->recipient_groups[0]) ||
           node_fail(node, err,
                     "recipients names nobody. List users or groups, or leave it out to allow any "
                     "cleared reviewer");
}

static bool parse_period(struct node node, uint64_t *out, struct error *err)
{
    bool is_zero = json_is_integer(node.value) && json_integer_value(node.value) == 0;

    return is_zero || node_quantity(node, UNIT_MILLISECONDS, 0, MAX_RETENTION, out, err);
}

static bool parse_retention(struct node node, struct retention *out, struct error *err)
{
    return node_mapping(node, NAMES("inputs", "snapshots", "logs", "reports"), err) &&
           parse_period(node_get(node, "inputs"), &out->inputs_ms, err) &&
           parse_period(node_get(node, "snapshots"), &out->snapshots_ms, err) &&
           parse_period(node_get(node, "logs"), &out->logs_ms, err) &&
           parse_period(node_get(node, "reports"), &out->reports_ms, err);
}

bool release_parse(struct node root, struct policy *policy, struct error *err)
{
    struct node node = node_get(root, "release");
    struct release_rules *out = &policy->release;

    out->link_lifetime_ms = DAY_MS;
    return node_mapping(node,
                        NAMES("formats", "linkLifetime", "approvals", "approvalsOnHold",
                              "recipients", "maxDownloads", "renewable"),
                        err) &&
           parse_formats(node_get(node, "formats"), &policy->arena, out, err) &&
           node_quantity(node_get(node, "linkLifetime"), UNIT_MILLISECONDS, SECOND_MS,
                         MAX_LINK_LIFETIME, &out->link_lifetime_ms, err) &&
           parse_approvals(node, out, err) &&
           parse_recipients(node_get(node, "recipients"), &policy->arena, out, err) &&
           node_quantity(node_get(node, "maxDownloads"), UNIT_COUNT, 0, INT32_MAX,
                         &out->max_downloads, err) &&
           node_bool(node_get(node, "renewable"), &out->renewable, err) &&
           parse_retention(node_get(root, "retention"), &policy->retention, err);
}
