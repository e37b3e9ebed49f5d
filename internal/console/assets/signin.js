// The page that asks for a token.

import { signIn } from "./api.js";
import { h } from "./dom.js";
import { failure, field, form, input, load } from "./widgets.js";

export const brand = () => h("div.brand", h("img", { src: "console/icon.svg", alt: "" }), "Weir");

export function signInPage(notice, done) {
  const outcome = h("div", notice && failure(new Error(notice)));
  const submit = ({ token = "" }) =>
    load(outcome, () => signIn(token.trim()).then(done, (error) => {
      throw error.status === 401 ? new Error("That token is not accepted.") : error;
    }));
  return h("main.signin", h("section.card", brand(), h("h1", "Sign in"),
    form(submit, field("API token", input("token", "", { type: "password", required: true })), h("button.primary", "Sign in")),
    outcome,
    h("p.muted", "The token stays in this tab. With ", h("code", "processor dev"), ", it is ", h("code", "WEIR_API_TOKEN"), " in the stack's env file.")));
}
