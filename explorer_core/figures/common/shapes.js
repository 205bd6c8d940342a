// @ts-nocheck
import { svg } from "./dom.js";
import { signedColour } from "./grids.js";

export const CHIP = 24; // a token's height
const ACROSS = 4;

export const text = (x, y, content, classes = "") => svg("text", { x, y, class: classes }, content);

// A rectangle by its centre.
export const box = (x, y, width, height, attributes = {}) =>
  svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5, ...attributes });

// The outline of a small rounded rectangle by its centre. Many can be joined into one path.
export function rounded(x, y, width, height) {
  const r = Math.min(2, height / 2);
  const corner = (dx, dy) => `a${r} ${r} 0 0 1 ${dx * r} ${dy * r}`;
  const [w, h] = [width - 2 * r, height - 2 * r];
  return `M${x - w / 2} ${y - height / 2}h${w}${corner(1, 1)}v${h}${corner(-1, 1)}h${-w}${corner(-1, -1)}v${-h}${corner(1, -1)}z`;
}

// A vector in hundredths, a square a unit, centred on x and y.
export function mosaic(values, x, y, side, scales) {
  const size = side / ACROSS;
  const squares = values.map((value, unit) =>
    svg("rect", {
      x: x - side / 2 + size * (unit % ACROSS),
      y: y - side / 2 + size * Math.floor(unit / ACROSS),
      width: size,
      height: size,
      fill: value === null ? "#8884" : signedColour(value / 100, scales),
    }),
  );
  return svg("g", { class: "mosaic" }, squares);
}

// A path that ends in a head at x and y, which points along `way`.
export function arrow(path, [x, y], way, classes = "") {
  const [dx, dy] = { right: [1, 0], left: [-1, 0], down: [0, 1], up: [0, -1] }[way];
  const [backX, backY] = [x - 6 * dx, y - 6 * dy];
  const corners = [x, y, backX - 4 * dy, backY - 4 * dx, backX + 4 * dy, backY + 4 * dx];
  return svg(
    "g",
    { class: `wire ${classes}` },
    svg("path", { d: `${path} ${backX} ${backY}` }),
    svg("polygon", { points: corners.join(" ") }),
  );
}

export const across = (from, to, y, classes) =>
  arrow(`M${from} ${y}L`, [to, y], to > from ? "right" : "left", classes);
export const down = (x, from, to, classes) => arrow(`M${x} ${from}L`, [x, to], "down", classes);

// An attention weight from 0 to 1, as a curve between two heights.
export function weighted([x1, y1], [x2, y2], weight, { thickest = 8, ...attributes }) {
  const between = (share) => y1 + share * (y2 - y1);
  return svg("path", {
    d: `M${x1} ${y1}C${x1} ${between(0.7)} ${x2} ${between(0.4)} ${x2} ${y2}`,
    pathLength: 1,
    "stroke-width": 1 + (thickest - 1) * weight,
    "stroke-opacity": Math.min(0.2 + 1.1 * weight, 0.95),
    ...attributes,
  });
}

// From the right of the token in a lane's column, up to the left of what reads it next.
function wayBack(lane, column, [x2, y2]) {
  const { half } = lane.tokens;
  const [x1, y1] = [lane.x(column) + half(column), lane.part.tokens + CHIP / 2];
  const turn = Math.max(x1 + 3, Math.min(x2 - 16, lane.x(column + 1) - half(column + 1) - 8));
  return `M${x1} ${y1}H${turn - 3}Q${turn} ${y1} ${turn} ${y1 - 6}V${y2 + 6}Q${turn} ${y2} ${turn + 6} ${y2}L`;
}

export const fedBack = (lane, column, end) =>
  arrow(wayBack(lane, column, end), end, "right", "fed");

// The token itself, which rides along that wire while the player plays.
export function travelling(lane, column, end) {
  const token = text(0, 0, lane.tokens.chips[column].textContent, "travelling");
  token.style.offsetPath = `path("${wayBack(lane, column, end)} ${end.join(" ")}")`;
  return token;
}

export const phaseOf = (order, now) => (order < now ? "past" : order === now ? "now" : "future");

// A shape that is at work at these moments. Its lane gives it the class of its phase.
export const timed = (shape, ...moments) => Object.assign(shape, { moments });
