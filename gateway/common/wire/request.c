#include "common/wire/request.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/wire/pack.h"

bool request_send(int socket, const struct request *request, const struct named_fd *files,
                  size_t file_count, int64_t deadline, struct error *err)
{
    AUTO_JSON json_t *positions = json_object();
    int fds[FRAME_MAX_FDS];

    if (file_count > FRAME_MAX_FDS)
        return fail(err, "a request can carry at most %d files", FRAME_MAX_FDS);
    for (size_t i = 0; i < file_count; i++) {
        fds[i] = files[i].fd;
        if (!json_put(positions, files[i].name, json_integer((json_int_t)i), err))
            return false;
    }
    AUTO_JSON json_t *body =
        json_pack("{ss so sO* so sO}", "operation", request->operation, "limits",
                  limits_to_json(&request->limits), "policy", request->policy, "args",
                  request->args ? json_incref(request->args) : json_object(), "files", positions);

    return frame_send(socket, body, fds, file_count, deadline, err);
}

/* Through a folder, or a descriptor that only names a file, a worker's program could open what the
 * server may not. */
static bool is_open_file(int fd)
{
    struct stat st;

    return fstat(fd, &st) == 0 && !S_ISDIR(st.st_mode) && !(fcntl(fd, F_GETFL) & O_PATH);
}

bool request_receive(int socket, struct request *out, struct error *err)
{
    *out = (struct request){.folder = -1};
    if (!frame_receive(socket, FRAME_NO_DEADLINE, &out->frame, err))
        return false;
    for (size_t i = 0; i < out->frame.fd_count; i++)
        if (!is_open_file(out->frame.fds[i]))
            return fail(err, "the request brings something that is no open file");
    out->operation = json_get_text(out->frame.body, "operation");
    out->limits = limits_from_json(json_object_get(out->frame.body, "limits"));
    out->policy = json_object_get(out->frame.body, "policy");
    out->args = json_object_get(out->frame.body, "args");
    return out->operation || fail(err, "the request names no operation");
}

static int find_file(const struct request *request, const char *name)
{
    json_t *position = json_object_get(json_object_get(request->frame.body, "files"), name);
    size_t index = (size_t)json_integer_value(position);

    return position && index < request->frame.fd_count ? request->frame.fds[index] : -1;
}

bool request_has_file(const struct request *request, const char *name)
{
    return find_file(request, name) >= 0;
}

bool request_file(const struct request *request, const char *name, int *fd, struct error *err)
{
    *fd = find_file(request, name);
    return *fd >= 0 || fail(err, "the request lacks the file \"%s\"", name);
}

bool request_map(const struct request *request, const char *name, struct slice *out,
                 struct error *err)
{
    int fd;

    return request_file(request, name, &fd, err) && io_map(fd, out, err);
}

bool request_pack(const struct request *request, const char *name, struct slice *out,
                  struct error *err)
{
    return request_map(request, name, out, err) && pack_check(*out, err);
}
