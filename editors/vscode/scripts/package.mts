// Builds the .vsix: `npm run package -- [--program FILE] [--target PLATFORM] [--out PATH]`.

import * as fs from "node:fs";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build, type Metafile } from "esbuild";

const { values } = parseArgs({
  options: { program: { type: "string" }, target: { type: "string" }, out: { type: "string" } },
});

/** npm runs scripts in the package's folder, and says where the user was. */
function fromCaller(file: string): string {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

/** Our own licences, and those of the packages that the bundle holds. */
function licences(bundle: Metafile): string {
  const packages = new Set<string>();
  for (const input of Object.keys(bundle.inputs)) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) {
      packages.add(folder);
    }
  }

  const texts = [];
  for (const folder of ["../..", ...packages]) {
    const name = folder.split("node_modules/")[1] ?? "orderlint";
    for (const file of fs.readdirSync(folder).filter((it) => /^licen[cs]e/i.test(it))) {
      texts.push(`${name}: ${file}\n\n${fs.readFileSync(path.join(folder, file), "utf8")}`);
    }
  }
  return texts.join("\n\n");
}

for (const folder of ["bin", "dist"]) {
  fs.rmSync(folder, { recursive: true, force: true });
}

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  minify: true,
  metafile: true,
});
fs.writeFileSync("dist/LICENSES.txt", licences(metafile));

if (values.program) {
  const bundled = values.program.endsWith(".exe") ? "bin/orderlint.exe" : "bin/orderlint";
  fs.mkdirSync("bin");
  fs.copyFileSync(fromCaller(values.program), bundled);
  fs.chmodSync(bundled, 0o755);
} else {
  // vsce refuses a pattern in the manifest's `files` that matches nothing.
  fs.mkdirSync("bin");
  fs.writeFileSync("bin/README.txt", "This build runs the orderlint on PATH.\n");
}

await createVSIX({
  packagePath: fromCaller(values.out ?? "."),
  target: values.target,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
