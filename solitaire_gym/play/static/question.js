// The panel that asks which cards lie in some places. It offers only those that are still unseen.
import { RANKS, SUITS, cardName, chip } from "./cards.js";
import { $, element } from "./dom.js";
import { game } from "./game.js";
import { input } from "./queue.js";

/**
 * The open question, or null: {title, slots, unseen, suits, answer(cards), earlier(), later()}.
 * A slot is {place, card, known}, and `unseen` counts the cards that the slots not `known` can take.
 */
export let question = null;
/** The rank that has been typed, while its suit is awaited. */
let rank = "";

export function pose(asked) {
  question = asked;
  rank = "";
  drawOffer();
  draw();
  $("table").focus({ preventScroll: true });
  $("question").scrollIntoView({ block: "nearest" });
}

export function cancelQuestion() {
  question = null;
  $("question").hidden = true;
}

const openSlot = () => question.slots.find(({ card }) => !card);
const left = (card) => (question.unseen[card] ?? 0) - question.slots.filter((slot) => !slot.known && slot.card === card).length;

async function choose(card) {
  rank = "";
  if (!openSlot()) throw new Error("First pick the card that is wrong.");
  if (left(card) <= 0) throw new Error(`No ${cardName(card)} is left unseen. If an earlier card was a slip, correct that one.`);
  openSlot().card = card;
  if (!openSlot()) await question.answer(question.slots.map((slot) => slot.card));
}

function empty(slot) {
  if (slot) slot.card = null;
  rank = "";
}

/** Take a key as part of the answer: a rank, and then a suit if the game has several. Whether it was one. */
export async function typeKey(key) {
  const letter = key.toUpperCase().replace("0", "T");
  const [isRank, isSuit] = [[...RANKS].includes(letter), Object.hasOwn(SUITS, letter)];
  const hasOneSuit = question.suits.length === 1;
  if (!isRank && !isSuit && !["1", "Backspace", "Escape"].includes(key)) return false;
  await answering(() => {
    if (key === "Escape") return cancelQuestion();
    if (key === "Backspace") return empty(!rank && question.slots.findLast(({ card, known }) => card && !known));
    if (isRank && hasOneSuit) return choose(letter + question.suits);
    // A 1 is the start of a 10, or with a suit an Ace.
    if (isSuit && rank) return choose(rank.replace("1", "A") + letter);
    if (isSuit && !hasOneSuit) throw new Error("Type the rank first, and then the suit.");
    if (!isSuit) rank = letter;
  });
  return true;
}

async function answering(work) {
  if (!question) throw new Error("No card is being asked for any more.");
  try {
    await work();
  } finally {
    if (question) draw();
  }
}

function button(className, work, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", () => input(() => answering(work)));
  return made;
}

/** Every card has its button, so that none shifts under a quick finger. */
function drawOffer() {
  const rows = [...question.suits].map((suit) => {
    const cards = [...RANKS].map((each) => each + suit);
    const buttons = cards.map((card) => Object.assign(button("", () => choose(card), chip(card)), { value: card }));
    return element("div", "", ...buttons);
  });
  $("unseen").replaceChildren(...rows);
}

function draw() {
  const { title, slots, earlier, later, suits } = question;
  const piles = [...new Set(slots.map(({ place }) => place))].map((place) => {
    const buttons = slots.filter((slot) => slot.place === place).map((slot) => {
      const isOpen = slot === openSlot();
      const face = slot.card ? chip(slot.card) : (isOpen && rank.replace("T", "10")) || "?";
      return Object.assign(button(isOpen ? "open" : "", () => empty(slot), face), { disabled: slot.known });
    });
    return element("div", "", element("span", "", place === "w" ? "Waste" : place), ...buttons);
  });
  $("asked").replaceChildren(...piles);
  for (const each of $("unseen").querySelectorAll("button")) each.disabled = left(each.value) <= 0;
  $("question-title").textContent = title;
  $("typing").textContent = `Or type ${suits.length > 1 ? "each, such as qh or 10s" : "each rank, such as q or 10"}. Backspace takes one back.`;
  $("earlier").hidden = !earlier;
  $("later").hidden = !later;
  $("question").hidden = false;
}

$("question-cancel").addEventListener("click", () => input(cancelQuestion));
for (const way of ["earlier", "later"]) $(way).addEventListener("click", () => input(() => question?.[way]?.()));
game.addEventListener("change", cancelQuestion);
