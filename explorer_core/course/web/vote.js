// A phone's ballot. It shows a vote as counted only once the server has said so.
import { el } from "../../figures/common/dom.js";
import { ask, repeat } from "./asking.js";
import { letter, pill, prose } from "./scene.js";

const PAUSE = 1000;

/**
 * @typedef {object} Ballot
 * @property {string} poll
 * @property {string} question
 * @property {string[]} options
 * @property {number | null} vote
 * @property {boolean[] | null} right null until the reveal
 */

/** @param {Ballot | null} ballot */
function standing(ballot) {
  if (!ballot) return "The next question will appear here. Votes are anonymous.";
  const { vote, right } = ballot;
  if (right && vote === null) return "Voting has closed.";
  if (vote === null) return "Pick one. Votes are anonymous.";
  if (right)
    return right[vote] ? "Voting has closed. You were right." : "Voting has closed. Not so.";
  return `Your vote for ${letter(vote).textContent} is counted. You can still change it.`;
}

/** @param {{ parentElement: HTMLElement }} part */
export default function ({ parentElement }) {
  const [sheet, status] = [el("div", { class: "ballot" }), el("p", { role: "status" })];
  parentElement.append(sheet, status);
  /** @type {{ poll: string, option: number } | undefined} */
  let unsent;
  let drawn = "";

  /** @param {Ballot | null} ballot */
  function draw(ballot) {
    if (status.textContent !== standing(ballot)) status.textContent = standing(ballot);
    if (drawn === JSON.stringify(ballot)) return;
    drawn = JSON.stringify(ballot);
    if (!ballot) return sheet.replaceChildren(el("h1", {}, "You have joined"));
    const buttons = ballot.options.map((text, option) => {
      const vote = () => {
        unsent = { poll: ballot.poll, option };
        status.textContent = "Sending your vote.";
        hurry();
      };
      const mark = ballot.right?.[option] && el("b", { class: "tick" }, "✓ right");
      const button = pill(
        [letter(option), prose("span", text), mark],
        vote,
        ballot.vote === option,
      );
      return Object.assign(button, { disabled: Boolean(ballot.right) });
    });
    sheet.replaceChildren(prose("h1", ballot.question), ...buttons);
  }

  const hurry = repeat(async () => {
    const sent = unsent;
    try {
      const ballot = await ask("lecture-ballot", sent);
      if (unsent !== sent) return; // they have changed their mind since
      unsent = undefined;
      draw(ballot);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      status.textContent = `${message} ${unsent ? "Your vote is not counted yet." : ""}`;
    }
  }, PAUSE);
  document.addEventListener("visibilitychange", hurry);
}
