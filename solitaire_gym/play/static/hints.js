// The move that is being suggested. It is worked out beside the queue, and lasts until the position changes.
import { ask } from "./api.js";
import { $, sayLasting } from "./dom.js";
import { game } from "./game.js";
import { report } from "./queue.js";
import { need } from "./reasons.js";
import { mark } from "./table.js";

let thinking = null;

/** A move as the server describes it, or null. */
export let hinted = null;

export function suggest(move, words) {
  thinking?.abort();
  hinted = move;
  sayLasting(words);
  markHint()[0]?.scrollIntoView({ block: "nearest" });
}

export const markHint = () => mark($("table"), "hinted", hinted?.marks ?? []);

export async function hint(fair) {
  await game.refresh();
  need(fair ? "fair-hint" : "hint");
  suggest(null, "Thinking…");
  thinking = new AbortController();
  ask("hint", { ...game.request(), fair }, thinking.signal).then(
    ({ move, words }) => suggest(move, `Hint: ${move.words}. ${words}`),
    (error) => {
      if (error.name !== "AbortError") sayLasting("");
      report(error);
    },
  );
}

game.addEventListener("change", () => suggest(null, ""));
