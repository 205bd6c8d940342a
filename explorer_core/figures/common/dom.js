// @ts-nocheck
// Text only ever enters the page as text nodes, so nothing that a user types is read as markup.
export function el(name, attributes = {}, ...children) {
  const node = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  for (const key in attributes) {
    const value = attributes[key];
    if (key.startsWith("on")) node[key] = value;
    else if (value !== null && value !== undefined && value !== false)
      node.setAttribute(key, value);
  }
  fill(node, children);
  return node;
}

function fill(node, children) {
  for (const child of children) {
    if (Array.isArray(child)) fill(node, child);
    else if (child) node.append(child);
  }
}

// Unlike setting textContent, this keeps the text's node, and leaves the same words alone.
export function write(node, text) {
  if (!node.firstChild) node.append(text);
  else if (node.firstChild.data !== text) node.firstChild.data = text;
}

export const svg = (name, ...rest) => el(`svg:${name}`, ...rest);
export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
export const decimal = (value, digits = 2) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");

// Never 0% or 100% for what is merely close.
export function percent(probability) {
  if (probability < 0.001) return "< 0.1%";
  return probability > 0.999 ? "> 99.9%" : `${(100 * probability).toFixed(1)}%`;
}

export const visible = (token) => token.replaceAll("\n", "↵").trim() || "␣";
const END = "⟨end⟩";
// In a narrow column the end token loses its brackets. A recorded source need not have one.
export const narrow = (token) => (token === END ? "end" : visible(token));
export const isNarrow = (token) => token === END || visible(token).length < 3;
export function short(token, most) {
  const letters = [...visible(token)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : visible(token);
}
export const quoted = (token) => `“${visible(token)}”`;

// Streamlit calls a component again whenever its data changes: swap its content in place, and
// leave the keyboard's focus on the control that stands where the focused one stood.
export function show(parent, content) {
  const controls = (root) => [...(root?.querySelectorAll("button, input, select, summary") ?? [])];
  const before = parent.querySelector(".component");
  const focused = controls(before).indexOf(parent.getRootNode().activeElement);
  before?.remove();
  content.classList.add("component");
  parent.append(content);
  controls(content)[focused]?.focus({ preventScroll: true });
}

// Call `draw(width)` now, and again whenever the width of `node` changes.
/** @type {(node: Element, draw: (width: number) => unknown) => unknown} */
export function fitWidth(node, draw) {
  let width = node.clientWidth;
  function refit() {
    if (!node.isConnected || width === node.clientWidth) return;
    width = node.clientWidth;
    draw(width);
  }
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(node);
  return draw(width);
}

const ruler = el("canvas").getContext("2d");
export function textWidth(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
