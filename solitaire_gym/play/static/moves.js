// The player's moves and jumps. Like all that changes the game, these run in the queue.
//
// A grip is {place, count}: so many of a pile's top cards.
import { insist, pause } from "./api.js";
import { cancelQuestion, question } from "./question.js";
import { $ } from "./dom.js";
import { game } from "./game.js";
import { hinted } from "./hints.js";
import { enqueue } from "./queue.js";
import { askWhatTurned } from "./real.js";
import { need } from "./reasons.js";
import { placeOf } from "./table.js";
import { stopWatching } from "./watch.js";

const FINISH_PAUSE = 60;

export const movesOf = ({ place, count }) =>
  game.view.moves.filter((move) => `${move.source ?? "stock"}` === place && move.count === count);

/** Make the move that the player means, or say why there is none. A click has no targets; a drop's best comes first. */
export async function attempt(grip, targets = []) {
  stopWatching();
  await game.refresh();
  if (question) throw new Error("First say which cards came up, or cancel.");
  const [move] = targets.length
    ? targets.flatMap((target) => movesOf(grip).filter((each) => `${each.target}` === target))
    : [...hintedAt(grip), ...movesOf(grip)];
  if (move && !game.view.full) return move.asks ? askWhatTurned(move) : game.play(move.text);
  const tried = { source: grip.place, target: targets[0] ?? move?.target?.toString(), count: grip.count || 1 };
  const { reason } = await insist("refusal", { ...game.request(), ...tried });
  throw new Error(tried.target || ["stock", "f"].includes(grip.place) ? reason : `That cannot move. ${reason}`);
}

/** A click on any card that a hint has marked makes the hinted move. */
export function hintedAt({ place, count }) {
  const isMarked = hinted?.marks.some(([spot, marked]) => placeOf(spot) === place && count <= marked);
  return isMarked ? game.view.moves.filter((move) => move.text === hinted.text) : [];
}

export function undo() {
  if (question) return cancelQuestion();
  need("undo");
  game.go(game.state.shown - 1);
}

export function redo() {
  need("redo");
  game.go(game.state.shown + 1);
}

/** Make the next move of a game that can no longer be lost. Drawing it brings on the one after. */
export async function finish() {
  const { state, view, isDrawn } = game;
  if (!isDrawn || !view.finish || !$("auto-complete").checked) return;
  await pause(FINISH_PAUSE);
  enqueue(() => game.state === state && game.play(view.finish));
}

game.addEventListener("draw", () => {
  const { shown, moves, record } = game.state;
  const wasInterrupted = game.cause === "open" && !record && shown > 0 && shown === moves.length;
  if (game.cause === "player" || wasInterrupted) finish();
});
