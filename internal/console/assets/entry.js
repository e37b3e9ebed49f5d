// One event in a timeline.

import { h, quoted } from "./dom.js";
import { clock, count, moment, number, words } from "./format.js";
import { parts } from "./message.js";
import { badge } from "./widgets.js";

export const speaker = (entry) => words(entry.role ?? entry.control ?? "input");

const note = (label, ...content) => h("div.note", h("span.label", label), h("span", content));

/** What an event did to the session's constraints, and the verdicts on its calls. */
export const effects = (entry) => [
  entry.tool_calls?.map(({ name, decision, reason }) => note(badge(decision), h("code", quoted(name)), ": ", quoted(reason))),
  entry.reviewer && note("Reviewer", quoted(entry.reviewer)),
  entry.constraints_added?.map(({ text }) => note("Constraint", quoted(text))),
  entry.constraints_ended?.map(({ text, status }) => note(words(status), h("s", quoted(text)))),
  entry.reply && note("Reply", quoted(entry.reply)),
  entry.stage && note("Stage", quoted(entry.stage)),
  entry.unscanned && note("Not scanned", quoted(entry.unscanned.join(", "))),
  entry.fallbacks && note("Fallback", entry.fallbacks.map(words).join(", ")),
];

function compaction({ epoch, tokens_before: before, tokens_after: after, omitted, summary }) {
  const title = [h("b", `Compacted to epoch ${epoch}`), ` · ${number(before)} → ${number(after)} tokens · ${count(omitted, "message")} left out`];
  if (!summary.length) return h("div.fold.compaction", title);
  return h("details.fold.compaction", h("summary", title), h("ul", summary.map(({ seq, text }) => h("li", h("span.muted", `#${seq} `), quoted(text)))));
}

export const entryItem = (entry) =>
  h("li.entry", { tabindex: 0, "data-role": entry.role, "data-row": entry.row, "data-tone": entry.decision },
    h("header",
      h("strong", speaker(entry)),
      h("span.muted", entry.applied ? `#${entry.seq}` : "not applied"),
      entry.time && h("time.muted", { title: moment(entry.time) }, clock(entry.time)),
      badge(entry.decision)),
    entry.kept ? parts(entry) : !entry.tool_calls && h("p.absent", entry.why, entry.role && " Its text was not kept."),
    effects(entry),
    entry.recall && h("details.fold", h("summary", "Recalled for this message"), h("div.text", quoted(entry.recall))),
    entry.compaction && compaction(entry.compaction));
