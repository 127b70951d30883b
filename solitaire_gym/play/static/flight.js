// The one action in flight. Starting another cancels it, with its request or its pause.

export class Flight {
  #controller = null;
  /** What the action in flight was started as, or null. */
  kind = null;

  /** `changed()` is called when an action starts or ends, and `failed(error)` if it throws. */
  constructor(changed, failed) {
    Object.assign(this, { changed, failed });
  }

  /** `work(signal)` must pass the signal to all that it waits for. */
  async start(work, kind = "other") {
    this.#controller?.abort();
    const { signal } = (this.#controller = new AbortController());
    this.kind = kind;
    this.changed();
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) this.failed(error);
    }
    if (signal.aborted) return;
    this.kind = null;
    this.changed();
  }
}

export function pause(milliseconds, signal) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() => signal.throwIfAborted());
}
