// Step 3: locating a scan that is typed, pasted or drawn from the survey.

import { api, here, site, watch } from "./api.js";
import { $, action, element, floorName, linkButton, metres, say } from "./dom.js";
import { choose, chosenFloor } from "./floors.js";

const card = $("#trial");
const form = $("#trial form");

function readingsIn(text) {
  if (text.startsWith("{")) {
    const scan = JSON.parse(text);
    return scan.readings ?? scan;
  }
  const reading = (line) => {
    const parts = line.replace("−", "-").match(/^(.*?[^\s,;:=])[\s,;:=]+(-?\d+(?:[.,]\d+)?)(?:\s*dBm)?,?$/i);
    if (!parts) throw new Error(`“${line}” is not an AP followed by its dBm.`);
    return [parts[1], Number(parts[2].replace(",", "."))];
  };
  return Object.fromEntries(text.split("\n").map((line) => line.trim()).filter(Boolean).map(reading));
}

const isOn = (floor, fix) => floor.floor === (fix.floor ?? "") && floor.building === (fix.building ?? "");

async function locate(truth) {
  say($("#fix"));
  const fix = await api("POST", here("/locate"), { readings: readingsIn(form.readings.value.trim()) });
  if (fix.status !== "ok") {
    say($("#fix"), `No position: ${fix.status.replace("unknown: ", "")}.`);
    return choose(chosenFloor());
  }
  const place = fix.latitude === null ? `x ${metres(fix.x)}, y ${metres(fix.y)}` : `${fix.latitude}, ${fix.longitude}`;
  const miss = truth && metres(Math.hypot(fix.x - truth.x, fix.y - truth.y));
  say(
    $("#fix"),
    element("strong", {}, [floorName(fix), place].filter(Boolean).join(" · ")),
    `Within ${metres(fix.radius)}, nine times in ten.`,
    truth && `It was taken ${miss} away${isOn(truth, fix) ? "" : ", on another floor"}. A surveyed scan is an easy case.`,
    linkButton("Show on the map", () => $("#floors").scrollIntoView({ behavior: "smooth" })),
  );
  const floor = site.floors.find((each) => isOn(each, fix));
  await choose(floor ?? chosenFloor(), floor && fix);
}

form.onsubmit = action(card, () => locate());

$("#example").onclick = action(card, async () => {
  const scan = await api("GET", here("/example"));
  const loudestFirst = Object.entries(scan.readings).sort(([, a], [, b]) => b - a);
  form.readings.value = loudestFirst.map(([ap, dbm]) => `${ap} ${+dbm.toFixed(1)}`).join("\n");
  await locate(scan);
});

watch(
  ({ model, scans }) => [Boolean(model), scans > 0],
  ({ model, scans }) => {
    form.hidden = !model;
    $("#no-trial").hidden = Boolean(model);
    $("#example").hidden = !scans;
  },
);
