// The action log. All that the visitor does is numbered, and is sent with every message until the
// server has applied all of it. So nothing is lost, repeated or reordered.

/**
 * @typedef {{ to: string, drawing: number, event: string, value: unknown }} Action
 * @typedef {Action & { number: number }} Numbered
 */

export class ActionLog {
  /** @type {Numbered[]} since the server last had all of them */
  sent = [];
  /** @type {Action[] | null} waiting for a new session to draw the controls that they name */
  held = null;
  /** @type {string | null} */
  session = null;
  number = Date.now() * 1000; // still rising after a reload
  restoreNumber = 0;

  /** What a new session must apply to the last acknowledged state. */
  get unapplied() {
    const own = this.sent.filter(({ number }) => number !== this.restoreNumber);
    return [...own, ...(this.held ?? [])];
  }

  get message() {
    return { session: this.session, actions: this.sent };
  }

  /** @param {Action} action */
  add(action) {
    if (this.held) this.held.push(action);
    else this.sent.push({ ...action, number: ++this.number });
  }

  /**
   * Start again with a session that has applied nothing.
   * @param {string} session
   * @param {Action | null} restore brings it to the last acknowledged state
   * @param {Action[]} earlier actions that a reload cut off
   */
  meet(session, restore, earlier = []) {
    const [waiting, restarted] = [[...earlier, ...this.unapplied], this.session !== null];
    this.session = session;
    this.sent = [];
    this.held = null;
    if (restore) this.add(restore);
    this.restoreNumber = restore ? this.number : 0;
    if (waiting.length || restarted) this.held = waiting;
  }

  /**
   * Send what was held, once the restored page has been drawn to its end.
   * @param {number} applied
   */
  resume(applied) {
    if (!this.held || applied < this.restoreNumber) return false;
    const waiting = this.held;
    this.held = null;
    for (const action of waiting) this.add(action);
    return waiting.length > 0;
  }

  /**
   * Whether a drawing made after the action `applied` shows all that the visitor has done.
   * @param {number} applied
   */
  isCurrent(applied) {
    return !this.held?.length && this.sent.every(({ number }) => number <= applied);
  }

  /**
   * Actions go all together or not at all, since only a current state is kept to replay them on.
   * @param {number} applied
   */
  acknowledge(applied) {
    if (this.isCurrent(applied)) this.sent = [];
  }
}
