// Brings the page's parts to life.

function startThemeButton(button) {
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const nameTheOther = () => (button.textContent = isDark ? "Light" : "Dark");
  nameTheOther();
  button.addEventListener("click", () => {
    isDark = !isDark;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    nameTheOther();
  });
}

// The command is also selected, so that it can be copied by hand where the browser gives no clipboard.
async function copyCommand(button) {
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  button.textContent = await Promise.resolve()
    .then(() => navigator.clipboard.writeText(code.textContent))
    .then(() => "Copied", () => "Selected");
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function unfoldForPrint() {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  for (const plot of document.querySelectorAll(".plot")) plot.dispatchEvent(new Event("unfolded"));
  addEventListener("afterprint", () => folded.forEach(details => (details.open = false)), { once: true });
}

startThemeButton(document.getElementById("theme"));
for (const figure of document.querySelectorAll(".chart")) new ChartView(figure);
for (const table of document.querySelectorAll(".table[data-values]:not(#drives .table)")) new SortedTable(table);
for (const list of document.querySelectorAll("#drives")) new DriveListView(list);
addEventListener("beforeprint", unfoldForPrint);
addEventListener("click", event => {
  if (event.target.matches(".command button")) copyCommand(event.target);
});
