"""How the browser gets its code, and what a finger does to a chart."""

from itertools import pairwise

from playwright.sync_api import expect

from explorer_core.figures import scripts

MODULES = {
    "a": 'const name = "a</script>";\nexport const first = () => name;',
    "b": 'import { first } from "./a.js";\nconst name = "b";\nexport default first() + name;',
    "main": 'import {\n  first as one,\n} from "./a.js";\nimport two from "./b.js";\n'
    'const name = "!";\nexport default () => one() + two + name;',
}


def test_joined_scripts_keep_their_own_names_and_any_form_of_import(browser, tmp_path):
    for name, source in MODULES.items():
        (tmp_path / f"{name}.js").write_text(source)
    joined = scripts.script(tmp_path / "main.js")
    (tmp_path / "page.html").write_text(
        f'<p></p><script type="module">{joined}document.body.innerText = await mount()</script>'
    )
    with browser.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.locator("body")).to_have_text("a</script>a</script>b!")


def test_the_player_never_rounds_a_probability_to_certainty(browser, tmp_path):
    (tmp_path / "dom.js").write_text(scripts.FILES["dom"].read_text("utf-8"), "utf-8")
    (tmp_path / "main.js").write_text('export { percent as default } from "./dom.js";')
    with browser.new_page() as page:
        code = f"{scripts.script(tmp_path / 'main.js')}window.percent = mount"
        page.add_script_tag(content=code, type="module")
        page.wait_for_function("'percent' in window")
        shown = page.evaluate("Promise.all([0.99949, 0.12449, 1e-5].map(percent))")
        assert shown == ["> 99.9%", "12.4%", "< 0.1%"]


def test_plotly_comes_once_to_a_page_that_needs_it_or_its_charts_say_why_not(visit):
    user, asked = visit(), []
    user.page.on("request", lambda request: asked.append(request.url))
    page = user.open(model="date-gru")
    expect(page.locator(".map")).to_be_visible()
    assert not [url for url in asked if "plotly" in url.lower()]
    user.go("Attention heads")
    expect(page.locator(".st-key-plot-head .xtick").first).to_be_visible()
    assert len([url for url in asked if "plotly" in url.lower()]) == 1

    page.route("**/plotly-*.js", lambda route: route.abort())
    user.open("attention", model="date-transformer")
    expect(page.locator(".st-key-plot-head")).to_contain_text("Plotly did not load")


def test_on_a_phone_a_swipe_over_a_heatmap_scrolls_and_labels_keep_apart(browser, server):
    size = {"width": 390, "height": 700}
    with browser.new_context(viewport=size, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        text = "My sister bought a small house near the river, and her two children play there."
        page.goto(f"{server}/attention?model=en-fr-transformer&text={text}")
        plot = page.locator(".st-key-plot-head .plot")
        expect(plot.locator(".xtick").first).to_be_attached()
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        labels = plot.locator(".xtick text").evaluate_all(
            "all => all.map(node => [node.getBoundingClientRect().x, node.style.fontSize])"
        )
        assert all(b - a >= float(size[:-2]) for (a, size), (b, _) in pairwise(labels))

        plot.evaluate("node => node.scrollIntoView({block: 'center'})")
        state = "node => [node.getBoundingClientRect().top, node.layout.yaxis.range]"
        top, shown = plot.evaluate(state)
        finger = phone.new_cdp_session(page)
        for kind, y in [("touchStart", 280), *(("touchMove", y) for y in range(290, 420, 10))]:
            touch = {"type": kind, "touchPoints": [{"x": 220, "y": y}]}
            finger.send("Input.dispatchTouchEvent", touch)
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_function(
            "([node, top]) => node.getBoundingClientRect().top > top + 50",
            arg=[plot.element_handle(), top],
        )
        assert plot.evaluate(state)[1] == shown
