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
    runs.length === most && h("p.faint", `These are the newest ${most}. For the rest: `, h("code", "tapir runs list --limit 0")));
}

async function runPage(id) {
  const run = await api("GET", "runs/" + encodeURIComponent(id));
  const path = "runs/" + encodeURIComponent(run.run);
  const phone = new Phone();
  let wanted;

  // A step is shown on the screen that its last action was aimed at. With no step, the last screen is.
  const pick = (step) => attempt(async () => {
    const action = run.events.findLastIndex((e) => e.step === step && e.event === "action");
    const index = step ? (action < 0 ? run.events.findLastIndex((e) => e.step === step) : action) : run.events.length - 1;
    if (index === wanted) return;
    wanted = index;
    for (const item of timeline.node.querySelectorAll(".step")) item.ariaCurrent = item.dataset.step === String(step) ? "step" : null;
    const shown = run.screens.findLast((at) => at <= index);
    if (shown === undefined) return phone.cover(h("p.faint", "No screen was kept."));
    const view = await api("GET", `${path}/screens/${shown}`);
    if (index !== wanted) return;
    await phone.show(view, "images are kept only with --screenshots");
    phone.mark(run.events[index]);
  });

  const timeline = new Timeline("", pick);
  for (const event of run.events) timeline.add(event);
  if (!run.events.some((e) => e.event === "result")) timeline.add({ ...run, event: "result" });
  phone.cover(h("p.faint", "No screen was kept."));
  pick();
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
