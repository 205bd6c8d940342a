import { decimal, el, quoted, write } from "../common/dom.js";
import { Grid } from "../common/grids.js";
import { heatmap } from "../common/heatmap.js";
import { panel } from "./panels.js";

// The large map until the decoder starts. Each kind gives a moment's `name`, `note` and `packed`
// grid, the rows that are filled so far, and the sentence for a cell.
function states({ source, gates, network }, picture, moment) {
  const cell = network.cells.encoder.at(-1);
  const now = picture.where(moment).tokens.at(-1);
  return {
    name: "The encoder's state",
    note: network.cells.encoder.length > 1 ? `, ${picture.nameOf(cell)}` : "",
    packed: gates.find(({ name }) => name === "state").encoder,
    corner: "read ↓ unit →",
    filled: cell.backward ? [now, source.length - 1] : [0, now],
    now,
    usual: `All ${cell.size} numbers, after each token.`,
    say: (row, unit, value) => `After ${quoted(source[row])}, unit ${unit} is ${value}.`,
  };
}

function selfAttention({ source, encoderMaps }, picture) {
  const layer = Math.min(Math.max(picture.layer(), 0), picture.lastLayer);
  return {
    name: `Encoder self-attention L${layer}`,
    note: ", mean of its heads",
    packed: encoderMaps[layer],
    columns: source,
    corner: "query ↓ key →",
    filled: [0, picture.layer() < 0 ? -1 : source.length - 1],
    usual: "All rows at once.",
    say: (row, key, value) => `${quoted(source[row])} gave ${value} to ${quoted(source[key])}.`,
  };
}

// Returns draw(moment), which gives the panel, or nothing if the source is too long to have one.
export function encoderMap(data, picture) {
  const [readout, name] = [el("footer"), el("b")];
  let [shown, grid, map, legend, element] = [];
  function onCell(row, column) {
    if (row < shown.filled[0] || row > shown.filled[1]) return;
    write(readout, shown.say(row, column, decimal(grid.value(grid.row(row)[column]))));
  }
  function build({ columns, corner, note }) {
    map = heatmap(grid, { rows: data.source, rowsAre: "source", columns, corner, onCell });
    legend = el("span");
    element = panel("map", el("span", {}, name, note), readout, legend, map.element);
  }
  return (moment) => {
    const view = (data.network.cell ? states : selfAttention)(data, picture, moment);
    if (!view.packed) return null;
    if (view.packed !== shown?.packed) {
      grid = new Grid(view.packed, data.scales);
      if (map) map.repaint(grid);
      else build(view);
      legend.replaceChildren(grid.legend());
    }
    shown = view;
    write(name, view.name);
    write(readout, view.usual);
    map.cover(view.filled, view.now, {});
    return { element, follow: () => map.follow(view.now ?? 0, view.filled[0] > 0) };
  };
}
