// Turns the pointer and the keyboard into moves. It only picks among the server's legal moves,
// which come in the order that a click prefers.
import { cardName, cardsAt, mark } from "./table.js";

const DRAG_PIXELS = 6;

export class Hand {
  lifted = null;
  cursor = { place: "0", count: 1 };

  /** `game` offers `view`, `autoplay`, `play(text)` and `say(text)`. */
  constructor(table, game) {
    this.table = table;
    this.game = game;
    table.addEventListener("pointerdown", (event) => this.press(event));
    table.addEventListener("keydown", (event) => this.key(event));
  }

  /** Call when the table has been drawn anew. */
  reset() {
    if (!this.places().includes(this.cursor.place)) this.cursor.place = "0";
    this.cursor.count = 1;
    this.lift(null);
  }

  places() {
    const { waste, tableau } = this.game.view;
    return ["stock", ...(waste ? ["w", "f"] : []), ...tableau.map((_, pile) => `${pile}`)];
  }

  movesFrom({ place, count }) {
    return this.game.view.moves.filter((move) => `${move.source}` === place && move.count === count);
  }

  lift(grip) {
    this.lifted = grip;
    mark(this.table, "lifted", grip ? cardsAt(this.table, grip.place, grip.count) : []);
    mark(this.table, "cursor", cardsAt(this.table, this.cursor.place, this.cursor.count));
  }

  drop(grip, place) {
    this.lift(null);
    if (place === grip.place) return;
    const move = this.movesFrom(grip).find((each) => `${each.target}` === place);
    if (move) this.game.play(move.text);
    else this.game.say("That move is not allowed.");
  }

  deal() {
    const { moves, stock } = this.game.view;
    if (moves.some((move) => move.text === "deal")) this.game.play("deal");
    else this.game.say(stock ? "Fill the empty columns before dealing." : "The stock is empty.");
  }

  click(grip, autoplay) {
    const [best] = this.movesFrom(grip);
    if (this.lifted) this.drop(this.lifted, grip.place);
    else if (grip.place === "stock") this.deal();
    else if (best && autoplay) this.game.play(best.text);
    else if (best) this.lift(grip);
    else if (grip.count) this.game.say("That card has nowhere to go.");
  }

  press(down) {
    const { place, count } = down.target.closest("[data-place]")?.dataset ?? {};
    this.table.classList.remove("by-keys");
    if (!place || down.button !== 0) return;
    const grip = { place, count: Number(count) };
    const draggable = grip.count && place !== "stock" && !down.target.closest(".back");
    const cards = draggable ? cardsAt(this.table, place, grip.count) : [];
    const listening = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
    let dragging = false;
    const finish = () => {
      listening.abort();
      for (const card of cards) card.style.translate = "";
      mark(this.table, "dragged", []);
    };

    on("pointermove", (event) => {
      const [x, y] = [event.clientX - down.clientX, event.clientY - down.clientY];
      dragging ||= cards.length > 0 && Math.hypot(x, y) > DRAG_PIXELS;
      if (!dragging) return;
      mark(this.table, "dragged", cards);
      for (const card of cards) card.style.translate = `${x}px ${y}px`;
    });
    on("pointercancel", finish);
    on("pointerup", (event) => {
      finish();
      if (dragging) this.drop(grip, this.placeAt(event.clientX, event.clientY) ?? place);
      else this.click(grip, this.game.autoplay);
    });
  }

  /** The place under a point. A pile reaches to the bottom of the table. */
  placeAt(x, y) {
    const under = [...this.table.querySelectorAll('.slot, [data-place="f"]')].filter((each) => {
      const box = each.getBoundingClientRect();
      return each.dataset.place && x > box.left - 5 && x < box.right + 5 && y > box.top - 5;
    });
    return under.at(-1)?.dataset.place;
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.game.view) return;
    const places = this.places();
    const { place, count } = this.cursor;
    const sideways = (step) => this.point(places.at((places.indexOf(place) + step) % places.length), 1);
    const action = {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => this.point(place, count + 1),
      ArrowDown: () => this.point(place, count - 1),
      Enter: () => this.click({ place, count }, this.game.autoplay),
      " ": () => this.click({ place, count }, false),
      Escape: () => this.lift(null),
    }[event.key];
    const namesPile = /^[0-9w]$/.test(event.key) && places.includes(event.key);
    if (!action && !namesPile) return;
    event.preventDefault();
    this.table.classList.add("by-keys");
    if (action) action();
    else this.point(event.key, 1);
  }

  point(place, count) {
    const { tableau, waste } = this.game.view;
    const cards = (place === "w" ? waste.slice(-1) : (tableau[place] ?? [])).filter(Boolean);
    this.cursor = { place, count: Math.max(1, Math.min(count, cards.length)) };
    this.lift(this.lifted);
    const name = { stock: "Stock", w: "Waste", f: "Foundations" }[place] ?? `Pile ${place}`;
    this.game.say(`${name} ${cards.slice(-this.cursor.count).map(cardName).join(" ")}`);
  }
}
