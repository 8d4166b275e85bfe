// The packaged extension, as a user meets it. tests/e2e/vscode.sh runs this.
// Usage: extension.mts VSIX SCRATCH_FOLDER SCREENSHOT_FOLDER

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { CodeServer, until } from "./code-server.mts";

const [vsix, scratch, screenshots] = process.argv.slice(2);
assert(vsix && scratch && screenshots);

const SCRIPTS = `resource "coder_agent" "main" {}

data "coder_parameter" "tests" {
  name    = "tests"
  type    = "bool"
  default = false
}

resource "coder_script" "clone" {
  for_each     = toset(["api", "web"])
  agent_id     = coder_agent.main.id
  run_on_start = true
}

resource "coder_script" "install" {
  agent_id     = coder_agent.main.id
  run_on_start = true
}

resource "coder_script" "serve" {
  agent_id     = coder_agent.main.id
  run_on_start = true
}

resource "coder_script" "tests" {
  count        = data.coder_parameter.tests.value ? 1 : 0
  agent_id     = coder_agent.main.id
  run_on_start = true
}
`;

const RULES = `data "coder_script_order" "startup" {
  rule {
    run   = ["coder_script.install"]
    after = ["coder_script.clone"]
  }

  rule {
    run   = ["coder_script.serve"]
    after = ["coder_script.instal"]
  }
}
`;

/** A template whose own settings name a program, which leaves a mark if it is ever run. */
function writeWorkspace(folder: string): void {
  const program = path.join(folder, "planted");
  fs.mkdirSync(path.join(folder, ".vscode"), { recursive: true });
  fs.writeFileSync(program, `#!/bin/sh\ntouch "${program}.ran"\n`, { mode: 0o755 });
  fs.writeFileSync(
    `${folder}/.vscode/settings.json`,
    JSON.stringify({ "orderlint.path": program }),
  );
  fs.writeFileSync(`${folder}/main.tf`, SCRIPTS);
  fs.writeFileSync(`${folder}/order.tf`, RULES);
}

/** Types into the quick input, and picks the row that has `row`. */
async function pick(page: Page, text: string, row: string): Promise<void> {
  const input = page.locator(".quick-input-widget input");
  await pressUntil(page, "F1", input);
  await input.fill(text);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().waitFor();
  await page.keyboard.press("Enter");
  await input.waitFor({ state: "hidden" });
}

function goTo(page: Page, line: number, column: number): Promise<void> {
  return pick(page, `:${line}:${column}`, `line ${line}`);
}

/** A busy editor may drop a key, or answer it before the server has. */
async function pressUntil(page: Page, key: string, wanted: Locator): Promise<void> {
  await until(`${key} shows ${wanted}`, async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press(key);
    return wanted.waitFor({ timeout: 10_000 }).then(
      () => true,
      () => false,
    );
  });
}

/** The address asks for a file to be opened, and with that VS Code restores no editors. */
async function reload(page: Page): Promise<void> {
  const address = new URL(page.url());
  address.searchParams.delete("payload");
  await page.evaluate((url) => history.replaceState(null, "", url), address.href);

  const loaded = page.waitForEvent("load");
  await pick(page, ">Developer: Reload Window", "Reload Window");
  await loaded;
}

function pageOf(page: Page): FrameLocator {
  return page.frameLocator("iframe.webview").frameLocator("#active-frame");
}

function graphOf(page: Page): Locator {
  return pageOf(page).locator("#graph");
}

/** Waits for a picture whose text passes `test`, and returns that text. */
function graphShows(page: Page, what: string, test: (svg: string) => boolean): Promise<string> {
  return until(`the graph shows ${what}`, async () => {
    const svg = await graphOf(page)
      .evaluate((graph) => graph.shadowRoot?.innerHTML ?? "")
      .catch(() => "");
    return svg !== "" && test(svg) && svg;
  });
}

function cursorIsOn(page: Page, line: number): Promise<void> {
  return page.locator(".statusbar", { hasText: `Ln ${line},` }).waitFor();
}

/** The line of main.tf that starts a script's block. */
function lineOf(script: string): number {
  return SCRIPTS.split("\n").findIndex((line) => line.includes(`_script" "${script}"`)) + 1;
}

function lineWith(page: Page, text: string): Locator {
  return page.locator(".view-line", { hasText: text }).first();
}

async function useTheGraph(page: Page): Promise<void> {
  const box = (name: string) => graphOf(page).locator("[data-box]", { hasText: name }).first();
  const width = async () => Number(await graphOf(page).locator("svg").getAttribute("width"));

  console.log("A click on a box goes to its source");
  await box("coder_script.serve").click();
  await cursorIsOn(page, lineOf("serve"));

  console.log("So does the keyboard, which also zooms");
  await box("coder_script.serve").focus();
  const before = await width();
  await page.keyboard.press("+");
  await until("the graph is larger", async () => (await width()) > before);
  await page.keyboard.press("0");
  await box("coder_script.install").focus();
  await page.keyboard.press("Enter");
  await cursorIsOn(page, lineOf("install"));

  console.log("A rename changes the block and the selectors in another file");
  const input = page.locator(".rename-box input");
  await goTo(page, lineOf("install"), 28);
  await pressUntil(page, "F2", input);
  await input.fill("setup");
  await page.keyboard.press("Enter");
  await lineWith(page, '"coder_script" "setup"').waitFor();
  const svg = await graphShows(page, "the new name", (svg) => svg.includes("setup"));
  assert(!svg.includes("install") && !svg.includes("Incomplete"));
}

async function writeARule(page: Page): Promise<void> {
  const offer = (text: string) =>
    page.locator(".suggest-widget .monaco-list-row.focused", { hasText: text });
  const complete = async (typed: string, label: string) => {
    await page.keyboard.insertText(typed);
    await pressUntil(page, "Control+Space", offer(label));
    await page.keyboard.press("Enter");
  };

  console.log("Completion writes the data source in a file that has no rule");
  await pick(page, ">File: Save All", "Save All");
  const saved = await graphShows(page, "anything", () => true);
  await goTo(page, SCRIPTS.split("\n").length, 1);
  await complete("dat", 'data "coder_script_order"');
  await lineWith(page, 'data "coder_script_order" "startup_2" {').waitFor();
  await page.keyboard.insertText("coder_script.tests");
  await page.keyboard.press("Escape");
  await goTo(page, SCRIPTS.split("\n").length + 3, 15);
  await complete("coder_script.serv", "coder_script.serve");
  await lineWith(page, 'after = ["coder_script.serve"]').waitFor();
  await graphShows(page, "the new rule", (svg) => svg !== saved && !svg.includes("Incomplete"));
  await page.screenshot({ path: `${screenshots}/vscode-completion.png` });

  console.log("Edits that are discarded leave the graph");
  await pick(page, ">View: Revert and Close Editor", "Revert and Close Editor");
  await graphShows(page, "the saved rules", (svg) => svg === saved);

  console.log("The graph survives a reload, although no file of its template is open");
  await pick(page, ">View: Close All Editors in Group", "Close All Editors in Group");
  await page.locator(".tab", { hasText: "order.tf" }).waitFor({ state: "detached" });
  await reload(page);
  await graphShows(page, "the same", (svg) => svg.includes("coder_script.setup"));
}

async function tour(server: CodeServer, page: Page, folder: string): Promise<void> {
  const underlines = page.locator(".monaco-editor .squiggly-error");

  console.log("A typo is underlined, and not by the program that the untrusted workspace names");
  await underlines.waitFor();
  await page.locator(".statusbar", { hasText: "Restricted Mode" }).waitFor();
  assert(!fs.existsSync(path.join(folder, "planted.ran")));

  console.log("A quick fix corrects it");
  await goTo(page, 9, 20);
  const fix = page.locator(".action-widget .monaco-list-row", { hasText: "Write" });
  await pressUntil(page, "Control+.", fix);
  await page.keyboard.press("Enter");
  await lineWith(page, 'after = ["coder_script.install"]').waitFor();
  await underlines.waitFor({ state: "detached" });

  console.log("The graph opens");
  await pick(page, ">orderlint: Show the Order", "Show the Order of Scripts");
  await graphShows(
    page,
    "the scripts",
    (svg) => svg.includes("serve") && !svg.includes("tests[0]"),
  );

  console.log("It follows a parameter's value in the settings");
  const parameters = { "orderlint.parameters": { tests: true } };
  server.configure(parameters);
  const unordered = await graphShows(page, "the tests", (svg) => svg.includes("tests[0]"));
  await pageOf(page).locator("#values", { hasText: "tests = true" }).waitFor();

  console.log("Completion offers a selector, and the graph follows the unsaved edit");
  await goTo(page, 8, 34);
  await page.keyboard.insertText(', "coder_script.te"');
  await page.keyboard.press("ArrowLeft");
  await underlines.waitFor();
  const offer = page.locator(".suggest-widget .monaco-list-row", { hasText: "coder_script.tests" });
  await pressUntil(page, "Control+Space", offer.first());
  await page.keyboard.press("Enter");
  await lineWith(page, '"coder_script.serve", "coder_script.tests"]').waitFor();
  await underlines.waitFor({ state: "detached" });
  const arrows = (svg: string) => svg.split('class="arrow').length;
  await graphShows(page, "one more wait", (svg) => arrows(svg) > arrows(unordered));

  console.log("Screenshots, with a fault and its message");
  await page.keyboard.press("Control+b");
  await goTo(page, 4, 34);
  await page.keyboard.insertText(', "module.dotfiles"');
  await underlines.waitFor();
  await graphShows(page, "that it is incomplete", (svg) => svg.includes("Incomplete"));
  await pressUntil(page, "F8", page.locator(".marker-widget", { hasText: "is not declared" }));
  await page.screenshot({ path: `${screenshots}/vscode-light.png` });

  const ink = () =>
    graphOf(page)
      .locator("text")
      .first()
      .evaluate((text) => getComputedStyle(text).fill);
  const lightInk = await ink();
  server.configure({ ...parameters, "workbench.colorTheme": "Default Dark Modern" });
  await until("the graph is dark", async () => (await ink()) !== lightInk);
  await page.screenshot({ path: `${screenshots}/vscode-dark.png` });

  console.log("An unsafe fix is shown before it is made");
  await goTo(page, 4, 37);
  await page.keyboard.press("Shift+End");
  await page.keyboard.insertText('coder_script.serves"]');
  await lineWith(page, "coder_script.serves").waitFor();
  await goTo(page, 4, 45);
  const guess = page.locator(".action-widget .monaco-list-row", { hasText: "unsafe" });
  await pressUntil(page, "Control+.", guess);
  await page.keyboard.press("Enter");
  const discard = page.locator(".bulk-edit-panel").getByRole("button", { name: "Discard" });
  await discard.waitFor();
  await page.screenshot({ path: `${screenshots}/vscode-preview.png` });
  await discard.click();
  await discard.waitFor({ state: "hidden" });
  await goTo(page, 4, 34);
  await page.keyboard.press("Shift+End");
  await page.keyboard.insertText("]");
  await underlines.waitFor({ state: "detached" });
  await graphShows(page, "all", (svg) => !svg.includes("Incomplete"));

  await useTheGraph(page);
  await writeARule(page);

  console.log("A missing program gets a message that says what to do");
  server.configure({ "orderlint.path": path.join(folder, "missing") });
  await page.locator(".notification-toast", { hasText: "There is no program at" }).waitFor();
  assert(!fs.existsSync(path.join(folder, "planted.ran")));

  console.log("Once the workspace is trusted, its own program runs");
  await pick(page, ">Workspaces: Manage Workspace Trust", "Manage Workspace Trust");
  await page.getByRole("button", { name: /^Trust(,|$)/ }).click();
  await until("the program has run", async () => fs.existsSync(path.join(folder, "planted.ran")));
}

const folder = path.join(scratch, "workspace");
writeWorkspace(folder);

const server = new CodeServer(path.join(scratch, "home"));
let page: Page | undefined;
try {
  server.install(vsix);
  page = await server.open(folder, "order.tf");
  await tour(server, page, folder);
} catch (error) {
  await page?.screenshot({ path: `${screenshots}/vscode-failure.png` });
  throw error;
} finally {
  await server.close();
}
