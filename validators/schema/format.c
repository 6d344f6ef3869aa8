#include "validators/schema/format.h"

#include <arpa/inet.h>

#define DATE "\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])"
#define HOUR_MINUTE "(?:[01]\\d|2[0-3]):[0-5]\\d"
#define TIME HOUR_MINUTE ":(?:[0-5]\\d|60)(?:\\.\\d++)?(?:[Zz]|[+-]" HOUR_MINUTE ")"
#define LABEL "[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
#define HOST "(?=.{1,253}$)" LABEL "(?:\\." LABEL ")*+"
#define ATOM "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]++"
#define OCTET "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define HEX "[0-9A-Fa-f]"

static uint64_t number_at(struct slice text, size_t position, size_t len)
{
    uint64_t number;

    return slice_to_u64(slice_head(slice_skip(text, position), len), &number) ? number : 0;
}

static bool is_in_calendar(struct slice text)
{
    static const uint8_t days[] = {0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    uint64_t year = number_at(text, 0, 4), month = number_at(text, 5, 2);
    uint64_t day = number_at(text, 8, 2);
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return month < COUNT(days) && day <= days[month] && (is_leap || month != 2 || day < 29);
}

static bool is_ipv6(struct slice text)
{
    char copy[INET6_ADDRSTRLEN];
    struct in6_addr address;

    return slice_to_text(text, copy, sizeof copy) && inet_pton(AF_INET6, copy, &address) == 1;
}

const struct format formats[] = {
    {"date", "2026-03-01", "^" DATE "$", is_in_calendar},
    {"time", "09:30:00Z", "^" TIME "$", NULL},
    {"date-time", "2026-03-01T09:30:00Z", "^" DATE "[Tt]" TIME "$", is_in_calendar},
    {"duration", "P1DT12H",
     "^P(?:\\d+W|(?=[\\dT])(?:\\d+Y)?(?:\\d+M)?(?:\\d+D)?"
     "(?:T(?=\\d)(?:\\d+H)?(?:\\d+M)?(?:\\d+S)?)?)$",
     NULL},
    {"email", "name@example.org", "^(?=[^@]{1,64}@)" ATOM "(?:\\." ATOM ")*+@" HOST "$", NULL},
    {"hostname", "example.org", "^" HOST "$", NULL},
    {"ipv4", "192.0.2.1", "^" OCTET "(?:\\." OCTET "){3}$", NULL},
    {"ipv6", "2001:db8::1", ":", is_ipv6},
    {"uri", "https://example.org/a",
     "^(?!.*%(?!" HEX "{2}))[A-Za-z][A-Za-z0-9+.-]*+:[\\w.~:/?#\\[\\]@!$&'()*+,;=%-]*+$", NULL},
    {"uuid", "00000000-0000-4000-8000-000000000000", "^" HEX "{8}(?:-" HEX "{4}){3}-" HEX "{12}$",
     NULL},
    {0},
};
