// Shows the originals in place of a timeline's placeholders. They are kept nowhere but on the page.

import { may, post } from "./api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { load } from "./widgets.js";

// No value holds this, so one audited request can restore them all.
const separator = "\n\u241e\n";

export function revealer({ session_id, tenant }, list, signal) {
  const notice = h("div");
  const places = () => [...list.querySelectorAll("[data-placeholder]")];
  let revealed = false;

  function put(originals) {
    revealed = originals.size > 0;
    for (const place of places()) {
      const name = place.dataset.placeholder;
      fill(place, originals.get(name) ?? name).classList.toggle("revealed", originals.has(name));
    }
    fill(button, revealed ? "Hide originals" : "Reveal originals");
  }

  function hide() {
    put(new Map());
    fill(notice);
  }

  const reveal = () => load(notice, async () => {
    const names = [...new Set(places().map((place) => place.dataset.placeholder))];
    if (!names.length) return h("div.notice", "These events have no placeholders.");
    const { text, restored, withheld, blocked } = await post("restore", { session_id, tenant, text: names.join(separator) }, signal);
    const values = text.split(separator);
    if (blocked || values.length !== names.length) throw new Error("The output guards kept the originals back.");
    put(new Map(names.map((name, i) => [name, values[i]]).filter(([name, value]) => value !== name)));
    return h("div.notice", { role: "status", "data-tone": "review" }, `Showing ${count(restored.length, "original")}. `,
      withheld.length > 0 && `The restore policy keeps back all or part of ${withheld.length} more. `, "This is recorded in the audit trail.");
  });

  const button = h("button", { disabled: !may("restore"), title: !may("restore") && "Needs the right restore", onclick: () => (revealed ? hide() : reveal()) }, "Reveal originals");
  return { button, notice, hide };
}
