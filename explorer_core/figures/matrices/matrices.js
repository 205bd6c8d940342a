// A product of matrices. All their cells have one size, so that their shapes can be compared.
import { el, show } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { Grid } from "../common/grids.js";

/** @typedef {{ name: string, axes: string, then: string, grid: any }} Matrix */

/** @param {import("../common/exports.js").Part} part */
export default function (part) {
  /** @type {Matrix[]} */
  const matrices = part.data.matrices;
  const across = matrices.reduce((sum, { grid }) => sum + grid.columns, 0);
  const down = Math.max(...matrices.map(({ grid }) => grid.rows));
  const terms = matrices.map(({ name, axes, then, grid }) => {
    const cells = Grid.of(grid, part.data.scales);
    const size = el("b", {}, `${name}: ${grid.rows} × ${grid.columns}`);
    const matrix = el(
      "figure",
      { style: `--rows: ${grid.rows}; --columns: ${grid.columns}` },
      el("div", {}, cells.paint()),
      el("figcaption", {}, size, el("span", {}, axes), cells.legend()),
    );
    return [matrix, then && el("span", { class: "then" }, then)];
  });
  const style = `--across: ${across}; --down: ${down}; --tallest: ${part.data.height - 90}px`;
  const product = el("div", { class: "product", style }, terms);
  const bar = figureMenu(part, () => [product]);
  show(part.parentElement, el("div", { class: "matrices" }, product, bar));
}
