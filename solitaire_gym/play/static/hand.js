// What the player's clicks, drags and keys do to the cards.
//
// An aim is what the pointer was on: {place, index, card}. It becomes a grip only in its turn in the
// queue, so it means the card that the player saw, and never one that has taken its place.
import { cardName } from "./cards.js";
import { $, say } from "./dom.js";
import { game } from "./game.js";
import { attempt, movesOf } from "./moves.js";
import { mark } from "./table.js";

let lifted = null;
let cursor = { place: "0", count: 1 };

const pileAt = (place) => (place === "w" ? game.view.waste : game.view.tableau[place]);

function places() {
  const { waste, tableau } = game.view;
  return ["stock", ...(waste ? ["w", "f"] : []), ...tableau.map((_, pile) => `${pile}`)];
}

function gripOf({ place, index, card }) {
  const pile = pileAt(place);
  if (!pile || (!card && index === undefined)) return { place, count: pile?.length === 0 ? 0 : 1 };
  index ??= pile.lastIndexOf(card);
  const isThere = card ? pile[index] === card : index < pile.length;
  if (!isThere) throw new Error(`${card ? cardName(card) : "That card"} had already left that pile, so no other card was moved.`);
  if (place === "w" && index < pile.length - 1) throw new Error(`${cardName(card)} had already been covered.`);
  return { place, count: pile.length - index };
}

export function markHand() {
  mark($("table"), "lifted", lifted ? [[lifted.place, lifted.count]] : []);
  mark($("table"), "cursor", [[cursor.place, cursor.count]]);
}

export function lift(grip) {
  lifted = grip;
  markHand();
}

export async function click(aim) {
  await game.refresh();
  await take(lifted ? aim : gripOf(aim), $("autoplay").checked);
}

export async function clickCursor(movesAtOnce) {
  await game.refresh();
  await take(cursor, movesAtOnce);
}

/** Put the lifted cards down here; or else move these, or lift them. */
async function take(grip, movesAtOnce) {
  const held = lifted;
  lift(null);
  if (held) return held.place === grip.place || attempt(held, [grip.place]);
  if (!movesAtOnce && grip.place !== "stock" && movesOf(grip).length) return lift(grip);
  await attempt(grip);
}

export async function drop(aim, targets) {
  await game.refresh();
  lift(null);
  if (targets.length && targets[0] !== aim.place) await attempt(gripOf(aim), targets);
  else say("The cards went back.");
}

/** Move the keyboard's cursor so many piles to the right, and so many cards deeper. */
export async function shiftCursor(across, deeper) {
  await game.refresh();
  const all = places();
  await pointAt(all.at((all.indexOf(cursor.place) + across) % all.length), across ? 1 : cursor.count + deeper);
}

export async function pointAt(place, count = 1) {
  await game.refresh();
  const name = { stock: "stock", w: "waste", f: "foundations" }[place] ?? `column ${place}`;
  if (!places().includes(place)) throw new Error(`This game has no ${name}.`);
  const cards = (pileAt(place) ?? []).slice(place === "w" ? -1 : 0).filter(Boolean);
  cursor = { place, count: Math.max(1, Math.min(count, cards.length)) };
  markHand();
  $("table").querySelector(".cursor").scrollIntoView({ block: "nearest" });
  $("spoken").textContent = `${name} ${cards.slice(-cursor.count).map(cardName).join(" ")}`;
}

game.addEventListener("draw", () => {
  cursor = { place: places().includes(cursor.place) ? cursor.place : "0", count: 1 };
  lifted = null;
});
