// Draws the graph of the chance of winning, and the list of its largest falls.
import { $, element, percent } from "./dom.js";

let fallsDrawn = "";

/** What the planner would have done instead. */
export function opinionOf({ played, preferred, luck }) {
  if (!played) return "Asking the planner…";
  if (!preferred) return `Played: ${played.words}. There was no new move to make.`;
  if (preferred.text !== played.text) return `Played: ${played.words}. The planner prefers ${preferred.words}.`;
  return `Played: ${played.words}. The planner prefers that too${luck ? ": the cards were unlucky" : ""}.`;
}

/** `choose(fall)` is called when a fall is clicked. */
export function drawGraph(chances, shown, choose) {
  const { values, moves, falls, error } = chances;
  const across = (index) => index / Math.max(moves.length, 1);
  const points = values.map((chance, index) => `${across(index)} ${1 - chance}`).join(" L ");
  $("curve").setAttribute("d", points && `M ${points}`);
  $("area").setAttribute("d", points && `M 0 1 L ${points} V 1 Z`);
  $("now").setAttribute("d", `M ${across(shown)} 0 V 1`);
  const figure = shown < values.length ? percent(values[shown]) : error ? "not known" : "…";
  $("chance").textContent = `Planner's fair chance of winning: ${figure}`;

  // Drawing the buttons anew would take the keyboard's focus from them.
  if (fallsDrawn === (fallsDrawn = JSON.stringify([falls, moves.length]))) return;
  const heading = ({ index, from, to }) => `Move ${index + 1}: ${percent(from)} to ${percent(to)}`;
  function button(fall, className, ...children) {
    const made = element("button", className, ...children);
    made.addEventListener("click", (event) => {
      event.stopPropagation();
      choose(fall);
    });
    return made;
  }
  const dots = falls.map((fall) => {
    const dot = Object.assign(button(fall, "dot"), { title: `${heading(fall)}. ${opinionOf(fall)}`, tabIndex: -1 });
    Object.assign(dot.style, { left: `${100 * across(fall.index)}%`, top: `${100 * (1 - fall.from)}%` });
    return dot;
  });
  $("dots").replaceChildren(...dots);
  $("falls").replaceChildren(
    ...falls.map((fall) => element("li", "", button(fall, "", element("b", "", heading(fall)), opinionOf(fall)))),
  );
  $("worst").hidden = !falls.length;
}

/** The number of the move under a click on the graph. */
export function moveAt(event, moves) {
  const box = $("graph").getBoundingClientRect();
  return Math.round((moves * (event.clientX - box.left)) / box.width);
}
