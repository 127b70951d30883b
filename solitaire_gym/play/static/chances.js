// The planner's chance of winning along the game. It is worked out beside the queue, and never holds it up.
import { ask } from "./api.js";
import { gameOf, sharedMoves } from "./storage.js";

const FALLS = 3;
const SMALLEST_FALL = 0.01;

export class Chances {
  /** For each position, as far as known: its `chance`, and `blind`, the chance before the last move's cards were seen. */
  values = [];
  moves = [];
  error = null;
  #start = null;
  #opinions = [];
  #work = null;

  /** `changed()` is called when more is known. */
  constructor(changed) {
    this.changed = changed;
  }

  /** Keep what still holds for this game, and work out the rest. */
  follow({ start, moves }) {
    const isSame = this.#start && gameOf({ start }) === gameOf({ start: this.#start });
    const shared = isSame ? sharedMoves(this.moves, moves) : -1;
    if (shared < this.moves.length) {
      this.#work?.abort();
      this.#work = null;
      this.values = this.values.slice(0, shared + 1);
      this.#opinions = this.#opinions.slice(0, Math.max(shared, 0));
    }
    this.#start = start;
    this.moves = moves;
    if (!this.#work) this.#fill();
  }

  /**
   * The largest falls and the costliest moves, in the order of the game. Each goes `from` one chance
   * `to` another by the move's `cost` and the cards' `luck`, and `index` counts the moves before it.
   */
  get falls() {
    const all = this.values.slice(1).map(({ chance: to, blind }, index) => {
      const from = this.values[index].chance;
      return { index, from, to, cost: from - (blind ?? to), luck: blind === null ? null : to - blind };
    });
    function largest(size) {
      return all.filter((fall) => size(fall) >= SMALLEST_FALL).sort((first, second) => size(second) - size(first)).slice(0, FALLS);
    }
    const [deepest, costliest] = [largest(({ from, to }) => from - to), largest(({ cost }) => cost)];
    // A second opinion may find that a move was the planner's own, or about as good.
    const judged = (fall) => ({ ...fall, ...this.#opinions[fall.index] });
    const isListed = (fall) => deepest.includes(fall) || (costliest.includes(fall) && (judged(fall).cause ?? "move") === "move");
    return all.filter(isListed).map(judged);
  }

  async #fill() {
    const { signal } = (this.#work = new AbortController());
    this.error = null;
    try {
      while (await this.#askMore(signal)) this.changed();
    } catch (error) {
      if (signal.aborted) return;
      this.error = error;
    }
    if (signal.aborted) return;
    this.#work = null;
    this.changed();
  }

  /** Whether there was anything left to ask. */
  async #askMore(signal) {
    const { moves, values } = this;
    if (values.length <= moves.length) {
      const { chances } = await ask("chances", { ...this.#start, moves, first: values.length }, signal);
      if (!chances.length) throw new Error("No planner plays this game.");
      values.push(...chances);
      return true;
    }
    const fall = this.falls.find(({ words }) => !words);
    if (!fall) return false;
    const opinion = await ask("second-opinion", { ...this.#start, moves: moves.slice(0, fall.index + 1) }, signal);
    this.#opinions[fall.index] = opinion;
    return true;
  }
}
