#include "common/template/template.h"
#include "tests/unit/unit.h"

/* The page, or "error: " and the reason. Valid until the next call. */
static const char *render(const char *source, const char *values)
{
    static char result[1100];
    const struct embedded_file files[] = {
        {"page", slice_text(source)}, {"item", SLICE("<{{name}}>")}, {0}};
    AUTO_TEMPLATES struct templates templates = {0};
    AUTO_BUFFER struct buffer out = buffer_new(200);
    AUTO_JSON json_t *json = json_loads(values, 0, NULL);
    struct error err;

    assert_non_null(json);
    if (templates_compile(files, &templates, &err) &&
        template_render(&templates, "page", json, &out, &err))
        snprintf(result, sizeof result, "%s", buffer_text(&out));
    else
        snprintf(result, sizeof result, "error: %s", err.text);
    return result;
}

#define assert_refused(source, values, reason)                                                     \
    assert_non_null(strstr(render(source, values), reason))

static void test_every_value_is_escaped(void **state)
{
    (void)state;
    const char *values = "{\"v\": \"<a b='c'>&\\\"{{v}}é\"}";

    assert_string_equal(render("{{v}}", values), "&lt;a b=&#39;c&#39;&gt;&amp;&quot;{{v}}é");
    assert_string_equal(render("{{%v}}", values), "%3Ca%20b%3D%27c%27%3E%26%22%7B%7Bv%7D%7D%C3%A9");
    assert_refused("{{{v}}}", values, "is not a name");
    assert_refused("{{&v}}", values, "is not a name");
}

static void test_names_are_looked_up_from_the_inside_out(void **state)
{
    (void)state;
    const char *values = "{\"a\": {\"n\": 1}, \"n\": 2, \"on\": false, \"list\": [[3, 4], [5]]}";

    assert_string_equal(render("{{a.n}} {{ n }} {{on}} [{{gone}}{{a.gone.n}}{{a}}]", values),
                        "1 2 false []");
    assert_string_equal(render("{{#a}}{{n}}{{on}}{{/a}}", values), "1false");
    assert_string_equal(render("{{#list}}({{#.}}{{.}}{{/.}}){{/list}}", values), "(34)(5)");
}

static void test_empty_values_are_false(void **state)
{
    (void)state;
    assert_string_equal(render("{{#all}}{{#.}}y{{/.}}{{^.}}n{{/.}}{{/all}}",
                               "{\"all\": [null, false, 0, \"\", [], true, 1, \"a\", {}]}"),
                        "nnnnnyyyy");
}

static void test_partials_share_the_values(void **state)
{
    (void)state;
    const char *values = "{\"name\": \"&\", \"body\": \"item\"}";

    assert_string_equal(render("{{>item}}|{{>*body}}", values), "<&amp;>|<&amp;>");
    assert_refused("{{>*name}}", values, "no template");
    assert_refused("{{>page}}", values, "nested more than");
}

static void test_a_tag_alone_on_its_line_leaves_no_line(void **state)
{
    (void)state;
    assert_string_equal(
        render("a\n  {{#v}}\n{{v}}\n{{! why }}\n{{/v}}\nb {{#v}}\n{{/v}}", "{\"v\": 1}"),
        "a\n1\nb \n");
}

static void test_a_faulty_template_is_refused_with_its_line(void **state)
{
    (void)state;
    assert_refused("\n\n{{#a}}{{/b}}", "{}", "page:3: \"b\" is not the section");
    assert_refused("{{#a}}", "{}", "\"a\" is not closed");
    assert_refused("\n{{a", "{}", "page:2: a tag is not closed");
    assert_refused("{{#never}}{{>other}}{{/never}}", "{}", "no template \"other\"");
}

static void test_a_page_past_the_buffer_is_a_failure(void **state)
{
    (void)state;
    assert_refused("{{#v}}{{#v}}{{#v}}0123456789{{/v}}{{/v}}{{/v}}", "{\"v\": [1, 2, 3]}",
                   "error: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_value_is_escaped),
        cmocka_unit_test(test_names_are_looked_up_from_the_inside_out),
        cmocka_unit_test(test_empty_values_are_false),
        cmocka_unit_test(test_partials_share_the_values),
        cmocka_unit_test(test_a_tag_alone_on_its_line_leaves_no_line),
        cmocka_unit_test(test_a_faulty_template_is_refused_with_its_line),
        cmocka_unit_test(test_a_page_past_the_buffer_is_a_failure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
