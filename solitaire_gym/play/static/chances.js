// The planner's chance of winning along the game. It is worked out beside the player's actions, and never holds them up.
import { ask } from "./api.js";

const FALLS = 3;
const SMALLEST_FALL = 0.01;

export class Chances {
  /** One for each position, as far as they are known. */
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
    const parting = this.moves.findIndex((move, index) => move !== moves[index]);
    const isSame = JSON.stringify(start) === JSON.stringify(this.#start);
    if (!isSame || parting >= 0) {
      this.#work?.abort();
      this.#work = null;
      this.values = this.values.slice(0, isSame ? parting + 1 : 0);
      this.#opinions = this.#opinions.slice(0, isSame ? parting : 0);
    }
    this.#start = start;
    this.moves = moves;
    if (!this.#work) this.#fill();
  }

  /** The largest falls, in the order of the game. `index` counts the moves before one. */
  get falls() {
    const all = this.values.slice(1).map((to, index) => ({ index, from: this.values[index], to, ...this.#opinions[index] }));
    const large = all.filter(({ from, to }) => from - to >= SMALLEST_FALL);
    large.sort((first, second) => second.from - second.to - (first.from - first.to));
    return large.slice(0, FALLS).sort((first, second) => first.index - second.index);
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
    const fall = this.falls.find(({ played }) => !played);
    if (!fall) return false;
    const opinion = await ask("second-opinion", { ...this.#start, moves: moves.slice(0, fall.index + 1) }, signal);
    this.#opinions[fall.index] = opinion;
    return true;
  }
}
