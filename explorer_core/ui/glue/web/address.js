// What the browser keeps for the server: the address bar, the history and downloads.
// The query is only written from the state. It is read on arrival, and on Back or Forward.
// The path says which page is wanted, and Streamlit is made to follow it.
import { Memory } from "./resuming.js";

const memory = new Memory((key, text) => latest?.setTriggerValue("draft", [key, text]));
const done = new Set();
let latest;
let written = null; // the page of the current history entry, once its link has been written

// Streamlit adds an entry whenever a run's page is not the address's, even if that run is one that
// Back has overtaken. So only this file adds entries.
const push = History.prototype.pushState.bind(history);
history.pushState = () => {};

function once(id, act) {
  if (done.has(id)) return;
  done.add(id);
  act();
}

const nameIn = ({ pathname }) => pathname.split("/").at(-1) || latest.data.home;
const pageNow = () =>
  latest.data.pages.includes(nameIn(location)) ? nameIn(location) : latest.data.home;

// Unlike the address, a history entry has room for any input.
const queryNow = () => history.state?.query ?? location.search.slice(1);

function follow() {
  written = null;
  latest.setTriggerValue("follow", [queryNow(), pageNow()]);
}

// The server has not met this visitor: the page is new or reloaded, or the session has ended.
function introduce(data, line) {
  const query = queryNow() === location.search.slice(1) ? data.query : queryNow();
  const earlier = memory.snapshot ? [] : memory.wake({ ...data, query });
  const value = memory.restoring(data);
  line.meet(data.session, value && { ...data.sender, event: "restore", value }, earlier);
  line.changed = () => memory.store(line.log.unapplied);
}

function write({ query, address, page }) {
  if (history.state?.query !== query) {
    if (written === page) push({ query }, "", `?${address}`);
    else history.replaceState({ query }, "", `?${address}`);
  }
  written = page;
}

function beginEntry(page) {
  const { query, address, home } = latest.data;
  push({ query }, "", `${page === home ? "./" : page}?${address}`);
  written = null;
}

const openAddressedPage = () => dispatchEvent(new PopStateEvent("popstate"));

// Streamlit's own handler of a link to a page comes after this, and opens it.
function clickLink({ target, ctrlKey, metaKey, shiftKey }) {
  const link = target.closest("[data-testid=stLogoLink]")
    ? new URL("./", location.href)
    : target.closest("a[href]");
  if (!latest || link?.origin !== location.origin || ctrlKey || metaKey || shiftKey) return;
  const page = nameIn(link);
  if (latest.data.pages.includes(page) && page !== pageNow()) beginEntry(page);
}

async function save(href) {
  if (href.endsWith("#table")) return window.seq2seqShowTable?.(await (await fetch(href)).text());
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

addEventListener("popstate", (event) => event.isTrusted && latest && follow());
addEventListener("click", clickLink, true);
addEventListener("pagehide", () => window.seq2seqLog.changed());

export default function (part) {
  const [{ data }, line] = [part, window.seq2seqLog];
  latest = part;
  if (data.session !== line.log.session) introduce(data, line);
  for (const file of data.files) once(file, () => save(file));
  if (line.isCurrent(data.applied)) {
    memory.keep(data);
    line.link = { query: data.query === data.address ? data.query : null, view: data.sender.view };
    if (data.wanted) once(data.wanted[1], () => beginEntry(data.wanted[0]));
    if (data.page !== pageNow()) openAddressedPage();
    else if (!data.wanted) write(data);
  }
  line.acknowledge(data.applied);
}
