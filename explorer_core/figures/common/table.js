// A figure's numbers as a table in a dialog, for whoever cannot see the picture or wants them exact.
import { el } from "./dom.js";

const MOST_ROWS = 1000; // as in ui/glue/files.py
const FIELD = /(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g;

/** @param {string} csv as `to_csv` writes it */
function parse(csv) {
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, end] of csv.matchAll(FIELD)) {
    rows[rows.length - 1].push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") rows.push([]);
    if (rows.length > MOST_ROWS + 2) break;
  }
  return rows.slice(0, -1);
}

/** @type {(near: Element, description: string, csv: string) => void} */
export function showTable(near, description, csv) {
  const [names, ...rows] = parse(csv);
  const more = rows.length > MOST_ROWS && ` The first ${MOST_ROWS} rows: the CSV has them all.`;
  /** @type {(kind: string, cells: string[]) => Element} */
  const line = (kind, cells) =>
    el(
      "tr",
      {},
      cells.map((cell) => el(kind, {}, cell)),
    );
  const table = el(
    "table",
    {},
    el("caption", {}, `${description}.`, more),
    el("thead", {}, line("th", names)),
    el(
      "tbody",
      {},
      rows.slice(0, MOST_ROWS).map((row) => line("td", row)),
    ),
  );
  const dialog = el(
    "dialog",
    { class: "numbers", "aria-label": description, onclose: () => dialog.remove() },
    el("form", { method: "dialog" }, el("button", {}, "Close")),
    el("div", { tabindex: 0 }, table),
  );
  // Its keys are its own: Escape would also leave a full screen, and Space would play.
  dialog.onkeydown = (/** @type {Event} */ event) => event.stopPropagation();
  near.closest(".component")?.append(dialog);
  if (dialog.isConnected) dialog.showModal();
}
