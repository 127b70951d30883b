/** Ask the server. A refusal becomes an Error with the server's own words. */
export async function ask(name, request) {
  let response;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
    });
  } catch {
    throw new Error("The server is not answering. Is solitaire-gym play still running?");
  }
  const answer = await response.json().catch(() => ({ error: "The server failed." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
