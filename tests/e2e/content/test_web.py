"""HTML, CSS, SVG, XML and Markdown, read as a browser reads them."""

from support.content import assert_features, assert_refusals

FETCH = "external-reference"
SITE = "https://example.org/a"


def test_html_is_read_as_a_browser_reads_it(tmp_path):
    cases = [
        ("<!--><script>1</script>-->", "script"),
        ("<svg/onload=1>", "script"),
        ("<a href='javascript&colon;1'>a</a>", "script"),
        ("<a href=' &#1;JaVa\tScript:1'>a</a>", "script"),
        (f"<script src={SITE}></script>", f"script {FETCH}"),
        ("<template><img src=# onerror=1></template>", "script"),
        ("<iframe srcdoc='&lt;script>1&lt;/script>'></iframe>", "script"),
        ("<iframe src='data:text/html,a'></iframe>", "script embedded-object"),
        (f"<iframe src='data:{' ' * 70}text/html,a'></iframe>", "script embedded-object"),
        ("<iframe src='da\tta:image/svg+xml,a'></iframe>", "script embedded-object"),
        ("<img src='data:image/svg+xml,a'>", "embedded-object"),
        ("<p><noscript><p title='</noscript><img onerror=1>'></noscript>", "script"),
        ("<select><img onerror=1></select>", "form script"),
        ("<!--[if IE]><script>1</script><![endif]-->", "script"),
        ("<body><p><body onload=1>", "script"),
        (f"<iframe src={SITE}></iframe>", FETCH),
        (f"<meta http-equiv=Refresh content='0; URL={SITE}'>", FETCH),
        (f"<base href={SITE}>", FETCH),
        ("<link rel=stylesheet href=a.css>", FETCH),
        (f"<img srcset='data:image/png;base64,AA== 1x,{SITE} 2x'>", FETCH),
        (f"<table background={SITE}></table>", FETCH),
        (f"<p style='background:url(&quot;{SITE}&quot;)'>", FETCH),
        ("<svg><style>@imp<!-- -->ort 'a.css';</style></svg>", FETCH),
        (f"<svg><image xlink:href={SITE} /></svg>", FETCH),
        ("<a href='mailto:a@example.org'>a</a>", "hyperlink"),
        ("<p>&lt;script&gt; onclick=1 url(a)</p><!-- <script>1</script> -->", ""),
        ("<img src='data:image/png;base64,AA=='><link rel=icon href=data:,>", ""),
        (f"<link rel=canonical href={SITE}><script type=application/json>{{}}</script>", ""),
    ]
    assert_features(tmp_path, "html", cases)


def test_no_escape_or_comment_hides_a_url_in_css(tmp_path):
    fetching = ["a{b:\\75 r\\6c( x )}", "@\\69mport/**/'x';", "a{b:image-set('x' 1x)}"]
    fetching += ["a{b:'/*';c:url(x)}", "a{b:url(#/*);c:url(x)}", "a{b:'x\n;c:URL(x)}"]
    fetching += ["a{b:url('%sx')}" % (blank * 300) for blank in (" ", "\\9 ", "\\ ")]
    fetching += ["a{--c:'x';b:image-set(var(--c) 1x)}"]
    inert = ["/* url(x) */", "a{content:'url(x)'}", f"@namespace url({SITE});", "a{b:url('#x')}"]
    inert += ["a{scroll-behavior:smooth;b:url(data:image/png;base64,AA==)}", "a{b:var(--c)}"]
    assert_features(tmp_path, "css", [(c, FETCH) for c in fetching] + [(c, "") for c in inert])


def test_svg_is_active_wherever_a_browser_would_act(tmp_path):
    cases = [
        ("<a><set attributeName='href' to='javascript:1'/></a>", "script"),
        ("<s:script xmlns:s='http://www.w3.org/2000/svg'/>", "script"),
        ("<script xmlns:x='urn:x' x:type='text/plain'/>", "script"),
        ("<rect onclick='1'/>", "script"),
        (f"<rect fill='url({SITE})'/>", FETCH),
        ("<use href='other.svg#a'/>", FETCH),
        ("<style>@imp<![CDATA[ort]]> 'a.css';</style>", FETCH),
        (f"<metadata><work xmlns='urn:x' href='{SITE}'/></metadata>", ""),
    ]
    wrapped = [(f"<svg xmlns='http://www.w3.org/2000/svg'>{c}</svg>", f) for c, f in cases]
    assert_features(tmp_path, "svg", wrapped)


def test_a_namesake_in_another_namespace_hides_no_attribute(tmp_path):
    html = "xmlns='http://www.w3.org/1999/xhtml'"
    cases = [
        ("<a><set x:attributeName='y' attributeName='href' to='javascript:1'/></a>", "script"),
        ("<a><set x:attributeName='href' attributeName='y' to='1'/></a>", ""),
        (f"<link {html} x:rel='me' rel='stylesheet' href='{SITE}'/>", FETCH),
        (f"<link {html} x:rel='stylesheet' rel='me' href='{SITE}'/>", ""),
        (f"<meta {html} x:http-equiv='a' http-equiv='refresh' content='0;{SITE}'/>", FETCH),
    ]
    page = "<svg xmlns='http://www.w3.org/2000/svg' xmlns:x='urn:x'>{}</svg>"
    assert_features(tmp_path, "svg", [(page.format(body), found) for body, found in cases])


def test_markdown_is_read_as_the_page_that_it_becomes(tmp_path):
    cases = [
        (f"![a][b]\n\n[b]: {SITE}\n", FETCH),
        ("[a](javascript&#58;1)", "script"),
        ("a <style>@import 'a.css';</style>", FETCH),
        (f"<{SITE}>", "hyperlink"),
        (f"```\n<script>1</script> ![a]({SITE})\n```\n", ""),
        ("<h1 align=center>Totals</h1>\n\n| a |\n| - |\n| 1<br>2 |\n", ""),
    ]
    assert_features(tmp_path, "md", cases)


def element(attributes):
    return "<a " + " ".join(f"a{n}='\"'" for n in range(attributes)) + "/>"


def test_xml_may_not_declare_entities_or_pose_as_something_else(tmp_path):
    declared = "<?xml version='1.0' encoding='{}'?><a>é</a>".format
    assert_refusals(
        tmp_path,
        {
            "plain.xml": ("<!DOCTYPE a><a href='b' onclick='c'><script/>&amp;</a>", None),
            "utf16.xml": (declared("UTF-16").encode("utf-16"), None),
            "cp1252.xml": (declared("windows-1252").encode("cp1252"), None),
            "deep.xml": ("<a>" * 128 + "</a>" * 128, None),
            "deeper.xml": ("<a>" * 129 + "</a>" * 129, "the limit nesting"),
            "file.xml": ("<!DOCTYPE a [<!ENTITY b SYSTEM 'b.txt'>]><a>&b;</a>", "an entity"),
            "default.svg": ("<!DOCTYPE svg [<!ATTLIST svg onload CDATA '1'>]><svg/>", "default"),
            "utf7.xml": ("<?xml version='1.0' encoding='UTF-7'?><a/>", "ncoding"),
            "wide.xml": (element(1024), None),
            "wider.xml": (element(1025), "1024 attributes"),
            "widest.xml": (element(300_000), "1024 attributes"),
            "two.xml": ("<a/>\n<a/>", "line 2"),
            "cut.xml": ("<a><b/>", "XML"),
            "book.xml": ("<?mso-application progid='Excel.Sheet'?><a/>", "Office"),
            "page.svg": ("<html/>", "root element"),
            "deeper.html": ("<div>" * 600, "512 deep"),
            "deep.html": ("<div>" * 500, None),
        },
    )
