// Records files. The page only splits them into games; the server reads the chosen one.
const MAX_BYTES = 200e6;

/** Each game in a JSON or JSON Lines file: its text, and a label for a menu. */
export async function readRecords(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES / 1e6} MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n?|\n/);
  const content = lines.filter((line) => !/^\s*(#|\/\/|$)/.test(line));
  const whole = parsed(content.join("\n"));
  let texts = content;
  if (whole) texts = Array.isArray(whole) ? whole.map((each) => JSON.stringify(each)) : [content.join("\n")];
  if (!texts.length) throw new Error(`${file.name} holds no records.`);
  return texts.map((text, index) => ({ text, label: `${index + 1}. ${describe(parsed(text))}` }));
}

export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function describe(record) {
  if (!record) return "unreadable";
  const deal = Number.isSafeInteger(record.deal) || typeof record.deal === "string" ? record.deal : null;
  const outcome = record.won === true ? "won" : record.moves?.length ? "not won" : "position";
  const parts = [record.agent, deal === null ? null : `deal ${deal}`, outcome];
  return parts.filter((part) => typeof part === "string").join(", ").slice(0, 80);
}
