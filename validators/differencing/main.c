/* The `differencing` worker: whether a table of totals, less one that its reader has, gives away a
 * group that is too small to show. */
#include "common/crypto/digest.h"
#include "validators/differencing/compare.h"

/* OpenSSL reads its files at its first use. */
static bool prepare(void **state, struct error *err)
{
    struct digest unused;

    (void)state;
    return digest_bytes(SLICE(""), &unused, err);
}

int main(void)
{
    static const struct operation operations[] = {{"compare", differencing_compare}, {0}};

    return worker_main(&(struct worker){.prepare = prepare, .operations = operations});
}
