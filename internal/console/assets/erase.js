// Erasing a user or a session, with a confirmation before and the receipt after.

import { me, post } from "./api.js";
import { h, quoted } from "./dom.js";
import { moment } from "./format.js";
import { table } from "./table.js";
import { card, facts, field, form, heading, input, load, select, tenantField } from "./widgets.js";

function receipt(r) {
  return h("section.card.receipt",
    h("header", h("h2", "Receipt"), h("span.badge", { "data-tone": r.verified ? "allow" : "block" }, r.verified ? "verified" : "not verified")),
    !r.verified && h("div.notice", { "data-tone": "block" }, "Some rows were still there when Weir checked. Erase again."),
    r.sessions === 0 && h("div.notice", "Postgres held no session for this ID. Check its spelling and its tenant."),
    facts({
      User: r.user_id, Session: r.session_id, Tenant: r.tenant, "Erased at": moment(r.erased_at), Sessions: r.sessions, Events: r.events,
      Constraints: r.constraints, "Left in Postgres": r.left_in_postgres, "Left in ClickHouse": r.left_in_clickhouse,
    }),
    h("h3", "Remains in Kafka"),
    table(["topic", "holds", "until"], r.remains_in_kafka),
    h("details.fold", h("summary", "As JSON, for your records"), h("pre", JSON.stringify(r, null, 2))));
}

function confirmation(kind, id, tenant, proceed) {
  const word = "erase", confirm = h("button.danger", { disabled: true }, `Erase this ${kind}`);
  const dialog = h("dialog.card", { "aria-label": "Confirm the erasure", onclose: () => dialog.remove() },
    h("h2", `Erase the ${kind} `, h("code", quoted(id)), tenant && [" of ", h("code", quoted(tenant))], "?"),
    h("p", kind === "user" ? "Every session of theirs is deleted" : "It is deleted", ", with its originals and constraints, and the audit rows are unlinked. This cannot be undone."),
    form(() => [dialog.close(), proceed()],
      h("label.field.wide", h("span", "Type ", h("b", word), " to confirm"), input("confirm", "", { oninput: (event) => (confirm.disabled = event.target.value !== word) })),
      confirm, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel")));
  return dialog;
}

export function erase(address) {
  const outcome = h("div.results");
  function submit({ kind, id, tenant = me.tenant }) {
    const dialog = confirmation(kind, id, tenant, () => load(outcome, async () => receipt(await post("erasures", { [`${kind}_id`]: id, tenant }))));
    outcome.after(dialog);
    dialog.showModal();
  }
  return [
    heading("Erase", "Delete a person or a session from Postgres, unlink them in the audit trail, and check that nothing is left."),
    card(null, form(submit,
      field("What", select("kind", ["user", "session"], address.session && "session")),
      field("ID", input("id", address.session ?? address.user, { required: true })),
      tenantField(address.tenant, "none"), h("button.danger", "Erase…"))),
    outcome,
  ];
}
