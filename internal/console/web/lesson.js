import { api } from "./api.js";
import { button, fill, form, h, icon, problem, sentence } from "./dom.js";

// Lesson is the card that teaches an SOP: first its wording, then the steps as they are made.
export class Lesson {
  #steps = h("ol.numbered");
  #notes = h("div");
  #error = h("div", { role: "alert" });
  #recording = false;
  #onBegin;
  node = h("section.card.lesson", { hidden: true });

  constructor(onBegin) {
    this.#onBegin = onBegin;
  }

  open() {
    const input = h("input", { required: true, "aria-label": "The instruction to teach", placeholder: "add Ada to my contacts", autocomplete: "off", dir: "auto" });
    const begin = () => this.#try(async () => (await api("POST", "lesson", { instruction: input.value }), this.#onBegin()));
    this.#show(h("h2", "What are you going to show?"),
      h("p.faint", "Word it as you would ask for it. Names and numbers that you go on to type or tap become parameters."),
      form(".row", begin, input, h("button.primary", "Start"), button("", () => (this.node.hidden = true), "Cancel")));
    input.focus();
  }

  setState({ lesson, running }) {
    if (lesson && !this.#recording) {
      this.#show(h("h2", { dir: "auto" }, lesson.instruction), this.#steps, this.#notes,
        h(".row.end", button("", () => this.#try(() => api("DELETE", "hand")), "Discard"), button(".primary", () => this.#save(), "Save the SOP")));
    }
    if (!lesson && (this.#recording || running)) this.node.hidden = true;
    this.#recording = Boolean(lesson);
    if (!lesson) return;
    fill(this.#steps, lesson.steps.map((step) => h("li", step)));
    fill(this.#notes, !lesson.steps.length && h("p.faint", "Do it on the picture of the phone. The steps appear here."),
      lesson.warnings.map((warning) => h("p.warning", warning)));
  }

  #show(...content) {
    fill(this.node, h("p.eyebrow", icon("teach"), "Teach an SOP"), content, fill(this.#error)).hidden = false;
  }

  #save() {
    this.#try(async () => (location.hash = "#/sops/" + encodeURIComponent((await api("POST", "lesson/save")).name)));
  }

  async #try(work) {
    fill(this.#error);
    await work().catch((error) => fill(this.#error, problem(sentence(error.message))));
  }
}
