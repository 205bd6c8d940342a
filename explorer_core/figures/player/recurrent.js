import { decimal, el, quoted, svg } from "../common/dom.js";
import { across, box, CHIP, down, fedBack, mosaic, timed, travelling } from "../common/shapes.js";
import { isFedBack } from "./tokens.js";

const [BETWEEN, BELOW_TOKEN, ABOVE_TOKEN] = [9, 11, 18];
const [LEAST_SIDE, END_TOKEN] = [14, 64];
const READING_MILLISECONDS = 4000;
const HANDED_OVER = {
  "every step": (size) =>
    `The last state is handed over as c: ${size} numbers are all that the decoder gets.`,
  "first step": () => "The last states are handed over once, as c, and become the decoder's first.",
  attention: () => "Every token keeps its own state, and the decoder may look back at any of them.",
};
// Of a user's own model, only what was measured is said.
const RECORDED_HANDOVER = {
  ...HANDED_OVER,
  "every step": (size) => `The decoder gets the same ${size} numbers, c, with every token.`,
  "first step": (size) => `The decoder starts from a first state, c, of ${size} numbers.`,
};
const DECODING = {
  "every step": () => "the decoder reads the same c, updates its state and",
  "first step": () => "the decoder updates its state, with no look at the source, and",
  attention: (peak) =>
    peak
      ? `the decoder mixes a new context, most of all from ${peak}, and`
      : "the decoder, with its attention off,",
};
const wayOf = (cell) => (cell.backward ? "right to left" : "left to right");

// A cell's sizes: smaller than `usual` where that brings the whole input into view.
function fitted(usual, gates, pitch) {
  if (usual.side + 6 + usual.bar * gates + usual.gap <= pitch) return usual;
  const [bar, gap] = [4, 8];
  const side = Math.min(Math.floor(pitch - 6 - bar * gates - gap), usual.side);
  return side < LEAST_SIDE ? usual : { side, bar, gap };
}

// A recurrent model: a cell for each token. Before step 0 come a moment for each source token,
// and one in which the encoder hands over.
export class Recurrent {
  constructor(data, scene) {
    const { cells, circuit, context, recorded } = data.network;
    Object.assign(this, { data, scene, cells, gates: circuit?.gates ?? [] });
    this.opens = Boolean(circuit);
    this.lead = data.source.length + 1;
    const usual = { side: cells.encoder.length > 1 ? 24 : 28, bar: 6, gap: 12 };
    const margin = context === "first step" && !recorded ? 30 * cells.encoder.length + 12 : 0;
    const pitch = (scene.room - margin - END_TOKEN) / (data.source.length - 1);
    const { side, bar, gap } = fitted(usual, this.gates.length, pitch);
    Object.assign(this, { side, bar });
    [this.width, this.height] = [side + 6 + bar * this.gates.length, usual.side + 6];
    const depth = (side) => cells[side].length * (this.height + BETWEEN) - BETWEEN + 2;
    const narrowest = this.width + gap;
    this.encoder = {
      narrowest,
      height: CHIP + BELOW_TOKEN + depth("encoder") + 1,
      margin,
      column: (at, lane) => this.drawReading(at, lane),
      state: () => scene.moment,
      present: (lane) => (scene.moment < -1 ? this.drawPassing(lane) : []),
    };
    this.decoder = {
      narrowest: narrowest + 1.5 * gap,
      tokens: depth("decoder") + ABOVE_TOKEN,
      column: (at, lane) => (at ? this.drawWriting(at - 1, lane) : []),
      state: () => scene.moment,
      present: (lane) =>
        scene.moment >= 0 && [
          this.drawPassing(lane),
          isFedBack(data) && travelling(lane, scene.moment, this.inlet(scene.moment, lane)),
        ],
    };
  }

  // The middle of a row of cells, from the top of its lane.
  y(side, row) {
    const top = side === "encoder" ? CHIP + BELOW_TOKEN : 2;
    return top + row * (this.height + BETWEEN) + this.height / 2;
  }

  // A token's turn in a cell's reading or, equally, the token that it reads at a turn.
  turn(cell, index) {
    return cell.backward ? this.data.source.length - 1 - index : index;
  }

  momentOf(side, row, at) {
    return side === "encoder" ? this.turn(this.cells.encoder[row], at) - this.lead : at;
  }

  // The side, and the token of each of its cells, that a moment is about.
  where(moment) {
    if (moment >= 0) return { side: "decoder", tokens: this.cells.decoder.map(() => moment) };
    const turn = Math.min(moment + this.lead, this.lead - 2);
    return { side: "encoder", tokens: this.cells.encoder.map((cell) => this.turn(cell, turn)) };
  }

  reading(moment) {
    return moment < -1 ? this.where(moment).tokens : [];
  }

  // The middle of the state's square, in a cell at x.
  stateAt(x) {
    return x - this.width / 2 + 3 + this.side / 2;
  }

  drawCell(side, row, at, x) {
    const { width, height, scene } = this;
    const [cell, y] = [this.cells[side][row], this.y(side, row)];
    const edited = scene.edits(side, { token: at, cell: cell.name }).length > 0;
    const moment = this.momentOf(side, row, at);
    const attributes = {
      class: edited ? "cell edited" : "cell",
      "data-row": row,
      onclick: () => scene.lookInside(moment, row),
    };
    const openings = this.gates.map((gate) => cell.openings[gate][at] / 100);
    const bars = openings.map((opening, index) => {
      const bar = (share, classes) =>
        svg("rect", {
          x: this.stateAt(x) + this.side / 2 + this.bar * index + 2,
          y: y + this.side * (0.5 - share),
          width: this.bar - 2,
          height: this.side * share,
          class: classes,
        });
      return [bar(1, "track"), bar(opening, `opening gate-${index}`)];
    });
    const said = this.gates.map(
      (gate, index) => `The ${gate} gate is ${decimal(openings[index])} open on average.`,
    );
    const values = svg(
      "g",
      { class: "values" },
      mosaic(cell.wires.state[at], this.stateAt(x), y, this.side, this.data.scales),
      bars,
      svg("title", {}, [...said, this.opens ? "Click to look inside." : ""].join("\n")),
    );
    return timed(svg("g", attributes, box(x, y, width, height, { class: "body" }), values), moment);
  }

  // The states that slide from the cells before into those at work, while the player plays.
  drawPassing(lane) {
    const { side, tokens } = this.where(this.scene.moment);
    return this.cells[side].map((cell, row) => {
      const [at, previous] = [tokens[row], cell.wires.previous?.[tokens[row]]];
      if (!previous || this.turn(cell, at) === 0) return null;
      const column = side === "decoder" ? at + 1 : at;
      const [x, from] = [lane.x(column), lane.x(cell.backward ? column + 1 : column - 1)];
      const passed = mosaic(
        previous,
        this.stateAt(x),
        this.y(side, row),
        this.side,
        this.data.scales,
      );
      return svg("g", { class: "passing", style: `--from: ${from - x}px` }, passed);
    });
  }

  drawReading(at, lane) {
    const [x, half, rows] = [lane.x(at), this.height / 2, this.cells.encoder];
    const moments = rows.map((_, row) => this.momentOf("encoder", row, at));
    const drawn = rows.map((cell, row) => {
      const [y, way] = [this.y("encoder", row), cell.backward ? -1 : 1];
      const [from, edge] = [lane.x(at - way), (way * this.width) / 2];
      return [
        from !== undefined && timed(across(from + edge, x - edge, y), moments[row]),
        row > 0 &&
          cell.layer !== rows[row - 1].layer &&
          timed(down(x, y - half - BETWEEN, y - half), moments[row]),
        this.drawCell("encoder", row, at, x),
      ];
    });
    // The two cells of one layer read the same token, and their states are used as one.
    const frames = rows.map((cell, row) => {
      if (!row || cell.layer !== rows[row - 1].layer) return null;
      const middle = (this.y("encoder", row - 1) + this.y("encoder", row)) / 2;
      return box(x, middle, this.width + 5, 2 * this.height + BETWEEN + 5, { class: "joined" });
    });
    const top = this.y("encoder", 0) - half - (frames[1] ? 2 : 0);
    return [frames, timed(down(x, CHIP, top), ...moments), drawn];
  }

  // Where the token that is fed back enters a step.
  inlet(step, lane) {
    return [lane.x(step + 1) - this.width / 2, this.y("decoder", 0) + 8];
  }

  drawWriting(step, lane) {
    const [x, half, edge] = [lane.x(step + 1), this.height / 2, this.width / 2];
    const drawn = this.cells.decoder.map((_, row) => {
      const y = this.y("decoder", row);
      const next = row + 1 < this.cells.decoder.length ? y + half + BETWEEN : this.decoder.tokens;
      return [
        step > 0 && timed(across(lane.x(step) + edge, x - edge, y - 5), step),
        timed(down(x, y + half, next, "writes"), step),
        this.drawCell("decoder", row, step, x),
      ];
    });
    return [
      isFedBack(this.data) && timed(fedBack(lane, step, this.inlet(step, lane)), step),
      drawn,
    ];
  }

  readsBothWays() {
    return new Set(this.cells.encoder.map(wayOf)).size > 1;
  }

  roles() {
    const { cell, context, cSize, recorded } = this.data.network;
    const layers = (side) => (this.cells[side].at(-1).layer ?? 0) + 1;
    const cells = (side) =>
      layers(side) > 1 ? `${layers(side)} layers of ${cell}` : `one ${cell} cell`;
    const way = this.readsBothWays() ? "both ways" : wayOf(this.cells.encoder[0]);
    const pair = this.readsBothWays() && layers("encoder") === 1;
    const contextName = ["Context", el("b", { class: "if-wide" }, " c")];
    return {
      encoder: pair ? `two ${cell} cells, one reading each way` : `${cells("encoder")}, ${way}`,
      bridge: {
        "every step": [contextName, `${cSize} numbers, the same at every step`],
        "first step": [
          contextName,
          recorded ? "no attention was recorded" : "handed over just once",
        ],
        attention: ["Attention", "a new mix of the states at every step"],
      }[context],
      decoder: cells("decoder"),
    };
  }

  key() {
    const { units, wires } = this.cells.encoder[0];
    const sample = svg(
      "svg",
      { width: 12, height: 12 },
      mosaic(wires.state[wires.state.length >> 1], 6, 6, 12, this.data.scales),
    );
    const gates = this.gates.map((gate, index) =>
      el("span", {}, el("i", { class: `gate-${index}` }), `${gate} gate`),
    );
    return [
      el("span", {}, sample, `state: ${units.length} of its units, blue −1 to red 1`),
      gates,
      gates.length > 0 && el("span", {}, "(how far open, on average)"),
    ];
  }

  milliseconds(moment) {
    return moment < -1 ? Math.min(330, READING_MILLISECONDS / this.lead) : 1200;
  }

  count(moment) {
    return moment < -1 ? `read ${moment + this.lead + 1} of ${this.lead - 1}` : "handing over";
  }

  sayEncoding(moment) {
    const { source, network } = this.data;
    const handover = network.recorded ? RECORDED_HANDOVER : HANDED_OVER;
    if (moment === -1) return handover[network.context](network.cSize);
    const [first, other] = [...new Set(this.reading(moment))].map((at) => quoted(source[at]));
    if (other)
      return `Two cells read at once, ${first} coming from the left and ${other} from the right.`;
    const start = network.startsEmpty.encoder ? "an empty state" : "its first state";
    return `The encoder reads ${first} and folds it into ${moment === -this.lead ? start : "the state that the last token left"}.`;
  }

  sayDecoding(peak) {
    const { context, recorded } = this.data.network;
    if (recorded && context === "first step") return "the decoder updates its state and";
    return DECODING[context](peak);
  }

  // What tells a cell from the others of its side.
  nameOf(cell) {
    if (cell.layer === null) return wayOf(cell);
    const hasTwin = this.readsBothWays() && this.cells.encoder.includes(cell);
    return `layer ${cell.layer}${hasTwin ? `, ${wayOf(cell)}` : ""}`;
  }
}
