// What the browser keeps for its visitor, and no link holds.
// Drafts and answers outlast the tab. The tab's own record outlasts only a reload.

const DRAFT = "seq2seq 1 draft ";
const TAB = "seq2seq 1 tab";

/**
 * Storage may be full, or forbidden in another site's frame. The page then says so.
 * @template T
 * @param {() => T} act
 * @returns {T | undefined}
 */
function attempt(act) {
  try {
    return act();
  } catch {
    document.documentElement.dataset.storage = "failed";
  }
}

/** @returns {Record<string, string>} */
export function readDrafts() {
  const items = attempt(() => Object.entries(localStorage)) ?? [];
  const ours = items.filter(([key]) => key.startsWith(DRAFT));
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(DRAFT.length), text]));
}

/**
 * Each draft is an item of its own, so that two tabs never overwrite each other's.
 * @param {string} key
 * @param {string | undefined} text undefined forgets the draft
 */
export function writeDraft(key, text) {
  attempt(() =>
    text === undefined
      ? localStorage.removeItem(DRAFT + key)
      : localStorage.setItem(DRAFT + key, text),
  );
}

/** @param {(key: string, text: string | null) => void} listener */
export function onDraftOfAnotherTab(listener) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(DRAFT)) listener(key.slice(DRAFT.length), newValue);
  });
}

export const readTab = () => attempt(() => JSON.parse(sessionStorage.getItem(TAB) ?? "null"));

/** @param {object} record */
export const writeTab = (record) =>
  attempt(() => sessionStorage.setItem(TAB, JSON.stringify(record)));
