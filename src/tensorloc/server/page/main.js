// Signing in, the list of sites, and keeping the open site up to date.

import { api, here, openId, refresh, site, token, watch } from "./api.js";
import { $, action, counted, element } from "./dom.js";
import "./survey.js";
import "./training.js";
import "./trial.js";
import "./phones.js";

const guarded = (work) => action($("main"), work);

function showOnly(view) {
  for (const id of ["sign-in", "sites", "site"]) $(`#${id}`).hidden = id !== view;
  $("#sign-out").hidden = view === "sign-in";
}

const route = guarded(async () => {
  document.title = "tensorloc";
  if (!token.get()) return showOnly("sign-in");
  if (openId()) {
    showOnly(null);
    for (const message of document.querySelectorAll("#site :is([role=alert], .notice)")) message.textContent = "";
    await refresh();
    document.title = `${site.name} · tensorloc`;
    return showOnly("site");
  }
  const sites = await api("GET", "sites");
  const link = ({ id, name }) => element("li", {}, element("a", { href: `#${id}` }, name));
  $("#sites .rows").replaceChildren(...sites.map(link));
  showOnly("sites");
});

$("#sign-in").onsubmit = action($("#sign-in"), async ({ target: form }) => {
  const secret = form.token.value.trim();
  const { role } = await api("GET", "me", null, secret);
  if (role !== "admin") throw new Error("This is a phone's token. The page needs the admin's.");
  token.keep(secret, form.stay.checked);
  form.reset();
  await route();
});

$("#sign-out").onclick = () => {
  token.forget();
  location.reload();
};

$("#sites form").onsubmit = action($("#sites"), async ({ target: form }) => {
  location.hash = (await api("POST", "sites", Object.fromEntries(new FormData(form)))).id;
  form.reset();
});

$("#rename").onclick = guarded(async () => {
  const name = prompt("The site's new name", site.name);
  if (name) await api("PATCH", here(), { name }).then(refresh);
});

$("#delete-site").onclick = guarded(async () => {
  if (!confirm(`Delete ${site.name} for good, with its ${counted(site.scans, "scan")}, plans and models?`)) return;
  await api("DELETE", here());
  location.hash = "";
});

watch(
  ({ name, scans, floors, frame }) => [name, scans, floors.length, frame],
  ({ name, scans, floors, frame }) => {
    $("#site h1").textContent = name;
    const facts = `${counted(scans, "scan")} on ${counted(floors.length, "floor")}`;
    $("#site-facts").textContent = scans ? `${facts}${frame ? ", in latitude and longitude" : ""}` : "No scans yet";
  },
);

// Phones upload and jobs advance by themselves.
let ticks = 0;
let unreachable = false;

async function poll() {
  const training = ["queued", "running"].includes(site?.job?.state);
  if (!$("#site").hidden && !document.hidden && (training || ++ticks % 10 === 0)) {
    const trouble = await refresh().catch((error) => error.message);
    if (trouble || unreachable) $("#trouble").textContent = trouble ?? "";
    unreachable = Boolean(trouble);
  }
  setTimeout(poll, 500);
}

addEventListener("hashchange", route);
route();
poll();
