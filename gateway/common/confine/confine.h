/* confine.h: what a worker gives up before it gets data.
 *
 * The layers are independent: namespaces with an empty root, an unprivileged user, rlimits,
 * Landlock and a seccomp allowlist. If one cannot be applied the worker does not run. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/limits.h"
#include "common/confine/encodings.h"
#include "common/wire/spawn.h"

/* The exceptions that a worker asks for. With none, it can only use what it is handed. */
enum grant {
    GRANT_TMP = 1 << 0,     /* a private, sized /tmp */
    GRANT_THREADS = 1 << 1, /* threads, never processes */
    GRANT_FOLDER = 1 << 2,  /* reading beneath the one folder that comes with the spawn */
    /* Only a process namespace, and a read-only view of the host without the keys: for a program
     * that parses nothing and exists to start others. It confines those itself. */
    GRANT_SUPERVISE = 1 << 3,
    /* Outgoing TCP and UDP on the host's network, for a worker that calls a peer. It also sees the
     * resolver's files and CONFINE_CA_BUNDLE, and may start threads, as libcurl's resolver does.
     * It cannot listen, or open a Unix socket: hand it those already connected. Initialise libcurl
     * in `prepare`, and send the credential, and any private CA's text, in the request. */
    GRANT_NETWORK = 1 << 4,
};

#define CONFINE_CA_BUNDLE "/etc/ssl/certs/ca-certificates.crt"

struct confinement {
    unsigned grants;
    const char *const *readable; /* host folders to show read-only, ending with NULL; or NULL */
    enum encodings encodings;    /* that iconv_open knows after the lockdown */
};

/* What a template works out once for all its children. It starts zeroed. */
struct lockdown {
    const struct confinement *confinement;
    struct buffer filter;
    bool is_root; /* on the host; otherwise the template is in a user namespace */
};

/* The user and group of every confined process when the gateway runs as root. */
enum { CONFINE_NOBODY = 65534 };

/* Leaves the host's network unless that is granted, and compiles the filter. Later calls do
 * nothing. */
MUST_USE bool confine_template(const struct confinement *confinement, struct lockdown *lockdown,
                               struct error *err);

/* Locks down a child that was forked into new process and mount namespaces. */
MUST_USE bool confine_child(const struct lockdown *lockdown, const struct spawn *spawn,
                            struct error *err);

/* For a GRANT_SUPERVISE worker that is to run an operator's program: leaves it the host's network,
 * a private /tmp, and `visible`, read-only but executable. It gets no privilege and no filter. */
MUST_USE bool confine_for_program(const char *const *visible, const struct limits *limits,
                                  struct error *err);

/* Becomes CONFINE_NOBODY if root on the host, and drops every capability outside `keep`, a mask
 * of 1 << CAP_*. */
MUST_USE bool confine_drop_privileges(bool is_root, uint32_t keep, struct error *err);

/* Has it die with the launcher, and refuse debuggers. A change of user undoes both. */
MUST_USE bool confine_tie_to_launcher(struct error *err);
