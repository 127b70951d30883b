// Draws a view from the server.
//
// A place is where cards are taken from or dropped: a column's number, "w", "f" or "stock". A spot is
// the same, but tells the foundations apart, as "f0" to "f7".
import { RANKS, SUITS, cardElement } from "./cards.js";
import { element } from "./dom.js";
import { glide, noteCards } from "./motion.js";

const ASPECT = 1.37;
/** The pixels of a covered card that stay in view. A column that needs more room makes the table scroll. */
const LEAST_STRIP = 13;

export const placeOf = (spot) => spot.replace(/^f\d/, "f");

export function drawTable(table, view, { animate }) {
  const before = animate ? noteCards(table) : null;
  const pitch = Math.min(table.clientWidth / 10.15, table.clientHeight / 4.9);
  const width = pitch * 0.92;
  const height = width * ASPECT;
  const margin = (table.clientWidth - 10 * pitch + pitch - width) / 2;
  const top = height + 28;
  const drawn = [];

  function put(made, column, y, spot = "") {
    Object.assign(made.style, { left: `${margin + column * pitch}px`, top: `${y}px` });
    Object.assign(made.dataset, { spot, place: placeOf(spot), count: 0 });
    drawn.push(made);
    return made;
  }

  /** An outline, and the cards on it. `offset(index)` gives a card's column and its height. */
  function putPile(spot, cards, offset, sign = "") {
    put(element("div", "slot", sign), ...offset(0), spot);
    return cards.map((card, index) => {
      const made = put(cardElement(card), ...offset(index), spot);
      const count = spot === "stock" ? 1 : cards.length - index;
      Object.assign(made.dataset, { card: card ?? "", index, count });
      made.classList.toggle("movable", view.moves.some((move) => `${move.source}` === spot && move.count === count));
      return made;
    });
  }

  const backs = view.waste ? Math.min(view.stock, 1) : view.stock / 10;
  putPile("stock", Array(backs).fill(null), (index) => [index * 0.11, 4]);
  put(element("div", "stock-size", `${view.stock}`), Math.max(backs - 1, 0) * 0.11, 4).title = "Cards in the stock";

  if (view.waste) {
    putPile("w", view.waste, () => [1, 4]);
    const homes = Object.entries(view.foundations).flatMap(([suit, heights]) => heights.map((built) => [suit, built]));
    homes.forEach(([suit, built], at) => {
      putPile(`f${at}`, [...RANKS.slice(0, built)].map((rank) => rank + suit), () => [2 + at, 4], SUITS[suit]);
    });
  } else {
    for (let at = 0; at < 8; at++) {
      putPile(`f${at}`, view.runs[at] ? [...RANKS].map((rank) => rank + view.runs[at]) : [], () => [2 + at, 4]);
    }
  }

  const room = table.clientHeight - top - height - 6;
  view.tableau.forEach((pile, number) => {
    const column = number + (10 - view.tableau.length) / 2;
    const strips = stripsOf(pile, width, room);
    const offset = (index) => [column, top + sum(strips.slice(0, index))];
    put(element("div", "number", `${number}`), column, top - 17);
    const covered = putPile(`${number}`, pile, offset).slice(0, -1);
    covered.forEach((made, index) => made.style.setProperty("--strip", `${strips[index]}px`));
    if (sum(strips) > room + height / 2) {
      const more = put(element("button", "more", "▼"), column, table.clientHeight - 28);
      Object.assign(more, { title: "Show the rest", tabIndex: -1, onclick: () => table.scrollTo(0, sum(strips)) });
    }
  });

  table.style.setProperty("--w", `${width}px`);
  table.replaceChildren(...drawn);
  if (before) glide(table, before);
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** How much shows of each covered card. */
function stripsOf(pile, width, room) {
  const covered = pile.slice(0, -1);
  const wanted = covered.map((card) => (card ? Math.max(width * 0.3, 19) : Math.max(width * 0.1, 6)));
  const least = covered.map((card) => (card ? LEAST_STRIP : 3));
  const share = Math.max(0, Math.min(1, (room - sum(least)) / (sum(wanted) - sum(least))));
  return wanted.map((strip, index) => least[index] + share * (strip - least[index]));
}

/** The top `count` cards of a spot, or its outline if it has none. "f" stands for all the foundations. */
export function cardsAt(table, spot, count) {
  const all = [...table.querySelectorAll(`[data-${spot === "f" ? "place" : "spot"}="${spot}"]`)];
  const cards = all.filter((each) => each.dataset.count > 0 && each.dataset.count <= count);
  return cards.length ? cards : all;
}

/** Give a class to just the cards of these [spot, count] marks, and return them. */
export function mark(table, className, marks) {
  const marked = marks.flatMap(([spot, count]) => cardsAt(table, spot, count));
  for (const each of table.querySelectorAll(`.${className}`)) each.classList.remove(className);
  for (const each of marked) each.classList.add(className);
  return marked;
}
