// @ts-nocheck
import { clamp, el } from "./dom.js";

// A figure goes full screen where it stands, so its clicks and the server's updates go on working.
// It is laid out for a small screen and then magnified, which enlarges all of its type alike.

const [NARROWEST, WIDEST] = [600, 840]; // the width that a figure is laid out for
const [LOWEST, HIGHEST] = [340, 560]; // and the height: one that is taller still scrolls
const STYLE = `
body { visibility: hidden; --grown: 1; }
[data-full-screen], .leave-full-screen { visibility: visible; position: fixed !important; z-index: 1000000; }
[data-full-screen] {
  inset: 0 auto auto 0; box-sizing: border-box; margin: 0; overflow: auto;
  padding: 8px calc(44px / var(--magnified)) 8px 12px !important;
  width: calc(100vw / var(--magnified)) !important; max-width: none !important;
  height: calc(100dvh / var(--magnified)) !important;
  transform: scale(var(--magnified)); transform-origin: 0 0;
  display: flex; flex-flow: column nowrap; justify-content: safe center;
}
[data-full-screen] > * { flex: none !important; }
[data-full-screen][data-title]::before { content: attr(data-title); font-size: 16px; font-weight: 600; line-height: 1.2; margin-bottom: 8px; }
.leave-full-screen { top: 8px; right: 6px; width: 34px; height: 34px; border: 1px solid #8888; border-radius: 18px; font: 20px/1 sans-serif; cursor: pointer; }`;

// What holds the figure that `node` is part of.
export const figureOf = (node) => node.getRootNode().host ?? node.closest(".component").parentNode;

// By a full screen, or by a page that has grown with its window.
export const magnification = () =>
  Number(getComputedStyle(document.documentElement).getPropertyValue("--magnified")) || 1;

// An element's place and size as it was laid out, before any magnifying.
export function laidOut(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  const scale = magnification();
  return new DOMRect(x / scale, y / scale, width / scale, height / scale);
}

// As large as leaves the figure its `size` or, if it names none, as large as lets it fit.
function magnify(figure, usualWidth, size) {
  const set = (scale) =>
    document.documentElement.style.setProperty("--magnified", `${Math.max(scale, 1)}`);
  const [width, height] = size ?? [clamp(usualWidth, NARROWEST, WIDEST), LOWEST];
  const most = Math.min(innerWidth / width, innerHeight / height);
  set(most);
  if (size) return;
  const needed = figure.scrollHeight > figure.clientHeight ? figure.scrollHeight + 2 : 0;
  set(Math.min(most, innerHeight / clamp(needed, LOWEST, HIGHEST)));
}

// `view` tells a component with several figures which one to show.
export function toggleFullScreen(button, { title = "", size = null, view = "" }) {
  const figure = figureOf(button);
  if (figure.dataset.fullScreen === view)
    return document.querySelector(".leave-full-screen").dispatchEvent(new Event("click"));
  if ("fullScreen" in figure.dataset) return Object.assign(figure.dataset, { fullScreen: view });

  const [theme, { offsetWidth }, { parentElement }] = [getComputedStyle(button), figure, figure];
  const colours = `color: ${theme.color}; background: ${theme.getPropertyValue("--st-background-color")}`;
  const label = "Leave full screen";
  const additions = [
    el("style", {}, STYLE, `.leave-full-screen, [data-full-screen] { ${colours} }`),
    el("button", { class: "leave-full-screen", "aria-label": label, title: label }, "✕"),
  ];
  parentElement.style.minHeight = `${parentElement.offsetHeight}px`; // the page keeps its place
  document.body.append(...additions);
  Object.assign(figure.dataset, { fullScreen: view }, title && { title });
  magnify(figure, offsetWidth, size);

  const listeners = new AbortController();
  // The server may take the figure away.
  const watcher = new ResizeObserver(() => figure.isConnected || leave());
  watcher.observe(figure);
  function leave() {
    listeners.abort();
    watcher.disconnect();
    for (const node of additions) node.remove();
    delete figure.dataset.fullScreen;
    document.documentElement.style.removeProperty("--magnified");
    parentElement.style.minHeight = "";
    if (document.fullscreenElement) document.exitFullscreen();
    button.focus({ preventScroll: true });
  }
  const on = (target, event, listener) =>
    target.addEventListener(event, listener, { signal: listeners.signal });
  on(additions[1], "click", leave);
  on(window, "resize", () => magnify(figure, offsetWidth, size));
  on(document, "keydown", ({ key }) => key === "Escape" && leave());
  on(document, "fullscreenchange", () => document.fullscreenElement || leave());
  // Where the browser refuses, as an iPhone does, the figure still fills the window.
  document.documentElement.requestFullscreen?.().catch(() => {});
}
