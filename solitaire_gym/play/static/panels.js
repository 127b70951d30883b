// Draws what surrounds the cards: the header, the waste, the ending, and an agent's odds.
import { chip } from "./cards.js";
import { $, element, percent } from "./dom.js";
import { findVariant, offerAgents, offerGames, titleOf } from "./menus.js";

export function drawPanels({ state, view, isKept }) {
  const { start, shown, record } = state;
  offerAgents(start.variant);
  offerGames(state);
  $("title").textContent = titleOf(state);
  const badges = [view.daily && "Daily deal", record && `Record${record.agent ? ` of ${record.agent}` : ""}`];
  if (!isKept) badges.push("This browser cannot keep the game: save it");
  $("badge").textContent = badges.filter(Boolean).join(" · ");
  $("badge").hidden = !$("badge").textContent;
  $("score").textContent = view.score;
  $("count").textContent = shown;
  $("last").textContent = view.last ? `Move ${shown}: ${view.last.words}` : "";

  $("waste").hidden = !view.waste;
  $("waste").replaceChildren("Waste, top first:", ...(view.waste ?? []).toReversed().map(chip));

  const lost = view.stuck ? "Stuck: no move can help." : "Dead end: the moves that are left lead nowhere.";
  $("banner").hidden = !view.won && !view.stuck && !view.dead_end;
  $("banner").className = view.won ? "won" : "lost";
  $("ending").textContent = $("banner").hidden ? "" : view.won ? `Won in ${shown} move${shown === 1 ? "" : "s"}!` : lost;
  $("fair-hint").disabled = view.won || view.stuck;
  // The solver needs every card, and so does the env that an agent plays in.
  for (const id of ["hint", "watch", "step"]) $(id).disabled = view.won || view.stuck || !view.known;
}

/** These follow the game at once, and do not wait for its view. */
export function drawCursor({ moves, shown }) {
  Object.assign($("timeline"), { max: moves.length, value: shown });
  $("undo").disabled = shown === 0;
  $("redo").disabled = shown === moves.length;
}

/** What an agent makes of the position, if it tells. */
export function drawPolicy(step, view) {
  $("policy").hidden = !step?.odds;
  if (!step?.odds) return;
  $("value").textContent = step.value.toFixed(2);
  const rows = step.odds.map(([text, chance]) => {
    const meter = Object.assign(element("meter", ""), { value: chance });
    const { words } = view.moves.find((move) => move.text === text);
    return element("li", "", element("span", "", words), meter, element("span", "", percent(chance)));
  });
  $("odds").replaceChildren(...rows);
}

export function showRules(name) {
  const { title, rules } = findVariant(name);
  $("rules-title").textContent = title;
  $("rules-text").replaceChildren(...rules.map((rule) => element("li", "", rule)));
  $("rules-dialog").showModal();
}
