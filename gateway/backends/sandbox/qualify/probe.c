#include "backends/sandbox/qualify/probe.h"

#include "common/base/io.h"

bool probe_start(const struct probe *probe, const char *part, json_t *details,
                 const struct named_fd *inputs, struct run *run, struct error *err)
{
    AUTO_JSON json_t *settings =
        json_pack("{ss ss ss sO?}", "part", part, "marker", probe->marker.text, "credential",
                  probe->credential, "details", details);
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_CLOSE int file = -1;

    if (!json_write(settings, &text, err) || !io_memory_file(&file, err) ||
        !io_write(file, buffer_slice(&text), err))
        return false;
    struct named_fd files[POLICY_MAX_INPUTS + 1] = {{"settings.json", file}};
    struct run_order order = {embedded_find(qualify_files, "probe.py")->bytes, files,
                              .profile = &probe->profile};

    for (size_t i = 0; inputs && inputs[i].name && i + 1 < POLICY_MAX_INPUTS; i++)
        files[i + 1] = inputs[i];
    return run_start(probe->sandbox, &order, run, err);
}

bool probe_expect(const struct probe *probe, struct run *run, const char *cause, struct error *err)
{
    run_finish(run, probe->cancel);
    return strcmp(run->cause, cause) == 0 || fail(err, "%s", run->reason);
}

bool probe_ask(const struct probe *probe, const char *part, json_t *details, json_t **out,
               struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_RUN struct run run = run_new();

    return probe_start(probe, part, details, NULL, &run, err) &&
           probe_expect(probe, &run, "", err) && run_read_log(run.stdout_file, &text, err) &&
           json_parse(buffer_slice(&text), out, err);
}

bool probe_finds_marker(const struct probe *probe, int file)
{
    AUTO_BUFFER struct buffer text = buffer_new(4 * MIB);
    struct error ignored;

    return run_read_log(file, &text, &ignored) &&
           slice_find(buffer_slice(&text), slice_text(probe->marker.text)) != SLICE_NOWHERE;
}

struct observation observation_of(const json_t *report, const char *name)
{
    const json_t *account = json_object_get(report, name);
    const char *saw = json_get_text(account, "saw");

    return (struct observation){json_get_bool(account, "held"), saw ? saw : "it reported nothing"};
}

struct observation observation(bool held, const char *yes, const char *no)
{
    return (struct observation){held, held ? yes : no};
}

static bool add_check(struct probe *probe, const char *name, const char *result, const char *inside,
                      const char *outside, struct error *err)
{
    return json_push(probe->checks,
                     json_pack("{ss ss so so}", "name", name, "result", result, "inside",
                               json_visible(slice_text(inside), 300), "outside",
                               json_visible(slice_text(outside), 600)),
                     err);
}

bool probe_record(struct probe *probe, const char *name, struct observation inside,
                  struct observation outside, struct error *err)
{
    return add_check(probe, name, inside.held && outside.held ? RESULT_PASS : RESULT_FAIL,
                     inside.saw, outside.saw, err);
}

bool probe_record_absent(struct probe *probe, const char *name, const char *why, struct error *err)
{
    return add_check(probe, name, RESULT_ABSENT, "it was not tried", why, err);
}
