// The access token: giving it, and giving it up.

import { button, failure, field, form, html, note } from "./dom.js";
import { ABOUT } from "./help.js";
import { state } from "./state.js";
import { poll } from "./status.js";
import { visit } from "./visit.js";

const focus = (input) => input?.focus();

async function signIn({ token }, element) {
  visit.set("token", token);
  state.trouble.message = "";
  await poll();
  element.querySelector("input").select();
}

export const signInForm = () => form({ id: "sign-in" }, signIn, note(ABOUT),
  field("Access token", html("input", { name: "token", type: "password", autocomplete: "off", required: true, ref: focus })),
  visit.get("token") && state.trouble.message && failure(state.trouble),
  html("button", { class: "primary" }, "Sign in"));

/** The reload leaves no patent text in the tab. Unconfirmed edits may hold it up, with the token kept. */
function signOut() {
  addEventListener("pagehide", () => visit.set("token", ""), { once: true });
  location.reload();
}

export const signOutButton = () => visit.get("token") && button("Sign out", signOut, "", "quiet");
