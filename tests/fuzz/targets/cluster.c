/* What a cluster sends the fetcher. The input is a command's stream, and is also tried as the JSON
 * [pod, policies]. A stream gives the same output in pieces of any size, and no policies both close
 * a pod and open it. */
#include "helpers/fetcher/kubernetes/network.h"
#include "helpers/fetcher/kubernetes/pod.h"
#include "helpers/fetcher/kubernetes/stream.h"
#include "tests/fuzz/support/fuzz.h"

static bool keep(void *output, struct slice bytes, struct error *err)
{
    buffer_add(output, bytes);
    return buffer_ok(output, err);
}

static bool read_in_pieces(struct slice bytes, size_t size, struct buffer *output)
{
    AUTO_STREAM struct stream stream = stream_new(keep, output);
    struct error err;

    for (; bytes.len; bytes = slice_skip(bytes, size))
        if (!stream_add(&stream, slice_head(bytes, size), &err))
            return false;
    return stream_finish(&stream, &err);
}

static void judge(const json_t *pod, const json_t *policies)
{
    AUTO_JSON json_t *settings = json_pack("{ss}", "collectorImage", "box");
    struct error err;

    if (pod_check(pod, settings, &err))
        HOLDS(!json_get_bool(json_object_get(pod, "spec"), "hostNetwork"));
    HOLDS(!network_is_closed(policies, pod, &err) || !network_is_open_to_namespace(policies, pod));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer whole = buffer_new(size + 1);
    AUTO_BUFFER struct buffer pieced = buffer_new(size + 1);
    AUTO_JSON json_t *pair = NULL;
    struct slice input = slice_of(data, size);
    struct error err;

    HOLDS(read_in_pieces(input, size, &whole) == read_in_pieces(input, 1, &pieced));
    HOLDS(slice_equal(buffer_slice(&whole), buffer_slice(&pieced)));
    if (json_parse(input, &pair, &err))
        judge(json_array_get(pair, 0), json_array_get(pair, 1));
    return 0;
}
