import { el, keepInView, visible } from "./dom.js";

// A picture of a grid, with the layers that the player moves through CSS variables:
// a curtain over the rows to come, and bands on the hovered row and column.
export function picture(grid, ...extra) {
  const layers = ["curtain", "band row", "band column"].map((name) => el("div", { class: name }));
  return el("div", { class: "picture" }, grid.paint(), ...extra, layers);
}

function outline({ name, rows, columns }, grid) {
  const share = (value, of) => `${(100 * value) / of}%`;
  const style = `top: ${share(rows[0], grid.rows)}; height: ${share(rows[1] - rows[0], grid.rows)};
    left: ${share(columns[0], grid.columns)}; width: ${share(columns[1] - columns[0], grid.columns)}`;
  const side = columns[0] + columns[1] > grid.columns ? "before" : "after";
  return el("div", { class: `field ${side}`, style }, el("span", {}, name));
}

// The large map: a row for each output token and, with `columns`, a label on each column.
// Cells never shrink below a readable size; the map scrolls instead.
export function heatmap(grid, rows, columns, fields, onCell) {
  const rowLabels = rows.map((token, step) =>
    el("span", { class: "row-label", "data-step": step, style: `grid-row: ${step + 2}` }, visible(token)),
  );
  const upright = columns?.slice(0, -1).every((token) => visible(token).length < 3);
  const columnLabels = (columns ?? []).map((token, at) =>
    el(
      "span",
      { class: "column-label", "data-source": at, style: `grid-column: ${at + 2}` },
      el("span", { class: upright || columns.length < 9 ? "" : "turned" }, at === columns.length - 1 && upright ? "end" : visible(token)),
    ),
  );
  const map = picture(grid, ...fields.map((field) => outline(field, grid)), el("div", { class: "current" }));
  map.onpointermove = (event) => {
    const box = map.getBoundingClientRect();
    const index = (offset, size, count) => Math.max(0, Math.min(Math.floor((offset / size) * count), count - 1));
    onCell(index(event.clientY - box.top, box.height, grid.rows), index(event.clientX - box.left, box.width, grid.columns));
  };
  const tracks = columns ? `repeat(${columns.length}, minmax(15px, 1fr))` : "1fr";
  const style = `grid-template: auto repeat(${rows.length}, minmax(15px, 1fr)) / auto ${tracks}`;
  const corner = el("span", { class: "corner" }, columns ? "source →\noutput ↓" : "unit →\noutput ↓");
  const sheet = el("div", { class: "sheet", style }, corner, columnLabels, rowLabels, map);
  const element = el("div", { class: "heatmap" }, sheet);

  function follow(step) {
    keepInView(element, rowLabels[step], corner.offsetHeight);
    if (!columns || element.scrollWidth <= element.clientWidth) return;
    const row = grid.row(step);
    const peak = columnLabels[row.indexOf(Math.max(...row))];
    const offset = peak.offsetLeft - element.scrollLeft;
    if (offset < corner.offsetWidth || offset > element.clientWidth - 30) element.scrollLeft += offset - element.clientWidth / 2;
  }
  return { element, follow };
}
