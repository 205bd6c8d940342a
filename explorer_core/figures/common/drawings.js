import { el, visible } from "./dom.js";
import { svgFile } from "./exports.js";
import { Grid } from "./grids.js";

// The player's canvases, drawn again as SVG files.

const label = (x, y, text, attributes = {}) => el("svg:text", { x, y, ...attributes }, text);
const room = (tokens) => 14 + 9 * Math.max(...tokens.map((token) => visible(token).length));

// Scaled up here, because many programs would blur a picture of one pixel a cell.
function cells(grid, x, y, width, height) {
  const zoom = (size, count) =>
    count * Math.max(1, Math.min(Math.ceil(size / count), Math.floor(2400 / count)));
  const canvas = el("canvas", {
    width: zoom(width, grid.columns),
    height: zoom(height, grid.rows),
  });
  const pen = canvas.getContext("2d");
  pen.imageSmoothingEnabled = false;
  pen.drawImage(grid.paint(), 0, 0, canvas.width, canvas.height);
  return el("svg:image", {
    x,
    y,
    width,
    height,
    preserveAspectRatio: "none",
    href: canvas.toDataURL(),
  });
}

function key(grid, x, y) {
  const stops = grid.stops.map((colour, index) =>
    el("svg:stop", { offset: index / (grid.stops.length - 1), "stop-color": colour }),
  );
  return [
    el("svg:linearGradient", { id: "key" }, stops),
    el("svg:rect", { x: x + 24, y: y - 10, width: 110, height: 10, fill: "url(#key)" }),
    label(x + 18, y, String(grid.low), { "text-anchor": "end" }),
    label(x + 140, y, String(grid.high)),
  ];
}

// Without `columns`, the columns are units.
export function drawMap(near, title, grid, rows, columns) {
  const side = Math.max(grid.rows, columns?.length ?? 0) > 40 ? 16 : 28;
  const [left, top] = [room(rows), 56 + (columns ? room(columns) : 0)];
  const [width, height] = [columns ? side * columns.length : 640, side * rows.length];
  return svgFile(
    near,
    Math.max(left + width + 14, 460),
    top + height + 36,
    label(10, 20, title, { "font-weight": "bold" }),
    label(
      10,
      40,
      `Rows: the token being written. Columns: ${columns ? "source tokens" : "units"}.`,
    ),
    rows.map((token, at) =>
      label(left - 6, top + (at + 0.5) * side + 5, visible(token), { "text-anchor": "end" }),
    ),
    (columns ?? []).map((token, at) =>
      label(0, 0, visible(token), {
        transform: `translate(${left + (at + 0.5) * side + 5} ${top - 6}) rotate(-90)`,
      }),
    ),
    cells(grid, left, top, width, height),
    key(grid, left, top + height + 24),
  );
}

export function drawTiles(near, { heads, tiles }, scales) {
  const [side, gap] = [110, 22];
  const height = (tiles.length / heads) * (side + gap);
  const drawn = tiles.map(({ name, grid }, index) => {
    const [x, y] = [
      8 + (index % heads) * (side + 8),
      gap + Math.floor(index / heads) * (side + gap),
    ];
    return el("svg:g", {}, label(x, y - 5, name), cells(new Grid(grid, scales), x, y, side, side));
  });
  return svgFile(
    near,
    Math.max(8 + heads * (side + 8), 180),
    height + 32,
    drawn,
    key(new Grid(tiles[0].grid, scales), 0, height + 22),
  );
}
