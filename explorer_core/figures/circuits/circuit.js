import { decimal, el, short, show, svg } from "../common/dom.js";
import { exportBar } from "../common/exports.js";
import { signedColour } from "../common/grids.js";
import { arrow, box, mosaic, text } from "../common/shapes.js";

const [WIDTH, HEIGHT] = [830, 224];
const SIZES = { token: [128, 24], layer: [72, 36], operation: [22, 22], value: [78, 30] };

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
  { wires, picked, digits, input, token, held },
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
      text(x, y + 9, name, "name"),
    ],
    operation: ({ x, y, symbol }) => text(x, y, symbol, "sign"),
    value: ({ x, y, symbol, name }) => {
      const number = value(name);
      const one = box(x - 29, y, 12, 24, {
        rx: 2,
        fill: number === null ? "#8884" : signedColour(number, scales),
      });
      const several = wires[name]?.length > 1;
      const middle = x + (several ? 13 : 8);
      return [
        several ? mosaic(wires[name], x - 24, y, 24, scales) : one,
        text(middle, y - 7, symbol, "name"),
        text(middle, y + 6.5, number === null ? "?" : decimal(number, digits), "number"),
      ];
    },
  };
  const drawn = parts.map((part) => {
    const gate = gates.indexOf(part.name);
    const marks = `${gate < 0 ? "" : `gate-${gate}`} ${held.includes(part.name) ? "edited" : ""}`;
    return svg(
      "g",
      {
        class: `part ${part.kind} ${marks}`,
        "data-wire": part.kind === "value" ? part.name : null,
      },
      box(part.x, part.y, ...SIZES[part.kind], {
        class: "body",
        rx: part.kind === "operation" ? 11 : 5,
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
  };
}

// On its own, for one unit.
export default function (part) {
  const { element } = circuit(part.data.circuit, part.data, part.data.scales);
  const bar = exportBar(part, () => [element]);
  show(part.parentElement, el("div", { class: "lone-circuit" }, element, bar));
}
