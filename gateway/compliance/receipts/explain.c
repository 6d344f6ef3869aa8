#include "compliance/receipts/explain.h"

#include <inttypes.h>

#include "common/base/utf8.h"

static void add(struct buffer *out, const char *before, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    buffer_add_text(out, before);
    if (json_is_integer(value))
        buffer_printf(out, "%" PRId64, json_get_int(object, key));
    else
        utf8_add_visible(out, slice_text(json_string_value(value)));
}

static void label(struct buffer *out, const char *text)
{
    buffer_printf(out, "\n  %-14s", text);
}

static void add_fact(struct buffer *out, const char *name, const json_t *object, const char *key)
{
    if (json_get_text(object, key)) {
        label(out, name);
        add(out, "", object, key);
    }
}

static void add_people(struct buffer *out, const char *name, const json_t *people, const char *key)
{
    label(out, name);
    for (size_t i = 0; i < json_array_size(people); i++)
        add(out, i ? ", " : "", json_array_get(people, i), key);
    if (json_array_size(people) == 0)
        buffer_add_text(out, "nobody: no approval was needed");
}

static void add_published(struct buffer *out, const char *name, const json_t *document)
{
    add_fact(out, name, document, "name");
    add(out, "@", document, "version");
    add(out, ", ", document, "digest");
}

static void explain_decision(const struct proven *proven, struct buffer *out)
{
    const json_t *facts = proven->predicate;

    add(out, "The job ", facts, "job");
    add(out, " was ", facts, "decision");
    add(out, " at ", facts, "decided_at");
    buffer_add_text(out, ".\n");
    add_fact(out, "Because of", facts, "reason");
    add_fact(out, "Release", facts, "release");
    add_fact(out, "Tenant", facts, "tenant");
    add_fact(out, "Class", facts, "classification");
    add_fact(out, "Ordered by", facts, "requester");
    if (!proven->is_release)
        return;
    add_people(out, "Approved by", json_object_get(facts, "approvals"), "approver");
    add_people(out, "Released to", json_object_get(facts, "recipients"), "name");
}

static void explain_sources(const json_t *facts, struct buffer *out)
{
    json_t *input;
    size_t i;

    buffer_add_text(out, "\n\nIt rested on:\n");
    json_array_foreach (json_object_get(facts, "inputs"), i, input) {
        add_fact(out, "Input", input, "name");
        add(out, ", ", input, "digest");
    }
    add_fact(out, "Plan", json_object_get(facts, "plan"), "digest");
    add_fact(out, "Code", facts, "code");
    add_fact(out, "Pulled from", facts, "backend");
    add_fact(out, "Runtime", json_object_get(facts, "producer"), "runtime");
    add_fact(out, "Environment", facts, "environment");
    add_fact(out, "Qualification", facts, "qualification");
    add_published(out, "Profile", json_object_get(facts, "profile"));
    add_published(out, "Policy", json_object_get(facts, "policy"));
    add_fact(out, "Snapshot", facts, "snapshot");
}

static void explain_checks(const json_t *facts, struct buffer *out)
{
    const json_t *checks = json_object_get(facts, "checks");
    json_t *check;
    size_t i;

    buffer_add_text(out, json_array_size(checks) ? "\n\nIts checks:\n" : "\n\nNo check finished.");
    json_array_foreach (checks, i, check) {
        add(out, "\n  ", check, "outcome");
        add(out, "  ", check, "name");
        if (json_get_text(check, "action"))
            add(out, ", so ", check, "action");
        if (json_get_text(check, "version")) {
            add(out, " (", check, "version");
            buffer_add_byte(out, ')');
        }
    }
    if (json_text_is(json_object_get(json_object_get(facts, "signatures"), "source"), "test"))
        buffer_add_text(out,
                        "\n\nThe malware scan used test signatures, which find no real malware.");
}

static void explain_proof(const struct proven *proven, struct buffer *out)
{
    const struct inclusion *inclusion = &proven->inclusion;

    buffer_printf(out, "\n\nThe receipt is signed by the key %s.\n",
                  digest_format(&proven->signer).text);
    if (inclusion->leaf) {
        buffer_printf(out,
                      "The decision is event %" PRIu64 " of the %" PRIu64 " in the signed log ",
                      inclusion->index, inclusion->checkpoint.head.size);
        utf8_add_visible(out, slice_text(inclusion->checkpoint.origin.text));
        buffer_add_text(out, ".\n");
    } else {
        buffer_add_text(out, "Not checked: that the decision is in the audit log. This envelope "
                             "came without its proof.\n");
    }
    if (proven->is_release)
        buffer_add_text(out, "A receipt cannot show whether the release was revoked later.\n");
}

void receipt_explain(const struct proven *proven, struct buffer *out)
{
    explain_decision(proven, out);
    explain_sources(proven->predicate, out);
    explain_checks(proven->predicate, out);
    explain_proof(proven, out);
}
