"""What keeps a page from being read: faults against WCAG 2.1 AA, and small type."""

from axe_playwright_python.sync_playwright import Axe

LEAST_TYPE = 12  # pixels
RULES = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "resultTypes": ["violations"],
}
# Sizes as they are on the screen, whatever has scaled them. KaTeX sets its own subscripts.
_SMALL_TYPE = """least => {
  const found = new Set();
  function visit(root) {
    for (const node of root.querySelectorAll("*")) {
      if (node.shadowRoot) visit(node.shadowRoot);
      const text = [...node.childNodes].find(one => one.nodeType === 3 && one.data.trim());
      if (!text || node.closest(".katex, math, sub, sup")) continue;
      if (!node.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
      const matrix = node.getScreenCTM?.(), scale = matrix ? Math.hypot(matrix.a, matrix.b) : 1;
      const size = parseFloat(getComputedStyle(node).fontSize) * scale;
      const name = `${node.parentElement?.getAttribute("class")} > ${node.localName}`;
      if (size < least - 0.05) found.add(`${size.toFixed(1)} px: ${name}.${node.classList}`);
    }
  }
  visit(document);
  return [...found];
}"""
_HAS_THEME = """scheme => getComputedStyle(document.querySelector(".stApp")).colorScheme === scheme
  && document.getAnimations().every(one => !(one instanceof CSSTransition))"""
_SCRIPT = Axe().axe_script


def small_type(page):
    return page.evaluate(_SMALL_TYPE, LEAST_TYPE)


def violations(page, rules=RULES):
    if not page.evaluate("'axe' in window"):
        page.evaluate(_SCRIPT)
    # Only these cross to Python: the whole report takes seconds to.
    found = page.evaluate("async rules => (await axe.run(rules)).violations", rules)
    return [
        f"{rule['id']}: {node['html'][:160]} {node['failureSummary'][:260]}"
        for rule in found
        for node in rule["nodes"]
    ]


def faults(page):
    """All of them, in the light theme and then in the dark, where only the colours differ."""
    found = small_type(page) + violations(page)
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_function(_HAS_THEME, arg=scheme)
        if scheme == "dark":
            found += violations(page, RULES | {"runOnly": ["color-contrast"]})
    return found
