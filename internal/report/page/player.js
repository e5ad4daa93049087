for (const player of document.querySelectorAll(".player")) {
  const rows = [...player.querySelectorAll(".frames > li")];
  const phones = player.querySelectorAll(".phone");
  let current = 0;
  const show = (n, reveal) => {
    current = Math.max(0, Math.min(rows.length - 1, n));
    rows.forEach((row, i) => {
      row.ariaCurrent = i === current ? "step" : null;
      phones[i].classList.toggle("shown", i === current);
    });
    player.querySelector("output").textContent = `${current + 1} of ${rows.length}`;
    if (reveal) rows[current].scrollIntoView({ block: "nearest" });
  };
  rows.forEach((row, i) => {
    row.onfocus = row.onclick = () => show(i);
  });
  for (const button of player.querySelectorAll("button")) {
    button.onclick = () => show(current + Number(button.dataset.by), true);
  }
  const failure = player.closest("details");
  (failure ?? document).addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.metaKey) show(current + by, true);
  });
  player.classList.add("live");
  show(rows.findIndex((row) => row.dataset.step === failure?.dataset.step));
}

const openLinked = () => document.querySelector("details:target")?.setAttribute("open", "");
addEventListener("hashchange", openLinked);
openLinked();
