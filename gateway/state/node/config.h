/* config.h: the operator's lazaret.yaml in the state folder, checked at start. */
#pragma once

#include "common/base/limits.h"
#include "common/policy/node.h"

#define CONFIG_FILE "lazaret.yaml"
#define SYSTEM_SIGNATURES "/var/lib/clamav"

struct config {
    const char *state; /* the folder: an absolute path, with no link in it */
    const char *keys;  /* the folder of the signing keys, in it */
    const char *listen;
    const char *public_url;                /* or NULL */
    const char *tls_certificate, *tls_key; /* both paths, or both NULL */
    const char *signatures;                /* or NULL */
    bool behind_proxy, log_requests, public_metrics, allow_test_signatures;
    uint64_t slots;
    struct limits limits;

    struct document document;
    struct arena arena;
};

#define AUTO_CONFIG AUTO(config_free)
void config_free(struct config *config);

/* Makes the folder, with a commented configuration that ends in `extra`. If there already is one,
 * that is ERROR_CONFLICT. */
MUST_USE bool config_create(const char *state, const char *extra, struct error *err);

/* `*out` must start zeroed, and needs config_free whatever the result. */
MUST_USE bool config_load(const char *state, struct config *out, struct error *err);

/* The folder of the malware signatures, or "test". */
const char *config_signature_source(const struct config *config);

/* A top-level key, for the module that reads it. config.c lists the keys that exist. */
struct node config_section(const struct config *config, const char *key);

/* A path in the configuration, made absolute. */
MUST_USE bool config_path(const struct config *config, struct node node, struct arena *arena,
                          const char **out, struct error *err);
/* The contents of the file that `node` names, without the white space around them. Secrets are
 * never in the configuration itself. */
MUST_USE bool config_secret(const struct config *config, struct node node, struct arena *arena,
                            const char **out, struct error *err);
