import { el, keepInView, visible } from "./dom.js";

export function picture(grid, ...layers) {
  return el(
    "div",
    { class: "picture", style: `background-image: url(${grid.paint().toDataURL()})` },
    ...layers,
  );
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
    el("span", { class: "row-label", "data-step": step }, visible(token)),
  );
  const upright = columns?.slice(0, -1).every((token) => visible(token).length < 3);
  const columnLabels = (columns ?? []).map((token, at) =>
    el(
      "span",
      { class: "column-label", "data-source": at },
      el(
        "span",
        { class: upright || columns.length < 9 ? "" : "turned" },
        at === columns.length - 1 && upright ? "end" : visible(token),
      ),
    ),
  );
  const [curtain, current, across, down] = ["curtain", "current", "band row", "band column"].map(
    (name) => el("div", { class: name }),
  );
  const map = picture(
    grid,
    ...fields.map((field) => outline(field, grid)),
    curtain,
    current,
    across,
    down,
  );
  // By transforms, which need no new layout.
  const shift = (layer, axis, by) =>
    (layer.style.transform = by === undefined ? "scale(0)" : `translate${axis}(${100 * by}%)`);
  function cover(step, hovered) {
    shift(curtain, "Y", (step + 1) / grid.rows);
    shift(current, "Y", step);
    shift(across, "Y", hovered.step);
    shift(down, "X", hovered.source);
  }
  map.onpointermove = (event) => {
    const box = map.getBoundingClientRect();
    const index = (offset, size, count) =>
      Math.max(0, Math.min(Math.floor((offset / size) * count), count - 1));
    onCell(
      index(event.clientY - box.top, box.height, grid.rows),
      index(event.clientX - box.left, box.width, grid.columns),
    );
  };
  const tracks = columns ? `repeat(${columns.length}, minmax(15px, 1fr))` : "1fr";
  const style = `grid-template: auto repeat(${rows.length}, minmax(12px, 1fr)) / auto ${tracks}`;
  const corner = el("span", { class: "corner" }, columns ? "output ↓ source →" : "output ↓ unit →");
  const sheet = el(
    "div",
    { class: "sheet", style },
    corner,
    el("div", { class: "columns" }, columnLabels),
    el("div", { class: "rows" }, rowLabels),
    map,
  );
  const element = el("div", { class: "heatmap" }, sheet);

  function follow(step) {
    keepInView(element, rowLabels[step], corner.offsetHeight);
    if (!columns || element.scrollWidth <= element.clientWidth) return;
    const peak = columnLabels[grid.peak(step)];
    const offset = peak.getBoundingClientRect().left - element.getBoundingClientRect().left;
    if (offset < corner.offsetWidth || offset > element.clientWidth - 30)
      element.scrollLeft += offset - element.clientWidth / 2;
  }
  return { element, cover, follow };
}
