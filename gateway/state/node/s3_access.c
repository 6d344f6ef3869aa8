#include "state/node/s3_access.h"

#include "common/base/io.h"
#include "common/net/outbound.h"
#include "common/wire/fetch.h"

#define SOURCE_TIME_MS (30 * SECOND_MS)
#define SOURCE_MAX_BYTES (64 * KIB)

static bool is_http(const char *url)
{
    return (slice_starts_with(slice_text(url), SLICE("http://")) ||
            slice_starts_with(slice_text(url), SLICE("https://"))) &&
           !strpbrk(url, "?#@ ");
}

/* The endpoint has no default, so that a token for one's own store never goes to AWS. */
static bool check_web_identity(struct node node, const json_t *settings, struct error *err)
{
    struct node endpoint = node_get(node, "stsEndpoint");
    const char *url = json_get_text(settings, "stsEndpoint");

    return node_require(endpoint, err) &&
           ((is_http(url) && (url_is_protected(url) || json_get_bool(settings, "allowHttp"))) ||
            node_fail(endpoint, err,
                      "stsEndpoint must look like https://sts.eu-west-1.amazonaws.com"));
}

bool s3_access_check(const struct config *config, struct node node, json_t *settings,
                     struct error *err)
{
    struct node access = node_get(node, "accessKeyFile"), secret = node_get(node, "secretKeyFile");
    struct node command = node_get(node, "credentialCommand"), proxy = node_get(node, "proxy");
    const char *program = json_string_value(json_array_get(command.value, 0)), *region;
    bool has_files = access.value || secret.value || node_get(node, "sessionTokenFile").value;
    bool has_token = node_get(node, "webIdentityTokenFile").value;

    if (!node_name(node_get(node, "region"), &region, err))
        return false;
    if (proxy.value && !is_http(json_get_text(settings, "proxy")))
        return node_fail(proxy, err,
                         "proxy must look like http://proxy.example.com:3128. A user and a "
                         "password go in proxyLoginFile");
    if (has_files + has_token + (command.value != NULL) != 1)
        return node_fail(node, err,
                         "give one source of keys: accessKeyFile and secretKeyFile, "
                         "webIdentityTokenFile, or credentialCommand");
    if (has_files)
        return node_require(access, err) && node_require(secret, err);
    if (has_token)
        return check_web_identity(node, settings, err);
    return ((program && program[0] == '/') ||
            node_fail(command, err,
                      "credentialCommand must be a program's absolute path and its arguments")) &&
           program_check(config, node, settings, err);
}

static struct slice text_of(const json_t *object, const char *key)
{
    return slice_text(json_get_text(object, key));
}

static struct slice element_of(struct slice xml, const char *tag)
{
    struct slice text;

    return s3_take_element(&xml, tag, &text) ? text : SLICE("");
}

static bool call_sts(const json_t *settings, struct buffer *reply, long *status, struct error *err)
{
    AUTO_BUFFER struct buffer form = buffer_new(SOURCE_MAX_BYTES);
    AUTO_PEER struct peer *peer = NULL;
    struct peer_options options = {
        .url = json_get_text(settings, "stsEndpoint"),
        .ca_pem = json_get_text(settings, "ca"),
        .proxy = json_get_text(settings, "proxy"),
        .proxy_login = json_get_text(settings, "proxyLogin"),
        .total_ms = SOURCE_TIME_MS,
    };

    form_add(&form, "Action", "AssumeRoleWithWebIdentity");
    form_add(&form, "Version", "2011-06-15");
    form_add(&form, "RoleSessionName", "lazaret");
    form_add(&form, "WebIdentityToken", json_get_text(settings, "webIdentityToken"));
    if (json_get_text(settings, "roleArn"))
        form_add(&form, "RoleArn", json_get_text(settings, "roleArn"));
    struct peer_body body = {.size = form.len, .bytes = buffer_slice(&form)};
    struct peer_request request = {"POST", "",
                                   NAMES("Content-Type: application/x-www-form-urlencoded"),
                                   .reply = reply, .body = &body};

    return buffer_ok(&form, err) && peer_open(&options, &peer, err) &&
           peer_call(peer, &request, status, err);
}

static bool assume_role(const json_t *settings, struct s3_keys *out, struct error *err)
{
    AUTO_BUFFER struct buffer reply = buffer_new(SOURCE_MAX_BYTES);
    struct s3_answer answer;
    long status;

    if (!call_sts(settings, &reply, &status, err))
        return fail_within(err, "stsEndpoint");
    struct slice xml = buffer_slice(&reply);

    s3_answer_read(status, xml, &answer);
    if (status != 200)
        return fail(err, "stsEndpoint answered %ld %s", status, answer.code);
    return (s3_keys_set(out, element_of(xml, "<AccessKeyId>"), element_of(xml, "<SecretAccessKey>"),
                        element_of(xml, "<SessionToken>")) &&
            s3_parse_time(element_of(xml, "<Expiration>"), &out->expires_at)) ||
           fail(err, "stsEndpoint gave no keys");
}

static bool run_command(json_t *settings, struct inspector inspector, struct buffer *printed,
                        struct error *err)
{
    static const char *const no_checks[] = {NULL};
    AUTO_JSON json_t *args =
        json_pack("{sO ss}", "argv", json_object_get(settings, "credentialCommand"), "task", "");
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int spool = -1;
    AUTO_CLOSE int errors = -1;
    AUTO_CLOSE int output = -1;
    uint64_t size;

    for (const char *const *key = NAMES("visible", "environment", "secrets", "secretFiles"); *key;
         key++)
        if (json_object_get(settings, *key) &&
            !json_put(args, *key, json_incref(json_object_get(settings, *key)), err))
            return false;
    if (!io_memory_file(&spool, err) || !program_open_log(settings, &errors, err))
        return false;
    struct order order = {"invoker",
                          "invoke",
                          no_checks,
                          .args = args,
                          .writes =
                              FILES({"spool", spool}, {errors >= 0 ? "stderr" : NULL, errors}),
                          .time_ms = SOURCE_TIME_MS};

    /* The spool's room follows from these. */
    inspector.limits.snapshot_bytes = SOURCE_MAX_BYTES;
    inspector.limits.snapshot_files = 1;
    if (!call_worker(&inspector, &order, &reply, err))
        return false;
    const json_t *refusal = json_object_get(reply.data, "refusal");

    if (json_text_is(json_object_get(refusal, "code"), CODE_BACKEND_UNAVAILABLE))
        return fail(err, "%.*s", SLICE_ARGS(text_of(refusal, "reason")));
    if (!io_size(spool, &size, err))
        return false;
    if (json_get_bool(reply.data, "oversize") || size > SOURCE_MAX_BYTES)
        return fail(err, "it printed more than %s",
                    units_format(UNIT_BYTES, SOURCE_MAX_BYTES).text);
    return (!refusal || fail(err, "the command failed")) &&
           io_reopen_readonly(spool, &output, err) && io_read_all(output, printed, err);
}

/* It prints what AWS's `credential_process` does. No error quotes that. */
static bool ask_command(json_t *settings, const struct inspector *inspector, struct s3_keys *out,
                        struct error *err)
{
    AUTO_BUFFER struct buffer printed = buffer_new(SOURCE_MAX_BYTES);
    AUTO_JSON json_t *keys = NULL;

    if (!run_command(settings, *inspector, &printed, err))
        return fail_within(err, "credentialCommand");
    if (!json_parse(buffer_slice(&printed), &keys, err) || json_get_int(keys, "Version") != 1 ||
        !s3_keys_set(out, text_of(keys, "AccessKeyId"), text_of(keys, "SecretAccessKey"),
                     text_of(keys, "SessionToken")))
        return fail(err, "credentialCommand must print JSON with Version 1, AccessKeyId and "
                         "SecretAccessKey");
    return !json_get_text(keys, "Expiration") ||
           s3_parse_time(text_of(keys, "Expiration"), &out->expires_at) ||
           fail(err, "credentialCommand's Expiration must look like 2026-03-01T09:30:00Z");
}

bool s3_access_keys(json_t *settings, const struct inspector *inspector, struct s3_keys *out,
                    struct error *err)
{
    if (json_object_get(settings, "credentialCommand"))
        return ask_command(settings, inspector, out, err);
    if (json_object_get(settings, "webIdentityToken"))
        return assume_role(settings, out, err);
    return s3_keys_set(out, text_of(settings, "accessKey"), text_of(settings, "secretKey"),
                       text_of(settings, "sessionToken")) ||
           fail(err, "accessKeyFile and secretKeyFile must each hold one key");
}
