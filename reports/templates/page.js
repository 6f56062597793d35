"use strict";
const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
root.classList.add("js");

document.getElementById("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
});

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    const script = button.parentElement.querySelector("pre");
    try {
      await navigator.clipboard.writeText(script.textContent);
      button.textContent = "Copied";
    } catch {
      script.parentElement.open = true;
      getSelection().selectAllChildren(script);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy script"), 2000);
  });
}

// A box that scrolls sideways must be within reach of the keyboard.
const widths = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
  }
});
all(".scroll").forEach((box) => widths.observe(box));

const form = document.getElementById("filter");
const search = document.getElementById("search");
let checks;

function applyFilter() {
  checks ??= all(".checks > li").map((row) => {
    const context = [row.closest(".topic"), row.closest("details")].map((e) => e.dataset.words);
    return { row, text: [row.id, ...context, row.textContent].join(" ").toLowerCase() };
  });
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdicts = all(":checked", form).map((box) => box.value);
  const active = words.length + verdicts.length > 0;
  let shown = 0;
  for (const { row, text } of checks) {
    const wanted = !verdicts.length || verdicts.includes(row.className);
    row.hidden = !(wanted && words.every((word) => text.includes(word)));
    shown += !row.hidden;
  }
  for (const box of all(".group, .topic, .topic > details")) {
    box.hidden = !box.querySelector(".checks > li:not([hidden])");
    if (box.matches("details")) box.open = active && !box.hidden && shown <= 300;
  }
  const [some, total] = [shown, checks.length].map((n) => n.toLocaleString("en"));
  document.getElementById("found").textContent = active ? `${some} of ${total} checks` : "";
}

function setFilter(verdict) {
  search.value = "";
  for (const box of all("[type=checkbox]", form)) box.checked = box.value === verdict;
  applyFilter();
}

// A link's target may be filtered out or folded away.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) setFilter();
  for (let box = target; box; box = box.parentElement) {
    if (box.matches("details")) box.open = true;
  }
  return target;
}

if (form) {
  form.addEventListener("input", applyFilter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
}
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link?.dataset.show) setFilter(link.dataset.show);
  if (link) reveal(link.getAttribute("href"));
});
addEventListener("hashchange", () => reveal(location.hash)?.scrollIntoView());
reveal(location.hash)?.scrollIntoView();
