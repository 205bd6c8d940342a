import { clamp, el } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { stepped } from "../common/keys.js";

const CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomOut2d", "autoScale2d"]],
  showTips: false,
};
const CLEAR = "rgba(0,0,0,0)";
const AXIS = { gridcolor: "rgba(136,136,136,0.25)", zeroline: false };
const FAILED = "This chart could not be drawn, because Plotly did not load. Reload the page.";

// Once for all of a page's charts. After a failure, the next chart tries again.
async function loadPlotly(src) {
  if (window.Plotly) return; // a file carries its own
  window.seq2seqPlotly ??= new Promise((onload, onerror) => {
    document.head.append(el("script", { src, onload, onerror }));
  }).catch((error) => {
    window.seq2seqPlotly = null;
    throw error;
  });
  return window.seq2seqPlotly;
}

function themed(layout, plot) {
  const { color, fontFamily } = getComputedStyle(plot);
  const looks = {
    font: { color, family: fontFamily, size: 13 },
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    xaxis: AXIS,
    yaxis: AXIS,
    modebar: { bgcolor: CLEAR, color: "#888", activecolor: color },
  };
  // A finger scrolls the page, until the toolbar asks it to zoom or pan.
  const byTouch = matchMedia("(pointer: coarse)").matches;
  return {
    ...layout,
    ...(byTouch && { dragmode: false }),
    template: { layout: looks },
    uirevision: JSON.stringify([layout.xaxis.labelalias, layout.yaxis.labelalias]),
  };
}

const sizeOf = (plot) => ({ width: plot.clientWidth, height: plot.clientHeight });

// Any lower, and the labels of its rows would collide.
function leastHeight({ height, yaxis: { labelalias, range, tickfont } }) {
  const rows = labelalias ? Math.abs(range[1] - range[0]) * tickfont.size : 0;
  return Math.min(height, 110 + rows);
}

// Plotly's own `points` are those last hovered, which lag behind a quick pointer.
function cellAt(plot, { clientX, clientY }) {
  const { left, bottom, width, height } = plot.querySelector(".nsewdrag").getBoundingClientRect();
  const along = (axis, share) => {
    const [from, to] = plot.layout[`${axis}axis`].range;
    return clamp(Math.round(from + share * (to - from)), 0, plot.data[0][axis].length - 1);
  };
  return [along("y", (bottom - clientY) / height), along("x", (clientX - left) / width)];
}

function watch(plot) {
  plot.on("plotly_click", (event) => plot.pick(event));
  const watcher = new ResizeObserver(() => {
    if (!plot.isConnected) {
      watcher.disconnect();
      window.Plotly.purge(plot);
      return;
    }
    const { width, height } = sizeOf(plot);
    if (width && (width !== plot.layout.width || height !== plot.layout.height))
      window.Plotly.relayout(plot, { width, height });
  });
  watcher.observe(plot);
}

function draw(plot, figure) {
  if (!plot.isConnected) return;
  const layout = themed(figure.layout, plot);
  const [before, rest] = [plot.drawn, JSON.stringify([figure.data, { ...layout, shapes: null }])];
  // A click on a cell mostly moves its outline and nothing else.
  if (rest === before) return window.Plotly.relayout(plot, { shapes: layout.shapes ?? [] });
  plot.drawn = rest;
  if (!before) plot.replaceChildren();
  window.Plotly.react(plot, figure.data, { ...layout, ...sizeOf(plot) }, CONFIG);
  if (!before) watch(plot);
}

// A Plotly figure, updated in place, so that it keeps its zoom.
export default function ({ data, parentElement, setTriggerValue }) {
  const { figure, description, library, changes } = data;
  let plot = parentElement.querySelector(".plot");
  if (!plot) {
    plot = el("div", { class: "plot", role: "figure" });
    const scroller = el("div", { class: "plot-scroller", tabindex: 0 }, plot);
    parentElement.append(el("div", { class: "component chart" }, scroller, el("span")));
  }
  plot.send = setTriggerValue;
  if (plot.ariaLabel !== description || plot.changes !== changes) {
    const part = { data, setTriggerValue: plot.send && ((...event) => plot.send(...event)) };
    plot.parentNode.nextSibling.replaceWith(figureMenu(part, () => [plot]));
  }
  Object.assign(plot, { ariaLabel: description, changes });
  plot.style.setProperty("--height", `${figure.layout.height}px`);
  plot.style.setProperty("--least-height", `${leastHeight(figure.layout)}px`);
  plot.style.setProperty("--least-width", `${figure.layout.meta?.leastWidth ?? 0}px`);
  plot.pick = ({ event }) =>
    data.events?.includes("cell") && plot.send("cell", cellAt(plot, event));
  const { picked, size } = figure.layout.meta;
  plot.parentNode.onkeydown = (event) => {
    const to = picked && data.events?.includes("cell") && stepped(event, picked, size);
    if (to) plot.send("cell", to);
  };
  loadPlotly(library).then(
    () => draw(plot, figure),
    () => plot.replaceChildren(el("div", { class: "problem", role: "alert" }, FAILED)),
  );
}
