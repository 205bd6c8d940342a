// What the browser keeps for the server: the address bar, the history, drafts and downloads.
// The query is only written from the state. It is read on arrival, and on Back or Forward.
// The path says which page is wanted, and Streamlit is made to follow it.

const DRAFTS = "seq2seq drafts";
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

function stored(act) {
  try {
    return act(sessionStorage);
  } catch {
    return null; // it is full, or forbidden
  }
}

// The server has not met this visitor: the page is new or reloaded, or the server has restarted.
function introduce(data, restarted) {
  const drafts = stored((storage) => storage.getItem(DRAFTS)) ?? "{}";
  if (drafts !== "{}") latest.setTriggerValue("restore", JSON.parse(drafts));
  const arrivedLate = restarted || queryNow() !== location.search.slice(1);
  if (arrivedLate && queryNow() !== data.query) follow();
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

function save(href) {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

addEventListener("popstate", (event) => event.isTrusted && latest && follow());
addEventListener("click", clickLink, true);

export default function (part) {
  const [{ data }, log, restarted] = [part, window.seq2seqLog, Boolean(latest)];
  latest = part;
  once(data.session, () => introduce(data, restarted));
  for (const file of data.files) once(file, () => save(file));
  if (log.isCurrent(data.applied)) {
    stored((storage) => storage.setItem(DRAFTS, JSON.stringify(data.drafts)));
    log.link = { query: data.query === data.address ? data.query : null, view: data.sender.view };
    if (data.wanted) once(data.wanted[1], () => beginEntry(data.wanted[0]));
    if (data.page !== pageNow()) openAddressedPage();
    else if (!data.wanted) write(data);
  }
  log.acknowledge(data.applied);
}
