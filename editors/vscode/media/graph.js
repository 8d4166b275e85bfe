// Runs in the graph's panel, and shows each drawing that the extension sends.

const STEP = 1.25;
const [LEAST_ZOOM, MOST_ZOOM] = [0.1, 4];
/** Below this the text cannot be read, so a wide graph scrolls until the user asks for less. */
const LEAST_FIRST_ZOOM = 0.6;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const vscode = acquireVsCodeApi();
const element = (id) => document.getElementById(id);
const graph = element("graph");
// The picture's style sheet must not reach the page.
const shadow = graph.attachShadow({ mode: "open" });
const boxStyle = new CSSStyleSheet();
boxStyle.replaceSync(`
  svg { display: block }
  [data-box] { cursor: pointer }
  [data-box]:focus { outline: 2px solid var(--vscode-focusBorder); outline-offset: 2px }`);
shadow.adoptedStyleSheets = [boxStyle];

/** VS Code keeps this over a reload. `zoom` is a factor, or "fit", or not yet chosen. */
let state = vscode.getState() ?? {};
let shownSvg;
let darkRules = [];

function remember(change) {
  state = { ...state, ...change };
  vscode.setState(state);
}

function boxes() {
  return [...shadow.querySelectorAll("[data-box]")];
}

function spelled(value) {
  if (value === null) {
    return "(hidden or unknown)";
  }
  return /^[\w.-]+$/.test(value) ? value : JSON.stringify(value);
}

function show({ file, svg, caveats, values }) {
  remember({ file });
  element("caveats").replaceChildren();
  for (const caveat of caveats) {
    element("caveats").appendChild(document.createElement("li")).textContent = caveat;
  }

  const pairs = Object.entries(values).map(([name, value]) => `${name} = ${spelled(value)}`);
  element("values").textContent = pairs.length > 0 ? `With ${pairs.join(", ")}` : "";
  element("values").title = "The setting orderlint.parameters changes these values";

  if (svg !== shownSvg) {
    shownSvg = svg;
    replacePicture(svg);
  }
}

function replacePicture(svg) {
  const focused = shadow.activeElement?.dataset.box;
  const picture = svg && new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  shadow.replaceChildren(picture);

  // A picture with the role of an image would hide its boxes from a screen reader.
  shadow.querySelector("svg")?.setAttribute("role", "group");
  for (const box of boxes()) {
    box.setAttribute("tabindex", "0");
    box.setAttribute("role", "link");
  }

  const rules = [...shadow.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  darkRules = rules.filter((rule) => rule.media?.mediaText.includes("dark"));
  followTheme();
  resize();
  boxes()
    .find((box) => box.dataset.box === focused)
    ?.focus();
}

/** The picture asks the system for its colours, and the editor's theme may differ. */
function followTheme() {
  const isDark = !/light/.test(document.body.dataset.vscodeThemeKind);
  for (const rule of darkRules) {
    rule.media.mediaText = isDark ? "all" : "not all";
  }
}

function currentZoom() {
  if (typeof state.zoom === "number") {
    return state.zoom;
  }
  const width = shadow.querySelector("svg")?.viewBox.baseVal.width ?? 1;
  const fitting = Math.min(1, graph.clientWidth / width);
  return state.zoom === "fit" ? fitting : Math.max(fitting, LEAST_FIRST_ZOOM);
}

function resize() {
  const picture = shadow.querySelector("svg");
  const zoom = currentZoom();
  for (const side of ["width", "height"]) {
    picture?.setAttribute(side, Math.floor(picture.viewBox.baseVal[side] * zoom));
  }
}

/** What is in the middle of the view stays there. */
function zoomBy(factor) {
  const before = currentZoom();
  const [x, y] = [graph.clientWidth / 2, graph.clientHeight / 2];
  const [left, top] = [graph.scrollLeft + x, graph.scrollTop + y];

  remember({ zoom: Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, before * factor)) });
  resize();
  const change = currentZoom() / before;
  graph.scrollTo(left * change - x, top * change - y);
}

function fit() {
  remember({ zoom: "fit" });
  resize();
}

function open(box) {
  if (box) {
    vscode.postMessage({ kind: "open", box: Number(box.dataset.box) });
  }
}

/** Goes to the nearest box in a direction, where a step to the side counts double. */
function move([right, down]) {
  const from = shadow.activeElement?.getBoundingClientRect();
  if (!from) {
    return boxes()[0]?.focus();
  }

  const candidates = boxes().map((box) => {
    const to = box.getBoundingClientRect();
    const x = (to.left + to.right - from.left - from.right) / 2;
    const y = (to.top + to.bottom - from.top - from.bottom) / 2;
    const ahead = x * right + y * down;
    return { box, ahead, distance: ahead + 2 * Math.abs(x * down + y * right) };
  });
  const reachable = candidates.filter(({ ahead }) => ahead > 5);
  reachable.sort((a, b) => a.distance - b.distance)[0]?.box.focus();
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }

  if (event.key in DIRECTIONS) {
    move(DIRECTIONS[event.key]);
  } else if ((event.key === "Enter" || event.key === " ") && shadow.activeElement) {
    open(shadow.activeElement);
  } else if (event.key === "+" || event.key === "=") {
    zoomBy(STEP);
  } else if (event.key === "-") {
    zoomBy(1 / STEP);
  } else if (event.key === "0") {
    fit();
  } else {
    return;
  }
  event.preventDefault();
}

function turnWheel(event) {
  if (event.ctrlKey || event.metaKey) {
    event.preventDefault();
    zoomBy(STEP ** (-event.deltaY / 100));
  }
}

window.addEventListener("message", ({ data }) => show(data));
window.addEventListener("resize", resize);
window.addEventListener("keydown", press);
graph.addEventListener("wheel", turnWheel, { passive: false });
shadow.addEventListener("click", ({ target }) => open(target.closest("[data-box]")));
element("in").addEventListener("click", () => zoomBy(STEP));
element("out").addEventListener("click", () => zoomBy(1 / STEP));
element("fit").addEventListener("click", fit);
new MutationObserver(followTheme).observe(document.body, { attributes: true });
vscode.postMessage({ kind: "ready" });
