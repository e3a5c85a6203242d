// Works the tooltips, pickers, filters and copy buttons. Text enters the page only as text nodes.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

const tip = document.getElementById("tip");
document.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const isCutShort = target.matches?.(".left span, cite") && target.scrollWidth > target.clientWidth;
  const text = target.dataset?.tip ?? (isCutShort && `\t${target.textContent}`);
  tip.hidden = !text;
  if (!text) return;
  const cell = (textContent) => Object.assign(document.createElement("span"), { textContent });
  tip.replaceChildren(...text.split(/[\t\n]/).map(cell));
  const place = (at, size, room) => `${Math.max(4, at + 14 + size < room ? at + 14 : at - 14 - size)}px`;
  tip.style.left = tip.style.top = 0;
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = place(clientX, width, document.documentElement.clientWidth);
  tip.style.top = place(clientY, height, innerHeight);
});
document.addEventListener("scroll", () => (tip.hidden = true), true);

for (const picker of all("select")) {
  picker.onchange = () =>
    all(".figures", picker.closest(".group")).forEach((figures, i) => (figures.hidden = i !== picker.selectedIndex));
}
for (const filter of all("input[type=search]")) {
  filter.oninput = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of all(".rows > *", filter.closest("figure"))) {
      row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    }
  };
}
for (const button of all(".copy")) {
  button.onclick = () => {
    getSelection().selectAllChildren(button.nextElementSibling);
    navigator.clipboard?.writeText(button.nextElementSibling.textContent);
  };
}
