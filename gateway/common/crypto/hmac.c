#include "common/crypto/hmac.h"

#include <openssl/evp.h>

bool hmac_sha256(struct slice key, struct slice message, struct digest *out, struct error *err)
{
    return EVP_Q_mac(NULL, "HMAC", NULL, "SHA256", NULL, key.ptr, key.len, message.ptr, message.len,
                     out->bytes, sizeof out->bytes, NULL) ||
           fail(err, "cannot compute an HMAC");
}
