// The source, written once for each head, with each token lit by that head's weight at the step.
import { decimal, el, narrow } from "../common/dom.js";
import { Grid } from "../common/grids.js";
import { powerButton } from "../gallery/thumbnails.js";

const LIGHT = 110; // the level from which a cell needs dark text

/**
 * @typedef {{ name: string, grid: object, off: boolean }} Tile a head's whole map
 * @typedef {{ attention: { tiles: Tile[] }, headLabels: string[], source: string[], scales: object }} Data
 */

/** @type {(data: Data, onChoose: (index: number) => void, onSwitch?: (index: number) => void) => object} */
export function headRows({ attention, headLabels, source, scales }, onChoose, onSwitch) {
  const grids = attention.tiles.map(({ grid }) => Grid.of(grid, scales));
  const cells = grids.map(() =>
    source.map((token, at) => el("td", { "data-source": at }, narrow(token))),
  );
  const rows = attention.tiles.map(({ name, off }, index) => {
    const choose = el(
      "button",
      { class: "name", "aria-label": `Enlarge ${name}` },
      el("b", {}, name),
      off ? " off" : headLabels[index] && ` ${headLabels[index]}`,
    );
    const power = onSwitch && powerButton(name, off, () => onSwitch(index));
    const heading = el("th", { scope: "row" }, el("div", {}, power, choose));
    /** @param {MouseEvent & { target: Element }} event */
    const onclick = ({ target }) => target.closest(".power") || onChoose(index);
    return el("tr", { class: off ? "head off" : "head", onclick }, heading, cells[index]);
  });
  const element = el("div", { class: "head-rows" }, el("table", {}, rows));
  let [chosen, shown] = [0, Number.NaN];

  /** @param {HTMLElement} cell is scrolled to the middle, if it is out of sight */
  function reveal(cell) {
    const [x, y] = [cell.offsetLeft - element.scrollLeft, cell.offsetTop - element.scrollTop];
    const names = rows[0].firstChild.offsetWidth;
    if (x < names || x + cell.offsetWidth > element.clientWidth)
      element.scrollLeft = cell.offsetLeft - (names + element.clientWidth) / 2;
    if (y < 0 || y + cell.offsetHeight > element.clientHeight)
      element.scrollTop = cell.offsetTop - element.clientHeight / 2;
  }

  return {
    element,
    /** @param {number} index */
    mark(index) {
      chosen = index;
      rows.forEach((row, at) => {
        row.classList.toggle("chosen", at === index);
      });
    },
    /** @param {number} step below 0 while the encoder reads */
    light(step) {
      if (step === shown) return;
      shown = step;
      grids.forEach((grid, head) => {
        const levels = step < 0 ? [] : grid.row(step);
        cells[head].forEach((cell, at) => {
          const level = levels[at] ?? 0;
          if (cell.level === level) return;
          cell.level = level;
          cell.style.cssText = `background: ${grid.colours.names[level]}; color: ${level > LIGHT ? "#000" : "#fff"}`;
          cell.title = decimal(grid.value(level));
        });
      });
    },
    follow() {
      const head = chosen < grids.length ? chosen : 0;
      reveal(cells[head][shown < 0 ? 0 : grids[head].peak(shown)]);
    },
  };
}
