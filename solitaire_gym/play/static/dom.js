export const $ = (id) => document.getElementById(id);

/** A new element. Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Show these {name, title} choices in a menu. It stays on the same one if it can. */
export function offer(menu, choices, chosen = menu.value) {
  const shown = [...menu.options].map(({ value, text }) => ({ name: value, title: text }));
  const wanted = choices.map(({ name, title }) => ({ name, title }));
  // Replacing the options of an open menu would disturb it.
  if (JSON.stringify(shown) !== JSON.stringify(wanted)) {
    menu.replaceChildren(...choices.map(({ name, title }) => new Option(title, name)));
  }
  if (choices.some(({ name }) => name === chosen)) menu.value = chosen;
}

export function say(text) {
  $("message").textContent = text;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
