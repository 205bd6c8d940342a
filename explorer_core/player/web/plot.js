import { el } from "./dom.js";

const CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomOut2d", "autoScale2d"]],
  showTips: false,
};
const CLEAR = "rgba(0,0,0,0)";
const AXIS = { gridcolor: "rgba(136,136,136,0.25)", zeroline: false };

const plotlyLoaded = () => new Promise(function check(done) { window.Plotly ? done() : setTimeout(check, 20, done); });

// A Plotly figure, updated in place. Streamlit's own element draws each new figure from nothing,
// twice, and forgets the zoom. A cell's row and column are the numbers that name its categories.
export default function ({ data, parentElement, setTriggerValue }) {
  const { figure, description, clickable } = data;
  let plot = parentElement.querySelector(".plot");
  const isNew = !plot;
  if (isNew) plot = parentElement.appendChild(el("div", { class: "plot", role: "figure" }));
  plot.ariaLabel = description;
  plot.style.height = `${figure.layout.height}px`;
  plot.pick = ({ points: [point] }) => {
    if (clickable && point.data.type === "heatmap") setTriggerValue("cell", [Number(point.y), Number(point.x)]);
  };
  const { color, fontFamily } = getComputedStyle(plot);
  const looks = { font: { color, family: fontFamily, size: 13 }, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR, xaxis: AXIS, yaxis: AXIS };
  const layout = {
    ...figure.layout,
    template: { layout: { ...looks, modebar: { bgcolor: CLEAR, color: "#888", activecolor: color } } },
    uirevision: JSON.stringify([figure.layout.xaxis.labelalias, figure.layout.yaxis.labelalias]),
  };
  const rest = JSON.stringify([figure.data, { ...layout, shapes: null }]);
  plotlyLoaded().then(() => {
    if (!plot.isConnected) return;
    // A click on a cell mostly moves its outline and nothing else.
    if (rest === plot.drawn) return window.Plotly.relayout(plot, { shapes: layout.shapes ?? [] });
    plot.drawn = rest;
    window.Plotly.react(plot, figure.data, { ...layout, width: plot.clientWidth }, CONFIG);
    if (!isNew) return;
    plot.on("plotly_click", (event) => plot.pick(event));
    const watcher = new ResizeObserver(() => {
      if (!plot.isConnected) return watcher.disconnect(), window.Plotly.purge(plot);
      if (plot.clientWidth && plot.clientWidth !== plot.layout.width) window.Plotly.relayout(plot, { width: plot.clientWidth });
    });
    watcher.observe(plot);
  });
}
