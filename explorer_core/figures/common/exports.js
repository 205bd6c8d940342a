import { el, svg } from "./dom.js";
import { laidOut, toggleFullScreen } from "./full_screen.js";

const LOOKS =
  "fill fill-opacity stroke stroke-opacity stroke-width stroke-dasharray opacity display font-family font-size font-weight font-style text-anchor dominant-baseline paint-order".split(
    " ",
  );
const PNG_SCALE = 2;
const LARGEST_CANVAS = 16000;
const CORNERS = "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4";

function save(name, blob) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function toPng(file) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(file)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, LARGEST_CANVAS / Math.max(image.width, image.height));
  const canvas = el("canvas", {
    width: Math.round(image.width * scale),
    height: Math.round(image.height * scale),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// A whole SVG file, in the colours of the theme that `near` stands in.
export function svgFile(near, width, height, ...content) {
  const theme = getComputedStyle(near);
  const paper = el("svg:rect", { width: "100%", height: "100%" });
  paper.style.fill = theme.getPropertyValue("--st-background-color");
  const attributes = {
    width,
    height,
    fill: theme.color,
    "font-family": "sans-serif",
    "font-size": 14,
  };
  return new XMLSerializer().serializeToString(el("svg:svg", attributes, paper, ...content));
}

// A copy of an <svg> of the page, with what its style sheets said written into it.
function styled(original) {
  const copy = original.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  original.querySelectorAll("*").forEach((node, index) => {
    const style = getComputedStyle(node);
    for (const name of LOOKS) copies[index].style.setProperty(name, style.getPropertyValue(name));
  });
  const { width, height } = laidOut(original);
  copy.removeAttribute("style");
  copy.setAttribute("width", width);
  copy.setAttribute("height", height);
  return copy;
}

export function snapshot(original, near) {
  const { width, height } = laidOut(original);
  return svgFile(near, width, height, styled(original));
}

// The words of an HTML element's own text, each where the browser has put it.
function words(node, origin) {
  const { color, fontSize, fontWeight, fontStyle, fontFamily } = getComputedStyle(node);
  const style = `fill: ${color}; font: ${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`;
  const texts = [...node.childNodes].filter((child) => child instanceof Text);
  return texts.flatMap((child) =>
    [...child.data.matchAll(/\S+/g)].map(({ 0: word, index }) => {
      const span = new Range();
      span.setStart(child, index);
      span.setEnd(child, index + word.length);
      const { x, y, width, height } = laidOut(span);
      const place = { x: x - origin.x, y: y - origin.y + height / 2, textLength: width };
      return svg(
        "text",
        { ...place, style, lengthAdjust: "spacingAndGlyphs", "dominant-baseline": "central" },
        word,
      );
    }),
  );
}

function redrawn(node, origin) {
  const { x, y, width, height } = laidOut(node);
  if (!node.getClientRects().length) return null; // a part with no width may still hold the tokens
  const place = { x: x - origin.x, y: y - origin.y, width, height };
  if (node instanceof SVGElement) return svg("svg", place, styled(node));
  const { backgroundColor, overflowX } = getComputedStyle(node);
  const content = [
    svg("rect", { ...place, rx: 5, fill: backgroundColor }),
    words(node, origin),
    [...node.children].map((child) => redrawn(child, origin)),
  ];
  const viewBox = Object.values(place).join(" ");
  return overflowX === "visible" ? content : svg("svg", { ...place, viewBox }, content);
}

// Parts of the page that mix HTML with drawings, as one SVG file of what shows.
export function pageSnapshot(near, parts) {
  const origin = laidOut(near);
  const bottom = Math.max(...parts.map((part) => laidOut(part).bottom));
  return svgFile(
    near,
    origin.width,
    bottom - origin.y + 6,
    parts.map((part) => redrawn(part, origin)),
  );
}

// The picture of an edited run, with a footnote that says what was changed.
function withChanges(file, changes, near) {
  const picture = new DOMParser().parseFromString(file, "image/svg+xml").documentElement;
  const [width, height] = ["width", "height"].map((side) => parseFloat(picture.getAttribute(side)));
  const line = new RegExp(`.{1,${Math.floor(width / 8.5)}}(?= |$)|\\S+`, "gu");
  const lines = `Edited: ${changes}.`
    .match(line)
    .map((text, index) => svg("text", { x: 8, y: height + 18 * (index + 1) }, text.trim()));
  return svgFile(near, width, height + 18 * lines.length + 8, picture, lines);
}

// The buttons of the one SVG in `sheet`, which may be drawn again at any time.
export function sheetBar(data, title, sheet, send) {
  const picture = () => snapshot(sheet.firstChild, sheet);
  return exportBar(data, picture, () => send("csv", true), "", { title });
}

// Buttons that save a figure, and one that takes it full screen with the options in `enlarged`.
// Pictures are made here; exact numbers come from the server, if any.
export function exportBar({ name, changes }, makeSvg, askForCsv, what = "", enlarged = {}) {
  const button = (label, onclick, content) =>
    el("button", { title: label, "aria-label": label, onclick }, content);
  const download = (format, onclick) => button(`Download ${what}as ${format}`, onclick, format);
  const full = button(
    `Show ${what}full screen`,
    () => toggleFullScreen(full, enlarged),
    svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: CORNERS })),
  );
  full.className = "enlarge";
  const file = changes ? `${name}-edited` : name;
  const picture = async () => (changes ? withChanges(await makeSvg(), changes, full) : makeSvg());
  return el(
    "span",
    { class: "exports" },
    download("SVG", async () =>
      save(`${file}.svg`, new Blob([await picture()], { type: "image/svg+xml" })),
    ),
    download("PNG", async () => save(`${file}.png`, await toPng(await picture()))),
    askForCsv && download("CSV", askForCsv),
    full,
  );
}
