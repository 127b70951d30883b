// Draws what surrounds the cards: the header, the waste, the ending and the rules.
import { chip } from "./cards.js";
import { $, counted, element } from "./dom.js";
import { findVariant, offerAgents, titleOf } from "./menus.js";

export function drawPanels({ state, view, isKept }) {
  const { start, shown, record } = state;
  offerAgents(start.variant);
  $("title").textContent = titleOf(state);
  const badges = [view.daily && "Daily deal", view.real && "Real game", record && `Record${record.agent ? ` of ${record.agent}` : ""}`];
  if (!isKept) badges.push("This browser cannot keep the game: save it");
  $("badge").textContent = badges.filter(Boolean).join(" · ");
  $("badge").hidden = !$("badge").textContent;
  $("score").textContent = view.score;
  $("count").textContent = shown;
  $("last").textContent = view.last ? `Move ${shown}: ${view.last.words}` : "";
  $("correct").hidden = !view.real;

  $("waste").hidden = !view.waste;
  $("waste").replaceChildren("Waste, top first:", ...(view.waste ?? []).toReversed().map(chip));

  $("ending").textContent = endingOf(state, view);
  $("banner").hidden = !$("ending").textContent;
  $("banner").className = view.standing === "won" ? "won" : "lost";
}

function endingOf({ moves, shown, record }, view) {
  if (view.standing === "won") return `Won in ${counted(shown, "move")}!`;
  if (view.standing === "stuck") return "Stuck: no move can help.";
  if (view.standing === "dead end") return "Dead end: the moves that are left lead nowhere.";
  return record?.ending && shown === moves.length ? `The record ends here: ${record.ending}.` : "";
}

export function showRules(name) {
  const { title, rules } = findVariant(name);
  $("rules-title").textContent = title;
  $("rules-text").replaceChildren(...rules.map((rule) => element("li", "", rule)));
  $("rules-dialog").showModal();
}
