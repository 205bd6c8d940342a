import { el, show } from "./dom.js";
import { exportBar, snapshot } from "./exports.js";

async function picture(container, near) {
  const plot = container.querySelector(".plot");
  if (!plot)
    return snapshot(
      container.querySelector("svg.marks, [data-testid=stGraphVizChart] > svg"),
      near,
    );
  await plot.ready;
  const theme = getComputedStyle(near);
  const colours = {
    paper_bgcolor: theme.getPropertyValue("--st-background-color"),
    font: { color: theme.color, family: "sans-serif" },
  };
  const { width, height } = plot.layout;
  return window.Plotly.toImage(
    { data: plot.data, layout: { ...plot.layout, ...colours } },
    { format: "svg", imageDataOnly: true, width, height },
  );
}

// The buttons of a chart.
export default function ({ data, parentElement, setTriggerValue }) {
  const container = parentElement.host.closest(`.st-key-plot-${data.name}`);
  const bar = exportBar(
    data,
    () => picture(container, bar),
    () => setTriggerValue("csv", true),
    "",
    { title: data.title },
  );
  show(parentElement, el("div", {}, bar));
}
