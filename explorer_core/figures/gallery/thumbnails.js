// @ts-nocheck
import { el } from "../common/dom.js";
import { Grid } from "../common/grids.js";
import { picture } from "../common/heatmap.js";

const POWER = "M8 1.5v6M4.6 3.9a5.2 5.2 0 1 0 6.8 0";
export const MOST_CAPTIONED = 16;

// A small tile has room for one character of its label.
const SIGNS = {
  "previous token": "←",
  "next token": "→",
  "own token": "=",
  "one back": "1",
  "two back": "2",
  "spread out": "~",
  "rests on the end": "⊣",
  "rests on the start": "⊢",
  "aligns best": "★",
};
export const sign = (label) => SIGNS[label] ?? label.slice(0, 1).toUpperCase();

export function powerButton(name, off, onclick) {
  const label = `Switch ${name} ${off ? "on" : "off"}`;
  return el(
    "button",
    { class: "power", "aria-label": label, title: label, onclick },
    el("svg:svg", { viewBox: "0 0 16 16" }, el("svg:path", { d: POWER })),
  );
}

// A row for each layer and a column for each head. A picture chooses its head; ⏻ switches it off.
// Where there are many, the rows and columns are named instead of each tile.
export function thumbnails({ heads, tiles, labels = [] }, scales, onChoose, onSwitch) {
  const dense = tiles.length > MOST_CAPTIONED;
  const figures = tiles.map(({ name, grid, off }, index) => {
    // On a small tile, the button would take the clicks that are meant to enlarge it.
    const power = onSwitch && !dense && powerButton(name, off, () => onSwitch(index));
    const choose = {
      class: "choose",
      "aria-label": `Enlarge ${name}`,
      title: labels[index] ? `${name}: ${labels[index]}` : name,
      onclick: () => onChoose(index),
    };
    return el(
      "figure",
      { class: off ? "tile off" : "tile" },
      el("figcaption", {}, !dense && (off ? `${name} off` : name), power),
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
