// Step 1: files in, uploads listed, the survey out.

import { api, download, here, openId, refresh, watch } from "./api.js";
import { $, action, counted, linkButton, moment, row, say } from "./dom.js";
import { takePlans } from "./floors.js";
import { isPlanFile } from "./placing.js";

const card = $("#survey");

async function uploadSurveys(files) {
  const body = new FormData();
  for (const [name, value] of new FormData($("#survey form"))) {
    const parts = ["column", "ignore"].includes(name) ? value.split(";") : [value];
    for (const part of parts.filter((text) => text.trim())) body.append(name, part.trim());
  }
  for (const file of files) body.append("files", file);
  say($("#receipt"), `Reading ${counted(files.length, "file")}…`);
  const { uploads, notes } = await api("POST", here("/files"), body).finally(() => say($("#receipt")));
  const fresh = uploads.filter(({ duplicate }) => !duplicate);
  const scans = fresh.reduce((sum, upload) => sum + upload.scans, 0);
  const known = uploads.length - fresh.length;
  say($("#receipt"), scans && `Added ${counted(scans, "scan")}.`, known && `Already stored: ${counted(known, "file")}.`, ...notes);
  // Options are for these files alone: a floor left standing would mislabel the next.
  $("#survey form").reset();
  await refresh();
}

async function take(files) {
  const surveys = files.filter((file) => !isPlanFile(file));
  const startedOn = openId();
  $("#retry").hidden = true;
  try {
    if (surveys.length) await uploadSurveys(surveys);
  } catch (error) {
    $("#retry").hidden = false;
    $("#survey details").open ||= /--\w|say which|set units/.test(error.message);
    $("#retry").onclick = action(card, () => take(files));
    throw error;
  }
  if (surveys.length < files.length && openId() === startedOn) await takePlans(files.filter(isPlanFile));
}

$("#survey .drop input").onchange = action(card, async ({ target }) => {
  const files = [...target.files];
  target.value = "";
  await take(files);
});

document.ondragover = (event) => {
  if ($("#site").hidden || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  card.classList.add("dragging");
};
document.ondragleave = () => card.classList.remove("dragging");
document.ondrop = (event) => {
  card.classList.remove("dragging");
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  action(card, async () => {
    if ($("dialog[open]")) return;
    if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      throw new Error("Drop the files themselves, not their folder.");
    }
    await take([...files]);
  })(event);
};

$("#export").onclick = action(card, () => download(here("/survey.csv")));

function uploadRow({ id, name, scans, sender, created }) {
  const remove = action(card, async () => {
    if (!confirm(`Remove ${name}, with its ${counted(scans, "scan")}?`)) return;
    await api("DELETE", here(`/uploads/${id}`));
    say($("#receipt"));
    await refresh();
  });
  return row(name, `${counted(scans, "scan")} · ${sender} · ${moment(created)}`, linkButton("Remove", remove, true));
}

watch(
  ({ floors }) => floors.map(({ scans }) => scans),
  async ({ scans }) => {
    card.classList.toggle("done", scans > 0);
    $("#export").hidden = !scans;
    $("#retry").hidden = true;
    $("#survey .rows").replaceChildren(...(await api("GET", here("/uploads"))).map(uploadRow));
  },
);
