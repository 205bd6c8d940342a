// Copy as a lesson step: a figure's name and its link, as Markdown with blanks for the words.
import { el } from "../../../figures/common/dom.js";
import { currentLink } from "./sharing.js";

const BLANKS = `Say what the picture shows.

### Ask a question.

- [ ] A wrong option

  Say why it is wrong.
- [x] The right option

  Say why it is right.
`;

// On a lesson or the homework, the page's own link does not lead to its figure.
async function figureAddress() {
  const link = await currentLink();
  const own = document.querySelector("[data-figure-address]")?.getAttribute("data-figure-address");
  link?.searchParams.delete("lesson");
  return own ?? (link && `/${link.pathname.split("/").at(-1)}${link.search}`);
}

/** @param {{ name: string, description: string }} figure */
async function copyStep({ name, description }) {
  const address = await figureAddress();
  const title = description.replace(/\s+/g, " ").replace(/[\\`*_[\]<>$&#~]/g, "\\$&");
  const field = el("textarea", { readonly: true, "aria-label": "The step, in Markdown" });
  field.value = `## ${title}\n\n![${name}](${address})\n\n${BLANKS}`;
  const said = el("p", { role: "status" }, "This input is too long for a link.");
  const close = el("form", { method: "dialog" }, el("button", {}, "Close"));
  const onclose = () => dialog.remove();
  const dialog = el(
    "dialog",
    { class: "copied-step live", onclose },
    said,
    address && field,
    close,
  );
  document.body.append(dialog);
  dialog.style.visibility = "visible"; // a figure that fills the screen hides all else
  dialog.showModal();
  if (!address) return;
  field.select();
  // Unlike navigator.clipboard, this works on a plain http:// address in a lecture hall.
  const start = document.execCommand("copy") ? "Copied. Paste it" : "Copy this, and paste it";
  said.textContent = `${start} into a lesson's Markdown file.`;
}

addEventListener("seq2seq-copy-step", (event) =>
  copyStep(/** @type {CustomEvent} */ (event).detail),
);
