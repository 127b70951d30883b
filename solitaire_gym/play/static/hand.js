// Turns the pointer and the keyboard into attempts at moves: {source, count}, with a target unless clicked.
import { cardName } from "./cards.js";
import { $, say } from "./dom.js";
import { cardsAt, mark } from "./table.js";

const DRAG_PIXELS = 7;
const DOUBLE_CLICK_MILLISECONDS = 600;

export class Hand {
  lifted = null;
  cursor = { place: "0", count: 1 };
  #pressed = null;
  #clickedAt = 0;

  /** `actions` offers `attempt(move)`, and `putBack()` for cards that were dragged in vain. */
  constructor(table, game, actions) {
    Object.assign(this, { table, game, actions });
    table.addEventListener("pointerdown", (event) => this.press(event));
    table.addEventListener("click", (event) => this.release(event));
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

  lift(grip) {
    this.lifted = grip;
    mark(this.table, "lifted", grip ? [[grip.place, grip.count]] : []);
    mark(this.table, "cursor", [[this.cursor.place, this.cursor.count]]);
  }

  drop({ place, count }, target) {
    this.lift(null);
    if (target === place) this.actions.putBack();
    else this.actions.attempt({ source: place, target, count });
  }

  click(grip, movesAtOnce) {
    const { place, count } = grip;
    const canMove = this.game.view.moves.some((move) => `${move.source}` === place && move.count === count);
    if (this.lifted) this.drop(this.lifted, place);
    else if (canMove && !movesAtOnce) this.lift(grip);
    else if (count || place === "stock") this.actions.attempt({ source: place, count: count || 1 });
  }

  press(down) {
    const { place, count } = down.target.closest("[data-place]")?.dataset ?? {};
    this.table.classList.remove("by-keys");
    this.#pressed = null;
    if (!place || down.button !== 0 || !down.isPrimary) return;
    const { view } = this.game;
    const grip = { place, count: Number(count) };
    this.#pressed = { grip, view };
    if (!grip.count || place === "f" || down.target.closest(".back")) return;

    const cards = cardsAt(this.table, place, grip.count);
    const listening = new AbortController();
    const on = (type, listener) => {
      addEventListener(type, (event) => event.isPrimary && listener(event), { signal: listening.signal });
    };
    on("pointermove", (event) => {
      const [x, y] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (this.#pressed && Math.hypot(x, y) <= DRAG_PIXELS) return;
      this.#pressed = null;
      for (const card of cards) {
        card.classList.add("dragged");
        card.style.translate = `${x}px ${y}px`;
      }
    });
    on("pointercancel", () => {
      listening.abort();
      this.actions.putBack();
    });
    on("pointerup", (event) => {
      listening.abort();
      if (!this.#pressed && this.game.view === view) this.drop(grip, this.placeAt(event.clientX, event.clientY) ?? place);
    });
  }

  /** A later click of a double or triple click, or one aimed at a table that has since changed, does nothing. */
  release(event) {
    const { grip, view } = this.#pressed ?? {};
    this.#pressed = null;
    const repeats = event.detail > 1 && event.timeStamp - this.#clickedAt < DOUBLE_CLICK_MILLISECONDS;
    if (view !== this.game.view || repeats) return;
    this.#clickedAt = event.timeStamp;
    this.click(grip, $("autoplay").checked);
  }

  /** The place under a point. A column reaches to the bottom of the table. */
  placeAt(x, y) {
    const under = [...this.table.querySelectorAll(".slot")].filter((each) => {
      const box = each.getBoundingClientRect();
      return x > box.left - 5 && x < box.right + 5 && y > box.top - 5;
    });
    return under.at(-1)?.dataset.place;
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.game.view) return;
    const places = this.places();
    const { place, count } = this.cursor;
    const sideways = (step) => this.point(places.at((places.indexOf(place) + step) % places.length), 1);
    const click = (movesAtOnce) => event.repeat || this.click({ place, count }, movesAtOnce);
    const action = {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => this.point(place, count + 1),
      ArrowDown: () => this.point(place, count - 1),
      Enter: () => click($("autoplay").checked),
      " ": () => click(false),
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
    this.table.querySelector(".cursor").scrollIntoView({ block: "nearest" });
    const name = { stock: "Stock", w: "Waste", f: "Foundations" }[place] ?? `Column ${place}`;
    say(`${name} ${cards.slice(-this.cursor.count).map(cardName).join(" ")}`);
  }
}
