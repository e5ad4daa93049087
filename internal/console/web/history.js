import { api, download } from "./api.js";
import { attempt, button, dotted, empty, eraser, h, when } from "./dom.js";
import { Phone } from "./phone.js";
import { figures, Timeline, verdict } from "./timeline.js";

export const historyPage = (id) => (id ? runPage(id) : listPage());

async function listPage() {
  const most = 500;
  const runs = await api("GET", "runs?limit=" + most);
  if (!runs.length) return empty("No runs yet", "Every run is kept here, whether it began in the console or in a terminal.", h("a", { href: "#/" }, "Start one"));
  const rows = runs.map((run) => h("li", h("a", { href: "#/history/" + encodeURIComponent(run.run) },
    h("span.title", h("bdi", run.instruction)), verdict(run.outcome), h("span.faint", dotted(when(run.started), run.device, figures(run))))));
  const none = h("p.faint", { hidden: true }, "No run has those words.");
  const filter = ({ target }) => {
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(target.value.toLowerCase());
    none.hidden = rows.some((row) => !row.hidden);
  };
  return h(".sheet",
    h("header.row", h("h1", "History"), h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the runs", oninput: filter })),
    h("ul.list", rows), none,
    runs.length === most && h("p.faint", `These are the newest ${most}. For the rest: `, h("code", "tapir runs list")));
}

async function runPage(id) {
  const run = await api("GET", "runs/" + encodeURIComponent(id));
  const path = "runs/" + encodeURIComponent(run.run);
  const phone = new Phone();
  let wanted;

  // A step is shown on the screen that its last action was aimed at.
  const pick = (step) => attempt(async () => {
    const own = run.entries.filter((e) => e.data.step === step);
    const entry = own.findLast((e) => e.event === "action") ?? own.at(-1) ?? run.entries.at(-1);
    if (entry === wanted) return;
    wanted = entry;
    for (const item of timeline.node.querySelectorAll(".step")) item.ariaCurrent = item.dataset.step === String(step) ? "step" : null;
    const shown = run.entries.findLast((e) => e.screen && e.seq <= entry.seq);
    if (!shown) return phone.cover(h("p.faint", "No screen was kept."));
    const view = await api("GET", `${path}/screens/${shown.seq}`);
    if (entry !== wanted) return;
    await phone.show(view, "images are kept only with --screenshots");
    phone.mark(entry.data);
  });

  const timeline = new Timeline("", pick);
  for (const entry of run.entries) timeline.add(entry.data);
  if (!run.entries.some((e) => e.event === "result")) timeline.add({ ...run, event: "result" });
  phone.cover(h("p.faint", "No screen was kept."));
  pick(-1);
  return h(".split",
    h("section.stage", phone.node),
    h("section.talk", h(".thread",
      h("header", h("a.up", { href: "#/history" }, "History"), h("h1", { dir: "auto" }, run.instruction),
        h("p.faint", dotted(when(run.started), run.device, "planner " + run.planner, "actor " + run.actor))),
      timeline.node,
      h(".row.apart",
        button("", () => attempt(() => download(path + "/report", `tapir-${run.run}.html`)), "Save a redacted report"),
        eraser("With its screens and audit?", async () => (await api("DELETE", path), (location.hash = "#/history")))))));
}
