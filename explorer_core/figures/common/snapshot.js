// Elements of the page as an SVG file of plain shapes and text, which drawing programs can open.
import { svg } from "./dom.js";
import { laidOut } from "./full_screen.js";
import { canvasImage } from "./grids.js";

const LOOKS = `fill fill-opacity stroke stroke-opacity stroke-width stroke-dasharray opacity display
  visibility font-family font-size font-weight font-style text-anchor dominant-baseline paint-order
  image-rendering`.split(/\s+/);
const CONTROLS = ".exports, .numbers, .power, .zoom, .modebar-container"; // which are no part of a picture
/** @type {Record<string, string>} */
const DASHES = { dotted: "2 2", dashed: "5 3" };
const MARGIN = 4;

/** @param {Element} node */
export const isShown = (node) =>
  node.getClientRects().length > 0 && getComputedStyle(node).visibility === "visible";

/**
 * A whole SVG file, in the colours of the theme that `near` stands in.
 * @type {(near: Element, width: number, height: number, ...content: unknown[]) => string}
 */
export function svgFile(near, width, height, ...content) {
  const theme = getComputedStyle(near);
  const paper = svg("rect", { width: "100%", height: "100%" });
  paper.style.fill = theme.getPropertyValue("--st-background-color");
  const type = { fill: theme.color, "font-family": "sans-serif", "font-size": 14 };
  const file = svg("svg", { width, height, ...type }, paper, ...content);
  return new XMLSerializer().serializeToString(file);
}

/** @param {number} textLength is kept, since a file may be opened without the page's fonts */
const fitted = (textLength) => ({ textLength, lengthAdjust: "spacingAndGlyphs" });

/** @param {SVGElement} original is copied, with what its style sheets said written into it */
function styled(original) {
  const copy = /** @type {SVGElement} */ (original.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  original.querySelectorAll("*").forEach((node, index) => {
    const style = getComputedStyle(node);
    const looks = LOOKS.map((name) => `${name}: ${style.getPropertyValue(name)}`);
    copies[index].setAttribute("style", `color: ${style.color}; ${looks.join("; ")}`);
    if (node instanceof SVGTextElement && !node.childElementCount)
      for (const [name, value] of Object.entries(fitted(node.getComputedTextLength())))
        copies[index].setAttribute(name, `${value}`);
  });
  copy.removeAttribute("style");
  for (const side of ["width", "height"]) copy.setAttribute(side, "100%");
  return copy;
}

/** @type {(node: Text, style: CSSStyleDeclaration) => unknown} each word where it stands */
function words(node, looks) {
  const { color, fontStyle, fontWeight, fontSize, fontFamily } = looks;
  const style = `fill: ${looks.textDecorationColor}; font: ${fontStyle} ${fontWeight} ${fontSize} ${fontFamily};
    text-decoration: ${looks.textDecoration}; dominant-baseline: central; text-anchor: middle`;
  const [span, turned] = [new Range(), looks.writingMode.startsWith("vertical")];
  span.selectNode(node);
  const pieces = span.getClientRects().length > 1 ? /\S+/g : /\S(.*\S)?/g; // a line stays whole
  return [...node.data.matchAll(pieces)].map(({ 0: word, index }) => {
    span.setStart(node, index);
    span.setEnd(node, index + word.length);
    const { x, y, width, height } = laidOut(span);
    const transform = `translate(${x + width / 2} ${y + height / 2}) rotate(${turned ? -90 : 0})`;
    const letters = svg("tspan", { fill: color }, word); // an underline takes the outer fill
    return svg("text", { transform, style, ...fitted(turned ? height : width) }, letters);
  });
}

/** @type {(place: Record<string, number>, style: CSSStyleDeclaration) => unknown} */
function borders(place, style) {
  const { x, y, width, height } = place;
  /** @type {(colour: string, size: string, kind?: string) => Record<string, unknown>} */
  const stroke = (colour, size, kind = "solid") => ({
    fill: "none",
    stroke: colour,
    "stroke-width": parseFloat(size),
    "stroke-dasharray": DASHES[kind],
  });
  /** @param {object} looks */
  const ring = (looks) => svg("rect", { ...place, rx: parseFloat(style.borderRadius), ...looks });
  /** @type {(at: number, looks: object) => unknown} */
  const rule = (at, looks) => svg("path", { d: `M${x} ${at}h${width}`, ...looks });
  const border = stroke(style.borderTopColor, style.borderTopWidth, style.borderTopStyle);
  // Marks that must not move the text are inset shadows: a ring, or a bar along the bottom.
  const [, shade, bar, spread] =
    style.boxShadow.match(/(.*\)) 0px -?(\S+)px 0px (\S+) inset/) ?? [];
  return [
    border["stroke-width"] && (parseFloat(style.borderLeftWidth) ? ring(border) : rule(y, border)),
    shade && (+bar ? rule(y + height - +bar / 2, stroke(shade, bar)) : ring(stroke(shade, spread))),
    style.outlineStyle !== "none" &&
      ring(stroke(style.outlineColor, style.outlineWidth, style.outlineStyle)),
  ];
}

/** @type {(node: Element) => unknown} */
function copied(node) {
  if (!isShown(node) || node.matches(CONTROLS)) return null;
  const [{ x, y, width, height }, style] = [laidOut(node), getComputedStyle(node)];
  const place = { x, y, width, height };
  if (node instanceof SVGElement) return svg("svg", place, styled(node));
  if (node instanceof HTMLCanvasElement) return canvasImage(node, place);
  /** @param {Element} child */
  const depth = (child) => Number(getComputedStyle(child).zIndex) || 0;
  const content = [
    [...node.childNodes].map((child) => child instanceof Text && words(child, style)),
    [...node.children].sort((a, b) => depth(a) - depth(b)).map(copied),
  ];
  const clips = style.overflowX !== "visible" || style.contain === "strict";
  return svg(
    "g",
    { opacity: style.opacity, style: `filter: ${style.filter}` },
    svg("rect", { ...place, rx: parseFloat(style.borderRadius), fill: style.backgroundColor }),
    clips ? svg("svg", { ...place, viewBox: [x, y, width, height].join(" ") }, content) : content,
    borders(place, style),
  );
}

/** @param {Element[]} elements those of them that show are copied, each in its place */
export function snapshot(elements) {
  const boxes = elements.filter(isShown).map(laidOut);
  const left = Math.min(...boxes.map((box) => box.left)) - MARGIN;
  const top = Math.min(...boxes.map((box) => box.top)) - MARGIN;
  const width = Math.ceil(Math.max(...boxes.map((box) => box.right)) + MARGIN - left);
  const height = Math.ceil(Math.max(...boxes.map((box) => box.bottom)) + MARGIN - top);
  const transform = `translate(${-left} ${-top})`;
  return svgFile(elements[0], width, height, svg("g", { transform }, elements.map(copied)));
}
