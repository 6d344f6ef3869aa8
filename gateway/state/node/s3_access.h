/* s3_access.h: how an S3 store is reached, and where its keys come from. The blob store and the
 * `s3` backend take the same settings.
 *
 * There is no chain of fallbacks: only the one source that the operator named is asked, and never
 * the environment or an instance's metadata service. */
#pragma once

#include "common/net/s3.h"
#include "inspection/call.h"
#include "state/node/program.h"

/* clang-format off */
#define S3_ACCESS_SETTINGS \
    {"region", SETTING_TEXT, .fallback = "us-east-1"}, \
    {"allowHttp", .kind = SETTING_BOOL}, \
    {"caFile", SETTING_FILE, .name = "ca"}, \
    {"proxy", .kind = SETTING_TEXT}, \
    {"proxyLoginFile", SETTING_FILE, .name = "proxyLogin"}, \
    {"accessKeyFile", SETTING_FILE, .name = "accessKey"}, \
    {"secretKeyFile", SETTING_FILE, .name = "secretKey"}, \
    {"sessionTokenFile", SETTING_FILE, .name = "sessionToken"}, \
    {"webIdentityTokenFile", SETTING_FILE, .name = "webIdentityToken"}, \
    {"stsEndpoint", .kind = SETTING_TEXT}, \
    {"roleArn", .kind = SETTING_TEXT}, \
    {"credentialCommand", .kind = SETTING_LIST}, \
    PROGRAM_SETTINGS
/* clang-format on */

/* What the table cannot check. It may add to `settings`. */
MUST_USE bool s3_access_check(const struct config *config, struct node node, json_t *settings,
                              struct error *err);

/* Asks the source. The inspector needs a launcher only for a command. */
MUST_USE bool s3_access_keys(json_t *settings, const struct inspector *inspector,
                             struct s3_keys *out, struct error *err);
