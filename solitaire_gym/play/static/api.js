// Asks the server.
import { say } from "./dom.js";

const RETRY_PAUSE = 1000;
let run = null;

/** The server could not be reached, so the same request may work later. */
export class NoAnswer extends Error {}

/** Sends "restart" when an answer comes from another run of the server than the last did. */
export const server = new EventTarget();

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A refusal becomes an Error with the server's own words. */
export async function ask(name, request, signal) {
  let response, answer;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal,
    });
    answer = response.status === 500 ? { error: "The server failed. Its terminal says why." } : await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new NoAnswer("The server is not answering. Your game is kept: start solitaire-gym play again.");
  }
  const earlier = run;
  run = response.headers.get("Server-Run") ?? run;
  if (earlier && earlier !== run) server.dispatchEvent(new Event("restart"));
  signal?.throwIfAborted();
  if (!response.ok) throw new Error(answer.error[0].toUpperCase() + answer.error.slice(1));
  return answer;
}

/** Ask until the server answers. Later input waits in the queue meanwhile. */
export async function insist(name, request) {
  for (let tries = 0; ; tries++) {
    try {
      const answer = await ask(name, request);
      if (tries) say("");
      return answer;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      say(error.message);
    }
    await pause(RETRY_PAUSE);
  }
}
