// The source, written once for each head, with each token lit by that head's weight at the step.
import { decimal, el, narrow, textWidth } from "../common/dom.js";
import { Grid } from "../common/grids.js";
import { powerButton } from "../gallery/thumbnails.js";

const LIGHT = 110; // the level from which a cell needs dark text
const FAINT = 3; // and below which it keeps the colour of 0
const FIRST_ROWS = 8; // painted before there is a layout to say which are in sight
const FONT = "600 13px sans-serif";

/**
 * @typedef {{ name: string, grid: object, off: boolean }} Tile a head's whole map
 * @typedef {{ attention: { tiles: Tile[] }, headLabels: string[], source: string[], scales: object }} Data
 */

/** @type {(data: Data, onChoose: (index: number) => void, onSwitch?: (index: number) => void) => object} */
export function headRows({ attention, headLabels, source, scales }, onChoose, onSwitch) {
  const grids = attention.tiles.map(({ grid }) => Grid.of(grid, scales));
  const labels = source.map(narrow);
  // A token's share of the row is fixed here, so one gradient can light a row without measuring it.
  // A style for each cell would take several frames for T5's 48 heads.
  const widths = labels.map((label) => Math.ceil(textWidth(label, FONT)) + 5);
  const total = widths.reduce((a, b) => a + b);
  const edges = [0];
  for (const width of widths) edges.push(edges[edges.length - 1] + (100 * width) / total);
  const strips = grids.map((grid) => {
    const words = labels.map((label, at) => el("span", { style: `flex: ${widths[at]}` }, label));
    /** @param {PointerEvent & { target: HTMLElement }} event */
    const onpointerover = ({ target }) => {
      const level = shown >= 0 ? grid.row(shown)[words.indexOf(target)] : undefined;
      target.title = level === undefined ? "" : decimal(grid.value(level));
    };
    return el("div", { class: "words", onpointerover }, words);
  });
  const rows = attention.tiles.map(({ name, off }, index) => {
    const choose = el(
      "button",
      { class: "name", "aria-label": `Enlarge ${name}` },
      el("b", {}, name),
      off ? " off" : headLabels[index] && ` ${headLabels[index]}`,
    );
    const power = onSwitch && powerButton(name, off, () => onSwitch(index));
    const heading = el("div", { class: "label" }, power, choose);
    /** @param {MouseEvent & { target: Element }} event */
    const onclick = ({ target }) => target.closest(".power") || onChoose(index);
    return el("div", { class: off ? "head off" : "head", onclick }, heading, strips[index]);
  });
  const titles = attention.tiles.map(({ name }, at) => `${name} ${headLabels[at] || "off"}`);
  const names =
    Math.ceil(Math.max(...titles.map((title) => textWidth(title, "12px sans-serif")))) + 24;
  const sheet = `--names: ${names}px; min-width: ${names + total}px`;
  const element = el("div", { class: "head-rows" }, el("div", { style: sheet }, rows));
  let [chosen, shown] = [0, Number.NaN];

  /** @type {(head: number, token: number) => void} scrolls to it, if it is out of sight */
  function reveal(head, token) {
    const row = rows[head];
    const [left, right] = [token, token + 1].map(
      (at) => (edges[at] * (row.offsetWidth - names)) / 100,
    );
    const [room, y] = [element.clientWidth - names, row.offsetTop - element.scrollTop];
    if (left < element.scrollLeft || right > element.scrollLeft + room)
      element.scrollLeft = left - room / 3;
    if (y < 0 || y + row.offsetHeight > element.clientHeight)
      element.scrollTop = row.offsetTop - element.clientHeight / 2;
  }

  /** @type {(head: number, before: ArrayLike<number>, levels: Uint8Array | number[]) => void} */
  function paint(head, before, levels) {
    const [strip, colours] = [strips[head], grids[head].colours.names];
    const stops = [`${colours[0]} 0`];
    labels.forEach((_, at) => {
      const [level, isLight] = [levels[at], levels[at] > LIGHT];
      if (level >= FAINT)
        stops.push(
          `${colours[0]} ${edges[at]}%, ${colours[level]} 0 ${edges[at + 1]}%, ${colours[0]} 0`,
        );
      if (isLight !== before[at] > LIGHT) strip.children[at].className = isLight ? "light" : "";
    });
    strip.style.backgroundImage = `linear-gradient(90deg, ${stops}, ${colours[0]} 0)`;
  }

  const painted = rows.map(() => Number.NaN); // the step that each row shows
  let inSight = [0, FIRST_ROWS];
  function paintInSight() {
    for (let head = inSight[0]; head < Math.min(inSight[1], rows.length); head++) {
      if (painted[head] === shown) continue;
      const [before, now] = [painted[head], shown].map((step) =>
        step >= 0 ? grids[head].row(step) : [],
      );
      paint(head, before, now);
      painted[head] = shown;
    }
  }
  function look() {
    const pitch = element.scrollHeight / rows.length;
    if (!pitch) return;
    const bottom = element.scrollTop + element.clientHeight;
    inSight = [Math.floor(element.scrollTop / pitch), Math.ceil(bottom / pitch) + 1];
    paintInSight();
  }
  element.onscroll = look;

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
      paintInSight();
    },
    follow() {
      const head = chosen < grids.length ? chosen : 0;
      reveal(head, shown >= 0 ? grids[head].peak(shown) : 0);
      look();
    },
  };
}
