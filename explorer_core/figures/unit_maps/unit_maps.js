// A cell's gates side by side. Each is a map of units by tokens, under the curves of the picked
// unit and of the mean. Plotly takes three times as long to draw so many panels.
import { clamp, decimal, el, fitWidth, quoted, range, short, show, svg } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { canvasImage, Grid } from "../common/grids.js";
import { cellAt } from "../common/heatmap.js";
import { stepped } from "../common/keys.js";
import { text } from "../common/shapes.js";

const [LEFT, GAP, NARROWEST] = [44, 30, 150];
const [CURVE_TOP, CURVE, MAP_TOP, MAP] = [42, 44, 94, 154];
const ZOOMED = { rows: 14, columns: 24 };
const LEAST_PITCH = 13; // of token labels, which thin out below it
const zoomed = new WeakSet();

const turned = (x, y, content, classes) =>
  svg("text", { transform: `translate(${x} ${y}) rotate(-90)`, class: classes }, content);

// The page of `size` indices that holds `at`, so that a click within it does not move it.
function page(count, at, size) {
  const first = clamp(at - (at % size), 0, Math.max(count - size, 0));
  return range(Math.min(size, count)).map((index) => first + index);
}

function heading({ title, meaning, grid }, width) {
  return [
    text(0, 12, title, "title"),
    text(0, 30, meaning),
    text(width - 53, 12, decimal(grid.low, 0), "small end"),
    canvasImage(grid.ramp(), { x: width - 50, y: 7, width: 40, height: 9 }),
    text(width - 7, 12, grid.high, "small"),
  ];
}

function curves({ grid, mean }, row, columns, pitch) {
  const y = (value) => CURVE_TOP + (CURVE * (grid.high - value)) / (grid.high - grid.low);
  const line = (name, valueAt) =>
    svg("polyline", {
      class: name,
      points: columns.map((at, index) => `${(index + 0.5) * pitch},${y(valueAt(at))}`).join(" "),
    });
  const rule = (value) => [
    svg("path", { d: `M0 ${y(value)}h${pitch * columns.length}`, class: "rule" }),
    text(-3, y(value), decimal(value, 0), "small end"),
  ];
  return [
    [grid.low, grid.high].map(rule),
    line("average", (at) => mean[at] / 100),
    line("own", (at) => grid.value(grid.row(row)[at])),
  ];
}

function labels(tokens, columns, pitch) {
  const every = Math.ceil((isSpelt(tokens) ? 8 : LEAST_PITCH) / pitch);
  const level = isSpelt(tokens) || columns.every((at) => 6.5 * tokens[at].trim().length < pitch);
  return columns.map((at, index) => {
    const [x, label] = [(index + 0.5) * pitch, short(tokens[at], 8)];
    if (index % every) return null;
    return level
      ? text(x, MAP_TOP + MAP + 10, label, "label middle")
      : turned(x, MAP_TOP + MAP + 3, label, "label end");
  });
}

const isSpelt = (tokens) => tokens.every((token) => [...token].length === 1);

function map(gate, { units, tokens, picked }, { rows, columns }, width, { say, pick }) {
  const { grid } = gate;
  const levels = rows.flatMap((row) => [...grid.row(row).subarray(columns[0], columns.at(-1) + 1)]);
  const [across, down] = [width / columns.length, MAP / rows.length];
  const cells = grid.paint(undefined, levels, columns.length);
  const image = canvasImage(cells, { y: MAP_TOP, width, height: MAP });
  function pointed(event) {
    const [row, column] = cellAt(image, event, rows.length, columns.length);
    return [rows[row], columns[column]];
  }
  image.onclick = (event) => pick(...pointed(event));
  image.onpointermove = (event) => {
    const [row, at] = pointed(event);
    const value = decimal(grid.value(grid.row(row)[at]));
    say(`Unit ${units[row]} at ${quoted(tokens[at])}: ${gate.title} is ${value}.`);
  };
  const thick = Math.max(down, 4);
  const y = MAP_TOP + (picked.row - rows[0] + 0.5) * down - thick / 2;
  const x = (picked.token - columns[0]) * across;
  return [
    heading(gate, width),
    curves(gate, picked.row, columns, across),
    image,
    svg("rect", { y, width, height: thick, class: "picked" }),
    svg("rect", { x, y: MAP_TOP, width: across, height: MAP, class: "picked" }),
    labels(tokens, columns, across),
  ];
}

function draw(data, gates, room, isZoomed, handlers) {
  const { units, tokens, picked, axes } = data;
  const shown = {
    rows: page(units.length, picked.row, isZoomed ? ZOOMED.rows : units.length),
    columns: page(tokens.length, picked.token, isZoomed ? ZOOMED.columns : tokens.length),
  };
  const pitch = Math.max((room - LEFT + GAP - 2) / gates.length, NARROWEST + GAP);
  const height = MAP_TOP + MAP + (isSpelt(tokens) ? 20 : 50);
  const panels = gates.map((gate, index) =>
    svg(
      "g",
      { transform: `translate(${LEFT + index * pitch})` },
      map(gate, data, shown, pitch - GAP, handlers),
    ),
  );
  const numbers = shown.rows.map((row, index) =>
    text(
      LEFT - 3,
      MAP_TOP + ((index + 0.5) * MAP) / shown.rows.length,
      `${units[row]}`,
      "small end",
    ),
  );
  return svg(
    "svg",
    {
      width: LEFT + gates.length * pitch - GAP + 2,
      height,
      role: "img",
      "aria-label": data.description,
    },
    panels,
    turned(8, MAP_TOP + MAP / 2, axes.rows, "middle"),
    turned(8, CURVE_TOP + CURVE / 2 - 4, `unit ${units[picked.row]}`, "middle own"),
    shown.rows.length <= ZOOMED.rows && numbers,
  );
}

export default function (part) {
  const { data, parentElement, setTriggerValue } = part;
  const gates = data.gates.map((gate) => ({ ...gate, grid: Grid.of(gate.grid, data.scales) }));
  const usual = `Across: ${data.axes.columns}.`;
  const [sheet, readout] = [
    el("div", { class: "board-sheet", tabindex: 0 }),
    el("span", {}, usual),
  ];
  const handlers = {
    say: (sentence) => readout.replaceChildren(sentence),
    pick: (row, token) => setTriggerValue?.("cell", [data.units[row], token]),
  };
  sheet.onpointerleave = () => handlers.say(usual);
  const cell = [data.picked.row, data.picked.token];
  sheet.onkeydown = (event) => {
    const to = stepped(event, cell, [data.units.length, data.tokens.length]);
    if (to) handlers.pick(...to);
  };
  function redraw() {
    zoom.textContent = zoomed.has(parentElement) ? "Zoom out" : "Zoom in";
    sheet.replaceChildren(
      draw(data, gates, sheet.clientWidth, zoomed.has(parentElement), handlers),
    );
  }
  const toggle = () => {
    if (!zoomed.delete(parentElement)) zoomed.add(parentElement);
    redraw();
  };
  const zoom = el("button", { class: "mean zoom", onclick: toggle });
  const bar = figureMenu(part, () => [sheet.firstChild, foot]);
  const key = [
    el("span", {}, el("i", { class: "own" }), `unit ${data.units[data.picked.row]}`),
    el("span", {}, el("i", { class: "average" }), "mean of all units"),
  ];
  const left = parentElement.querySelector(".board-sheet")?.scrollLeft;
  const foot = el("footer", {}, key, readout, zoom, bar);
  const hadFocus = parentElement.activeElement?.matches(".board-sheet");
  show(parentElement, el("div", { class: "unit-maps" }, sheet, foot));
  if (hadFocus) sheet.focus({ preventScroll: true });
  fitWidth(sheet, redraw);
  if (left) sheet.scrollLeft = left;
}
