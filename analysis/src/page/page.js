document.getElementById("metric")?.addEventListener("change", ({ target }) => {
  for (const part of document.querySelectorAll("[data-metric]")) {
    part.hidden = part.dataset.metric !== target.value;
  }
});

document.addEventListener("click", ({ target }) => {
  const chart = target.closest("button")?.closest("figure").querySelector("svg");
  if (!chart) return;
  const link = document.createElement("a");
  const source = new XMLSerializer().serializeToString(chart);
  link.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(source)}`;
  link.download = `${chart.getAttribute("aria-label").toLowerCase().replace(/\W+/g, "-")}.svg`;
  link.click();
});
