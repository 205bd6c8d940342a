import { decimal, el, quoted, write } from "../common/dom.js";
import { drawMap } from "../common/drawings.js";
import { Grid } from "../common/grids.js";
import { heatmap } from "../common/heatmap.js";
import { MOST_CAPTIONED, thumbnails, tileCover } from "../gallery/thumbnails.js";
import { encoderMap } from "./encoder_map.js";
import { glossAt, panel } from "./panels.js";

const TITLES = {
  attention: ["Cross-attention"],
  "every step": ["Context vector c", ", the same at every step"],
  "first step": ["The decoder's state", ", top layer"],
};

// The large map, of a head or else of what carries the source, and the thumbnails that choose
// the head. Heads are numbered layer after layer, and their mean comes last.
export class Maps {
  constructor(data, send, picture, { onHead, onChoice, onCell }) {
    Object.assign(this, { data, send, onHead, onChoice, onCell });
    this.encoderMap = encoderMap(data, picture);
    this.main = el("div", { class: "main" });
    this.readout = el("footer");
    this.elements = [this.main, data.attention?.tiles.length > 1 && this.headsPanel()];
  }

  headsPanel() {
    const { attention, scales, output, source } = this.data;
    const onSwitch = this.send && ((index) => this.send("switch", index));
    this.tiles = thumbnails(attention, scales, (index) => this.choose(index), onSwitch);
    this.coverTiles = tileCover(this.tiles.element, output.length, source.length);
    this.mean = el(
      "button",
      { class: "mean", onclick: () => this.choose(attention.tiles.length) },
      "Mean of all",
    );
    const title = [el("span", {}, el("b", {}, "Every head"), " click to enlarge"), this.mean];
    return panel(
      attention.tiles.length > MOST_CAPTIONED ? "heads many" : "heads",
      title,
      this.tiles.element,
    );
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
    const { attention, context, scales, output, source, fields, network } = this.data;
    if (attention && !attention.maps[index]) {
      this.awaited = index;
      return this.send("need", index);
    }
    this.index = index;
    const packed = attention ? attention.maps[index] : context;
    this.grid = new Grid(packed === "tile" ? attention.tiles[index].grid : packed, scales);
    const axes = attention
      ? { columns: source, corner: "output ↓ source →", fields }
      : { corner: "output ↓ unit →" };
    this.map = heatmap(this.grid, { rows: output, rowsAre: "step", ...axes, onCell: this.onCell });
    const name = attention?.tiles.length > 1 ? ` ${this.head.name}` : "";
    const [kind, usual] = TITLES[network.context];
    this.title = kind + name;
    const note = this.head?.off ? " (switched off)" : usual;
    const title = el("span", {}, el("b", {}, this.title), note);
    this.panel = panel("map", title, this.readout, this.grid.legend(), this.map.element);
    this.tiles?.mark(index);
    this.mean?.classList.toggle("chosen", index === attention.tiles.length);
    this.onHead();
  }

  picture(near) {
    const { model, output, attention, source } = this.data;
    return drawMap(near, `${model}: ${this.title}`, this.grid, output, attention && source);
  }

  // Returns a function that scrolls the map to the moment, once the page is laid out.
  draw(moment, hovered) {
    const { element, follow } = (moment < 0 && this.encoderMap(moment)) || {
      element: this.panel,
      follow: () => this.map.follow(Math.max(moment, 0)),
    };
    if (this.main.firstChild !== element) this.main.replaceChildren(element);
    this.cover(moment, hovered);
    this.describe(moment);
    return follow;
  }

  cover(step, hovered) {
    this.map.cover([0, Math.max(step, -1)], step < 0 ? undefined : step, hovered);
    this.coverTiles?.(Math.max(step, -1), hovered);
  }

  // The sentence by the map: about the hovered cell, or else the step's largest weight.
  describe(step, column) {
    write(
      this.readout,
      step < 0 ? "A row for each token that is written." : this.reading(step, column),
    );
    this.readout.title = this.readout.textContent;
  }

  reading(step, column) {
    const { attention, source, output, network } = this.data;
    const [row, at] = [this.grid.row(step), column ?? this.grid.peak(step)];
    const [value, gloss] = [
      decimal(this.grid.value(row[at])),
      this.data.glosses && glossAt(this.data, step),
    ];
    const written = `${quoted(output[step])}${gloss ? ` (${gloss})` : ""}`;
    if (attention)
      return `For ${written}, ${value} went to ${quoted(source[at])} (source token ${at}).`;
    const once = network.context === "first step";
    if (column !== undefined) return `For ${written}, unit ${at} is ${value}.`;
    return once ? "It starts as c, and alone carries the source." : `All ${row.length} numbers.`;
  }
}
