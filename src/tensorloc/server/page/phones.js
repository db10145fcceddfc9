// Step 4: phones' tokens.

import { api, here, watch } from "./api.js";
import { $, action, element, linkButton, moment, row, say } from "./dom.js";

const card = $("#phones");
const MAY = { read: "may locate", survey: "may locate and survey" };

function tokenRow({ id, name, role, created }) {
  const revoke = action(card, async () => {
    if (!confirm(`Revoke the token of ${name}?`)) return;
    await api("DELETE", here(`/tokens/${id}`));
    say($("#new-token"));
    await list();
  });
  return row(name, `${MAY[role]} · ${moment(created)}`, linkButton("Revoke", revoke, true));
}

async function list() {
  const tokens = await api("GET", here("/tokens"));
  card.classList.toggle("done", tokens.length > 0);
  $("#phones .rows").replaceChildren(...tokens.map(tokenRow));
}

$("#phones form").onsubmit = action(card, async ({ target: form }) => {
  const { name, token } = await api("POST", here("/tokens"), Object.fromEntries(new FormData(form)));
  form.reset();
  say($("#new-token"), `The token of ${name}, shown only this once:`, element("code", {}, token));
  await list();
});

watch(() => null, list);
