// After the table is drawn anew, each card glides from where it was.

const TIMING = { duration: 190, easing: "ease-out" };
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** Where each card is on the screen, even in the middle of a drag or a glide. */
export function noteCards(table) {
  if (reducedMotion.matches) return null;
  return [...table.querySelectorAll(".card")].map((made) => ({ ...made.dataset, box: made.getBoundingClientRect() }));
}

export function glide(table, before) {
  const left = new Set(before);
  function take(fits) {
    const found = [...left].find(fits);
    left.delete(found);
    return found;
  }
  const cards = [...table.querySelectorAll(".card")].map((made) => {
    const { spot, index, card } = made.dataset;
    const stayed = take((old) => old.spot === spot && old.index === index && (old.card === card || !old.card || !card));
    return { made, card, stayed, box: made.getBoundingClientRect() };
  });
  const stock = table.querySelector('[data-spot="stock"]').getBoundingClientRect();
  for (const { made, card, stayed, box } of cards) {
    // A card that was nowhere to be seen has come from the stock.
    const from = (stayed ?? take((old) => old.card === card))?.box ?? stock;
    const [x, y] = [from.left + from.width / 2 - box.left - box.width / 2, from.top - box.top];
    const zIndex = stayed ? "auto" : 1;
    if (Math.hypot(x, y) > 1) made.animate({ translate: [`${x}px ${y}px`, "0 0"], zIndex: [zIndex, zIndex] }, TIMING);
    if (stayed && stayed.card !== card) made.animate({ scale: ["0 1", "1 1"] }, TIMING);
  }
}
