// Why a button can do nothing now. Such a button is dimmed but takes clicks, since earlier input may still change that.
import { $ } from "./dom.js";
import { game } from "./game.js";

const isOver = ({ view }) => ["won", "stuck"].includes(view.standing) && `The game is ${view.standing}, so no move is left to make.`;
const needsCards = (who) => (game) =>
  isOver(game) || (!game.view.known && `${who} needs every card, and some are not known. Ask for a fair hint instead.`);

const REASONS = {
  undo: ({ state }) => state.shown === 0 && "There is no move to undo.",
  redo: ({ state }) => state.shown === state.moves.length && "There is no move to redo.",
  hint: needsCards("The solver"),
  "fair-hint": isOver,
  watch: needsCards("An agent"),
  step: needsCards("An agent"),
};

/** Throw the reason, if there is one. All but Undo and Redo need the view to be up to date. */
export function need(button) {
  const reason = REASONS[button](game);
  if (reason) throw new Error(reason);
}

export function dimButtons() {
  for (const [button, whyNot] of Object.entries(REASONS)) {
    const reason = whyNot(game);
    Object.assign($(button), { ariaDisabled: Boolean(reason), title: reason || ($(button).dataset.title ?? "") });
  }
}
