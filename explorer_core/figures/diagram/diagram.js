// Blocks and arrows, placed by dagre.
import { el, show, svg, textWidth } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { box, text } from "../common/shapes.js";
import { Graph, layout } from "../vendor/dagre.js";

const LINE = 20;
const PHONE = "(max-width: 600px)"; // where a row of blocks would be too small to read

/** @param {{ x: number, y: number }[]} points where it starts, bends and ends */
function edge(points) {
  const [before, { x, y }] = points.slice(-2);
  const angle = (180 / Math.PI) * Math.atan2(y - before.y, x - before.x);
  return [
    svg("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
    svg("path", { d: "M1 0l-9 -4.5v9z", transform: `translate(${x} ${y}) rotate(${angle})` }),
  ];
}

/** @param {import("../common/exports.js").Part} part */
export default function (part) {
  /** @type {{ arrows: string[][], colour: string }} */
  const { arrows, colour } = part.data;
  const upright = part.data.upright || matchMedia(PHONE).matches;
  const picture = svg("svg", { role: "img", "aria-label": part.data.description });
  const bar = figureMenu(part, () => [picture]);
  show(part.parentElement, el("div", { class: "diagram" }, picture, bar));
  /** @type {any} the minified library has no types */
  const graph = new Graph().setGraph({ rankdir: upright ? "TB" : "LR", nodesep: 14, ranksep: 20 });
  const font = `17px ${getComputedStyle(picture).fontFamily}`;
  for (const name of arrows.flat()) {
    const lines = name.split("\n");
    const width = 14 + Math.max(...lines.map((line) => textWidth(line, font)));
    graph.setNode(name, { lines, width, height: LINE * lines.length + 12 });
  }
  for (const [from, to] of arrows) graph.setEdge(from, to, {});
  layout(graph);
  /** @param {string} name */
  function block(name) {
    const { x, y, width, height, lines } = graph.node(name);
    // Blocks that only give or only take are the model's ends, not its parts.
    const isPart = graph.inEdges(name).length && graph.outEdges(name).length;
    const top = y - (LINE * (lines.length - 1)) / 2;
    return [
      box(x, y, width, height, {
        style: `fill: ${isPart ? `color-mix(in srgb, ${colour} 78%, #000)` : "#6b7280"}`,
      }),
      /** @type {string[]} */ (lines).map((line, at) => text(x, top + LINE * at, line)),
    ];
  }
  picture.setAttribute("viewBox", `-2 -2 ${graph.graph().width + 4} ${graph.graph().height + 4}`);
  picture.style.height = `${upright === part.data.upright ? part.data.height : graph.graph().height}px`;
  const edges = [...graph.edges()].map((ends) => edge(graph.edge(ends).points));
  picture.append(svg("g", {}, edges, graph.nodes().map(block)));
}
