// The one queue that all input goes through. Each piece of work starts when the one before has
// ended, so it applies to the position that the earlier input leads to, however slow the server is.
import { $, say } from "./dom.js";
import { game } from "./game.js";

let last = Promise.resolve();
let waiting = 0;

/** Sends "idle" when all input has been applied and drawn. */
export const queue = new EventTarget();
export const isIdle = () => waiting === 0;

/** Tell the player why something failed, unless it was called off. */
export function report(error) {
  if (error.name !== "AbortError") say(error.message);
}

/** Do the work in its turn, and give its result. What it throws is told to the player. */
export function enqueue(work) {
  waiting += 1;
  $("table").ariaBusy = true;
  const done = last.then(work).catch(report);
  last = done.then(async () => {
    if (waiting === 1) await game.refresh().catch(report);
    waiting -= 1;
    $("table").ariaBusy = !isIdle();
    if (isIdle()) queue.dispatchEvent(new Event("idle"));
  });
  return done;
}

/** Enqueue what the player has asked for. The last message has now been seen, so it goes. */
export function input(work) {
  say("");
  return enqueue(work);
}
