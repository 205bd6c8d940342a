import { el, show } from "./dom.js";
import { deliver, exportBar, snapshot } from "./exports.js";

// Streamlit reports no clicks on a Plotly heatmap, so this listens to the chart itself.
// A cell's row and column are the numbers that name its categories.
function reportClicks(container, report) {
  container.pick = ({ points: [point] }) => {
    if (point.data.type === "heatmap") report([Number(point.y), Number(point.x)]);
  };
  container.forward ??= (event) => container.pick(event);
  // The chart may be drawn, or drawn anew, at any time after this runs.
  container.onpointermove = container.onpointerdown = () => {
    const plot = container.querySelector(".js-plotly-plot");
    plot?.removeListener?.("plotly_click", container.forward);
    plot?.on?.("plotly_click", container.forward);
  };
}

async function picture(container, near) {
  const plot = container.querySelector(".js-plotly-plot");
  if (!plot) return snapshot(container.querySelector("svg.marks, [data-testid=stGraphVizChart] > svg"), near);
  return window.Plotly.toImage(plot, { format: "svg", imageDataOnly: true, width: null, height: null });
}

// What stands beside a chart that Streamlit draws: its download buttons, and its clicks.
export default function ({ data, parentElement, setTriggerValue }) {
  const container = parentElement.host.closest(`.st-key-plot-${data.name}`);
  if (data.clickable) reportClicks(container, (cell) => setTriggerValue("cell", cell));
  const bar = exportBar(data.name, () => picture(container, bar), () => setTriggerValue("csv", true));
  show(parentElement, el("div", {}, bar));
  deliver(data.csv);
}
