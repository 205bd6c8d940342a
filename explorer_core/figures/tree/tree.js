import { decimal, el, quoted, show, visible } from "../common/dom.js";
import { exportRow } from "../common/exports.js";
import { cameByTab, rove } from "../common/keys.js";
import { Transport } from "../common/transport.js";

const [GAP, ROW, BOX, MARGIN] = [26, 36, 30, 8];
const trees = new WeakMap();
const figure = (value, digits = 1) => decimal(value, digits);

function layOut(columns) {
  let x = MARGIN;
  return columns.map((nodes) => {
    const width = Math.max(
      ...nodes.map(
        ({ token, total }) => 16 + 8.5 * visible(token).length + 7 * figure(total).length,
      ),
    );
    x += width + GAP;
    return { x: x - width - GAP, width };
  });
}

function drawColumn(nodes, step, places, best, open) {
  const { x, width } = places[step];
  const middle = (place) => MARGIN + place * ROW + BOX / 2;
  return el(
    "svg:g",
    {},
    nodes.map((node, place) => {
      const from = x - GAP;
      const curve = `M${from} ${middle(node.parent)}C${from + GAP / 2} ${middle(node.parent)} ${from + GAP / 2} ${middle(place)} ${x} ${middle(place)}`;
      return el(
        "svg:g",
        {
          class: `node ${node.fate} ${best[step] === place ? "best" : ""}`,
          onclick: () => open(step, place),
        },
        el(
          "svg:title",
          {},
          `${node.fate}: this token ${figure(node.log_prob, 2)}, in all ${figure(node.total, 2)}`,
        ),
        step > 0 && el("svg:path", { d: curve }),
        el("svg:rect", {
          x,
          y: middle(place) - BOX / 2,
          width,
          height: BOX,
          rx: node.fate === "finished" ? 15 : 5,
        }),
        el("svg:text", { x: x + 7, y: middle(place) + 5 }, visible(node.token)),
        el(
          "svg:text",
          { x: x + width - 6, y: middle(place) + 5, class: "total" },
          figure(node.total),
        ),
      );
    }),
  );
}

// The place in each column of the path that leads to an ending.
function pathTo({ tokens, place }, columns) {
  const places = [];
  for (let step = tokens.length - 1; step >= 0; place = columns[step--][place].parent)
    places[step] = place;
  return places;
}

export default function (part) {
  const { data, parentElement, setTriggerValue } = part;
  const { columns, endings } = data;
  const places = layOut(columns);
  const open = (step, place) => {
    const rank = endings.findIndex(
      (ending) => ending.tokens.length === step + 1 && ending.place === place,
    );
    if (rank >= 0) setTriggerValue?.("open", rank);
  };
  const groups = columns.map((nodes, step) =>
    drawColumn(nodes, step, places, pathTo(endings[0], columns), open),
  );
  const width = places.at(-1).x + places.at(-1).width + MARGIN;
  const height = 2 * MARGIN + ROW * Math.max(...columns.map((nodes) => nodes.length));
  const canvas = el(
    "div",
    { class: "branches", tabindex: 0 },
    el("svg:svg", { width, height }, groups),
  );
  const rows = endings.map((ending, rank) =>
    el(
      "button",
      { class: "ending", onclick: () => setTriggerValue?.("open", rank) },
      el("span", {}, ending.text || "(nothing)"),
      el("span", {}, figure(ending.total, 2)),
      el("b", {}, figure(ending.score, 3)),
    ),
  );
  const head = el(
    "div",
    { class: "ending" },
    ["Finished, best first. Click one to open it in the player.", "log p", "score"].map((text) =>
      el("b", {}, text),
    ),
  );

  const previous = trees.get(parentElement);
  const stood = previous?.transport.dispose();
  const transport = new Transport(
    columns.length,
    (step) => {
      groups.forEach((group, index) => {
        group.style.display = index > step ? "none" : "";
      });
      rows.forEach((row, rank) => {
        row.classList.toggle("future", endings[rank].tokens.length > step + 1);
      });
      canvas.classList.toggle("done", step === columns.length - 1);
      canvas.scrollLeft = places[step].x + places[step].width + 2 * GAP - canvas.clientWidth;
      const kept = columns[step].filter(({ fate }) => fate !== "pruned");
      return `Kept: ${kept.map(({ token, total }) => `${quoted(token)} ${figure(total)}`).join(", ")}.`;
    },
    { speed: stood?.speed ?? 2 },
  );
  trees.set(parentElement, { transport, id: data.id });
  const bar = exportRow(part, () => [canvas.firstChild]);
  transport.offer("The tree", bar);
  const content = [transport.element, canvas, el("div", { class: "endings" }, head, rows)];
  rove(content[2], cameByTab);
  show(parentElement, el("div", { class: "tree", style: `--model: ${data.colour}` }, content));
  transport.begin(0, previous?.id === data.id ? stood : null);
  return () => transport.dispose();
}
