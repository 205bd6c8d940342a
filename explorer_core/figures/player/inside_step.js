import { decimal, el, percent, quoted, range, short, svg, write } from "../common/dom.js";
import { across, arrow, box, down, text } from "../common/shapes.js";
import { fedAt } from "./tokens.js";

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
const UNMASKED = { name: ["unmasked", "self-attention"], from: "K, V from all tokens" };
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

// The drawing is made once. A node whose look depends on the step says how to `show` one.
const changing = (node, show) => Object.assign(node, { show: (step) => show(node, step) });
const saying = (node, say) => changing(node, (_, step) => write(node, say(step)));
const marking = (node, name, applies) =>
  changing(node, (_, step) => node.classList.toggle(name, applies(step)));

// What the model would write from the stream as it is at x.
function guess(x, stage, { lens, output }) {
  if (!lens) return null;
  const [token, probability] = [0, 1].map((field) => (step) => lens[step][stage][field]);
  const bar = svg("rect", { x: x - 44, y: LENS - 17, height: 36, rx: 5, class: "share" });
  const content = [
    changing(bar, (_, step) => bar.setAttribute("width", 88 * probability(step))),
    saying(text(x, LENS - 6, "", "token"), (step) => short(token(step), 9)),
    saying(text(x, LENS + 10, "", "name"), (step) => percent(probability(step))),
  ];
  return [
    svg("path", { d: `M${x} ${STREAM}V${LENS - 17}`, class: "residual" }),
    marking(
      part("guess", x, LENS + 1, 88, 36, content),
      "written",
      (step) => token(step) === output[step],
    ),
  ];
}

function mostSeen(kind, layer, step, data) {
  const [key, weight] = data.network.lines[kind][layer][step][0] ?? [];
  if (key === undefined) return "";
  const token = kind === "cross" ? data.source[key] : fedAt(key, data);
  return `${decimal(weight / 100)} to “${short(token, 9)}”`;
}

function sublayer(left, layer, index, scene) {
  const { data } = scene;
  const { network } = data;
  const unmasked = index === 0 && !network.masked && UNMASKED;
  const { part: kind, width, name, from } = { ...SUBLAYERS[index], ...unmasked };
  const [pre, post] = [network.norm === "pre", network.norm === "post"];
  const [fork, sum] = [left + 22, left + width - (post ? 44 : 14)];
  const size = from ? 92 : 62;
  const x = sum - 12 - size / 2;
  const start = post ? left + 8 : fork;
  const words = [text(x, BRANCH - 7, name[0]), text(x, BRANCH + 7, name[1])];
  const isEdited = (step) => scene.edits(kind, { layer, token: step }).length > 0;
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
        saying(text(x, KEYS + 7, "", "seen"), (step) => mostSeen(kind, layer, step, data)),
        svg("title", {}, "The token that gets the most weight, in the mean of this layer's heads"),
      ),
    ],
    marking(part("block", x, BRANCH, size, 34, words), "edited", isEdited),
    !from && text(x, KEYS + 6, `layer ${layer}`, "layer-name"),
    guess(post ? sum + 30 : sum, 1 + 3 * layer + index, data),
    part("operation", sum, STREAM, 20, 20, text(sum, STREAM, "+", "sign")),
    post && norm(sum + 30, STREAM),
  );
}

function drawing(scene) {
  const { data } = scene;
  const { network } = data;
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
      return sublayer(left - width, layer, index, scene);
    });
    return [band, parts];
  });
  const [x, exit] = [62, end + EXIT - 42];
  const content = [
    stack.map(([band]) => band),
    across(x, end + 44, STREAM, "stream"),
    stack.map(([, parts]) => parts),
    part(
      "token",
      x,
      KEYS + 4,
      96,
      26,
      saying(text(x, KEYS + 4, "", "token"), (step) => short(fedAt(step, data), 10)),
    ),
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
    guess(x, 0, data),
    network.norm === "pre" && !network.recorded && norm(end + 19, STREAM),
    arrow(`M${exit} ${STREAM}L`, [exit, BRANCH - 1], "up"),
    part("block", exit + 5, STREAM, 62, 26, text(exit + 5, STREAM, "softmax")),
    part(
      "guess written",
      exit,
      BRANCH - 15,
      80,
      28,
      saying(text(exit, BRANCH - 15, "", "token"), (step) => short(data.output[step], 9)),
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

// A button for each layer, which says what the model would write after it.
function jumps({ network, lens, output }, scroller) {
  const layers = network.lines.decoder.length;
  const buttons = range(layers).map((layer) => {
    const onclick = () => scroller.scrollTo((scroller.scrollWidth * layer) / (layers + 0.5), 0);
    const after = (step) => lens?.[step][3 * layer + 3][0];
    const token = saying(el("b"), (step) => (lens ? short(after(step), 8) : ""));
    const button = el("button", { title: `Go to layer ${layer}`, onclick }, `L${layer} `, token);
    return marking(button, "written", (step) => after(step) === output[step]);
  });
  return el("span", { class: `jumps ${layers > 2 ? "" : "few"}` }, buttons);
}

// Fills `panel` with a Transformer's decoder, along the residual stream. Returns show(step).
export function insideStep(panel, scene, live) {
  const { data } = scene;
  const { network, lens, departures } = data;
  const waiting = live
    ? "Working out what it would write on the way…"
    : "The app also shows what it would write on the way.";
  const unread = network.recorded ? "The thick line is the residual path." : waiting;
  const title = el(
    "span",
    {},
    saying(
      el("b"),
      (step) => `Step ${step}: ${quoted(fedAt(step, data))} goes through the decoder. `,
    ),
    lens
      ? "The thick line is the residual path; under it is what the model would write if it stopped there. "
      : `${unread} `,
    el(
      "abbr",
      { title: [NORMS[network.norm], ...departures].join("\n") },
      network.norm && `${network.norm}-norm`,
    ),
  );
  const scroller = el("div", { class: "drawing", tabindex: 0 }, drawing(scene));
  panel.append(el("header", {}, title, jumps(data, scroller)), scroller);
  const nodes = [...panel.querySelectorAll("*")].filter((node) => node.show);
  return (step) => {
    for (const node of nodes) node.show(step);
  };
}
