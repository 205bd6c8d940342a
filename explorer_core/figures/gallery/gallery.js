import { el, show } from "../common/dom.js";
import { drawTiles } from "../common/drawings.js";
import { exportBar } from "../common/exports.js";
import { MOST_CAPTIONED, sign, thumbnails } from "./thumbnails.js";

export default function ({ data, parentElement, setTriggerValue }) {
  const choose = (index) => {
    if (data.fixed) return;
    tiles.mark(index);
    setTriggerValue("choose", index);
  };
  const tiles = thumbnails(
    data,
    data.scales,
    choose,
    !data.fixed && ((index) => setTriggerValue("switch", index)),
  );
  tiles.mark(data.chosen);
  const bar = exportBar(
    data,
    () => drawTiles(bar, data, data.scales),
    () => setTriggerValue("csv", true),
  );
  const signed = data.tiles.length > MOST_CAPTIONED ? new Set(data.labels.filter(Boolean)) : [];
  const key = [...signed].map((label) => el("span", {}, el("b", {}, sign(label)), ` ${label}`));
  const foot = el("div", { class: "tile-key" }, key, bar);
  show(parentElement, el("div", { class: "gallery" }, tiles.element, foot));
}
