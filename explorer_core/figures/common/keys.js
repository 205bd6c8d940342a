// The keyboard's way through a page: a grid of controls is one tab stop, with arrow keys within.
import { clamp } from "./dom.js";

let tabbed = false;
addEventListener("keydown", ({ key }) => (tabbed ||= key === "Tab"), true);
addEventListener("pointerdown", () => (tabbed = false), true);

/** Whether the focus is where Tab took it, and not where a click happened to leave it. */
export const cameByTab = () => tabbed;

const CONTROLS = "button, [role=button]";
const CHOSEN = '[aria-pressed="true"], .picked, .chosen :is(.choose, .name)';

/**
 * The nearest of `items` in the next row up (`way` is −1) or down (1).
 * @type {(items: HTMLElement[], from: HTMLElement, way: number) => HTMLElement | undefined}
 */
function inNextRow(items, from, way) {
  const own = from.getBoundingClientRect();
  const places = items.map((item) => {
    const { x, width, top, bottom } = item.getBoundingClientRect();
    const gap = way > 0 ? top - own.bottom : own.top - bottom;
    return { item, gap, distance: 4 * gap + Math.abs(x + width / 2 - own.x - own.width / 2) };
  });
  return places.filter(({ gap }) => gap > -2).sort((a, b) => a.distance - b.distance)[0]?.item;
}

/**
 * Make the controls within `grid` one tab stop. Call it again when they have been redrawn.
 * @param {HTMLElement} grid
 * @param {() => boolean} [hasArrows] false while the arrow keys belong to something else
 */
export function rove(grid, hasArrows = () => true) {
  const items = () => /** @type {HTMLElement[]} */ ([...grid.querySelectorAll(CONTROLS)]);
  /** @param {EventTarget | null | undefined} stop */
  function stopAt(stop) {
    for (const item of items()) item.tabIndex = item === stop ? 0 : -1;
  }
  const all = items();
  const first = (/** @type {string} */ selector) => all.find((item) => item.matches(selector));
  stopAt(first(":focus") ?? first(CHOSEN) ?? all[0]);
  if (!grid.onkeydown) grid.addEventListener("focusin", ({ target }) => stopAt(target));
  grid.onkeydown = (event) => {
    const [shown, from] = [items(), /** @type {HTMLElement} */ (event.target)];
    const at = shown.indexOf(from);
    /** @type {Record<string, () => HTMLElement | undefined>} */
    const moves = {
      ArrowLeft: () => shown[at - 1],
      ArrowRight: () => shown[at + 1],
      ArrowUp: () => inNextRow(shown, from, -1),
      ArrowDown: () => inNextRow(shown, from, 1),
      Home: () => shown[0],
      End: () => shown.at(-1),
    };
    if (at < 0 || !moves[event.key] || event.altKey || event.metaKey || !hasArrows()) return;
    event.preventDefault();
    event.stopPropagation();
    moves[event.key]()?.focus();
  };
}

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * For a painted map: move `cell` [row, column] in place by an arrow key, within `size`.
 * Gives a copy of it, or nothing for any other key.
 * @type {(event: KeyboardEvent, cell: number[], size: number[]) => number[] | undefined}
 */
export function stepped(event, cell, size) {
  if (!STEPS[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  STEPS[event.key].forEach((step, axis) => {
    cell[axis] = clamp(cell[axis] + step, 0, size[axis] - 1);
  });
  return [...cell];
}
