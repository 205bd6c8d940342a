// What the browser keeps for the server: the address bar, the history, drafts and downloads.
// The address is only written from the state. It is read on arrival, and on Back or Forward.

const DRAFTS = "seq2seq drafts";
const done = new Set();
let latest;
let written = null; // the page of the current history entry, once its link has been written

function once(id, act) {
  if (done.has(id)) return;
  done.add(id);
  act();
}

function pageNow() {
  const name = location.pathname.split("/").at(-1);
  return latest.data.pages.includes(name) ? name : latest.data.home;
}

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
  // Streamlit begins an entry for each page, with no query: fill that in, and add no second one.
  const adds = written === page && history.state?.query !== undefined;
  if (history.state?.query !== query)
    history[adds ? "pushState" : "replaceState"]({ query }, "", `?${address}`);
  written = page;
}

function goTo(page, { query, address, home }) {
  history.pushState({ query }, "", `${page === home ? "./" : page}?${address}`);
  dispatchEvent(new PopStateEvent("popstate")); // Streamlit opens the page that the address names
}

function save(href) {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

addEventListener("popstate", (event) => event.isTrusted && latest && follow());

export default function (part) {
  const [{ data }, log, restarted] = [part, window.seq2seqLog, Boolean(latest)];
  latest = part;
  once(data.session, () => introduce(data, restarted));
  for (const file of data.files) once(file, () => save(file));
  if (log.isCurrent(data.applied)) {
    stored((storage) => storage.setItem(DRAFTS, JSON.stringify(data.drafts)));
    log.link = { query: data.query === data.address ? data.query : null, view: data.sender.view };
    if (data.wanted) once(data.wanted[1], () => goTo(data.wanted[0], data));
    else if (data.page === pageNow()) write(data);
  }
  log.acknowledge(data.applied);
}
