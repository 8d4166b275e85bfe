// Runs in the graph's panel, and shows each drawing that the extension sends.

const graph = document.getElementById("graph");
const caveats = document.getElementById("caveats");

window.addEventListener("message", ({ data: drawing }) => {
  caveats.replaceChildren();
  for (const caveat of drawing.caveats) {
    caveats.appendChild(document.createElement("li")).textContent = caveat;
  }

  graph.hidden = drawing.svg === "";
  graph.src = `data:image/svg+xml,${encodeURIComponent(drawing.svg)}`;
});

graph.addEventListener("click", () => graph.classList.toggle("enlarged"));
acquireVsCodeApi().postMessage("ready");
