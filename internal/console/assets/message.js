// A message's text, from the segments that the server has cut it into.

import { h, languageOf, quoted } from "./dom.js";
import { unescaped } from "./format.js";

const placeholder = /(\[[A-Z][A-Z0-9_]*_\d+\])/;

/** Wraps each placeholder, so that reveal.js can find it. */
const withPlaceholders = (text) =>
  text.split(placeholder).map((piece, i) => (i % 2 ? h("span.placeholder", { "data-placeholder": piece }, piece) : piece));

/** Returns the segments as one text, with their findings highlighted. */
export function marked(segments, findings, json = false) {
  const pieces = segments.map(({ text, findings: indexes, replaced }) => {
    const content = withPlaceholders(json ? unescaped(text) : text);
    if (!indexes) return content;
    const found = indexes.map((i) => findings[i]), lead = found.find(({ shadow }) => !shadow) ?? found[0];
    return h("mark", {
      "data-tone": lead.kind, "data-shadow": lead.shadow, "data-replaced": replaced,
      title: found.map(({ rule, meaning }) => `${rule}: ${meaning}`).join("\n"),
    }, content);
  });
  return h(json ? "div.text.json" : "div.text", { dir: "auto", lang: languageOf(segments.map(({ text }) => text).join("")) }, pieces);
}

const captions = { arguments: "Calls ", result: "Result of ", name: "Name", other: "Field " };

export const parts = (entry) => entry.parts.map(({ use, label, segments }) => [
  use !== "text" && h("div.caption", use === "result" && !label ? "Attached" : captions[use], label && h("code", quoted(label))),
  marked(segments, entry.findings, use === "arguments" || (use === "result" && /^\s*[{[]\s*["{[]/.test(segments[0]?.text))),
]);
