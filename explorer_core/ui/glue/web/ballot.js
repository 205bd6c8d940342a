// Brings the presenter's question to a student who is on any page of the app.
import { ask, repeat } from "../../../course/web/asking.js";
import { el } from "../../../figures/common/dom.js";

const PAUSE = 2000;
/** @type {string | null} the poll that was last offered, which stays closed once it is closed */
let offered = null;
/** @type {HTMLElement | undefined} */
let sheet;

async function look() {
  if (document.hidden) return;
  const poll = await ask("lecture-question").catch(() => offered);
  if (poll === offered) return;
  offered = poll;
  sheet?.remove();
  if (!poll) return;
  const close = el("button", { onclick: () => sheet?.remove() }, "Close");
  const ballot = el("iframe", { src: "vote", title: "The presenter's question" });
  sheet = el("aside", { class: "ballot-sheet live" }, close, ballot);
  document.body.append(/** @type {HTMLElement} */ (sheet));
}

repeat(look, PAUSE);

// The module runs once for the page, so each drawing has nothing more to do.
export default function () {}
