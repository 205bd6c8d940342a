import { el, show } from "./dom.js";

// The server knows the whole view but for the player's head and step, which are added here.
export default function ({ data, parentElement }) {
  const result = el("div", { class: "copied", role: "status", hidden: "" });
  function copy() {
    result.hidden = false;
    if (data.query === null)
      return result.replaceChildren("This input is too long for a link. Download the run instead.");
    const link = new URL(`?${data.query}`, location.href);
    for (const [name, value] of Object.entries(window.seq2seqPlayer?.standing() ?? {}))
      link.searchParams.set(name, value);
    const field = el("input", {
      readonly: "",
      value: link.href,
      "aria-label": "Link to this view",
    });
    result.replaceChildren(field);
    field.select();
    // Unlike navigator.clipboard, this works on a plain http:// address in a lecture hall.
    result.prepend(document.execCommand("copy") ? "Copied." : "Copy this link:");
  }
  const close = (event) =>
    (result.hidden = event.key
      ? event.key === "Escape" || result.hidden
      : !event.currentTarget.contains(event.relatedTarget));
  const button = el("button", { class: "copy", onclick: copy }, "Copy link");
  const element = el("div", { class: "link", onkeydown: close }, button, result);
  element.addEventListener("focusout", close);
  show(parentElement, element);
}
