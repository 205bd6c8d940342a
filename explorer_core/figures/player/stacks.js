import { clamp, el, range, svg } from "../common/dom.js";
import {
  box,
  CHIP,
  down,
  fedBack,
  phaseOf,
  rounded,
  text,
  timed,
  travelling,
  weighted,
} from "../common/shapes.js";
import { isFedBack } from "./tokens.js";

const [LAYERS, KEYS, WIDTH, BLOCK, ABOVE_TOKEN] = [66, 17, 36, 34, 27];
const UNRECORDED = 30; // the height of an encoder of which nothing is known
const BATCH = 48; // columns whose lines are drawn together, so that few scrolls draw any
const POSITIONS = { sinusoids: "+ position", learned: "+ position" };
const plural = (count, what) => `${count} ${what}${count === 1 ? "" : "s"}`;

// The first column in sight and the one after the last, widened to whole batches.
function batched(lane) {
  const [first, last] = lane.sight();
  return [first - (first % BATCH), last - (last % BATCH) + BATCH];
}

// A Transformer: a stack of layers over each token. Before step 0 come a moment for the
// embeddings, and one for each of the encoder's layers.
export class Stacks {
  constructor(data, scene) {
    const { lines, recorded, norm } = data.network;
    // Nothing is known of the sub-layers of a decoder layer that a user wrote.
    this.opens = lines.decoder.length > 0 && Boolean(norm || !recorded);
    Object.assign(this, { data, scene, lines, width: WIDTH });
    this.lead = lines.encoder.length + 1;
    const stop = scene.edits("encoder").find(({ head }) => head === null);
    this.lastLayer = stop?.layer ?? lines.encoder.length - 1;
    this.encoder = {
      narrowest: WIDTH + 6,
      height: CHIP + (lines.encoder.length ? LAYERS + KEYS + 1 : UNRECORDED),
      column: (at, lane) => this.drawKeys(lane.x(at)),
      state: (lane) => [this.layer(), ...batched(lane)].join(),
      present: (lane) => this.drawLayers(lane),
    };
    this.decoder = {
      narrowest: WIDTH + 23,
      tokens: 2 + BLOCK + ABOVE_TOKEN,
      column: (at, lane) => (at ? this.drawWriting(at - 1, lane) : []),
      state: () => `${scene.moment} ${scene.head?.layer}`,
      present: (lane) => scene.moment >= 0 && this.drawStep(scene.moment, lane),
    };
  }

  // The encoder layer at work: −1 before the first, and their number once all are done.
  layer() {
    return Math.min(this.scene.moment, 0) + this.lead - 1;
  }

  reading(moment) {
    return moment < 0 ? range(this.data.source.length) : [];
  }

  // Where each layer ends. Of more than two, one is open and the others are folded thin.
  bottoms(open) {
    const count = this.lines.encoder.length;
    const shares = range(count).map((layer) => (layer === open && count > 2 ? count - 1 : 1));
    const unit = LAYERS / shares.reduce((a, b) => a + b, 0);
    return shares.map(
      (_, layer) => CHIP + unit * shares.slice(0, layer + 1).reduce((a, b) => a + b),
    );
  }

  drawKeys(x) {
    if (!this.lines.encoder.length) return down(x, CHIP, CHIP + UNRECORDED);
    const y = CHIP + LAYERS + KEYS / 2 + 0.5;
    const keys = svg(
      "g",
      { class: "keys" },
      box(x, y, WIDTH, KEYS - 1, { rx: 3 }),
      text(x, y, "K V"),
    );
    return [
      svg("path", { d: `M${x} ${CHIP}v${LAYERS}`, class: "residual" }),
      timed(keys, this.lastLayer + 1 - this.lead),
    ];
  }

  drawLayers(lane) {
    const [now, columns] = [this.layer(), range(this.data.source.length).slice(...batched(lane))];
    const bottoms = this.bottoms(clamp(now, 0, this.lastLayer));
    return bottoms.map((bottom, layer) => {
      const top = bottoms[layer - 1] ?? CHIP;
      const phase = layer > this.lastLayer ? "future" : phaseOf(layer, now);
      const edits = ["encoder", "encoder feed-forward"].flatMap((part) =>
        this.scene.edits(part, { layer }),
      );
      const edited = edits.length ? "edited" : "";
      const linesTo = (at) =>
        this.lines.encoder[layer][at].map(([key, weight]) =>
          weighted([lane.x(key), top], [lane.x(at), bottom - 4], weight / 100, {
            class: `self ${phase} ${this.scene.hovered.source === at ? "hovered" : ""}`,
            thickest: 4,
            "data-source": at,
            "data-key": key,
          }),
        );
      const thickness = Math.min(5, bottom - top - 2);
      const slabs = columns.map((at) =>
        rounded(lane.x(at), bottom - thickness / 2, WIDTH, thickness),
      );
      return svg(
        "g",
        { "data-layer": layer },
        phase !== "future" && bottom - top >= 20 && columns.map(linesTo),
        svg("path", { d: slabs.join(""), class: `slab ${phase} ${edited}` }),
      );
    });
  }

  // The decoder's layers at a step, in the block at x. Those of the step at work say more.
  drawSlabs(step, x, phase) {
    const { scene } = this;
    const count = this.lines.decoder.length;
    const pitch = (BLOCK - 4) / count;
    return range(count).map((layer) => {
      const edits = ["decoder", "cross", "decoder feed-forward"].flatMap((part) =>
        scene.edits(part, { layer, token: step }),
      );
      const chosen = phase === "now" && layer === scene.head?.layer;
      const y = 4 + (layer + 0.5) * pitch;
      return [
        svg("path", {
          d: rounded(x, y, WIDTH - 6, pitch - (count > 6 ? 1 : 2)),
          class: `slab ${phase} ${chosen ? "chosen" : ""} ${edits.length ? "edited" : ""}`,
        }),
        phase === "now" && count < 3 && text(x, y, `L${layer}`, "on-slab"),
      ];
    });
  }

  // Where the token that is fed back enters a step.
  inlet(step, lane) {
    return [lane.x(step + 1) - WIDTH / 2, 2 + BLOCK / 2];
  }

  drawWriting(step, lane) {
    const x = lane.x(step + 1);
    const block = svg(
      "g",
      { class: "cell", onclick: () => this.scene.lookInside(step) },
      box(x, 2 + BLOCK / 2, WIDTH, BLOCK, { class: "body" }),
      svg("g", { class: "slabs" }, this.drawSlabs(step, x, "past")),
      this.opens && svg("title", {}, "Click to follow this token through the decoder."),
    );
    const fed = isFedBack(this.data) ? [fedBack(lane, step, this.inlet(step, lane))] : [];
    const written = down(x, 2 + BLOCK, this.decoder.tokens, "writes");
    return [...fed, written, block].map((shape) => timed(shape, step));
  }

  drawStep(step, lane) {
    const x = lane.x(step + 1);
    // Key k is the token that the decoder read at step k, which stands in column k. Where
    // the target was not shifted, it read the token that it writes, one column on.
    const { fed, output } = this.data;
    const column = (key) => (fed[key] === output[key] ? key + 1 : key);
    const lines = (this.lines.decoder[this.selfLayer()]?.[step] ?? []).map(([key, weight]) =>
      weighted([lane.x(column(key)), this.decoder.tokens], [x - 10, 2 + BLOCK], weight / 100, {
        class: "self now",
        thickest: 6,
        "data-key": key,
      }),
    );
    const token = isFedBack(this.data) && travelling(lane, step, this.inlet(step, lane));
    return [lines, this.drawSlabs(step, x, "now"), token];
  }

  selfLayer() {
    return this.scene.head?.layer ?? this.lines.decoder.length - 1;
  }

  roles() {
    const { positions, masked, recorded } = this.data.network;
    const layers = (side, how) =>
      this.lines[side].length
        ? `${plural(this.lines[side].length, "layer")}, ${how}`
        : "was not recorded";
    const cross = recorded
      ? "each step's weights on the source"
      : "Q from the decoder, K and V from the encoder";
    return {
      source: POSITIONS[positions],
      encoder: layers("encoder", "each over all tokens at once"),
      bridge: [[el("b", { class: "if-wide" }, "Cross-"), "attention"], cross],
      decoder: layers(
        "decoder",
        masked ? "masked from later tokens" : "not masked: sees later tokens",
      ),
    };
  }

  key() {
    const entry = (classes, label) => el("span", {}, el("i", { class: `line ${classes}` }), label);
    return [
      entry("cross", `cross-attention, ${this.scene.head?.name} (faint: earlier steps)`),
      this.lines.decoder.length > 0 &&
        entry("self", `self-attention, heads' mean (decoder L${this.selfLayer()})`),
    ];
  }

  milliseconds() {
    return Math.min(1100, 4000 / this.lead);
  }

  count(moment) {
    if (!this.lines.encoder.length) return "encoder";
    return moment === -this.lead ? "embedding" : `encoder L${moment + this.lead - 1}`;
  }

  sayEncoding(moment) {
    const layer = moment + this.lead - 1;
    if (!this.lines.encoder.length) return "The encoder reads the source. It was not recorded.";
    if (layer > this.lastLayer) return `An edit skips layer ${layer}.`;
    if (layer === this.lastLayer)
      return "From the last layer come a key and a value for each token, for the decoder to look up.";
    if (layer >= 0)
      return `In layer ${layer}, all tokens attend to one another at once. None has to wait.`;
    if (this.scene.edits("positions").length)
      return "Every token becomes a vector with no position, so the encoder cannot see their order.";
    const added = POSITIONS[this.data.network.positions] ? ", and its position is added" : "";
    return `Every token becomes a vector, all at once${added}.`;
  }

  sayDecoding(peak) {
    if (!peak) return "the decoder gets nothing from this head, which is off, and";
    const { head, moment } = this.scene;
    const edited = this.scene.edits("cross", { ...head, token: moment }).length;
    if (edited || head.layer === undefined || this.data.network.recorded)
      return `the decoder attends most to ${peak}, and`;
    return `the decoder matches its query best to the key of ${peak}, and`;
  }
}
