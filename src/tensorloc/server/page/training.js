// Step 2: training, the served model, its report, and earlier models.

import { api, download, here, refresh, request, site, watch } from "./api.js";
import { $, action, element, kilobytes, linkButton, metres, moment, row } from "./dom.js";

const card = $("#training");
const post = (path) => api("POST", here(path)).then(refresh);

$("#train").onclick = action(card, () => post("/jobs"));
$("#cancel").onclick = action(card, () => post(`/jobs/${site.job.id}/cancel`));
$("#download").onclick = action(card, () => download(here("/model")));
$("#read-report").onclick = action(card, () => readReport(site.model));
$("#close-report").onclick = () => $("#report").close();
$("#report").onclose = () => $("#report iframe").remove();

async function readReport(model) {
  const path = here(`/models/${model.id}/report`);
  const html = await (await request("GET", path)).text();
  const frame = element("iframe", { title: "Report", src: "page/frame.html" });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(html, "*"), { once: true });
  $("#save-report").onclick = action(card, () => download(path));
  $("#report").append(frame);
  $("#report").showModal();
}

function figures({ summary, size }, floors) {
  const figure = (value, name) => element("div", {}, element("strong", {}, value), element("small", {}, name));
  return [
    summary.mean_error >= 0 && figure(metres(summary.mean_error), "mean error"),
    floors > 1 && summary.right_floor >= 0 && figure(`${(100 * summary.right_floor).toFixed(1)}%`, "right floor"),
    figure(kilobytes(size), "model size"),
  ].filter(Boolean);
}

function facts({ model, scans, survey_changed }) {
  if (!model) return scans ? "Make the fine radio map, and a model small enough for a phone." : "Add a survey first.";
  const measured = `From ${moment(model.created)}. Errors are on survey points that training held out.`;
  return survey_changed ? `${measured} The survey has changed since.` : measured;
}

function modelRow(model) {
  const { id, summary, size, created, served, has_report } = model;
  return row(
    `${summary.mean_error >= 0 ? `${summary.mean_error.toFixed(2)} m` : "No"} held-out error`,
    `${kilobytes(size)} · ${moment(created)}`,
    has_report && linkButton("Report", action(card, () => readReport(model))),
    served
      ? element("span", { className: "badge" }, "in use")
      : linkButton("Restore", action(card, () => post(`/models/${id}/restore`))),
  );
}

watch(
  (site) => site,
  (site) => {
    const { job, model, scans } = site;
    const active = ["queued", "running"].includes(job?.state);
    card.classList.toggle("done", Boolean(model));
    $("#figures").replaceChildren(...(model ? figures(model, site.floors.length) : []));
    $("#model-facts").textContent = facts(site);
    $("#job").hidden = $("#cancel").hidden = !active;
    $("#train").hidden = active || !scans;
    $("#train").textContent = model ? "Retrain" : "Train";
    $("#train").classList.toggle("primary", !model || site.survey_changed);
    $("#download").classList.toggle("primary", !site.survey_changed);
    $("#download").hidden = !model;
    $("#read-report").hidden = !model?.has_report;
    $("#job-error").textContent = job?.state === "failed" ? `The last training failed: ${job.error}.` : "";
    if (!active) return;
    $("#job p").textContent = `${job.stage}…`;
    if (job.total > 1) $("#job progress").value = job.done / job.total;
    else $("#job progress").removeAttribute("value");
  },
);

watch(
  ({ model }) => model?.id,
  async () => {
    const models = await api("GET", here("/models"));
    $("#history").hidden = models.every(({ served }) => served);
    $("#history summary").textContent = `All models (${models.length})`;
    $("#history .rows").replaceChildren(...models.map(modelRow));
  },
);
