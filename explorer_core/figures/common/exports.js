// A figure's downloads. A picture is a copy of what the browser has laid out, never a redrawing.
import { el, svg } from "./dom.js";
import { toggleFullScreen } from "./full_screen.js";
import { snapshot, svgFile } from "./snapshot.js";

/**
 * What a figure's script is called with. Without `setTriggerValue` there is no server.
 * @typedef {object} Part
 * @property {any} data a `Figure`'s payload
 * @property {HTMLElement | ShadowRoot} parentElement
 * @property {(event: string, value: unknown) => void} [setTriggerValue]
 */

const PNG_SCALE = 2;
const LARGEST_CANVAS = 16000;
const CORNERS = "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4";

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
 * Buttons that save a figure, and one that takes it full screen with the options in `enlarged`.
 * @param {Omit<Part, "parentElement">} part
 * @param {() => Element[] | string} picture its elements, or a whole SVG file
 * @param {{ what?: string, enlarged?: object, view?: (() => unknown) | null }} [options]
 *   `view` tells the server which numbers show, and is null where there are none
 */
export function exportBar({ data, setTriggerValue }, picture, options = {}) {
  const { what = "", enlarged = { title: data.description }, view = () => null } = options;
  /** @type {(label: string, onclick: () => unknown, content: unknown) => HTMLElement} */
  const button = (label, onclick, content) =>
    el("button", { title: label, "aria-label": label, onclick }, content);
  /** @type {(format: string, onclick: () => unknown) => HTMLElement} */
  const download = (format, onclick) => button(`Download ${what}as ${format}`, onclick, format);
  const full = button(
    `Show ${what}full screen`,
    () => toggleFullScreen(full, enlarged),
    svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: CORNERS })),
  );
  full.className = "enlarge";
  const name = data.changes ? `${data.name}-edited` : data.name;
  function file() {
    const drawn = picture();
    const plain = typeof drawn === "string" ? drawn : snapshot(drawn);
    return data.changes ? withChanges(plain, data.changes, full) : plain;
  }
  const saveCsv = setTriggerValue
    ? () => setTriggerValue("csv", view?.())
    : data.csv && (() => save(`${name}.csv`, new Blob(["\ufeff", data.csv])));
  // The app hears this, since only it knows the figure's link.
  const copyStep = () => dispatchEvent(new CustomEvent("seq2seq-copy-step", { detail: data }));
  return el(
    "span",
    { class: "exports" },
    download("SVG", () => save(`${name}.svg`, new Blob([file()], { type: "image/svg+xml" }))),
    download("PNG", async () => save(`${name}.png`, await toPng(file()))),
    view && saveCsv && download("CSV", saveCsv),
    setTriggerValue && button(`Copy ${what}as a lesson step`, copyStep, "Step"),
    full,
  );
}
