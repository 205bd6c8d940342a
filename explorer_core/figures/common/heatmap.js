// @ts-nocheck
import { clamp, el, isNarrow, narrow, visible } from "./dom.js";
import { laidOut, magnification } from "./full_screen.js";

const ROWS_AHEAD = 2;
const LETTER = 6.6; // pixels, about

export const picture = (...layers) => el("div", { class: "picture" }, ...layers);

// The row and the column under the pointer, where `node` shows that many of each.
export function cellAt(node, { clientX, clientY }, rows, columns) {
  const { x, y, width, height } = node.getBoundingClientRect();
  const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
  return [index((clientY - y) / height, rows), index((clientX - x) / width, columns)];
}

function outline({ name, rows, columns }, grid) {
  const share = (value, of) => `${(100 * value) / of}%`;
  const style = `top: ${share(rows[0], grid.rows)}; height: ${share(rows[1] - rows[0], grid.rows)};
    left: ${share(columns[0], grid.columns)}; width: ${share(columns[1] - columns[0], grid.columns)}`;
  const side = columns[0] + columns[1] > grid.columns ? "before" : "after";
  return el("div", { class: `field ${side}`, style }, el("span", {}, name));
}

function labelColumns(tokens) {
  const upright = tokens.every(isNarrow);
  const room = innerWidth > 800 ? (0.42 * innerWidth) / magnification() : innerWidth - 150;
  const longest = Math.max(...tokens.map((token) => visible(token).length));
  const turned = upright || LETTER * longest * tokens.length < room ? "" : "turned";
  return tokens.map((token, at) => {
    const label = upright ? narrow(token) : visible(token);
    return el(
      "span",
      { class: "column-label", "data-source": at },
      el("span", { class: turned }, label),
    );
  });
}

// The large map: a row for each token, of the output or the source, and maybe named `columns`.
// Cells never shrink below a readable size; the map scrolls instead.
export function heatmap(grid, { rows, rowsAre, columns, corner: axes, fields = [] }, onCell) {
  const rowLabels = rows.map((token, at) =>
    el("span", { class: "row-label", [`data-${rowsAre}`]: at }, visible(token)),
  );
  const columnLabels = labelColumns(columns ?? []);
  const layers = ["curtain", "current", "band row", "band column"].map((name) =>
    el("div", { class: name }),
  );
  const [curtain, current, across, down] = layers;
  const map = picture(el("canvas"), ...fields.map((field) => outline(field, grid)), ...layers);
  // By transforms, which need no new layout.
  const shift = (layer, axis, by) =>
    (layer.style.transform = by === undefined ? "scale(0)" : `translate${axis}(${100 * by}%)`);
  // The filled rows begin at the top or, for a cell that reads backwards, end at the bottom.
  function cover([first, last], now, hovered) {
    shift(curtain, "Y", (first ? first - grid.rows : last + 1) / grid.rows);
    shift(current, "Y", now);
    shift(across, "Y", hovered.step);
    shift(down, "X", hovered.source);
    rowLabels.forEach((label, at) => {
      label.classList.toggle("future", at < first || at > last);
      label.classList.toggle("now", at === now);
    });
  }
  map.onpointermove = (event) => {
    onCell(...cellAt(map, event, grid.rows, grid.columns));
  };
  const tracks = columns ? `repeat(${columns.length}, minmax(15px, 1fr))` : "1fr";
  const style = `--rows: ${grid.rows}; --columns: ${grid.columns};
    grid-template: auto repeat(${rows.length}, minmax(12px, 1fr)) / auto ${tracks}`;
  const corner = el("span", { class: "corner" }, axes);
  const sheet = el(
    "div",
    { class: "sheet", style },
    corner,
    el("div", { class: "columns" }, columnLabels),
    el("div", { class: "rows" }, rowLabels),
    map,
  );
  const element = el(
    "div",
    { class: "heatmap", tabindex: 0, role: "group", "aria-label": "The map" },
    sheet,
  );

  // Keep a row in sight, with as many of the filled ones as there is room for.
  function follow(row, upwards) {
    const pitch = map.offsetHeight / grid.rows;
    const room = element.clientHeight - corner.offsetHeight;
    element.scrollTop = upwards
      ? (row - ROWS_AHEAD) * pitch
      : (row + 1 + ROWS_AHEAD) * pitch - room;
    if (!columns || element.scrollWidth <= element.clientWidth) return;
    const peak = columnLabels[grid.peak(row)];
    const offset = laidOut(peak).left - laidOut(element).left;
    if (offset < corner.offsetWidth || offset > element.clientWidth - 30)
      element.scrollLeft += offset - element.clientWidth / 2;
  }

  // Fill it with numbers of the shape that it was built for.
  function paint(numbers) {
    grid = numbers;
    grid.paint(map.firstChild);
    return this;
  }
  return { element, cover, follow, paint };
}
