/* Settings as Docker reports them, with some that only a newer engine than the tests' has. */
#include "common/base/io.h"
#include "helpers/fetcher/settings.h"
#include "tests/unit/unit.h"

/* What Docker 20.10 reports for `docker run --network none` on cgroup v1. */
#define DOCKER_DEFAULT "tests/unit/fetcher/docker-default.json"

static void assert_problem(const char *changes, struct container container, const json_t *runtimes,
                           const char *expected)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_JSON json_t *docker = NULL;
    AUTO_JSON json_t *changed = NULL;
    struct error err;

    assert_true(io_read_path(DOCKER_DEFAULT, &text, &err) &&
                json_parse(buffer_slice(&text), &docker, &err) &&
                json_parse(slice_text(changes), &changed, &err));
    json_object_update(json_object_get(docker, "HostConfig"), changed);
    container.docker = docker;
    const char *problem = settings_problem(&container, runtimes);

    if (expected && problem && strstr(problem, expected))
        return;
    assert_string_equal(problem ? problem : "isolated", expected ? expected : "isolated");
}

static void assert_judged(const char *changes, const char *expected)
{
    assert_problem(changes, (struct container){.runtime = "runc", .has_old_cgroups = true}, NULL,
                   expected);
}

static void test_default_and_tighter_settings_are_isolated(void **state)
{
    (void)state;
    assert_judged("{}", NULL);
    assert_judged("{\"Memory\": 1000000, \"ReadonlyRootfs\": true, \"CapDrop\": [\"ALL\"]}", NULL);
    assert_judged("{\"LogConfig\": {\"Type\": \"local\"}, \"NewAndUnused\": null}", NULL);
    assert_judged("{\"SecurityOpt\": [\"no-new-privileges:true\", \"label=level:s0:c1,c2\", "
                  "\"seccomp={\\\"defaultAction\\\": \\\"SCMP_ACT_ERRNO\\\"}\"]}",
                  NULL);
}

static void test_anything_else_is_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        {"{\"DeviceRequests\": [{\"Count\": -1}]}", "--gpus"},
        {"{\"MaskedPaths\": []}", "confinement turned off"},
        {"{\"ReadonlyPaths\": []}", "confinement turned off"},
        {"{\"ReadonlyPaths\": [\"/proc/bus\"]}", "confinement turned off"},
        {"{\"SecurityOpt\": [\"label:type:spc_t\"]}", "confinement turned off"},
        {"{\"SecurityOpt\": [\"writable-cgroups=true\"]}", "confinement turned off"},
        {"{\"SecurityOpt\": [\"writable-cgroups\"]}", "confinement turned off"},
        {"{\"SecurityOpt\": [\"seccomp={\\\"defaultAction\\\": \\\"SCMP_ACT_ALLOW\\\"}\"]}",
         "confinement turned off"},
        {"{\"LogConfig\": {\"Type\": \"syslog\"}}", "log driver"},
        {"{\"LogConfig\": {\"Type\": \"a-plugin\"}}", "log driver"},
        {"{\"UsernsMode\": \"host\"}", "shares a namespace"},
        {"{\"Cgroup\": \"container:other\"}", "the setting Cgroup"},
        {"{\"Annotations\": {\"cdi.k8s.io/gpu\": \"all\"}}", "annotations"},
        {"{\"NewAndUsed\": true}", "the setting NewAndUsed"},
        {"{\"Privileged\": null}", "privileged"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_judged(cases[i][0], cases[i][1]);
}

static void test_hosts_cgroup_namespace_passes_only_where_it_is_the_default(void **state)
{
    struct container on_v2 = {.runtime = "runc"};

    (void)state;
    assert_problem("{\"CgroupnsMode\": \"private\"}", on_v2, NULL, NULL);
    assert_problem("{\"CgroupnsMode\": \"host\"}", on_v2, NULL, "--cgroupns private");
}

static void test_runtime_must_be_plain_or_named_by_the_operator(void **state)
{
    AUTO_JSON json_t *named = json_pack("[s]", "runsc-kvm");
    struct container container = {.runtime = "nvidia", .has_old_cgroups = true};

    (void)state;
    assert_problem("{}", container, NULL, "runtime");
    assert_problem("{}", container, named, "runtime");
    container.runtime = "runsc-kvm";
    assert_problem("{}", container, named, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_default_and_tighter_settings_are_isolated),
        cmocka_unit_test(test_anything_else_is_refused_by_name),
        cmocka_unit_test(test_hosts_cgroup_namespace_passes_only_where_it_is_the_default),
        cmocka_unit_test(test_runtime_must_be_plain_or_named_by_the_operator),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
