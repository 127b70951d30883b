// Draws a view from the server. A place is a pile's number, "w", "f" or "stock".
import { element } from "./dom.js";

const SUITS = { C: "♣\ufe0e", D: "♦\ufe0e", H: "♥\ufe0e", S: "♠\ufe0e" };
const RANKS = "A23456789TJQK";
const ASPECT = 1.37;

const rankOf = (card) => card[0].replace("T", "10");
export const cardName = (card) => rankOf(card) + SUITS[card[1]];

function cardElement(card) {
  if (!card) return element("div", "card back");
  const [rank, suit] = [rankOf(card), SUITS[card[1]]];
  const court = "JQK".includes(rank);
  const made = element(
    "div",
    `card${"DH".includes(card[1]) ? " red" : ""}${court ? " court" : ""}`,
    element("div", "corner", element("span", "", rank), element("span", "", suit)),
    element("div", "pip", court ? `${rank}\n${suit}` : suit),
  );
  made.title = cardName(card);
  return made;
}

export function drawTable(table, view) {
  const pitch = Math.min(table.clientWidth / 10.3, table.clientHeight / 5.6);
  const width = pitch * 0.9;
  const margin = (table.clientWidth - 10 * pitch + pitch - width) / 2;
  const top = width * ASPECT + 42;
  table.style.setProperty("--w", `${width}px`);
  table.replaceChildren();

  /** `count` is how many cards a hand would lift from there. */
  function put(made, column, y, place, count = 0) {
    Object.assign(made.style, { left: `${margin + column * pitch}px`, top: `${y}px` });
    Object.assign(made.dataset, { place, count });
    const movable = view.moves.some((move) => `${move.source}` === place && move.count === count);
    made.classList.toggle("movable", movable);
    table.append(made);
    return made;
  }
  const slot = (text = "") => element("div", "slot", text);
  function note(text, column, columns) {
    const made = put(element("div", "note", text), column, width * ASPECT + 7, "");
    made.style.width = `${columns * pitch}px`;
    made.title = text;
  }

  put(slot(), 0, 4, "stock");
  const backs = view.waste ? Math.min(view.stock, 1) : view.stock / 10;
  for (let back = 0; back < backs; back++) put(cardElement(null), back * 0.11, 4, "stock", 1);
  note(`Stock ${view.stock}`, 0, 1);

  if (view.waste) {
    put(slot(), 1, 4, "w");
    view.waste.slice(-2).forEach((card, at, shown) => put(cardElement(card), 1, 4, "w", shown.length - at));
    note(`Waste ${view.waste.length}:  ${view.waste.toReversed().map(cardName).join(" ")}`, 1, 8.9);
    Object.entries(view.foundations).forEach(([suit, heights], row) =>
      heights.forEach((built, copy) =>
        put(built ? cardElement(RANKS[built - 1] + suit) : slot(SUITS[suit]), 2 + 2 * row + copy, 4, "f"),
      ),
    );
  } else {
    for (let run = 0; run < 8; run++) {
      put(view.runs[run] ? cardElement(`K${view.runs[run]}`) : slot(), 2 + run, 4, "");
    }
  }

  const room = table.clientHeight - top - width * ASPECT - 6;
  view.tableau.forEach((pile, number) => {
    const column = number + (10 - view.tableau.length) / 2;
    const steps = pile.map((card) => width * (card ? 0.3 : 0.1));
    const squeeze = Math.min(1, room / steps.slice(0, -1).reduce((sum, step) => sum + step, 0));
    let y = top;
    put(element("div", "note number", `${number}`), column, top - 17, "");
    put(slot(), column, y, `${number}`);
    pile.forEach((card, index) => {
      const made = put(cardElement(card), column, y, `${number}`, pile.length - index);
      if (index < pile.length - 1) made.style.setProperty("--strip", `${steps[index] * squeeze}px`);
      y += steps[index] * squeeze;
    });
  });
}

/** The top `count` cards of a place, or its outline if it has none. */
export function cardsAt(table, place, count) {
  const all = [...table.querySelectorAll(`[data-place="${place}"]`)];
  const cards = all.filter((each) => each.dataset.count > 0 && each.dataset.count <= count);
  return cards.length ? cards : all;
}

/** Give a class to just these elements. */
export function mark(table, className, elements) {
  for (const each of table.querySelectorAll(`.${className}`)) each.classList.remove(className);
  for (const each of elements) each.classList.add(className);
}
