// Putting a floor plan under the survey: by the JSON that came with it, or in a dialog.

import { api, here, refresh, site } from "./api.js";
import { $, action } from "./dom.js";
import { FloorMap } from "./map.js";

const dialog = $("#placing");
const form = $("#placing form");
const fields = form.elements;
const HINTS = {
  scale: "Click where x and y are 0, and give the scale. Surveyed points follow as you type.",
  points: "Click two places far apart, A and then B, and give their coordinates.",
  file: "The JSON file places this plan. Say which floor it shows.",
};

const isJson = (file) => /\.json$/i.test(file.name);
const stem = (file) => file.name.replace(/\.[^.]*$/, "");
export const isPlanFile = (file) => isJson(file) || /\.(png|jpe?g|webp)$/i.test(file.name);

function upload(image, placement) {
  const body = new FormData();
  body.append("image", image);
  body.append("placement", JSON.stringify(placement));
  return api("POST", here("/plans"), body);
}

async function parsed(file) {
  try {
    return { file, placement: { ...JSON.parse(await file.text()) } };
  } catch {
    throw new Error(`${file.name} is not a floor plan's JSON.`);
  }
}

/** The floor of the last plan that was stored. */
export async function addPlans(files, likelyFloor) {
  const images = files.filter((file) => !isJson(file));
  const sidecars = await Promise.all(files.filter(isJson).map(parsed));
  if (!images.length) throw new Error(`${files[0].name}: a plan's JSON needs its image; choose both together.`);
  let floor = null;
  for (const image of images) {
    const own = sidecars.find(({ file, placement }) => placement.image === image.name || stem(file) === stem(image));
    const placement = (own ?? (files.length === 2 && sidecars[0]))?.placement;
    try {
      floor = placement?.floor != null ? await upload(image, placement) : await placePlan(image, likelyFloor, placement);
      await refresh();
    } catch (error) {
      throw new Error(`${image.name}: ${error.message}`);
    }
  }
  return floor;
}

let image = null;
let points = [];
let nextPoint = 0;

const map = new FloorMap($("#placing .map"), (pixel) => {
  if (fields.method.value === "file") return;
  const suffix = fields.method.value === "scale" ? "" : nextPoint++ % 2;
  [fields[`column${suffix}`].value, fields[`row${suffix}`].value] = pixel.map(Math.round);
  preview();
});

const numbers = (...names) => names.map((name) => fields[name].valueAsNumber);
const axes = () => (fields.degrees.checked ? ["latitude", "longitude"] : ["x", "y"]);

function typedPlacement() {
  if (fields.method.value === "scale") {
    const [step, ...origin] = numbers("step", "column", "row");
    return { metres_per_pixel: step, origin, y_axis: fields.y_axis.value };
  }
  const [first, second] = axes();
  const point = (index) => {
    const [column, row, a, b] = numbers(...["column", "row", "first", "second"].map((name) => name + index));
    return { pixel: [column, row], [first]: a, [second]: b };
  };
  return { points: [point(0), point(1)] };
}

function preview(keepView = true) {
  const method = fields.method.value;
  for (const name of ["scale", "points"]) fields[name].hidden = fields[name].disabled = name !== method;
  for (const label of form.querySelectorAll("[data-axis]")) {
    label.textContent = label.textContent.slice(0, 3) + axes()[label.dataset.axis];
  }
  $("#placing-hint").textContent = HINTS[method];
  const { metres_per_pixel: step, origin, y_axis, points: known } = typedPlacement();
  const marks = origin ? [{ pixel: origin, label: "0, 0" }] : known.map(({ pixel }, at) => ({ pixel, label: "AB"[at] }));
  const placed = marks.filter(({ pixel }) => method !== "file" && pixel.every(Number.isFinite));
  const down = y_axis === "down" ? 1 : -1;
  const matrix = step > 0 && placed.length ? [[1 / step, 0, origin[0]], [0, down / step, origin[1]]] : null;
  map.show({ image, matrix, points, marks: placed, onlyImage: true }, keepView);
}

const namedFloor = () =>
  site.floors.find(({ building, floor }) => building === fields.building.value && floor === fields.floor.value);

async function loadPoints() {
  const floor = namedFloor();
  points = floor ? (await api("GET", here(`/floors/${floor.id}/coverage`))).points : [];
}

/** Start from where the plan lies now. */
function fillFrom({ to_pixels: [[a, b, c], [d, e, f]], width, height }) {
  const set = (values) => Object.entries(values).forEach(([name, value]) => (fields[name].value = value));
  if (!b && !d && a > 0 && a === Math.abs(e)) {
    return set({ method: "scale", step: +(1 / a).toPrecision(9), y_axis: e > 0 ? "down" : "up", column: c, row: f });
  }
  set({ method: "points" });
  fields.degrees.checked = false;
  [[0, height], [width, 0]].forEach(([column, row], at) => {
    const [x, y] = [e * (column - c) - b * (row - f), a * (row - f) - d * (column - c)].map((n) => n / (a * e - b * d));
    set({ [`column${at}`]: column, [`row${at}`]: row, [`first${at}`]: x.toFixed(2), [`second${at}`]: y.toFixed(2) });
  });
}

/** The floor once the plan is stored, or null if the user gives up. */
export async function placePlan(blob, floor, given, current) {
  const url = URL.createObjectURL(blob);
  try {
    const picture = Object.assign(new Image(), { src: url });
    await picture.decode().catch(() => {
      throw new Error("this is not a PNG, JPEG or WebP image.");
    });
    image = { url, width: picture.naturalWidth, height: picture.naturalHeight };
    form.reset();
    nextPoint = 0;
    $("#placing h2").textContent = `Place ${blob.name ?? "the plan"}`;
    $("#placing [role=alert]").textContent = "";
    $("#placing [value=file]").hidden = !given;
    [fields.floor.value, fields.building.value] = [floor?.floor ?? "", floor?.building ?? ""];
    fields.row.value = image.height;
    fields.column.value = 0;
    fields.degrees.checked = Boolean(site.frame);
    fields.method.value = given ? "file" : site.frame ? "points" : "scale";
    if (current) fillFrom(current);
    await loadPoints();
    dialog.showModal();
    preview(false);

    let stored = null;
    form.onsubmit = action(form, async () => {
      if (!current && namedFloor()?.plan && !confirm("This floor has a plan already. Replace it?")) return;
      const placement = fields.method.value === "file" ? given : typedPlacement();
      stored = await upload(blob, { ...placement, floor: fields.floor.value, building: fields.building.value });
      dialog.close();
    });
    await new Promise((resolve) => (dialog.onclose = resolve));
    return stored;
  } finally {
    URL.revokeObjectURL(url);
  }
}

form.oninput = () => preview();
fields.floor.onchange = fields.building.onchange = action(form, () => loadPoints().then(() => preview()));
fields.dismiss.onclick = () => dialog.close();
