import { el } from "./dom.js";
import { Grid } from "./grids.js";
import { picture } from "./heatmap.js";

const POWER = "M8 1.5v6M4.6 3.9a5.2 5.2 0 1 0 6.8 0";
export const MOST_CAPTIONED = 16;

// A row for each layer and a column for each head. A picture chooses its head; ⏻ switches it off.
// Where there are many, the rows and columns are named instead of each tile.
export function thumbnails({ heads, tiles }, scales, onChoose, onSwitch) {
  const dense = tiles.length > MOST_CAPTIONED;
  const figures = tiles.map(({ name, grid, off }, index) => {
    const label = `Switch ${name} ${off ? "on" : "off"}`;
    const power = el(
      "button",
      { class: "power", "aria-label": label, title: label, onclick: () => onSwitch(index) },
      el("svg:svg", { viewBox: "0 0 16 16" }, el("svg:path", { d: POWER })),
    );
    const choose = { class: "choose", "aria-label": `Enlarge ${name}`, title: name, onclick: () => onChoose(index) };
    return el(
      "figure",
      { class: off ? "tile off" : "tile" },
      el("figcaption", {}, !dense && (off ? `${name} off` : name), onSwitch ? power : null),
      el("button", choose, picture(new Grid(grid, scales))),
    );
  });
  const name = (text) => el("span", { class: "tile-name" }, text);
  const content = dense
    ? [name(""), ...Array.from({ length: heads }, (_, head) => name(`H${head}`)), ...figures.flatMap((figure, index) => (index % heads ? figure : [name(`L${index / heads}`), figure]))]
    : figures;
  const element = el("div", { class: dense ? "tiles dense" : "tiles", style: `--heads: ${heads}` }, content);
  const mark = (chosen) => figures.forEach((figure, index) => figure.classList.toggle("chosen", index === chosen));
  return { element, mark };
}
