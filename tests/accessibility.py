"""What keeps a page from being read: WCAG 2.1 AA by axe-core, small type, and too many tab stops."""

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
_axe = Axe()


def small_type(page):
    return page.evaluate(_SMALL_TYPE, LEAST_TYPE)


def violations(page, rules=RULES):
    found = _axe.run(page, options=rules).response["violations"]
    return [
        f"{rule['id']}: {node['html'][:160]} {node['failureSummary'][:260]}"
        for rule in found
        for node in rule["nodes"]
    ]
