import { clamp, el, range, svg } from "./dom.js";
import { box, down, fedBack, phaseOf, text, weighted } from "./shapes.js";
import { CHIP } from "./tokens.js";

const [LAYERS, KEYS, WIDTH, BLOCK, ABOVE_TOKEN] = [66, 17, 36, 34, 27];
const POSITIONS = { sinusoids: "+ position", learned: "+ position" };
const plural = (count, what) => `${count} ${what}${count === 1 ? "" : "s"}`;

// A Transformer: a stack of layers over each token. Before step 0 come a moment for the
// embeddings, and one for each of the encoder's layers.
export class Stacks {
  constructor(data, scene) {
    const { lines } = data.network;
    Object.assign(this, { data, scene, lines, width: WIDTH });
    this.lead = lines.encoder.length + 1;
    const stop = scene.edits("encoder").find(({ head }) => head === null);
    this.lastLayer = stop?.layer ?? lines.encoder.length - 1;
    this.encoder = {
      narrowest: WIDTH + 6,
      height: CHIP + LAYERS + KEYS + 1,
      state: (at) => `${this.layer()} ${scene.hovered.source === at}`,
      draw: (at, lane) => this.drawReading(at, lane),
    };
    this.decoder = {
      narrowest: WIDTH + 23,
      tokens: 2 + BLOCK + ABOVE_TOKEN,
      state: (column) => `${phaseOf(column - 1, scene.moment)} ${scene.head?.layer}`,
      draw: (column, lane) => (column ? this.drawWriting(column - 1, lane) : []),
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

  drawReading(at, lane) {
    const [x, now] = [lane.x(at), this.layer()];
    const bottoms = this.bottoms(clamp(now, 0, this.lastLayer));
    const layers = bottoms.map((bottom, layer) => {
      const top = bottoms[layer - 1] ?? CHIP;
      const phase = layer > this.lastLayer ? "future" : phaseOf(layer, now);
      const edited = this.scene.edits("encoder", { layer }).length ? "edited" : "";
      const lit = this.scene.hovered.source === at ? "hovered" : phase;
      const lines = phase === "future" || bottom - top < 20 ? [] : this.lines.encoder[layer][at];
      const thickness = Math.min(5, bottom - top - 2);
      return svg(
        "g",
        { "data-layer": layer },
        svg("path", { d: `M${x} ${top}V${bottom}`, class: "residual" }),
        lines.map(([key, weight]) =>
          weighted([lane.x(key), top], [x, bottom - 4], weight / 100, {
            class: `self ${lit}`,
            thickest: 4,
            "data-key": key,
          }),
        ),
        box(x, bottom - thickness / 2, WIDTH, thickness, {
          rx: 2,
          class: `slab ${phase} ${edited}`,
        }),
      );
    });
    const y = CHIP + LAYERS + KEYS / 2 + 0.5;
    const keys = svg(
      "g",
      { class: `keys ${now >= this.lastLayer ? "past" : "future"}` },
      box(x, y, WIDTH, KEYS - 1, { rx: 3 }),
      text(x, y, "K V"),
    );
    return [layers, keys];
  }

  drawWriting(step, lane) {
    const { scene, lines } = this;
    const [x, phase, count] = [lane.x(step + 1), phaseOf(step, scene.moment), lines.decoder.length];
    const [bottom, tokens, thickness] = [2 + BLOCK, this.decoder.tokens, (BLOCK - 4) / count];
    const slabs = range(count).map((layer) => {
      const edits = ["decoder", "cross"].flatMap((part) =>
        scene.edits(part, { layer, token: step }),
      );
      const marks = `${layer === scene.head?.layer ? "chosen" : ""} ${edits.length ? "edited" : ""}`;
      const y = 4 + (layer + 0.5) * thickness;
      return [
        box(x, y, WIDTH - 6, thickness - (count > 6 ? 1 : 2), {
          rx: 2,
          class: `slab ${phase} ${marks}`,
        }),
        phase === "now" && count < 3 && text(x, y, `L${layer}`, "on-slab"),
      ];
    });
    const seen = phase === "now" ? (lines.decoder[this.selfLayer()]?.[step] ?? []) : [];

    return [
      fedBack(lane, step, [x - WIDTH / 2, 2 + BLOCK / 2], phase),
      down(x, bottom, tokens, `writes ${phase}`),
      // Key k is the token that the decoder read at step k, which stands in column k.
      seen.map(([key, weight]) =>
        weighted([lane.x(key), tokens], [x - 10, bottom], weight / 100, {
          class: "self now",
          thickest: 6,
          "data-key": key,
        }),
      ),
      svg(
        "g",
        { class: `cell ${phase}`, onclick: () => scene.lookInside(step) },
        box(x, 2 + BLOCK / 2, WIDTH, BLOCK, { class: "body" }),
        phase !== "future" && slabs,
        svg("title", {}, "Click to follow this token through the decoder."),
      ),
    ];
  }

  selfLayer() {
    return this.scene.head?.layer ?? this.lines.decoder.length - 1;
  }

  roles() {
    return {
      source: POSITIONS[this.data.network.positions],
      encoder: `${plural(this.lines.encoder.length, "layer")}, each over all tokens at once`,
      bridge: ["Cross-attention", "Q from the decoder, K and V from the encoder"],
      decoder: `${plural(this.lines.decoder.length, "layer")}, masked from later tokens`,
    };
  }

  key() {
    const entry = (classes, label) => el("span", {}, el("i", { class: `line ${classes}` }), label);
    return [
      entry("cross", `cross-attention, ${this.scene.head?.name} (faint: earlier steps)`),
      entry("self", `self-attention, heads' mean (decoder L${this.selfLayer()})`),
    ];
  }

  milliseconds() {
    return Math.min(1100, 4000 / this.lead);
  }

  count(moment) {
    return moment === -this.lead ? "embedding" : `encoder L${moment + this.lead - 1}`;
  }

  sayEncoding(moment) {
    const layer = moment + this.lead - 1;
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
    if (edited || head.layer === undefined) return `the decoder attends most to ${peak}, and`;
    return `the decoder matches its query best to the key of ${peak}, and`;
  }
}
