// Numbers, times and JSON as text.

export const number = (n) => n.toLocaleString("en", { maximumFractionDigits: 3 });
export const compact = (n) => n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const milliseconds = (ms) => (ms >= 1000 ? `${compact(ms / 1000)} s` : `${compact(ms)} ms`);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => sentence(name.replaceAll("_", " "));

// Swedish dates are ISO 8601. All times are in the browser's zone.
export const day = (time) => new Date(time).toLocaleDateString("sv");
export const clock = (time) => new Date(time).toLocaleTimeString("sv");
export const moment = (time) => `${day(time)} ${clock(time)}`;

export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

/** Spells out the \u escapes of letters in JSON, which is how many clients send Chinese. */
export const unescaped = (json) =>
  json.replace(/\\\\|\\u(?!00[0-7])([0-9a-f]{4})/gi, (whole, hex) => (hex ? String.fromCharCode(parseInt(hex, 16)) : whole));

/** Indents JSON token by token. Parsing it would drop a repeated key, which a reviewer must see. */
export function indented(json) {
  try {
    JSON.parse(json);
  } catch {
    return json;
  }
  let depth = 0;
  const line = () => `\n${"  ".repeat(Math.min(depth, 16))}`;
  return unescaped(json).replace(/"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + line();
    if (token === "}" || token === "]") return line() + token;
    return token === ":" ? ": " : token.trim();
  });
}
