// HTML from the server, whose controls send the event that their `data-send` names:
//   a button, with the JSON in its `data-value`, or with the player's standing if `data-standing`;
//   a field, with [that JSON, its text], on Enter, when it is left, or when lines are pasted;
//     if it has `data-draft`, the browser stores its text under that key without waiting;
//   a list or a checkbox, likewise, when it changes;
//   a file field, with the file's text, cut after `data-bytes`;
//   a form, with its fields by name, when it is submitted or one of its sliders is let go.
// The buttons within a `data-roving` are one tab stop.
import { rove } from "../../../figures/common/keys.js";
import { morph, unsent } from "../../../figures/common/morph.js";
import "./lesson_step.js";
import { copyLink, standing } from "./sharing.js";
import { writeDraft } from "./storage.js";

const PICKED = "select, [type=checkbox], [type=range]";
const senders = new WeakMap();
const valueIn = (node) => JSON.parse(node.dataset.value ?? "null");
const send = (node, value) => senders.get(node.closest(".live"))?.(node.dataset.send, value);

function commit(except) {
  for (const field of unsent) {
    if (field === except) continue;
    unsent.delete(field);
    if (field.dataset.draft) writeDraft(field.dataset.draft, field.value);
    send(field, [valueIn(field), field.type === "checkbox" ? field.checked : field.value]);
  }
}

// Nothing within the pressed menu is hidden, or the item would move from under the pointer.
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".live .menu[open]"))
    if (!menu.contains(except)) menu.open = false;
  for (const result of document.querySelectorAll(".live .copied"))
    if (!result.parentElement.contains(except)) result.hidden = true;
}

function click({ target }) {
  const button = target.closest("button");
  if (button && "copy" in button.dataset) return copyLink(button.nextElementSibling);
  if (!button?.dataset.send) return;
  commit();
  send(button, "standing" in button.dataset ? [valueIn(button), standing()] : valueIn(button));
  // The choice shows at once, and the server's answer confirms it.
  for (const other of button.closest("[data-one-of]")?.querySelectorAll("[aria-pressed]") ?? [])
    other.setAttribute("aria-pressed", other === button);
  for (const tab of button.closest("[role=tablist]")?.children ?? [])
    tab.setAttribute("aria-selected", tab === button);
  // On a phone, the next step begins far above the button that leads to it.
  if ("toTop" in button.dataset) button.closest("[data-testid=stMain]").scrollTo(0, 0);
  const menu = button.closest(".menu");
  if (menu) menu.open = false;
  menu?.querySelector("summary").focus();
}

function input({ target, inputType }) {
  if (target.dataset.send && target.type !== "file") unsent.add(target);
  if (target.type === "textarea" && inputType === "insertFromPaste") commit();
  if (target.matches(".with-breaks")) target.rows = Math.min(target.value.split("\n").length, 4);
  if (target.type === "range") target.nextElementSibling.value = target.value;
}

async function sendFile(field) {
  const [file] = field.files;
  if (file) send(field, await file.slice(0, Number(field.dataset.bytes)).text());
  field.value = "";
}

function change({ target }) {
  if (target.type === "file") sendFile(target);
  else if (target.dataset.send && target.matches(PICKED)) commit();
  else if (target.type === "range") target.form.requestSubmit();
}

function submit(event) {
  event.preventDefault();
  commit();
  send(event.target, Object.fromEntries(new FormData(event.target)));
}

function keydown(event) {
  const { key, target, isComposing } = event;
  if (key === "Enter" && !isComposing && target.matches(".with-breaks")) {
    if (event.shiftKey) return;
    event.preventDefault();
  }
  if (key === "Enter" && !isComposing) commit();
  const neighbour = { ArrowLeft: "previousSibling", ArrowRight: "nextSibling" }[key];
  if (neighbour && target.matches("[role=tab]")) {
    event.stopPropagation(); // the player would step
    target[neighbour]?.focus();
  }
  if (key === "Escape") target.closest("details[open]")?.querySelector("summary").focus();
  if (key === "Escape") target.closest("details[open]")?.removeAttribute("open");
}

// A chart may keep a field from losing the focus, so a press anywhere else also leaves it.
addEventListener(
  "pointerdown",
  ({ target }) => {
    commit(target);
    closeMenus(target);
  },
  true,
);

// A phone may end a hidden tab with no further event.
addEventListener("pagehide", () => commit());
document.addEventListener("visibilitychange", () => document.hidden && commit());

export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".live");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "live";
    const focusout = () => commit();
    for (const [name, listener] of Object.entries({
      click,
      input,
      change,
      submit,
      keydown,
      focusout,
    }))
      root.addEventListener(name, listener);
  } else if (!window.seq2seqLog.isCurrent(data.applied)) return; // a newer drawing is on its way
  senders.set(root, setTriggerValue);
  const wanted = document.createElement("template");
  wanted.innerHTML = data.html;
  morph(root, wanted.content);
  for (const grid of root.querySelectorAll("[data-roving]")) rove(grid);
  // Once a control has been used, its attributes no longer decide what it shows.
  for (const box of root.querySelectorAll("[type=checkbox][data-send]"))
    box.checked = box.defaultChecked;
  for (const option of root.querySelectorAll("select[data-send] [selected]"))
    option.selected = true;
}
