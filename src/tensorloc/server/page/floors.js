// The floors' tabs, and the chosen floor's coverage on its plan.

import { api, here, refresh, request, site, watch } from "./api.js";
import { $, action, counted, element, floorName } from "./dom.js";
import { DENSITIES, FloorMap, toPixels } from "./map.js";
import { addPlans, placePlan } from "./placing.js";

const card = $("#floors");
const map = new FloorMap($("#floors .map"));
let chosen = null;
let image = null;
let fix = null;
let latest = 0;

export const chosenFloor = () => site.floors.find(({ id }) => id === chosen) ?? site.floors[0];

export async function choose(floor, located = null) {
  [chosen, fix] = [floor?.id, located];
  await show();
}

async function imageOf({ id, plan }) {
  if (image?.etag !== plan.etag) {
    const blob = await (await request("GET", here(`/floors/${id}/plan`))).blob();
    if (image) URL.revokeObjectURL(image.url);
    image = { blob, url: URL.createObjectURL(blob), etag: plan.etag, width: plan.width, height: plan.height };
  }
  return image;
}

let shown = null;

async function show() {
  const turn = ++latest;
  const floor = chosenFloor();
  const tab = (each) => {
    const state = { role: "tab", ariaSelected: String(each === floor), onclick: action(card, () => choose(each)) };
    return element("button", state, floorName(each) || "The floor");
  };
  $("#floors .tabs").replaceChildren(...site.floors.map(tab));
  const { offsetLeft = 0 } = $("#floors [aria-selected=true]") ?? {};
  $("#floors .tabs").scrollLeft = offsetLeft - $("#floors .tabs").clientWidth / 2;
  $("#add-plan").hidden = Boolean(floor?.plan);
  $("#move-plan").hidden = $("#remove-plan").hidden = !floor?.plan;
  $("#remove-floor").hidden = !floor || floor.scans > 0 || Boolean(floor.plan);

  const { points } = floor ? await api("GET", here(`/floors/${floor.id}/coverage`)) : { points: [] };
  const plan = floor?.plan && (await imageOf(floor));
  if (turn !== latest) return;
  const blank = plan || points.length ? "" : "Surveyed points will show here, on the floor plan if you add one.";
  const scene = { image: plan, matrix: floor?.plan?.to_pixels, points, blank, fix: floor?.id === chosen ? fix : null };
  map.show(scene, shown === floor?.id && !scene.fix);
  shown = floor?.id;
  $("#legend").replaceChildren(...legend(points, floor?.plan));
}

function legend(points, plan) {
  if (!points.length) return [];
  const isOff = ([x, y]) => {
    const [column, row] = toPixels(plan.to_pixels, x, y);
    return column < 0 || row < 0 || column > plan.width || row > plan.height;
  };
  const off = plan ? points.filter(isOff).length : 0;
  return [
    element("span", {}, `${counted(points.length, "point")}, by scans:`),
    ...DENSITIES.map(({ name, label }) => element("span", { className: name }, label)),
    ...(off ? [element("span", { className: "off" }, `${counted(off, "point")} off the plan`)] : []),
  ];
}

/** Store plans from images and their JSON files, and show the last. */
export async function takePlans(files) {
  const floor = await addPlans(files, chosenFloor());
  if (floor) await choose(floor);
}

$("#add-plan").onclick = () => $("#plan-file").click();

$("#plan-file").onchange = action(card, async ({ target }) => {
  const files = [...target.files];
  target.value = "";
  await takePlans(files);
});

$("#move-plan").onclick = action(card, async () => {
  const floor = chosenFloor();
  await placePlan((await imageOf(floor)).blob, floor, null, floor.plan);
  await refresh();
});

const removing = (path, question) =>
  action(card, async () => {
    if (confirm(question)) await api("DELETE", here(`/floors/${chosenFloor().id}${path}`)).then(refresh);
  });
$("#remove-plan").onclick = removing("/plan", "Remove this floor's plan?");
$("#remove-floor").onclick = removing("", "Remove this floor?");

watch(({ floors }) => floors, show);
