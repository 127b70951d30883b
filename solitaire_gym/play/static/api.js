/** The server could not be reached, so the same request may work later. */
export class NoAnswer extends Error {}

/** Ask the server. A refusal becomes an Error with the server's own words. */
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
  signal?.throwIfAborted();
  if (!response.ok) throw new Error(answer.error[0].toUpperCase() + answer.error.slice(1));
  return answer;
}
