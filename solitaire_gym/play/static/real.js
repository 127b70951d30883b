// A game that is being played elsewhere: the player tells the page each card that comes into view.
//
// A move keeps the cards that it turned up in its text, as in "3>7x1 QH".
import { insist } from "./api.js";
import { counted, say } from "./dom.js";
import { game } from "./game.js";
import { findVariant } from "./menus.js";
import { pose } from "./question.js";

const hasCards = (move) => move.includes(" ");

export async function enterOpening(variant) {
  async function answer(cards) {
    const { start } = await insist("faces", { variant, cards });
    await game.open({ start, moves: [] });
    say("Ask for a fair hint, or make any move. The page asks for each card that turns up.");
  }
  const title = `${findVariant(variant).title}: which cards lie face up? Give each column from its deepest card on.`;
  pose({ ...(await insist("faces", { variant })), title, answer });
}

export async function askWhatTurned({ text, words }) {
  const title = `Move ${game.state.shown + 1}: ${words}. What came up?`;
  await askOfMove(game.request(), text, [], { title }, (move) => game.play(move));
}

/** A dealt card may finish a run and so uncover one more, which then has to be asked for. */
async function askOfMove(before, move, cards, extras, done) {
  async function answer(given) {
    const asked = await insist("turned", { ...before, move, cards: given });
    if (asked.slots.every(({ card }) => card)) await done([move, ...asked.slots.map(({ card }) => card)].join(" "));
    else pose({ ...asked, ...extras, answer });
  }
  pose({ ...(await insist("turned", { ...before, move, cards })), ...extras, answer });
}

/** Ask again for the cards of a move, by its index, or with -1 for those of the start. The latest by default. */
export async function correct(index) {
  const { start, moves, shown } = game.state;
  if (!(await game.refresh()).real) throw new Error("Only the cards of a real game can be corrected.");
  const told = [-1, ...moves.keys()].filter((each) => each < 0 || hasCards(moves[each]));
  index ??= told.findLast((each) => each < shown);
  const [earlier, later] = [-1, 1].map((way) => told[told.indexOf(index) + way]).map((each) => each !== undefined && (() => correct(each)));
  const extras = { title: `${index < 0 ? "The start" : `Move ${index + 1}`}: pick each card that is wrong, then the right ones.`, earlier, later };
  if (index < 0) {
    const answer = async (cards) => mend((await insist("faces", { ...start, cards })).start, moves);
    return pose({ ...(await insist("faces", start)), ...extras, answer });
  }
  const [move, ...cards] = moves[index].split(" ");
  await askOfMove({ ...start, moves: moves.slice(0, index) }, move, cards, extras, (text) => mend(start, moves.with(index, text)));
}

/** Go on with corrected cards, and with the moves as far as they still hold. */
async function mend(start, moves) {
  const { count, fault } = await insist("holding", { ...start, moves });
  await game.correct({ start, moves: moves.slice(0, count) });
  const cut = ` The line now ends after ${counted(count, "move")}. ${fault} The old line stays under Your games.`;
  say(`Corrected.${fault ? cut : ""}`);
}
