#include "common/wire/frame.h"

#include <poll.h>
#include <sys/socket.h>

#include "common/base/clock.h"

union control {
    struct cmsghdr header;
    uint8_t bytes[CMSG_SPACE(FRAME_MAX_FDS * sizeof(int))];
};

void frame_free(struct frame *frame)
{
    json_release(&frame->body);
    while (frame->fd_count)
        close_fd(&frame->fds[--frame->fd_count]);
}

bool frame_channel(int *near, int *far, struct error *err)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return fail_errno(err, "make a socket pair");
    *near = pair[0];
    *far = pair[1];
    return true;
}

bool frame_wait(int fd, short events, int64_t deadline, struct error *err)
{
    struct pollfd watch = {.fd = fd, .events = events};

    for (;;) {
        int ready = poll(&watch, 1, clock_until(deadline));

        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return fail_errno(err, "poll");
        if (clock_until(deadline) == 0)
            return fail_as(err, ERROR_UNAVAILABLE, "no answer before the deadline");
    }
}

static void attach(struct msghdr *message, union control *control, const int *fds, size_t count)
{
    memset(control, 0, sizeof *control);
    message->msg_control = control;
    message->msg_controllen = CMSG_SPACE(count * sizeof(int));
    control->header.cmsg_level = SOL_SOCKET;
    control->header.cmsg_type = SCM_RIGHTS;
    control->header.cmsg_len = CMSG_LEN(count * sizeof(int));
    memcpy(CMSG_DATA(&control->header), fds, count * sizeof(int));
}

static bool send_all(int socket, struct slice bytes, const int *fds, size_t fd_count,
                     int64_t deadline, struct error *err)
{
    while (bytes.len) {
        struct iovec part = {(void *)bytes.ptr, bytes.len};
        struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
        union control control;

        if (fd_count)
            attach(&message, &control, fds, fd_count);
        ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);

        if (sent >= 0) {
            bytes = slice_skip(bytes, (size_t)sent);
            fd_count = 0;
        } else if (errno != EAGAIN && errno != EINTR) {
            return fail_errno(err, "send a frame");
        } else if (!frame_wait(socket, POLLOUT, deadline, err)) {
            return false;
        }
    }
    return true;
}

bool frame_send(int socket, const json_t *body, const int *fds, size_t fd_count, int64_t deadline,
                struct error *err)
{
    uint32_t len = 0;
    AUTO_BUFFER struct buffer bytes = buffer_new(sizeof len + FRAME_MAX_BYTES);

    if (fd_count > FRAME_MAX_FDS)
        return fail(err, "a frame can carry at most %d descriptors", FRAME_MAX_FDS);
    buffer_add(&bytes, slice_of(&len, sizeof len));
    if (!json_write(body, &bytes, err))
        return false;
    len = (uint32_t)(bytes.len - sizeof len);
    memcpy(bytes.ptr, &len, sizeof len);
    return send_all(socket, buffer_slice(&bytes), fds, fd_count, deadline, err);
}

/* Takes ownership of every descriptor in the message, so that none can leak. */
static bool adopt(struct msghdr *message, struct frame *frame)
{
    bool fits = !(message->msg_flags & MSG_CTRUNC);

    for (struct cmsghdr *item = CMSG_FIRSTHDR(message); item; item = CMSG_NXTHDR(message, item)) {
        if (item->cmsg_level != SOL_SOCKET || item->cmsg_type != SCM_RIGHTS)
            continue;
        for (size_t i = 0; i < (item->cmsg_len - CMSG_LEN(0)) / sizeof(int); i++) {
            int fd;

            memcpy(&fd, CMSG_DATA(item) + i * sizeof fd, sizeof fd);
            fits = fits && frame->fd_count < FRAME_MAX_FDS;
            if (fits)
                frame->fds[frame->fd_count++] = fd;
            else
                close(fd);
        }
    }
    return fits;
}

static bool receive_all(int socket, void *out, size_t len, int64_t deadline, struct frame *frame,
                        struct error *err)
{
    for (size_t got = 0; got < len;) {
        union control control;
        struct iovec part = {(uint8_t *)out + got, len - got};
        struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = sizeof control};
        ssize_t count = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);

        if (count > 0) {
            if (!adopt(&message, frame))
                return fail(err, "a frame carries too many descriptors");
            got += (size_t)count;
        } else if (count == 0 || errno == ECONNRESET) {
            return fail_as(err, ERROR_GONE, "the other side hung up");
        } else if (errno != EAGAIN && errno != EINTR) {
            return fail_errno(err, "receive a frame");
        } else if (!frame_wait(socket, POLLIN, deadline, err)) {
            return false;
        }
    }
    return true;
}

bool frame_receive(int socket, int64_t deadline, struct frame *out, struct error *err)
{
    uint32_t len;

    if (!receive_all(socket, &len, sizeof len, deadline, out, err))
        return false;
    if (len == 0 || len > FRAME_MAX_BYTES)
        return fail(err, "a frame has an impossible length");
    AUTO_FREE uint8_t *bytes = malloc(len);

    if (!bytes)
        return fail_memory(err);
    if (!receive_all(socket, bytes, len, deadline, out, err) ||
        !json_parse_within(slice_of(bytes, len), FRAME_MAX_DEPTH, &out->body, err))
        return fail(err, "a frame is malformed: %s", err->text);
    return json_is_object(out->body) || fail(err, "a frame is not a JSON object");
}
