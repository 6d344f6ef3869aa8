/* Settings that only Docker's own engine reports. The rest are tried on Podman, end to end. */
#include "helpers/fetcher/isolation.h"
#include "tests/unit/unit.h"

/* Of a closed container with no mounts, but for one list in its HostConfig. */
static const char *problem_with(const char *key, json_t *list)
{
    AUTO_JSON json_t *container =
        json_pack("{s{ss sb ss ss so}}", "HostConfig", "NetworkMode", "none", "Privileged", false,
                  "PidMode", "", "IpcMode", "private", key, list);
    const char *problem = NULL;
    struct error err;

    assert_true(container && isolation_judge(NULL, container, NULL, &problem, &err));
    return problem ? problem : "";
}

static void test_container_with_a_gpu_is_refused(void **state)
{
    (void)state;
    assert_string_equal(problem_with("DeviceRequests", json_null()), "");
    assert_non_null(
        strstr(problem_with("DeviceRequests", json_pack("[{si}]", "Count", -1)), "--gpus"));
}

static void test_container_with_no_masked_paths_is_refused(void **state)
{
    (void)state;
    assert_string_equal(problem_with("MaskedPaths", json_pack("[s]", "/proc/kcore")), "");
    assert_non_null(strstr(problem_with("MaskedPaths", json_array()), "confinement turned off"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_container_with_a_gpu_is_refused),
        cmocka_unit_test(test_container_with_no_masked_paths_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
