import { empty, fill, h, problem, sentence } from "./dom.js";
import { paint, place } from "./picture.js";

// Phone is the picture of a phone, with the next target marked on it.
export class Phone {
  view = null;
  #picture = h(".picture", { role: "img", "aria-label": "The phone's screen" });
  #marks = h(".marks");
  #cover = h(".cover");
  #caption = h("figcaption");
  glass = h(".glass", this.#picture, this.#marks, this.#cover);
  node = h("figure.phone", h(".slot", this.glass), this.#caption);

  async show(view, whyNoImage = "the phone gives no image of it") {
    fill(this.#picture, await paint(view));
    this.view = view;
    this.node.style.setProperty("--shape", view.width / view.height);
    const blank = !view.image && !view.elements.length;
    const why = (view.notes ?? []).map(sentence).join(". ");
    this.cover(blank && empty("Nothing to show", why));
    fill(this.#caption, !view.image && !blank && `Sketched from its text: ${whyNoImage}.`);
  }

  cover(content) {
    fill(this.#cover, content).hidden = !content;
  }

  trouble(text) {
    this.cover(empty("Can't see the phone", problem(sentence(text)), h("p.faint", "Tapir keeps looking.")));
  }

  mark({ at, to, bounds } = {}, tone = "") {
    const spot = (kind, point) => place(h(kind), [...point, ...point], this.view);
    this.#marks.className = "marks " + tone;
    fill(this.#marks, this.view && [bounds && place(h(".box"), bounds, this.view), at && spot(".spot", at), to && spot(".spot.end", to)]);
  }
}
