#include "validators/sensitive/credential.h"

enum { LEAD_BYTES = 3, SLOT_BITS = 14, SHORTEST = 8 };

#define WORD_START "(?<![A-Za-z0-9])"
#define WORD_END "(?![A-Za-z0-9])"
#define URL64_END "(?![A-Za-z0-9_-])"
#define ALNUM "[A-Za-z0-9]"
#define URL64 "[A-Za-z0-9_-]"
#define BASE64 "[A-Za-z0-9+/]"
#define ASSIGNED "[\"']?\\s{0,8}[:=,]\\s{0,8}[\"']?"
#define KEY(lead, pattern) DETECTOR_PRIVATE_KEY, lead, pattern, "a private key"
#define TOKEN(lead, pattern, what) DETECTOR_CREDENTIAL, lead, WORD_START pattern, what

/* A pattern runs only where its first bytes, `lead`, stand in either case. Every repeat has a
 * bound, so the search takes linear time. */
static const struct format {
    enum detector detector;
    char lead[LEAD_BYTES + 1];
    const char *pattern, *what;
} formats[] = {
    {KEY("BEG", "BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?----")},
    {KEY("PuT", "PuTTY-User-Key-File-\\d:")},
    {KEY("AGE", "AGE-SECRET-KEY-1[0-9A-Z]{58}" WORD_END)},
    /* The base64 of OpenSSH, PKCS #8 and PKCS #1 keys with no armour, and of armour itself. */
    {KEY("b3B", "b3BlbnNzaC1rZXktdjE" BASE64 "{8,256}+")},
    {KEY("MII", "MII" BASE64 "{3}(?:BADANBgkqhkiG9w0BAQEFAASC|BAAKCA[QYg]EA)" BASE64 "{8,256}+")},
    {KEY("MIG", "MIGHAgEAMBMGByqGSM49" BASE64 "{8,256}+")},
    {KEY("MC4", "MC4CAQAwBQYDK2V" BASE64 "{49}")},
    {KEY("LS0", "LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFURS|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB)")},
    {TOKEN("AKI", "AKIA[A-Z0-9]{16}" WORD_END, "an AWS access key")},
    {TOKEN("ASI", "ASIA(?=[A-Z]{0,15}\\d)[A-Z0-9]{16}" WORD_END, "an AWS access key")},
    {TOKEN("sec", "(?i)secret_?access_?key" ASSIGNED BASE64 "{40}", "an AWS secret key")},
    {TOKEN("Acc", "AccountKey=" BASE64 "{86}==", "an Azure storage key")},
    {TOKEN("Sha", "SharedAccessKey=" BASE64 "{43}=", "an Azure access key")},
    {TOKEN("AIz", "AIza" URL64 "{35}" URL64_END, "a Google API key")},
    {TOKEN("GOC", "GOCSPX-" URL64 "{28}" URL64_END, "a Google OAuth secret")},
    {TOKEN("ya2", "ya29\\." URL64 "{30,256}+", "a Google access token")},
    {TOKEN("ghp", "ghp_" ALNUM "{36,255}+", "a GitHub token")},
    {TOKEN("gho", "gho_" ALNUM "{36,255}+", "a GitHub token")},
    {TOKEN("ghu", "ghu_" ALNUM "{36,255}+", "a GitHub token")},
    {TOKEN("ghs", "ghs_" ALNUM "{36,255}+", "a GitHub token")},
    {TOKEN("ghr", "ghr_" ALNUM "{36,255}+", "a GitHub token")},
    {TOKEN("git", "github_pat_\\w{60,255}+", "a GitHub token")},
    {TOKEN("glp", "glp(?:at|tt)-" URL64 "{20,255}+", "a GitLab token")},
    {TOKEN("xox", "xox[abeprs]-\\d" URL64 "{9,255}+", "a Slack token")},
    {TOKEN("xap", "xapp-\\d-" URL64 "{20,255}+", "a Slack token")},
    {TOKEN("hoo", "hooks\\.slack\\.com/services/T" BASE64 "{30,100}+", "a Slack webhook")},
    {TOKEN("sk_", "sk_(?:live|test)_" ALNUM "{20,255}+", "a Stripe key")},
    {TOKEN("rk_", "rk_(?:live|test)_" ALNUM "{20,255}+", "a Stripe key")},
    {TOKEN("whs", "whsec_" BASE64 "{32,255}+", "a webhook signing secret")},
    {TOKEN("sk-", "sk-ant-[a-z]{3,8}\\d\\d-" URL64 "{32,255}+", "an Anthropic key")},
    {TOKEN("sk-", "sk-(?:(?:proj|svcacct|admin)-" URL64 "{40,255}+|" ALNUM "{48}" WORD_END ")",
           "an OpenAI key")},
    {TOKEN("hf_", "hf_" ALNUM "{34}" WORD_END, "a Hugging Face token")},
    {TOKEN("npm", "npm_" ALNUM "{36}" WORD_END, "an npm token")},
    {TOKEN("pyp", "pypi-AgE" URL64 "{50,255}+", "a PyPI token")},
    {TOKEN("dck", "dckr_pat_" URL64 "{27,64}+", "a Docker token")},
    {TOKEN("dop", "dop_v1_[0-9a-f]{64}" WORD_END, "a DigitalOcean token")},
    {TOKEN("dap", "dapi[0-9a-f]{32}" WORD_END, "a Databricks token")},
    {TOKEN("shp", "shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}" WORD_END, "a Shopify token")},
    {TOKEN("hvs", "hvs\\." URL64 "{24,255}+", "a Vault token")},
    {TOKEN("SG.", "SG\\." URL64 "{22}\\." URL64 "{43}" URL64_END, "a SendGrid key")},
    {TOKEN("eyJ", "(?<![_-])eyJ" URL64 "{8,4096}+\\.eyJ" URL64 "{4,16384}+\\." URL64 "{16,2048}+",
           "a JSON Web Token")},
    {TOKEN("aut",
           "(?i)authorization" ASSIGNED "(?:bearer|basic) (?=[\\w.~+/=-]{0,63}[\\d=])"
           "[\\w.~+/=-]{16,255}+",
           "an Authorization header")},
    /* Not a placeholder such as ${PASSWORD}, <password> or ****. */
    {DETECTOR_CREDENTIAL, "://",
     "(?<=[a-z0-9])://[\\w.%+-]{0,64}+:(?![$<{*]|(?i:password|pass|x+)@)"
     "[^\\s/@\"',]{3,128}+@[\\w\\[]",
     "a password in a URL"},
};

_Static_assert(COUNT(formats) <= 64, "a slot has one bit for each format");

struct credentials {
    struct regex *regexes[COUNT(formats)]; /* each compiled when it is first needed */
    uint64_t slots[1 << SLOT_BITS];        /* by a hash of the lead, the formats that may match */
};

static size_t slot_of(const uint8_t *lead)
{
    uint32_t folded = (uint32_t)(lead[0] | lead[1] << 8 | lead[2] << 16) | 0x202020;

    return (folded * UINT32_C(0x9E3779B1)) >> (32 - SLOT_BITS);
}

bool credentials_new(struct credentials **out, struct error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_memory(err);
    for (size_t i = 0; i < COUNT(formats); i++)
        (*out)->slots[slot_of((const uint8_t *)formats[i].lead)] |= UINT64_C(1) << i;
    return true;
}

void credentials_free(struct credentials *credentials)
{
    for (size_t i = 0; credentials && i < COUNT(formats); i++)
        regex_free(credentials->regexes[i]);
    free(credentials);
}

/* Moves `*at` to the last byte of a match. */
static bool try_formats(struct credentials *credentials, uint64_t candidates, struct slice text,
                        size_t *at, const struct sink *sink, struct error *err)
{
    for (; candidates; candidates &= candidates - 1) {
        int index = __builtin_ctzll(candidates);
        const struct format *format = &formats[index];
        struct regex **regex = &credentials->regexes[index];
        struct span span;

        if (!*regex && !regex_compile(slice_text(format->pattern), REGEX_BYTES_AT, regex, err))
            return false;
        enum regex_result result = regex_find(*regex, text, *at, &span);

        if (result == REGEX_GAVE_UP)
            return fail(err, "the search for %s could not finish", format->what);
        if (result == REGEX_MATCH) {
            sink_add(sink, format->detector, format->what, text, span);
            *at = span.end - 1;
            break;
        }
    }
    return true;
}

bool credentials_search(struct credentials *credentials, struct slice text, const struct sink *sink,
                        struct error *err)
{
    for (size_t at = 0; at + SHORTEST <= text.len; at++) {
        uint64_t candidates = credentials->slots[slot_of(text.ptr + at)];

        if (candidates && !try_formats(credentials, candidates, text, &at, sink, err))
            return false;
    }
    return true;
}
