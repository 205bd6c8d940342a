import { el } from "../common/dom.js";
import { laidOut } from "../common/full_screen.js";
import { Grid } from "../common/grids.js";
import { picture } from "../common/heatmap.js";

const POWER = "M8 1.5v6M4.6 3.9a5.2 5.2 0 1 0 6.8 0";
export const MOST_CAPTIONED = 16;

// A small tile has room for one character of its label.
const SIGNS = { previous: "←", next: "→", own: "=", aligns: "A", end: "⊣", start: "⊢" };
export const sign = (label) =>
  label
    .split(" ")
    .map((word) => SIGNS[word] ?? "")
    .join("");

// A row for each layer and a column for each head. A picture chooses its head; ⏻ switches it off.
// Where there are many, the rows and columns are named instead of each tile.
export function thumbnails({ heads, tiles, labels = [] }, scales, onChoose, onSwitch) {
  const dense = tiles.length > MOST_CAPTIONED;
  const figures = tiles.map(({ name, grid, off }, index) => {
    const label = `Switch ${name} ${off ? "on" : "off"}`;
    const power = el(
      "button",
      { class: "power", "aria-label": label, title: label, onclick: () => onSwitch(index) },
      el("svg:svg", { viewBox: "0 0 16 16" }, el("svg:path", { d: POWER })),
    );
    const choose = {
      class: "choose",
      "aria-label": `Enlarge ${name}`,
      title: labels[index] ? `${name}: ${labels[index]}` : name,
      onclick: () => onChoose(index),
    };
    return el(
      "figure",
      { class: off ? "tile off" : "tile" },
      el("figcaption", {}, !dense && (off ? `${name} off` : name), onSwitch ? power : null),
      el("button", choose, picture(Grid.of(grid, scales).paint())),
      labels.some(Boolean) && el("small", {}, dense ? sign(labels[index]) : labels[index]),
    );
  });
  const name = (text) => el("span", { class: "tile-name" }, text);
  const content = dense
    ? [
        name(""),
        ...Array.from({ length: heads }, (_, head) => name(`H${head}`)),
        ...figures.flatMap((figure, index) =>
          index % heads ? figure : [name(`L${index / heads}`), figure],
        ),
      ]
    : figures;
  const element = el(
    "div",
    { class: dense ? "tiles dense" : "tiles", style: `--heads: ${heads}` },
    content,
  );
  const mark = (chosen) =>
    figures.forEach((figure, index) => {
      figure.classList.toggle("chosen", index === chosen);
    });
  return { element, mark };
}

// Over every tile, a veil on the rows to come and bands on the hovered row and column.
// They are all drawn on one canvas: 72 sets of elements could not move within a frame.
export function tileCover(tiles, rows, columns) {
  const canvas = tiles.appendChild(el("canvas", { class: "cover" }));
  let [boxes, colour, last] = [[], "", null];
  function draw(step, hovered) {
    last = [step, hovered];
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const { x, y, width, height } of boxes) {
      const [row, column] = [height / rows, width / columns];
      const top = step < 0 ? y - 1 : y + (step + 1) * row;
      Object.assign(pen, { fillStyle: colour, globalAlpha: 0.72 });
      if (step + 1 < rows) pen.fillRect(x - 1, top, width + 2, y + height + 1 - top);
      Object.assign(pen, { fillStyle: "#ff4fa3", globalAlpha: 0.6 });
      if (hovered.step !== undefined)
        pen.fillRect(x, y + hovered.step * row, width, Math.max(row, 1));
      if (hovered.source !== undefined)
        pen.fillRect(x + hovered.source * column, y, Math.max(column, 1), height);
    }
  }
  function measure() {
    canvas.width = canvas.height = 0;
    [canvas.width, canvas.height] = [tiles.scrollWidth - 1, tiles.scrollHeight - 1];
    const origin = laidOut(canvas);
    boxes = [...tiles.querySelectorAll(".picture")].map((node) => {
      const { x, y, width, height } = laidOut(node);
      return { x: x - origin.x, y: y - origin.y, width, height };
    });
    colour = getComputedStyle(canvas).color;
    if (last) draw(...last);
  }
  new ResizeObserver(measure).observe(tiles);
  return draw;
}
