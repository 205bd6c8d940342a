// The large map and the panel that chooses its head. What the map shows at a moment is a
// view, from which its picture, its sentence and its CSV all come.
import { decimal, el, quoted, write } from "../common/dom.js";
import { Grid } from "../common/grids.js";
import { heatmap } from "../common/heatmap.js";
import { cameByTab, rove } from "../common/keys.js";
import { thumbnails } from "../gallery/thumbnails.js";
import { headRows } from "./head_rows.js";
import { glossAt, panel } from "./panels.js";

const TITLES = {
  attention: ["Cross-attention", ""],
  "every step": ["Context vector c", ", the same at every step"],
  "first step": ["The decoder's state", ", top layer"],
};

function encoderStates({ source, gates, network }, picture, moment) {
  const cell = network.cells.encoder.at(-1);
  const now = picture.where(moment).tokens.at(-1);
  return {
    id: ["encoder", 0],
    name: "The encoder's state",
    note: network.cells.encoder.length > 1 ? `, ${picture.nameOf(cell)}` : "",
    packed: gates.find(({ name }) => name === "state").encoder,
    axes: { rows: source, rowsAre: "source", corner: "read ↓ unit →" },
    filled: cell.backward ? [now, source.length - 1] : [0, now],
    now,
    usual: `All ${cell.size} numbers, after each token.`,
    say: (row, unit, value) => `After ${quoted(source[row])}, unit ${unit} is ${value}.`,
  };
}

function selfAttention({ source, encoderMaps }, picture) {
  const layer = Math.min(Math.max(picture.layer(), 0), picture.lastLayer);
  return {
    id: ["encoder", layer],
    name: `Encoder self-attention L${layer}`,
    note: ", mean of its heads",
    packed: encoderMaps[layer],
    axes: { rows: source, rowsAre: "source", columns: source, corner: "query ↓ key →" },
    filled: [0, picture.layer() < 0 ? -1 : source.length - 1],
    usual: "All rows at once.",
    say: (row, key, value) => `${quoted(source[row])} gave ${value} to ${quoted(source[key])}.`,
  };
}

// Heads are numbered layer after layer, and their mean comes last.
export class Maps {
  constructor(data, send, picture, { onHead, onChoice, onCell }) {
    Object.assign(this, { data, send, picture, onHead, onChoice, onCell, sheets: {} });
    [this.name, this.note, this.readout] = [el("b"), el("span"), el("footer")];
    const title = el("span", {}, this.name, this.note);
    this.panel = panel("map", title, this.readout, el("span"), el("div"));
    const main = el("div", { class: "main" }, this.panel);
    this.elements = [main, data.attention?.tiles.length > 1 && this.headsPanel()];
  }

  // A thumbnail of a long text has fewer cells than it has tokens, so no word could be lit by it.
  headsPanel() {
    const { attention, scales, source, output } = this.data;
    const onSwitch = this.send && ((index) => this.send("switch", index));
    const choose = (index) => this.choose(index);
    const { rows, columns } = attention.tiles[0].grid;
    const isWhole = rows === output.length && columns === source.length;
    this.tiles = isWhole
      ? headRows(this.data, choose, onSwitch)
      : thumbnails(attention, scales, choose, onSwitch);
    rove(this.tiles.element, cameByTab); // after a click, the arrows go on stepping
    const onclick = () => this.choose(attention.tiles.length);
    this.mean = el("button", { class: "mean", onclick }, "Mean of all");
    const note = isWhole ? ": where it looks at this step" : ": click to enlarge";
    const title = [el("span", {}, el("b", {}, "Every head"), note), this.mean];
    return panel("heads", title, this.tiles.element);
  }

  // The chosen head's name and place. The mean has no place.
  get head() {
    const { attention } = this.data;
    if (!attention) return null;
    const tile = attention.tiles[this.index];
    if (!tile) return { name: "mean of all heads" };
    const [layer, head] = [Math.floor(this.index / attention.heads), this.index % attention.heads];
    return { name: tile.name, off: tile.off, layer, head };
  }

  choose(index) {
    this.onChoice();
    this.enlarge(index);
  }

  enlarge(index) {
    const { attention, context, scales } = this.data;
    if (attention && !attention.maps[index]) {
      this.awaited = index;
      return this.send("need", index);
    }
    const packed = attention ? attention.maps[index] : context;
    this.index = index;
    this.packed = packed === "tile" ? attention.tiles[index].grid : packed;
    this.grid = Grid.of(this.packed, scales);
    this.tiles?.mark(index);
    this.mean?.classList.toggle("chosen", index === attention.tiles.length);
    this.onHead();
  }

  // The encoder's until the decoder starts, unless the source is too long to have one.
  viewAt(moment) {
    const { attention, output, source, fields, network } = this.data;
    const encoder = network.cell ? encoderStates : selfAttention;
    const view = moment < 0 && encoder(this.data, this.picture, moment);
    if (view?.packed) return view;
    const [kind, note] = TITLES[network.context];
    const columns = attention && { columns: source, corner: "output ↓ source →", fields };
    return {
      id: ["decoder", this.index ?? 0],
      name: attention?.tiles.length > 1 ? `${kind} ${this.head.name}` : kind,
      note: this.head?.off ? " (switched off)" : note,
      packed: this.packed,
      axes: { rows: output, rowsAre: "step", corner: "output ↓ unit →", ...columns },
      filled: [0, Math.max(moment, -1)],
      now: moment < 0 ? undefined : moment,
      usual: this.reading(moment),
    };
  }

  // Returns a function that scrolls the map to the moment, once the page is laid out.
  draw(moment, hovered) {
    const [before, view] = [this.view, this.viewAt(moment)];
    this.view = view;
    if (view.packed !== before?.packed) {
      const grid = Grid.of(view.packed, this.data.scales);
      this.sheets[view.id[0]] ??= heatmap(grid, view.axes, (...cell) => this.hoverCell(...cell));
      this.map = this.sheets[view.id[0]].paint(grid);
      this.panel.children[2].replaceWith(grid.legend());
      if (!this.map.element.isConnected) this.panel.lastChild.replaceWith(this.map.element);
    }
    write(this.name, view.name);
    write(this.note, view.note);
    this.cover(moment, hovered);
    this.say(view.usual);
    return () => {
      this.map.follow(view.now ?? 0, view.filled[0] > 0);
      this.tiles?.follow?.();
    };
  }

  cover(moment, hovered) {
    this.map?.cover(this.view.filled, this.view.now, this.view.say ? {} : hovered);
    this.tiles?.light?.(Math.min(hovered.step ?? moment, moment));
  }

  // The decoder's map is tied to the rest of the player. The encoder's answers for itself.
  hoverCell(row, column) {
    const { say, filled, packed } = this.view;
    if (!say) return this.onCell(row, column);
    const grid = Grid.of(packed, this.data.scales);
    if (filled[0] <= row && row <= filled[1])
      this.say(say(row, column, decimal(grid.value(grid.row(row)[column]))));
  }

  describe(step, column) {
    if (!this.view?.say) this.say(this.reading(step, column));
  }

  say(sentence) {
    write(this.readout, sentence);
    this.readout.title = sentence;
  }

  // The sentence by the decoder's map: about the hovered cell, or else the step's largest weight.
  reading(step, column) {
    if (step < 0) return "A row for each token that is written.";
    const { attention, source, output, network, glosses } = this.data;
    const [row, at] = [this.grid.row(step), column ?? this.grid.peak(step)];
    const [value, gloss] = [decimal(this.grid.value(row[at])), glosses && glossAt(this.data, step)];
    const written = `${quoted(output[step])}${gloss ? ` (${gloss})` : ""}`;
    if (attention)
      return `For ${written}, ${value} went to ${quoted(source[at])} (source token ${at}).`;
    const once = network.context === "first step";
    if (column !== undefined) return `For ${written}, unit ${at} is ${value}.`;
    if (once && !network.recorded) return "It starts as c, and alone carries the source.";
    return `All ${row.length} numbers.`;
  }
}
