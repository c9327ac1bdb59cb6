// The page often travels without its folder, so its files are saved from the page itself.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  const drawing = link.closest("figure")?.querySelector("svg");
  const content = drawing
    ? new XMLSerializer().serializeToString(drawing)
    : embeddedBytes("workbook-data");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
});

for (const button of document.querySelectorAll(".copy")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const section = button.closest("section");
    const parts = [...section.querySelectorAll(":scope > p, .references li")];
    try {
      await navigator.clipboard.writeText(parts.map((part) => part.textContent).join("\n\n"));
      button.textContent = "Copied";
    } catch {
      // Browsers withhold the clipboard from pages served without HTTPS.
      section.querySelector("details").open = true;
      getSelection().setBaseAndExtent(parts[0], 0, parts.at(-1), 1);
      button.textContent = "Selected: press Ctrl+C";
    }
  });
}

// The tables listen first, so this also opens the cells that they draw for printing.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => closed.forEach((part) => (part.open = false)), {
    once: true,
  });
});
