// Records files. The page only splits them into games; the server reads the chosen one.
const MAX_BYTES = 200e6;
let recordsRead = 0;

/** The games in a JSON or JSON Lines file, in the form that the picker lists, and how many lines hold none. */
export async function readRecords(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES / 1e6} MB.`);
  const lines = (await textOf(file)).split(/\r\n?|\n/);
  const content = lines.filter((line) => !/^\s*(#|\/\/|$)/.test(line));
  content.splice(0, content.findIndex((line) => /^\s*[[{]/.test(line))); // A title.
  const whole = parsed(content.join("\n"));
  let texts = content;
  if (whole) texts = Array.isArray(whole) ? whole.map((each) => JSON.stringify(each)) : [content.join("\n")];
  const records = texts.map(listed).filter(Boolean);
  if (!records.length) throw new Error(`${file.name} is not a saved game.`);
  return { records, unreadable: texts.length - records.length };
}

export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Unlike `file.text()`, a FileReader heeds a byte order mark. */
function textOf(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsText(file);
  });
}

/** Whole numbers that JavaScript would round stay text. */
function parsed(text) {
  try {
    return JSON.parse(text.replace(/("deal"\s*:\s*)(\d{16,})(?=\s*[,}])/gi, '$1"$2"'));
  } catch {
    return null;
  }
}

function listed(text) {
  const entries = Object.entries(parsed(text) ?? {}).map(([key, value]) => [key.trim().toLowerCase(), value]);
  const { variant, tableau, agent, deal, won, moves } = Object.fromEntries(entries);
  if (!variant || !Array.isArray(tableau)) return null;
  const label = (value) => (["string", "number"].includes(typeof value) ? `${value}` : null);
  return { id: `read-${recordsRead++}`, agent: label(agent), deal: label(deal), won: won === true, played: moves?.length > 0, text };
}
