// Draws a screen: its image or, where the app forbids one, a sketch of its elements.

const ink = { paper: "#1b2225", line: "#4d5b60", fill: "#273135", text: "#eef3f2", faint: "#a4b2b3", on: "#63c7b0" };

export async function paint(view) {
  const canvas = document.createElement("canvas");
  const image = view.image && (await createImageBitmap(new Blob([Uint8Array.from(atob(view.image), (c) => c.charCodeAt(0))])));
  view.width ||= image?.width || 1080;
  view.height ||= image?.height || 2400;
  const scale = Math.min(1, 1600 / Math.max(view.width, view.height));
  [canvas.width, canvas.height] = image ? [image.width, image.height] : [view.width * scale, view.height * scale];
  const pen = canvas.getContext("2d");
  if (image) {
    pen.drawImage(image, 0, 0);
    image.close();
  } else {
    pen.scale(scale, scale);
    sketch(pen, view);
  }
  return canvas;
}

function sketch(pen, view) {
  const unit = Math.min(view.width, view.height) / 24;
  pen.fillStyle = ink.paper;
  pen.fillRect(0, 0, view.width, view.height);
  pen.textBaseline = "middle";
  pen.lineWidth = unit / 16;
  for (const element of view.elements.filter((e) => e.control)) outline(pen, element, unit);
  for (const element of view.elements) write(pen, element, unit);
}

const switches = (element) => ["switch", "checkbox", "radio"].includes(element.role);

function outline(pen, element, unit) {
  const [left, top, right, bottom] = element.bounds;
  const gap = unit / 8;
  pen.beginPath();
  pen.roundRect(left + gap, top + gap, right - left - 2 * gap, bottom - top - 2 * gap, unit / 2);
  pen.fillStyle = element.role === "field" ? ink.paper : ink.fill;
  pen.strokeStyle = element.focused ? ink.on : ink.line;
  pen.fill();
  pen.stroke();
  if (!switches(element)) return;
  pen.beginPath();
  pen.arc(right - 1.3 * unit, (top + bottom) / 2, unit / 2, 0, 2 * Math.PI);
  pen.fillStyle = element.checked ? ink.on : ink.line;
  pen.fill();
}

function write(pen, element, unit) {
  const [left, top, right, bottom] = element.bounds;
  const words = element.parts ?? [element.label];
  const room = Math.max(1, Math.floor((bottom - top) / unit));
  const lines = [...new Set([...words, element.value])].filter(Boolean);
  lines.push(lines.splice(room - 1).join(" · "));
  const shown = lines.filter(Boolean);
  const centred = element.role === "button" && shown.length === 1;
  const inset = element.control ? unit / 2 : 0;
  pen.textAlign = centred ? "center" : "left";
  shown.forEach((line, i) => {
    const width = Math.max(unit, right - left - 2 * inset - (switches(element) ? 2 * unit : 0));
    pen.font = `${i ? 400 : 500} ${unit * 0.9}px system-ui, sans-serif`;
    pen.fillStyle = i ? ink.faint : ink.text;
    const y = (top + bottom) / 2 + (i - (shown.length - 1) / 2) * unit * 1.15;
    pen.fillText(shorten(pen, line, width * 1.25), centred ? (left + right) / 2 : left + inset, y, width);
  });
}

function shorten(pen, text, width) {
  const needs = pen.measureText(text).width;
  return needs <= width ? text : text.slice(0, Math.floor((text.length * width) / needs)) + "…";
}

// place puts a node over a box of the screen, given as [left, top, right, bottom].
export function place(node, [left, top, right, bottom], view) {
  const percent = (part, whole) => (100 * part) / whole + "%";
  Object.assign(node.style, {
    left: percent(left, view.width),
    top: percent(top, view.height),
    width: percent(right - left, view.width),
    height: percent(bottom - top, view.height),
  });
  return node;
}
