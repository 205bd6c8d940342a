import { el, show } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { Grid } from "../common/grids.js";
import { rove } from "../common/keys.js";
import { MOST_CAPTIONED, sign, thumbnails } from "./thumbnails.js";

export default function (part) {
  const { data, parentElement, setTriggerValue } = part;
  const send = !data.fixed && setTriggerValue;
  const choose = (index) => {
    if (!send) return;
    tiles.mark(index);
    send("choose", index);
  };
  const tiles = thumbnails(data, data.scales, choose, send && ((index) => send("switch", index)));
  tiles.mark(data.chosen);
  rove(tiles.element);
  const bar = figureMenu(part, () => [tiles.element, foot]);
  const signed = data.tiles.length > MOST_CAPTIONED ? new Set(data.labels.filter(Boolean)) : [];
  const key = [...signed].map((label) => el("span", {}, el("b", {}, sign(label)), ` ${label}`));
  const legend = !data.brighten && Grid.of(data.tiles[0].grid, data.scales).legend();
  const chosen = data.tiles.length > MOST_CAPTIONED && send && data.tiles[data.chosen];
  const onclick = () => send("switch", data.chosen);
  const label = chosen && `Switch ${chosen.name} ${chosen.off ? "on" : "off"}`;
  const power = chosen && el("button", { class: "switch", onclick }, label);
  const foot = el("div", { class: "tile-key" }, legend, key, power, bar);
  show(parentElement, el("div", { class: "gallery" }, tiles.element, foot));
}
