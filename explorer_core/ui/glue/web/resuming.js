// The last state that the server acknowledged, kept so that a new session can carry on from it:
// after a reload, a long drop in the connection or a restart of the server.
import { onDraftOfAnotherTab, readDrafts, readTab, writeDraft, writeTab } from "./storage.js";

/** @typedef {{ query: string, page: string, own: object }} Snapshot */

const OPENED_AT = location.href;

export class Memory {
  /** @type {Snapshot | null} */
  snapshot = null;
  drafts = readDrafts();

  /** @param {(key: string, text: string | null) => void} sendDraft */
  constructor(sendDraft) {
    onDraftOfAnotherTab((key, text) => {
      if (text === null) delete this.drafts[key];
      else this.drafts[key] = text;
      sendDraft(key, text);
    });
  }

  /**
   * Take up what this tab stored before it was loaded, and give the actions that were cut off.
   * Another link brings its own view, to which those do not belong.
   * @param {Snapshot} opened
   * @returns {import("./actions.js").Action[]}
   */
  wake(opened) {
    const stored = readTab();
    const isReload = stored?.addresses.includes(location.href) && stored.page === opened.page;
    const [query, own] = [isReload ? stored.query : opened.query, stored?.own ?? opened.own];
    this.snapshot = { query, page: opened.page, own };
    return isReload ? stored.actions : [];
  }

  /**
   * What brings a new session to the snapshot, or null if it stands there already.
   * @param {Snapshot} session
   */
  restoring(session) {
    const isSame =
      this.snapshot?.query === session.query &&
      JSON.stringify(this.snapshot.own) === JSON.stringify(session.own);
    const drafts = { ...this.drafts };
    return isSame && !Object.keys(drafts).length ? null : { ...this.snapshot, drafts };
  }

  /** @param {Snapshot & { drafts: Record<string, string> }} state */
  keep({ query, page, own, drafts }) {
    this.snapshot = { query, page, own };
    for (const key of Object.keys({ ...this.drafts, ...drafts }))
      if (drafts[key] !== this.drafts[key]) writeDraft(key, drafts[key]);
    this.drafts = drafts;
  }

  /** @param {import("./actions.js").Action[]} actions */
  store(actions) {
    // Reloading a course site takes its frame back to the address that the site gave it.
    const addresses = window.parent === window ? [location.href] : [location.href, OPENED_AT];
    writeTab({ ...this.snapshot, addresses, actions });
  }
}
