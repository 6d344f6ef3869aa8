#include "common/broker/address.h"

#include <arpa/inet.h>

enum { IPV6_BITS = 128, IPV4_BITS = 32, IPV4_OFFSET = 12 };

/* An IPv4 address is held in its IPv4-mapped form, so that it has only one. */
struct network {
    struct in6_addr address;
    uint64_t bits;
};

static const char *const unicast[] = {"0.0.0.0/0", "2000::/3", NULL};

/* IANA's special-purpose ranges, and those that carry an IPv4 address inside. */
static const char *const special[] = {
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
    "168.63.129.16", /* Azure's platform address, which looks public */
    NULL,
};

static struct in6_addr mapped(struct in_addr address)
{
    struct in6_addr wide = {.s6_addr = {[10] = 0xFF, 0xFF}};

    memcpy(&wide.s6_addr[IPV4_OFFSET], &address, sizeof address);
    return wide;
}

static bool network_parse(const char *text, struct network *out)
{
    struct slice prefix = slice_text(text), first;
    bool has_prefix = slice_split(&prefix, '/', &first);
    char address[INET6_ADDRSTRLEN];
    struct in_addr narrow;
    uint64_t width = IPV6_BITS;

    if (!slice_to_text(first, address, sizeof address))
        return false;
    if (inet_pton(AF_INET, address, &narrow) == 1) {
        out->address = mapped(narrow);
        width = IPV4_BITS;
    } else if (inet_pton(AF_INET6, address, &out->address) != 1) {
        return false;
    }
    out->bits = width;
    if (has_prefix && (!slice_to_u64(prefix, &out->bits) || out->bits > width))
        return false;
    out->bits += IPV6_BITS - width;
    return true;
}

bool network_is_valid(const char *text)
{
    struct network network;

    return network_parse(text, &network);
}

static bool contains(const char *text, const struct in6_addr *address)
{
    struct network network;

    if (!network_parse(text, &network))
        return false;
    for (size_t bit = 0; bit < network.bits; bit++)
        if ((network.address.s6_addr[bit / 8] ^ address->s6_addr[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

static bool any_contains(const char *const *networks, const struct in6_addr *address)
{
    while (*networks && !contains(*networks, address))
        networks++;
    return *networks;
}

bool address_is_allowed(const struct sockaddr *address, const json_t *networks)
{
    struct in6_addr wide;

    if (address->sa_family == AF_INET)
        wide = mapped(((const struct sockaddr_in *)(const void *)address)->sin_addr);
    else if (address->sa_family == AF_INET6)
        wide = ((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
    else
        return false;
    for (size_t i = 0; i < json_array_size(networks); i++)
        if (contains(json_string_value(json_array_get(networks, i)), &wide))
            return true;
    return json_array_size(networks) == 0 && any_contains(unicast, &wide) &&
           !any_contains(special, &wide);
}
