// Finding a session.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { go, sessionLink } from "./route.js";
import { table } from "./table.js";
import { timeline } from "./timeline.js";
import { card, empty, field, form, heading, input, load, tenantField } from "./widgets.js";

export function sessions(address, signal) {
  if (address.id) return timeline(address, signal);
  const recent = h("div.results");
  load(recent, async () => {
    const { rows } = await ask("search", { limit: "500" }, signal);
    const bySession = Map.groupBy(rows.filter((row) => row.session_id && row.seq), (row) => JSON.stringify([row.tenant, row.session_id]));
    const latest = [...bySession.values()].slice(0, 30)
      .map((rows) => ({ ...rows[0], last: rows[0].time, events: Math.max(...rows.map(({ seq }) => seq)), seq: 0 }));
    if (!latest.length) return empty("No sessions yet", "They appear here once events have been processed.");
    return table(["session_id", "tenant", "user_id", "last", "events", "session_risk"], latest);
  });
  return [
    heading("Sessions", "Open a conversation to see what was found in it, and what the model saw."),
    card(null, form(({ id, tenant }) => go(sessionLink(id, tenant)),
      field("Session ID", input("id", "", { required: true })), tenantField(address.tenant, "none"), h("button.primary", "Open"))),
    card("Recently active", recent),
  ];
}
