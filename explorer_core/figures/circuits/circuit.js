import { decimal, el, short, show, svg } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { signedColour } from "../common/grids.js";
import { arrow, box, mosaic, text } from "../common/shapes.js";
import { Valves } from "./valves.js";

const [WIDTH, HEIGHT] = [700, 176];
const SIZES = {
  token: [110, 22],
  layer: [64, 32],
  operation: [20, 20],
  value: [104, 22],
  gate: [132, 22],
};
const HANDLE = 8; // its radius
const sliders = new WeakMap();

// It stops at the edge of the part that it runs into.
function wire({ name, points }, parts, value) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const [dx, dy] = [Math.sign(x - fromX), Math.sign(y - fromY)];
  const hit = parts.find((part) => Math.abs(part.x - x) <= SIZES[part.kind][0] / 2 && part.y === y);
  const [width, height] = SIZES[hit.kind];
  const way = dx ? (dx > 0 ? "right" : "left") : dy > 0 ? "down" : "up";
  const end = [x - (dx * width) / 2, y - (dy * height) / 2];
  const drawn = arrow(`M${points.slice(0, -1).join("L")}L`, end, way, name === "x" ? "input" : "");
  drawn.style.strokeWidth = 1.2 + 2.8 * Math.min(Math.abs(value ?? 0.2), 1);
  return drawn;
}

// A cell's circuit. `wires` holds each wire's numbers for some units, as whole numbers that
// have `digits` decimals; those of the unit `picked` are written out.
export function circuit(
  { parts, wires: paths, gates },
  { wires, picked, digits, input, token, held, turnable },
  scales,
) {
  const value = (name) =>
    (wires[name]?.[picked] ?? null) === null ? null : wires[name][picked] / 10 ** digits;
  const draw = {
    token: ({ x, y }) =>
      text(
        x,
        y,
        input.replace("{}", () => short(token, 9)),
      ),
    layer: ({ x, y, symbol, name }) => [
      text(x, y - 7, symbol, "symbol"),
      text(x, y + 8, name, "name"),
    ],
    operation: ({ x, y, symbol }) => text(x, y, symbol, "sign"),
    value: (part) => [swatch(part), named(part, wires[part.name]?.length > 1 ? 23 : 16)],
    gate: (part) => {
      const { x, y, name } = part;
      const [width, height] = SIZES.gate;
      const left = x - width / 2;
      const open = svg("rect", { x: left, y: y - height / 2, height, rx: 5, class: "open" });
      const handle = svg("circle", { cy: y + height / 2 + 3, r: HANDLE - 1, class: "handle" });
      const move = (level) => {
        open.setAttribute("width", level * width);
        handle.setAttribute("cx", left + level * width);
      };
      move(value(name) ?? 0);
      const share = (length, of) => `${(100 * length) / of}%`;
      const place = `left: ${share(left - HANDLE, WIDTH)}; width: ${share(width + 2 * HANDLE, WIDTH)};
        top: ${share(y - 14, HEIGHT)}; height: ${share(36, HEIGHT)}`;
      valves.push({ gate: name, level: value(name), place, draw: move });
      return [open, named(part, 8), turnable && handle];
    },
  };
  const valves = [];
  function swatch({ x, y, name }) {
    const [at, number] = [x - SIZES.value[0] / 2 + 12, value(name)];
    if (!wires[name]) return null;
    if (wires[name].length > 1) return mosaic(wires[name], at, y, 18, scales);
    const fill = number === null ? "#8884" : signedColour(number, scales);
    return box(at - 4, y, 10, 16, { rx: 2, fill });
  }
  function named({ kind, x, y, symbol, name }, indent) {
    const [half, number] = [SIZES[kind][0] / 2, value(name)];
    if (!wires[name]) return text(x, y, symbol, "name unrecorded");
    return [
      text(x - half + indent, y, symbol, "name"),
      text(x + half - 4, y, number === null ? "?" : decimal(number, digits), "number"),
    ];
  }
  const drawn = parts.map((part) => {
    const gate = gates.indexOf(part.name);
    const marks = `${gate < 0 ? "" : `gate-${gate}`} ${held.includes(part.name) ? "edited" : ""}`;
    return svg(
      "g",
      {
        class: `part ${part.kind} ${marks}`,
        "data-wire": ["value", "gate"].includes(part.kind) ? part.name : null,
      },
      box(part.x, part.y, ...SIZES[part.kind], {
        class: "body",
        rx: part.kind === "operation" ? 10 : 5,
      }),
      draw[part.kind](part),
    );
  });
  const attributes = {
    class: "circuit",
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": "The cell's circuit",
  };
  return {
    element: svg(
      "svg",
      attributes,
      paths.map((path) => wire(path, parts, value(path.name))),
      drawn,
    ),
    value,
    valves,
  };
}

// On its own, for one unit. If the server listens for "valve", its gates can be dragged.
export default function (part) {
  const { data, parentElement, setTriggerValue } = part;
  const turnable = Boolean(setTriggerValue && data.events?.includes("valve"));
  const { element, valves } = circuit(data.circuit, { ...data, turnable }, data.scales);
  const bar = figureMenu(part, () => [element]);
  const old = parentElement.querySelector(".lone-circuit");
  if (old) {
    old.querySelector(".circuit").replaceWith(element);
    old.querySelector(".exports").replaceWith(bar);
  } else {
    sliders.set(parentElement, new Valves());
    const drawing = el("div", {}, element, sliders.get(parentElement).element);
    const sheet = el("div", { class: "circuit-sheet", tabindex: 0 }, drawing);
    show(parentElement, el("div", { class: "lone-circuit" }, sheet, bar));
  }
  const report = (gate, level) => setTriggerValue("valve", [gate, level]);
  sliders.get(parentElement).update(turnable ? valves : [], report);
}
