import assert from "node:assert/strict";
import { test } from "node:test";
import { ActionLog } from "../../explorer_core/ui/glue/web/actions.js";

const action = (event, value) => ({ to: "bar", drawing: 1, event, value });
const values = (actions) => actions.map(({ value }) => value);

// A plain model of the server: it applies each number of its own session once, in order.
class Server {
  applied = 0;
  text = "";

  constructor(session) {
    this.session = session;
  }

  receive({ session, actions }) {
    for (const { number, event, value } of session === this.session ? actions : []) {
      if (number <= this.applied) continue;
      this.text = event === "restore" ? value : this.text + value;
      this.applied = number;
    }
  }
}

function randomNumbers(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

test("actions stay in the message until all of them are applied", () => {
  const log = new ActionLog();
  log.meet("one", null);
  for (const letter of "ab") log.add(action("add", letter));
  log.acknowledge(log.number - 1);
  assert.deepEqual(values(log.message.actions), ["a", "b"]);
  assert.equal(log.isCurrent(log.number - 1), false);
  log.acknowledge(log.number);
  assert.deepEqual(log.message, { session: "one", actions: [] });
});

test("a new session gets the state first, and the actions once it has drawn that", () => {
  const log = new ActionLog();
  log.meet("one", null);
  log.add(action("add", "a"));
  log.meet("two", action("restore", "old"));
  log.add(action("add", "b"));
  assert.deepEqual(values(log.message.actions), ["old"]);
  assert.equal(log.resume(0), false);
  assert.equal(log.resume(log.number), true);
  assert.deepEqual(values(log.message.actions), ["old", "a", "b"]);
  assert.deepEqual(values(log.unapplied), ["a", "b"]);
});

test("whatever is lost, repeated, restarted or reloaded, each action counts once", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const below = randomNumbers(seed * 7919);
    let [log, server, kept, typed, earlier] = [new ActionLog(), new Server("0"), "", "", []];
    const exchange = (isAnswered) => {
      server.receive(log.message);
      if (!isAnswered) return;
      if (log.session !== server.session)
        log.meet(server.session, action("restore", kept), earlier.splice(0));
      if (log.isCurrent(server.applied)) kept = server.text;
      log.acknowledge(server.applied);
      log.resume(server.applied);
    };
    for (let step = 1; step <= 60; step++) {
      const move = below(10);
      if (move < 4) {
        typed += `${step} `;
        log.add(action("add", `${step} `));
      } else if (move < 8) exchange(move > 4);
      else {
        server = new Server(String(step));
        if (move === 9) [earlier, log] = [[...earlier, ...log.unapplied], new ActionLog()];
      }
    }
    for (let round = 0; round < 3; round++) exchange(true);
    assert.equal(server.text, typed, `seed ${seed}`);
    assert.deepEqual(log.unapplied, []);
  }
});
