// Draws a template whose keys are all syntax in some format, and reads the text back out of each drawing.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const [folder, examples] = process.argv.slice(2);

const keys = [
  'say "hi"', "it's", "a[0]", "]) --> x((", "{a|b}", "<b>bold</b>", "<br>", "a < b > c", "<img src=x>", "]]>",
  "a&b", "&amp;", "&#65;", "back\\slash", "end\\", "\\N \\G \\l \\n", "#1", "#quot;", "#35;", "a;b",
  "`code`", "*a* **b**", "_a_ __b__", "~~a~~", "[a](b)", "$$x^2$$", "${a}", "%% note", "%%{init: {}}%%",
  "two\nlines", "cr\rtab\t", "\x01\x1b[31m\x7f", "\u202eturned", "\uffff", "end", "direction TB",
  "fa:fa-car", "style a:#f00;", "www.example.com", "a@example.com", "é 漢字 🚀", "ﬂ°°65¶ß",
];

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
const hcl = (text) => `"${text.replace(/["\\\x00-\x1f\x7f]/g, escaped).replace(/([$%])\{/g, "$1$1{")}"`;
const script = (name, agent, more) =>
  `resource "coder_script" "${name}" {\nagent_id = ${agent}\nrun_on_start = true\n${more}\n}\n`;

// Each key names an agent, a module, a script and a sync unit.
function writeTemplate(key) {
  const each = `for_each = toset([${hcl(key)}])`;
  const agent = `coder_agent.a[${hcl(key)}].id`;
  const unit = `'${key.replaceAll("'", "'\\''")}'`;
  const provider = `coder exp sync start ${unit}\ncoder exp sync complete ${unit}`;
  const waiter = `coder exp sync want u ${unit}\ncoder exp sync start u`;
  mkdirSync(`${folder}/m`, { recursive: true });
  writeFileSync(`${folder}/m/main.tf`, `variable "agent_id" {}\n${script("inner", "var.agent_id", "")}`);
  writeFileSync(
    `${folder}/main.tf`,
    `resource "coder_agent" "a" {\n${each}\n}\nmodule "m" {\n${each}\nsource = "./m"\nagent_id = ${agent}\n}\n` +
      script("s", agent, `${each}\nscript = ${hcl(provider)}`) +
      script("waiter", agent, `script = ${hcl(waiter)}`) +
      `data "coder_script_order" "o" {\nrule {\nrun = ["coder_script.s"]\nafter = ["module.m"]\n}\n}\n`,
  );
}

function graph(template, format, ...flags) {
  const done = spawnSync(process.env.ORDERLINT, ["graph", template, "--format", format, ...flags], { encoding: "utf8" });
  assert.ok(done.status < 2 && done.stdout, `${done.error ?? done.stderr}`);
  return done.stdout;
}

// The picture in the Markdown of `compare`, against the same template without its rule.
function comparison() {
  const base = `${folder}-base`;
  cpSync(folder, base, { recursive: true });
  writeFileSync(`${base}/main.tf`, readFileSync(`${base}/main.tf`, "utf8").split('data "coder_script_order"')[0]);

  const done = spawnSync(process.env.ORDERLINT, ["compare", base, folder, "--format", "markdown"], { encoding: "utf8" });
  const picture = /^```mermaid\n(.*?)^```$/ms.exec(done.stdout);
  assert.ok(picture, `${done.stdout}${done.stderr}`);
  return picture[1];
}

// A start in which the key is an agent's name, a display name and a status.
function timeline(key) {
  const [started_at, ended_at] = ["2026-01-01T00:00:00Z", "2026-01-01T00:00:05Z"];
  const row = { display_name: key, workspace_agent_name: key, status: key, stage: "start", started_at, ended_at };
  const input = JSON.stringify({ agent_script_timings: [row] });

  const done = spawnSync(process.env.ORDERLINT, ["timeline", "-", folder, "--format", "svg"], { input, encoding: "utf8" });
  assert.equal(done.status, 0, `${done.error ?? done.stderr}`);
  return done.stdout;
}

// Mermaid expects a browser. jsdom measures nothing, so everything is given one size.
const { window } = new JSDOM("<body></body>", { pretendToBeVisual: true });
Object.assign(globalThis, { window, document: window.document, CSSStyleSheet: window.CSSStyleSheet });
window.SVGElement.prototype.getBBox = () => ({ x: 0, y: 0, width: 40, height: 20 });
window.SVGElement.prototype.getComputedTextLength = () => 40;
window.HTMLCanvasElement.prototype.getContext = () => null;
const { default: mermaid } = await import("mermaid");

// jsdom throws on XML that is not well formed.
const texts = (markup, contentType, selector) =>
  [...new JSDOM(markup, { contentType }).window.document.querySelectorAll(selector)]
    .map((element) => element.textContent)
    .filter(Boolean);

const readers = {
  svg: (source) => texts(source, "image/svg+xml", "text"),
  dot(source) {
    const done = spawnSync("dot", ["-Tsvg"], { input: source, encoding: "utf8" });
    assert.equal(done.status, 0, `${done.error ?? done.stderr}`);
    assert.doesNotMatch(done.stderr, /syntax|error:|entity/i);
    return texts(done.stdout, "image/svg+xml", "text");
  },
  async mermaid(source) {
    await mermaid.parse(source);
    return texts((await mermaid.render("picture", source)).svg, "text/html", "text, foreignObject");
  },
};

await assert.rejects(readers.mermaid('flowchart LR\n  a("x"y")'));
assert.throws(() => readers.dot('digraph { a [label="x"y"] }'));
assert.throws(() => readers.svg("<svg><text>a < b</text></svg>"));

// Mermaid breaks long labels at spaces, and its own markers are spelled out for it.
const plain = (labels) => labels.map((label) => label.replaceAll(" ", "").replace(/[ﬂ¶]/g, escaped)).sort();

for (const key of keys) {
  writeTemplate(key);
  const { scripts } = JSON.parse(graph(folder, "json"));
  // XML has no U+FFFF, so a picture spells it out.
  const index = scripts[0].address.slice("coder_script.s".length).replace("\uffff", "\\uffff");
  const labels = [`coder_agent.a${index}, at start`, `module.m${index}`, `s${index}`, "inner", "waiter"];
  // Script text is read without carriage returns.
  const unit = index.slice(1, -1).replace("\\r", "");
  for (const [format, read] of Object.entries(readers)) {
    const expected = format === "svg" ? ["success", "sync unit"] : [`sync unit ${unit}`];
    const found = await read(graph(folder, format));
    assert.deepEqual(plain(found), plain([...labels, ...expected]), `${format}, key ${JSON.stringify(key)}: ${found}`);
  }

  const bars = readers.svg(timeline(key));
  // Characters that cannot be seen are spelled out.
  assert.ok(/[\p{C}]/u.test(key) || bars.includes(`"${key}"`), `timeline, key ${JSON.stringify(key)}: ${bars}`);

  const changed = plain(await readers.mermaid(comparison()));
  assert.ok(changed.includes(plain([`s${index}`])[0]), `compare, key ${JSON.stringify(key)}: ${changed}`);
}

for (const [format, read] of Object.entries(readers)) {
  assert.match((await read(graph(`${examples}/broken`, format))).join(), /in a cycle/);
  assert.match((await read(graph(`${examples}/ordered`, format, "--fail", "clone"))).join(), /skipped/);
}
console.log(`${keys.length} keys stay text in ${Object.keys(readers).join(", ")}`);
