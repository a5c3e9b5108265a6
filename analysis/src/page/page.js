document.getElementById("metric")?.addEventListener("change", ({ target }) => {
  for (const part of document.querySelectorAll("[data-metric]")) {
    part.hidden = part.dataset.metric !== target.value;
  }
});

document.addEventListener("click", ({ target }) => {
  const chart = target.closest("figure button")?.closest("figure").querySelector("svg");
  if (!chart) return;
  const link = document.createElement("a");
  const source = new XMLSerializer().serializeToString(chart);
  link.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(source)}`;
  link.download = `${chart.getAttribute("aria-label").toLowerCase().replace(/\W+/g, "-")}.svg`;
  link.click();
});

// Not every browser opens the folded part that a link leads to.
for (const link of document.querySelectorAll("svg a")) {
  const details = document.getElementById(link.getAttribute("href").slice(1)).closest("details");
  link.addEventListener("click", () => (details.open = true));
}

const NEXT_ORDER = { none: ["ascending", 1], ascending: ["descending", -1], descending: ["none", 0] };
const SECONDS = { "µs": 1e-6, ms: 1e-3, s: 1 };

// The first number of a cell, such as "1,200", "2.5 ms", "< 0.001" or "*3/0/1". Not finite if it has none.
function amount(text) {
  const [, digits, unit] = text.replaceAll(",", "").match(/(-?[\d.]+(?:e-?\d+)?)(?: ([µm]?s)\b)?/) ?? [];
  return Number(digits) * (SECONDS[unit] ?? 1) * (text.startsWith("<") ? 0.5 : 1);
}

// Rising, then falling, then as it was. Cells without a number stay last.
function sortBy(heading, rows) {
  const [order, sign] = NEXT_ORDER[heading.getAttribute("aria-sort") ?? "none"];
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const compare = (...both) => {
    const [a, b] = both.map((row) => row.cells[heading.cellIndex].textContent);
    if (heading.matches(".text")) return sign * a.localeCompare(b, "en", { numeric: true });
    const [x, y] = [a, b].map(amount);
    return isFinite(y) - isFinite(x) || sign * (x - y) || 0;
  };
  heading.closest("table").tBodies[0].append(...(sign ? [...rows].sort(compare) : rows));
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows];
  for (const heading of rows.length > 1 ? table.tHead.rows[0].cells : []) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading, rows));
  }
}
