// Text only ever enters the page as text nodes, so nothing that a user types is read as markup.
export function el(name, attributes = {}, ...children) {
  const node = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else if (value !== null && value !== undefined && value !== false)
      node.setAttribute(key, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

export const visible = (token) => token.trim() || "␣";

// Streamlit calls a component again whenever its data changes: swap its content in place.
export function show(parent, content) {
  parent.querySelector(".component")?.remove();
  content.classList.add("component");
  parent.append(content);
}

// Unlike scrollIntoView, this never moves the page.
export function keepInView(box, child, margin = 0) {
  const [outer, inner] = [box.getBoundingClientRect(), child.getBoundingClientRect()];
  box.scrollTop +=
    Math.max(inner.bottom - outer.bottom + 6, 0) + Math.min(inner.top - outer.top - margin, 0);
}
