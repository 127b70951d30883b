// How a card looks. A card is text such as "TS", or null if it is hidden.
import { element } from "./dom.js";

export const RANKS = "A23456789TJQK";
export const SUITS = { C: "♣\ufe0e", D: "♦\ufe0e", H: "♥\ufe0e", S: "♠\ufe0e" };

const rankOf = (card) => card[0].replace("T", "10");
const colourOf = (card) => ("DH".includes(card[1]) ? " red" : "");
export const cardName = (card) => rankOf(card) + SUITS[card[1]];

export function cardElement(card) {
  if (!card) return element("div", "card back");
  const [rank, suit] = [rankOf(card), SUITS[card[1]]];
  const court = "JQK".includes(rank);
  const made = element(
    "div",
    `card${colourOf(card)}${court ? " court" : ""}`,
    element("div", "corner", element("span", "", rank), element("span", "", suit)),
    element("div", "pip", court ? `${rank}\n${suit}` : suit),
  );
  made.title = cardName(card);
  return made;
}

/** A card as a small label. */
export const chip = (card) => element("span", `chip${colourOf(card)}`, cardName(card));
