import { decimal, el, percent, quoted, range, short, svg } from "./dom.js";
import { across, arrow, box, down, text } from "./shapes.js";
import { START } from "./tokens.js";

const [HEIGHT, KEYS, BRANCH, STREAM, LENS] = [168, 18, 66, 108, 147];
const [ENTRY, EXIT] = [128, 112];
const SUBLAYERS = [
  {
    part: "decoder",
    width: 176,
    name: ["masked", "self-attention"],
    from: "K, V from tokens so far",
  },
  { part: "cross", width: 176, name: ["cross-", "attention"], from: "K, V from the encoder" },
  { part: "feed", width: 142, name: ["feed-", "forward"] },
];
const LAYER = SUBLAYERS.reduce((sum, { width }) => sum + width, 0);
const NORMS = {
  pre: "Each sub-layer reads a normalised copy of the path.",
  post: "Each sum is normalised.",
};
const POSITIONS = { sinusoids: "+ position", learned: "+ position", relative: "no position" };

const part = (classes, x, y, width, height, ...content) =>
  svg(
    "g",
    { class: `part ${classes}` },
    box(x, y, width, height, { class: "body", rx: classes === "operation" ? height / 2 : 5 }),
    content,
  );
const norm = (x, y) => part("norm", x, y, 34, 20, text(x, y, "norm", "name"));

// What the model would write from the stream as it is at x.
function guess(x, stage, { guesses, written }) {
  const dotted = svg("path", { d: `M${x} ${STREAM}V${LENS - 17}`, class: "residual" });
  if (!guesses) return null;
  const [token, probability] = guesses[stage];
  const bar = svg("rect", {
    x: x - 44,
    y: LENS - 17,
    width: 88 * probability,
    height: 36,
    rx: 5,
    class: "share",
  });
  const classes = `guess ${token === written ? "written" : ""}`;
  return [
    dotted,
    part(
      classes,
      x,
      LENS + 1,
      88,
      36,
      bar,
      text(x, LENS - 6, short(token, 9), "token"),
      text(x, LENS + 10, percent(probability), "name"),
    ),
  ];
}

function sublayer(left, layer, index, step) {
  const { part: kind, width, name, from } = SUBLAYERS[index];
  const { network, scene, at } = step;
  const [pre, post] = [network.norm === "pre", network.norm === "post"];
  const [fork, sum] = [left + 22, left + width - (post ? 44 : 14)];
  const size = from ? 92 : 62;
  const x = sum - 12 - size / 2;
  const edited = scene.edits(kind, { layer, token: at }).length ? "edited" : "";
  const start = post ? left + 8 : fork;
  const [strongest] = from ? network.lines[kind][layer][at] : [];
  const tokens = kind === "cross" ? step.source : step.read;
  const seen = strongest
    ? `${decimal(strongest[1] / 100)} to “${short(tokens[strongest[0]], 9)}”`
    : "";
  return svg(
    "g",
    { class: `sublayer ${kind}`, "data-layer": layer },
    arrow(`M${start} ${STREAM}V${BRANCH}L`, [x - size / 2, BRANCH], "right"),
    arrow(`M${x} ${BRANCH}H${sum}L`, [sum, STREAM - 10], "down"),
    pre && norm(fork, (BRANCH + STREAM) / 2 - 1),
    from && [
      text(x - size / 2 - 17, BRANCH - 10, "Q", "symbol"),
      down(x, KEYS + 17, BRANCH - 17, "looks"),
      part(
        "keys",
        x,
        KEYS,
        148,
        34,
        text(x, KEYS - 8, from, "name"),
        text(x, KEYS + 7, seen, "seen"),
        svg("title", {}, "The token that gets the most weight, in the mean of this layer's heads"),
      ),
    ],
    part(
      `block ${edited}`,
      x,
      BRANCH,
      size,
      34,
      text(x, BRANCH - 7, name[0]),
      text(x, BRANCH + 7, name[1]),
    ),
    !from && text(x, KEYS + 6, `layer ${layer}`, "layer-name"),
    guess(post ? sum + 30 : sum, 1 + 3 * layer + index, step),
    part("operation", sum, STREAM, 20, 20, text(sum, STREAM, "+", "sign")),
    post && norm(sum + 30, STREAM),
  );
}

function drawing(step) {
  const { network, read, at, written } = step;
  const layers = network.lines.decoder.length;
  const end = ENTRY + layers * LAYER;
  const stack = range(layers).map((layer) => {
    let left = ENTRY + layer * LAYER;
    const band = svg("rect", {
      x: left + 1,
      y: 0,
      width: LAYER - 2,
      height: STREAM + 15,
      rx: 7,
      class: "layer-band",
    });
    const parts = SUBLAYERS.map(({ width }, index) => {
      left += width;
      return sublayer(left - width, layer, index, step);
    });
    return [band, parts];
  });
  const [x, exit] = [62, end + EXIT - 42];
  const content = [
    stack.map(([band]) => band),
    across(x, end + 44, STREAM, "stream"),
    stack.map(([, parts]) => parts),
    part("token", x, KEYS + 4, 96, 26, text(x, KEYS + 4, short(read[at], 10), "token")),
    down(x, KEYS + 17, BRANCH - 17),
    down(x, BRANCH, STREAM),
    part(
      "block",
      x,
      BRANCH,
      96,
      34,
      text(x, BRANCH - 7, "embedding"),
      text(x, BRANCH + 7, POSITIONS[network.positions] ?? ""),
    ),
    guess(x, 0, step),
    network.norm === "pre" && norm(end + 19, STREAM),
    arrow(`M${exit} ${STREAM}L`, [exit, BRANCH - 1], "up"),
    part("block", exit + 5, STREAM, 62, 26, text(exit + 5, STREAM, "softmax")),
    part(
      "guess written",
      exit,
      BRANCH - 15,
      80,
      28,
      text(exit, BRANCH - 15, short(written, 9), "token"),
    ),
  ];
  const width = end + EXIT;
  const attributes = {
    class: "sublayers",
    viewBox: `0 0 ${width} ${HEIGHT}`,
    style: `--width: ${width}px`,
  };
  return svg(
    "svg",
    { ...attributes, role: "img", "aria-label": "One token's path through the decoder" },
    content,
  );
}

// One step of a Transformer's decoder, along the residual stream.
export function insideStep({ data, scene }, live) {
  const at = Math.max(scene.moment, 0);
  const { network, source, output, lens, departures } = data;
  const step = {
    network,
    scene,
    at,
    source,
    read: [START, ...output],
    written: output[at],
    guesses: lens?.[at],
  };
  const layers = network.lines.decoder.length;
  const jump = (layer) => {
    const onclick = ({ target }) => {
      const scroller = target.closest(".inside").querySelector(".drawing");
      scroller.scrollTo((scroller.scrollWidth * layer) / (layers + 0.5), 0);
    };
    const after = step.guesses?.[3 * layer + 3][0];
    const title = `Go to layer ${layer}`;
    return el(
      "button",
      { class: after === step.written ? "written" : "", title, onclick },
      `L${layer} `,
      el("b", {}, after && short(after, 8)),
    );
  };
  const waiting = live
    ? "Working out what it would write on the way…"
    : "The app also shows what it would write on the way.";
  const title = el(
    "span",
    {},
    el("b", {}, `Step ${at}: ${quoted(step.read[at])} goes through the decoder. `),
    lens
      ? "The thick line is the residual path; under it is what the model would write if it stopped there. "
      : `${waiting} `,
    el(
      "abbr",
      { title: [NORMS[network.norm], ...departures].join("\n") },
      network.norm && `${network.norm}-norm`,
    ),
  );

  const jumps = el("span", { class: `jumps ${layers > 2 ? "" : "few"}` }, range(layers).map(jump));
  return [el("header", {}, title, jumps), el("div", { class: "drawing" }, drawing(step))];
}
