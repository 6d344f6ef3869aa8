/* The small decoders that run outside the workers. The first line names one, and the rest is its
 * input. */
#include <cjose/cjose.h>

#include "cli/saved.h"
#include "common/base/utf8.h"
#include "common/broker/operations.h"
#include "common/mcp/protocol.h"
#include "common/policy/settings.h"
#include "compliance/history/search.h"
#include "flow/jobs/idempotency.h"
#include "inspection/snapshot.h"
#include "server/api/paging.h"
#include "server/http/header.h"
#include "server/oidc/account.h"
#include "server/oidc/id_token.h"
#include "server/web/display.h"
#include "server/web/session.h"
#include "state/catalog/profile.h"
#include "tests/fuzz/support/fuzz.h"

/* What a compromised collector can send. No name in a frozen snapshot escapes or repeats. */
static void check_snapshot(struct slice pack)
{
    struct inspector inspector = {.limits = limits_default()};
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_CLOSE int fd = fuzz_file(pack);
    struct error err;

    inspector.limits.snapshot_files = 8;
    if (!snapshot_of_pack(&inspector, fd, &snapshot, &err)) {
        SUCCEEDS(err.kind == ERROR_UNAVAILABLE, err);
        return;
    }
    for (size_t i = 0; snapshot.is_frozen && i < snapshot.file_count; i++) {
        const struct snapshot_file *file = &snapshot.files[i];
        struct slice rest = slice_text(file->name), step;

        HOLDS(utf8_valid(rest) && file->offset + file->size <= pack.len);
        HOLDS(i == 0 || strcmp(file[-1].name, file->name) < 0);
        for (bool more = true; more;) {
            more = slice_split(&rest, '/', &step);
            HOLDS(step.len && !slice_is(step, ".") && !slice_is(step, ".."));
        }
    }
}

/* A job's call on one line, then a profile. An accepted call has the declared parameters alone. */
static void check_broker(struct slice input)
{
    struct slice line = fuzz_line(&input);
    AUTO_DOCUMENT struct document document = {0};
    AUTO_PROFILE struct profile profile = {0};
    AUTO_OPERATIONS struct operations operations = {0};
    AUTO_JSON json_t *call = NULL;
    const struct broker_operation *operation;
    struct error err;

    if (!document_parse(input, "profile.yaml", &document, &err) ||
        !profile_read(&document, &profile, &err)) {
        SUCCEEDS(err.kind == ERROR_INVALID, err);
        return;
    }
    SUCCEEDS(operations_from_json(profile.broker, &operations, &err), err);
    if (!json_parse(line, &call, &err) || !operations_check(&operations, call, &operation, &err))
        return;
    const json_t *given = json_object_get(call, "parameters");

    HOLDS(json_object_size(given) == operation->parameter_count);
    for (size_t i = 0; i < operation->parameter_count; i++) {
        const struct parameter *parameter = &operation->parameters[i];
        const char *text = json_get_text(given, parameter->name);

        HOLDS(json_object_get(given, parameter->name));
        if (parameter->type == PARAMETER_STRING && !parameter->choices)
            HOLDS(text && strlen(text) <= parameter->max_length && strcmp(text, "..") != 0 &&
                  text[strspn(text, parameter->characters)] == '\0');
    }
}

/* No key but its own verifies `token`, and none verifies an RS256 token that nobody signed. */
static void check_key(struct slice input, const char *token, const struct expected_claims *expected)
{
    AUTO_JSON json_t *keys =
        json_pack("{s[o]}", "keys", json_loadb((const char *)input.ptr, input.len, 0, NULL));
    AUTO_JSON json_t *claims = NULL;
    struct error err;

    for (const char *const *each = NAMES(token, "eyJhbGciOiJSUzI1NiJ9.e30.AAAA"); keys && *each;
         each++)
        HOLDS(!id_token_verify(*each, keys, expected, &claims, &err));
}

/* The input is tried as a token, as one of the provider's keys, and as claims that the provider
 * signed. */
static void check_id_token(struct slice input)
{
    static const struct expected_claims expected = {"https://id.example", "lazaret", "n"};
    static cjose_jwk_t *key;
    static json_t *keys;
    AUTO_FREE char *text = strndup((const char *)input.ptr, input.len);
    AUTO_JSON json_t *header = json_pack("{ss}", "alg", "ES256");
    AUTO_JSON json_t *claims = NULL;
    const char *token;
    struct error err;

    if (!key) {
        key = cjose_jwk_create_EC_random(CJOSE_JWK_EC_P_256, NULL);
        AUTO_FREE char *public = cjose_jwk_to_json(key, false, NULL);

        keys = json_pack("{s[o]}", "keys", json_loads(public, 0, NULL));
    }
    HOLDS(!id_token_verify(text, keys, &expected, &claims, &err));
    if (!input.len)
        return;
    cjose_jws_t *jws = cjose_jws_sign(key, header, input.ptr, input.len, NULL);

    HOLDS(jws && cjose_jws_export(jws, &token, NULL));
    check_key(input, token, &expected);
    if (id_token_verify(token, keys, &expected, &claims, &err))
        HOLDS(json_text_is(json_object_get(claims, "iss"), expected.issuer) &&
              json_text_is(json_object_get(claims, "nonce"), expected.nonce) &&
              json_number_value(json_object_get(claims, "exp")) > 0 &&
              json_string_length(json_object_get(claims, "sub")));
    else
        SUCCEEDS(err.kind == ERROR_FORBIDDEN, err);
    cjose_jws_release(jws);
}

static bool answer_call(const void *context, const struct mcp_call *call, json_t **reply,
                        struct error *err)
{
    (void)context, (void)err;
    HOLDS(slice_starts_with(slice_text(call->path), SLICE("/v1/")) && !strstr(call->path, "/../") &&
          !strpbrk(call->path, " #\r\n"));
    *reply = json_pack("{ss ss ss s[s]}", "task", "t", "id", "j", "log", "", "untrusted", "log");
    return true;
}

/* A request has one answer, under its own id, and no argument steers a call off the API. */
static void check_mcp(struct slice message)
{
    AUTO_JSON json_t *request = NULL;
    struct error err;

    if (!json_parse(message, &request, &err) || !json_get_text(request, "method") ||
        !json_object_get(request, "id"))
        return;
    AUTO_JSON json_t *response = protocol_answer(&(struct mcp_api){answer_call, NULL}, request);

    HOLDS(json_equal(json_object_get(response, "id"), json_object_get(request, "id")) ||
          json_get_int(json_object_get(response, "error"), "code") == RPC_INVALID_REQUEST);
    HOLDS(!json_object_get(response, "result") != !json_object_get(response, "error"));
}

static bool is_printable(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] < ' ' || text.ptr[i] > '~')
            return false;
    return true;
}

/* No value ends its cookie, its file name or its header early, or sends a browser elsewhere. */
static void check_header(struct slice value)
{
    AUTO_FREE char *text = strndup((const char *)value.ptr, value.len);
    AUTO_BUFFER struct buffer disposition = buffer_new(16 * MIB);
    const char *next = session_destination(text);
    struct idempotency key;
    struct slice token, part;
    struct error err;
    size_t quotes = 0;

    HOLDS(slice_find(header_cookie(value, SLICE("session")), SLICE(";")) == SLICE_NOWHERE);
    HOLDS(!header_bearer(value, &token) || token.len < value.len);
    HOLDS(next[0] == '/' && next[1] != '/' && !strchr(next, '\\') &&
          is_printable(slice_text(next)));
    SUCCEEDS(idempotency_read(text, json_true(), &key, &err) || err.kind == ERROR_INVALID, err);
    header_add_disposition(&disposition, value);
    for (struct slice rest = buffer_slice(&disposition); slice_split(&rest, '"', &part);)
        quotes++;
    HOLDS(quotes == 2 && is_printable(buffer_slice(&disposition)));
}

/* A cursor reads back as itself, and a filter of the audit log is read or is the caller's fault. */
static void check_query(struct slice value)
{
    struct principal auditor = {.roles = ROLE_AUDITOR | ROLE_PERSON, .tenant = "main"};
    struct page page = {0}, again = {0};
    struct error err;

    if (paging_read_cursor(value, &page)) {
        struct cursor cursor = paging_cursor(&page);

        HOLDS(paging_read_cursor(slice_text(cursor.text), &again) && again.before == page.before &&
              strcmp(again.before_id.text, page.before_id.text) == 0);
    }
    for (const char *const *name = NAMES("digest", "outcome", "to", "cursor"); *name; name++) {
        AUTO_JSON json_t *query = json_pack("{so}", *name, json_visible(value, KIB));
        AUTO_SEARCH struct search search = {0};

        SUCCEEDS(search_begin(&auditor, query, &search, &err) || err.kind == ERROR_INVALID, err);
    }
}

/* Any bytes give a valid name, text that is safe to show, and a saved file with no CR. */
static void check_text(struct slice bytes)
{
    AUTO_FREE char *text = strndup((const char *)bytes.ptr, bytes.len);
    AUTO_BUFFER struct buffer saved = buffer_new(16 * MIB);
    AUTO_JSON json_t *shown = display_text(bytes);
    struct user_name name = account_plain_name(text);
    uint32_t code;

    HOLDS(shown && name_is_valid(name.text));
    for (struct slice rest = slice_text(json_string_value(shown)); rest.len;)
        HOLDS(utf8_take(&rest, &code) && !unicode_is_bidi_control(code) &&
              (code == '\t' || code == '\n' || !unicode_is_control(code)));
    saved_text_decode(bytes, &saved);
    HOLDS(slice_find(buffer_slice(&saved), SLICE("\r")) == SLICE_NOWHERE);
}

/* A setting is refused as the caller's fault, or reads back as itself once it is spelt out. */
static void check_setting(struct slice bytes)
{
    AUTO_FREE char *text = strndup((const char *)bytes.ptr, bytes.len);
    AUTO_ASSIGNMENT struct assignment given = {0};
    AUTO_JSON json_t *spelt = json_array();
    AUTO_JSON json_t *again = NULL;
    struct error err;

    if (!assignment_parse(text, &given, &err)) {
        SUCCEEDS(err.kind == ERROR_INVALID, err);
        return;
    }
    SUCCEEDS(settings_check(given.settings, NULL, &err), err);
    SUCCEEDS(settings_spell("", given.settings, spelt, &err), err);
    SUCCEEDS(setting_parse(json_string_value(json_array_get(spelt, 0)), &again, &err), err);
    HOLDS(json_equal(again, given.settings));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*check)(struct slice input);
    } decoders[] = {
        {"snapshot", check_snapshot}, {"broker", check_broker},   {"id-token", check_id_token},
        {"mcp", check_mcp},           {"header", check_header},   {"query", check_query},
        {"text", check_text},         {"setting", check_setting},
    };
    struct slice input = slice_of(data, size), name = fuzz_line(&input);

    for (size_t i = 0; i < COUNT(decoders); i++)
        if (slice_is(name, decoders[i].name))
            decoders[i].check(input);
    return 0;
}
