// A figure's menu. A saved picture is a copy of what the browser has laid out, never a redrawing.
import { el, svg } from "./dom.js";
import { toggleFullScreen } from "./full_screen.js";
import { snapshot, svgFile } from "./snapshot.js";
import { showTable } from "./table.js";

/**
 * What a figure's script is called with. Without `setTriggerValue` there is no server.
 * @typedef {object} Part
 * @property {any} data a `Figure`'s payload
 * @property {HTMLElement | ShadowRoot} parentElement
 * @property {(event: string, value: unknown) => void} [setTriggerValue]
 */

/**
 * @typedef {object} Options
 * @property {string} [what] names the picture, where a figure has several
 * @property {object} [enlarged] the options of its full screen
 * @property {(() => unknown) | null} [view] tells the server which numbers show. Null if none do
 */

const PNG_SCALE = 2;
const LARGEST_CANVAS = 16000;
const CORNERS = "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4";
const DOTS = "M1 6.5h3v3H1zM6.5 6.5h3v3h-3zM12 6.5h3v3h-3z";

/** @type {(name: string, blob: Blob) => void} */
function save(name, blob) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** @param {string} file an SVG file */
async function toPng(file) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(file)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, LARGEST_CANVAS / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.round(side * scale));
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/**
 * The picture of an edited run, with a footnote that says what was changed.
 * @type {(file: string, changes: string, near: Element) => string}
 */
function withChanges(file, changes, near) {
  const picture = new DOMParser().parseFromString(file, "image/svg+xml").documentElement;
  const [width, height] = ["width", "height"].map((side) => Number(picture.getAttribute(side)));
  const line = new RegExp(`.{1,${Math.floor(width / 8.5)}}(?= |$)|\\S+`, "gu");
  const lines = [...`Edited: ${changes}.`.matchAll(line)].map(([text], index) =>
    svg("text", { x: 8, y: height + 18 * (index + 1) }, text.trim()),
  );
  return svgFile(near, width, height + 18 * lines.length + 8, picture, lines);
}

/**
 * What can be done with a figure, as buttons. `brief` ones stand in a row of the player's menu.
 * @param {Omit<Part, "parentElement">} part
 * @param {() => Element[] | string} picture its elements, or a whole SVG file
 * @param {Options} options
 * @param {HTMLElement} owner stays in view, and gets the focus back
 * @param {boolean} brief
 */
function actions({ data, setTriggerValue }, picture, options, owner, brief) {
  const { what = "", enlarged = { title: data.description }, view = () => null } = options;
  /** @type {(label: string, onclick: () => unknown, sign: unknown) => HTMLElement} */
  const button = (label, onclick, sign) =>
    brief
      ? el("button", { title: label, "aria-label": label, onclick }, sign)
      : el("button", { "aria-label": label, onclick }, label);
  /** @type {(format: string, onclick: () => unknown) => HTMLElement} */
  const download = (format, onclick) => button(`Download ${what}as ${format}`, onclick, format);
  const full = button(
    `Show ${what}full screen`,
    () => toggleFullScreen(brief ? full : owner, enlarged),
    svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: CORNERS })),
  );
  full.className = "enlarge";
  const name = data.changes ? `${data.name}-edited` : data.name;
  function file() {
    const drawn = picture();
    const plain = typeof drawn === "string" ? drawn : snapshot(drawn);
    return data.changes ? withChanges(plain, data.changes, owner) : plain;
  }
  function saveCsv() {
    if (setTriggerValue) setTriggerValue("csv", view?.());
    else save(`${name}.csv`, new Blob(["\ufeff", data.csv]));
  }
  function openTable() {
    const root = /** @type {ParentNode} */ (owner.getRootNode());
    // The server's answer may come with a new drawing, which takes the owner's place.
    const near = () => (owner.isConnected ? owner : root.querySelector(".exports"));
    /** @param {string} csv */
    const show = (csv) => showTable(near() ?? owner, data.description, csv);
    if (!setTriggerValue) return show(data.csv);
    Object.assign(window, { seq2seqShowTable: show }); // ui/glue/web/address.js calls it
    setTriggerValue("table", view?.());
  }
  const hasNumbers = view && (setTriggerValue || data.csv);
  // The app hears this, since only it knows the figure's link.
  const copyStep = () => dispatchEvent(new CustomEvent("seq2seq-copy-step", { detail: data }));
  return [
    full,
    hasNumbers && button(`Show ${what}as a table`, openTable, "Table"),
    download("SVG", () => save(`${name}.svg`, new Blob([file()], { type: "image/svg+xml" }))),
    download("PNG", async () => save(`${name}.png`, await toPng(file()))),
    hasNumbers && download("CSV", saveCsv),
    setTriggerValue && button(`Copy ${what}as a lesson step`, copyStep, "Step"),
  ];
}

/** @typedef {(part: Omit<Part, "parentElement">, picture: () => Element[] | string, options?: Options) => HTMLElement} Exports */

/** @type {Exports} for a figure that plays, whose transport has the menu */
export function exportRow(part, picture, options = {}) {
  const row = el("span", { class: "exports" });
  row.append(...actions(part, picture, options, row, true).filter(Boolean));
  return row;
}

/** @type {Exports} It opens as a popover, which no scrolling box can clip. */
export function figureMenu(part, picture, options = {}) {
  const label = "Full screen, table and downloads";
  const dots = svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: DOTS }));
  const opener = el("button", { class: "opens-menu", title: label, "aria-label": label }, dots);
  const menu = el("div", { popover: "auto" }, actions(part, picture, options, opener, false));
  opener.popoverTargetElement = menu;
  menu.addEventListener("click", () => menu.hidePopover(), { capture: true });
  menu.addEventListener("beforetoggle", () => {
    const { left, top } = opener.getBoundingClientRect();
    menu.style.top = `clamp(0px, ${top}px, 100% - ${2 * menu.childElementCount + 1}em)`;
    // Beside its button, so that a second click closes it and chooses nothing.
    menu.style.right = `clamp(0px, ${innerWidth - left}px, 100% - 12em)`;
  });
  return el("span", { class: "exports" }, opener, menu);
}
