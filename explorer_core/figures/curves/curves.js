// An Altair chart, drawn by Vega.
import "../vendor/vega.js";
import "../vendor/vega-lite.js";
import { el, fitWidth, show } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";

const { vega, vegaLite } = /** @type {any} */ (globalThis);

/** @param {import("../common/exports.js").Part} part */
export default async function (part) {
  const { spec, height, description } = part.data;
  const sheet = el("div", { class: "curves", style: `height: ${height}px` });
  const tip = el("div", { class: "tip", hidden: true });
  const bar = figureMenu(part, () => [sheet]);
  show(part.parentElement, el("div", { class: "chart" }, sheet, tip, bar));

  /** @type {(handler: unknown, event: MouseEvent | null, item: unknown, fields?: object) => void} */
  const tooltip = (_handler, event, _item, fields) => {
    tip.hidden = !fields;
    if (!event) return; // the view is being taken down
    const { offsetX, offsetY } = event;
    tip.replaceChildren(
      ...Object.entries(fields ?? {}).map((one) => el("div", {}, one.join(": "))),
    );
    tip.style.left = `${Math.min(offsetX + 12, sheet.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${Math.max(offsetY - tip.offsetHeight - 8, 0)}px`;
  };
  const config = { font: getComputedStyle(sheet).fontFamily };
  const compiled = vegaLite.compile({ ...spec, height, description, width: 1 }, { config }).spec;
  const view = new vega.View(vega.parse(compiled), { renderer: "svg", container: sheet, tooltip });
  await fitWidth(sheet, (width) => view.width(width).runAsync());
  return () => view.finalize();
}
