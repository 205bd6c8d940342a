import { clamp, decimal, range, svg } from "../common/dom.js";
import { arrow, box, down, mosaic, phaseOf, text, weighted } from "../common/shapes.js";

// What joins the encoder to the decoder, for each way in which a model may declare that it does.
// Each is drawn over both lanes, between the heights `top` and `bottom`.

const [FAINTEST, MOST_LINES, LABELLED] = [0.01, 24, 0.1];

// c: a mosaic for each of the encoder's cells.
function context({ data, scene }, step, centres, y, side) {
  const [left, right] = [Math.min(...centres), Math.max(...centres)];
  const edited = scene.edits("context").length ? "edited" : "";
  return svg(
    "g",
    { class: `context ${edited} ${scene.moment === -1 ? "arriving" : ""}` },
    box((left + right) / 2, y, right - left + side + 6, side + 6, { class: "body" }),
    data.network.c.map((share, row) => mosaic(share[step], centres[row], y, side, data.scales)),
  );
}

// Into the left of a row of the decoder's first cell.
function firstState({ picture, decoder, bottom }, row, x, from, phase) {
  const y = bottom + picture.y("decoder", row) - 5;
  const end = [decoder.onScreen(1) - picture.width / 2, y];
  if (end[0] < x + 12) return null; // scrolled out of sight
  return arrow(`M${x} ${from}V${y - 6}Q${x} ${y} ${x + 6} ${y}L`, end, "right", `carries ${phase}`);
}

// c under the encoder's last token, from where it reaches the first state and perhaps every step.
function alongTheSteps(network) {
  const { data, scene, picture, encoder, decoder, top, bottom } = network;
  const [handed, y] = [phaseOf(-1, scene.moment), Math.round((top + bottom) / 2)];
  const last = encoder.onScreen(data.source.length - 1);
  const x = clamp(last, 60, encoder.room - 22);
  const steps = range(data.output.length).map((step) => [step, decoder.onScreen(step + 1)]);
  const start = steps[0][1] - picture.width / 2 - 28;
  const reached = data.network.context === "every step" ? steps : [];
  const now = reached[scene.moment]?.[1];
  const started = data.network.startsEmpty.decoder ? [] : picture.cells.decoder;
  if (!started.length && !reached.length) return [];
  const ends = [x, ...reached.map(([, at]) => at), ...(started.length ? [start] : [])];
  const label = x + 40 < encoder.room ? [x + 28, y - 10] : [x - 28, y - 10];
  return [
    svg(
      "g",
      { class: `wire carries ${handed}` },
      svg("path", { d: `M${Math.min(...ends)} ${y}H${Math.max(...ends)}` }),
    ),
    started.map((_, row) => firstState(network, row, start, y, handed)),
    reached
      .filter(([, at]) => at > -20 && at < decoder.room + 20)
      .map(([step, at]) =>
        down(at, y, bottom + 2, `carries to-step ${phaseOf(step, scene.moment)}`),
      ),
    now !== undefined &&
      svg(
        "g",
        { class: "wire carries now" },
        svg("path", { d: `M${x} ${y}H${now}`, pathLength: 1, class: "growing" }),
      ),
    x === last &&
      !picture.cells.encoder.at(-1).backward &&
      down(x, top - 2, y - picture.side / 2 - 3, `carries ${handed}`),
    handed === "future"
      ? box(x, y, picture.width, picture.height, { class: "awaited" })
      : context(network, 0, [x], y, picture.side),
    text(...label, "c", "symbol"),
  ];
}

// Each layer's last state, at the left of an encoder that read backwards, becomes the decoder's.
function layerByLayer(network) {
  const { scene, picture, encoder, top, bottom } = network;
  const [handed, y] = [phaseOf(-1, scene.moment), Math.round((top + bottom) / 2)];
  const centres = picture.cells.encoder.map((_, row) => 18 + 28 * row);
  const edge = encoder.onScreen(0) - picture.width / 2;
  const wires = centres.map((x, row) => {
    const from = picture.y("encoder", row);
    const path = `M${edge} ${from}H${x + 6}Q${x} ${from} ${x} ${from + 6}L`;
    return [
      edge > x + 6 && arrow(path, [x, y - 15], "down", `carries ${handed}`),
      firstState(network, row, x, y + 15, handed),
    ];
  });
  const outline = box((centres[0] + centres.at(-1)) / 2, y, 28 * centres.length + 2, 30, {
    class: "awaited",
  });
  return [
    wires,
    handed === "future" ? outline : context(network, 0, centres, y, 24),
    text(centres.at(-1) + 26, y, "c", "symbol"),
  ];
}

// Where a recurrent decoder's lines meet: c, asked for by the state that the last step left.
function mixed(network, x) {
  const { data, scene, decoder, bottom } = network;
  const [y, step] = [bottom - 17, scene.moment];
  const centres = data.network.c.map((_, row, all) => x + 17 * (row - (all.length - 1) / 2));
  if (!centres.length) return null;
  const c = [context(network, step, centres, y, 16), text(centres.at(-1) + 21, y, "c", "symbol")];
  // A user's decoder may attend before its cell or after it, so neither arrow is known.
  if (data.network.recorded) return c;
  const [from, to] = [decoder.onScreen(step), centres[0] - 12];
  return [
    step > 0 &&
      arrow(
        `M${from} ${bottom + 2}V${y + 6}Q${from} ${y} ${from + 6} ${y}L`,
        [to, y],
        "right",
        "asks now",
      ),
    step > 0 && text(from - 5, y + 6, "query", "aside before"),
    down(x, y + 10, bottom + 2, "carries now"),
    c,
  ];
}

// The strongest line of each earlier step in sight, so that a still picture shows the alignment.
function trail({ scene, encoder, decoder, top, bottom }) {
  const { moment, grid, head } = scene;
  return range(head.off ? 0 : moment).map((step) => {
    const at = grid.peak(step);
    const [from, to] = [encoder.onScreen(at), decoder.onScreen(step + 1)];
    if (Math.min(from, to) < 0 || Math.max(from, to) > decoder.room) return null;
    const weight = grid.value(grid.row(step)[at]);
    return weighted([from, top], [to, bottom + 2], weight, { class: "trail", "data-key": at });
  });
}

function attention(network) {
  const { data, scene, encoder, decoder, top, bottom } = network;
  const { moment, grid, head } = scene;
  if (moment < 0 || !data.attention) return [];
  const [x, recurrent] = [decoder.onScreen(moment + 1), Boolean(data.network.cell)];
  const hasC = recurrent && data.network.c.length > 0;
  const y = bottom - (hasC ? 28 : recurrent ? -2 : 15);
  const edits = scene.edits("cross", { token: moment, layer: head.layer, head: head.head });
  const looks = head.off ? "off" : edits.length ? "edited" : "";
  const strongest = [...grid.row(moment)]
    .map((level, at) => [at, grid.value(level)])
    .filter(([, weight]) => weight >= FAINTEST)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_LINES);
  const lines = strongest.map(([at, weight]) =>
    weighted([encoder.onScreen(at), weight < LABELLED ? top : top + 12], [x, y], weight, {
      class: `cross ${looks}`,
      "data-key": at,
    }),
  );
  const labels = strongest
    .filter(([, weight]) => weight >= LABELLED)
    .map(([at, weight]) => {
      const from = encoder.onScreen(at);
      const style = `--share: ${Math.round(60 * weight)}%`;
      return svg(
        "g",
        { class: "weight", style, "data-key": at },
        box(from, top + 7, 32, 14, { rx: 7 }),
        text(from, top + 7, decimal(weight)),
      );
    });
  const query = svg(
    "g",
    { class: "query" },
    box(x, bottom - 7, 22, 17, { rx: 3 }),
    text(x, bottom - 7, "Q"),
  );
  return [trail(network), lines.reverse(), labels, recurrent ? mixed(network, x) : query];
}

export const BRIDGES = {
  "every step": alongTheSteps,
  "first step": (network) =>
    (network.data.network.recorded ? alongTheSteps : layerByLayer)(network),
  attention,
};
