// What is shown to those who are not let in.
import { post } from "./api.js";
import { html } from "./elements.js";
import { field, form, notice, submitButton } from "./widgets.js";

export function brand() {
  return html("p", { class: "brand" }, html("img", { src: "icon.svg", alt: "" }), "Reprise");
}

/**
 * @param {string} title
 * @param {...Content} content
 */
function gate(title, ...content) {
  const box = html("div", { class: "card" }, brand(), html("h1", {}, title), ...content);
  return html("main", { class: "gate" }, box);
}

/** @param {string} reason */
export function closedPage(reason) {
  return gate("The console is not available", html("p", { class: "faint" }, reason));
}

/** @param {(session: Session) => void} enter */
export function signInPage(enter) {
  const user = html("input", { autocomplete: "username", required: true, spellcheck: "false" });
  const password = html("input", { type: "password", autocomplete: "current-password" });
  password.required = true;
  /** @type {Content[]} */
  const fields = [field("User", user), field("Password", password)];
  if (!isSecureContext) {
    fields.unshift(notice("warn", "Not encrypted", "Your password would travel in the clear."));
  }
  async function signIn() {
    enter(await post("session", { user: user.value, password: password.value }));
  }
  return gate(
    "Sign in",
    html("p", { class: "faint" }, "Use the name and password of a user of this cluster."),
    form(fields, [submitButton("Sign in")], signIn),
  );
}
