export const $ = (id) => document.getElementById(id);

/** A new element. Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Show these {name, title, disabled} choices in a menu. It stays on the same one if it can. */
export function offer(menu, choices, chosen = menu.value) {
  const shown = [...menu.options].map(({ value, text, disabled }) => [value, text, disabled]);
  const wanted = choices.map(({ name, title, disabled = false }) => [name, title, disabled]);
  // Replacing the options of an open menu would disturb it.
  if (JSON.stringify(shown) !== JSON.stringify(wanted)) {
    menu.replaceChildren(...wanted.map(([name, title, disabled]) => Object.assign(new Option(title, name), { disabled })));
  }
  if (choices.some(({ name }) => name === chosen)) menu.value = chosen;
}

let lasting = "";

/** Show a message until the next input. */
export function say(text) {
  if ($("message").textContent !== (text || lasting)) $("message").textContent = text || lasting;
}

/** Show a message, such as a hint, that returns after other messages until "" takes it back. */
export function sayLasting(text) {
  const isShown = $("message").textContent === lasting;
  lasting = text;
  if (text || isShown) say("");
}

/** Show an error beside its field, and give that the focus. "" takes the error away. */
export function complain(field, text) {
  $($(field).getAttribute("aria-describedby")).textContent = text;
  $(field).ariaInvalid = Boolean(text);
  if (text) $(field).focus();
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
