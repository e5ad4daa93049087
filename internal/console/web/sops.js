import { api } from "./api.js";
import { attempt, button, count, dotted, empty, eraser, fill, form, h, problem, when } from "./dom.js";

const creating = "+"; // which no SOP can be named
const link = (name) => "#/sops/" + encodeURIComponent(name);

const template = `format: 1
name: add-contact
instruction: add {name} to my contacts
steps:
  - open Contacts
  - tap "Create contact"
  - type "{name}" into "Name"
  - tap "Save"
  - expect "{name}"
`;

export async function sopsPage(name) {
  if (!name) return listPage();
  const sheet = h(".sheet.wide");
  const open = async (note) => fill(sheet, sopPage(name === creating ? [] : await api("GET", "sops/" + encodeURIComponent(name)), open, note));
  return open();
}

function status(sop) {
  if (sop.status === "retired") return h("span.tag.bad", { title: "It kept failing, and is no longer matched" }, "Retired");
  if (sop.status === "guide") return h("span.tag", { title: sop.guide_only }, "Guide only");
  if (sop.status === "unverified") return h("span.tag", { title: "It is matched once it has worked" }, "Unverified");
  return h("span.tag.good", "Ready");
}

function record({ name, steps, origin, version, successes, failures }) {
  const runs = successes + failures;
  return dotted(name, count(steps.length, "step"), origin, "version " + version, runs ? `worked in ${successes} of ${count(runs, "run")}` : "not yet run");
}

const pattern = (text) => h("bdi", text.split(/((?<!\\)\{[\p{L}_][\p{L}\p{N}_]*\})/u).map((part, i) => (i % 2 ? h("var", part.slice(1, -1)) : part)));

async function listPage() {
  const all = await api("GET", "sops");
  const write = h("a.button", { href: link(creating) }, "Write an SOP");
  if (!all.length) {
    return empty("No SOPs yet", "An SOP repeats a known task with no model. A run that succeeds becomes one. You can also teach one on the Phone page, or write one.", write);
  }
  return h(".sheet", h("header.row", h("h1", "SOPs"), write),
    h("ul.list", all.map((stored) => h("li", h("a", { href: link(stored.name) },
      h("span.title", pattern(stored.instruction || stored.name)), status(stored), h("span.faint", record(stored)))))));
}

function sopPage(versions, reopen, note) {
  const [current] = versions;
  const { node, load, focus } = editor(current, reopen, note);
  if (note) setTimeout(focus);
  const erase = async () => (await api("DELETE", "sops/" + encodeURIComponent(current.name)), (location.hash = "#/sops"));
  return [
    h("header", h("a.up", { href: "#/sops" }, "SOPs"),
      h("h1", current ? pattern(current.instruction || current.name) : "A new SOP"),
      current && h("p.row", status(current), h("span.faint", record(current)))),
    h(".columns", node, current && h("aside",
      current.guide_only && h("p.warning", `It only guides the planner: ${current.guide_only}.`),
      runner(current),
      h("section", h("h2", "Steps"), h("ol.numbered", current.steps.map((step) =>
        h("li", pattern(step.do ?? step), step.optional && h("span.tag", "optional"), step.kinds?.map((kind) => h("span.tag.held", kind)))))),
      h("section", h("h2", "Versions"), h("ul.versions", versions.map((v) =>
        h("li", button(".plain", () => load(v.yaml), "Version " + v.version), h("span.faint", dotted(when(v.saved), v.note)))))),
      eraser("With all its versions?", erase))),
  ];
}

function runner({ name: sop, names }) {
  const inputs = names.map((name) => h("input", { name, required: true, autocomplete: "off", dir: "auto" }));
  const run = () => attempt(async () => {
    await api("POST", "run", { sop, values: Object.fromEntries(inputs.map((input, i) => [names[i], input.value])) });
    location.hash = "#/";
  });
  return form(".card", run, inputs.map((input, i) => h("label", names[i], input)), h("button.primary", "Run it"));
}

// editor keeps unsaved text, with the version that it began from, through a reload or a visit to another page.
function editor(current, reopen, note) {
  const [name, stored] = [current?.name ?? "", current?.yaml ?? template];
  const key = "draft/" + name;
  const { yaml, version } = JSON.parse(sessionStorage.getItem(key)) ?? { yaml: stored, version: current?.version };
  const text = h("textarea", { "aria-label": "The SOP's file", spellcheck: "false", autocapitalize: "off", wrap: "off" });
  const numbers = h("pre", { "aria-hidden": "true" });
  const message = h(".message", { role: "status" });
  const revert = button("", () => (sessionStorage.removeItem(key), attempt(() => reopen("Reverted."))), "Revert");

  const load = (value) => {
    const edited = value !== stored;
    if (text.value !== value) text.value = value;
    text.rows = value.split("\n").length + 1;
    fill(numbers, value.split("\n").map((_, i) => h("span", String(i + 1))));
    if (edited) sessionStorage.setItem(key, JSON.stringify({ yaml: value, version }));
    else sessionStorage.removeItem(key);
    fill(message, h("span.faint", edited ? "Not saved yet." : note));
    revert.hidden = !edited;
  };
  const point = (line) => {
    const lines = text.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, l) => sum + l.length + 1, 0);
    numbers.children[line - 1]?.classList.add("bad");
    text.focus();
    text.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  };
  const save = async () => {
    try {
      const saved = await api("POST", "sops", { yaml: text.value, name, version });
      sessionStorage.removeItem(key);
      if (saved.name === name) await reopen(`Saved as version ${saved.version}.`);
      else location.hash = link(saved.name);
    } catch (error) {
      const [prefix, line] = error.message.match(/^[^:\n]*\.yaml:(?:(\d+):)? */) ?? [""];
      fill(message, problem((line ? `Line ${line}: ` : "") + error.message.slice(prefix.length)));
      if (line) point(Number(line));
    }
  };
  text.oninput = () => load(text.value);
  text.onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  };
  load(yaml);
  const node = form(".editor", save, h(".source", numbers, text), h(".row", message, revert, h("button.primary", "Save")));
  return { node, load, focus: () => text.focus() };
}
