// Which `orderlint` to run.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

/** The program's full path. Throws an error that says what to do if there is none. */
export function findProgram(extensionPath: string): string {
  // The manifest restricts this setting, so VS Code hides an untrusted workspace's value.
  const configured = vscode.workspace.getConfiguration("orderlint").get("path", "").trim();
  if (configured) {
    const found = candidatesFor(configured).find(isProgram);
    if (!found) {
      throw new Error(`There is no program at "${configured}". Correct or clear orderlint.path.`);
    }
    return found;
  }

  const bundled = path.join(extensionPath, "bin", `orderlint${SUFFIX}`);
  const found = [bundled, ...onPath("orderlint")].find(isProgram);
  if (!found) {
    throw new Error("The orderlint program is not on PATH. Install it, or set orderlint.path.");
  }
  return found;
}

function candidatesFor(configured: string): string[] {
  if (/^~[/\\]/.test(configured)) {
    return [path.join(os.homedir(), configured.slice(2))];
  }
  if (path.isAbsolute(configured)) {
    return [configured];
  }
  if (path.basename(configured) === configured) {
    return onPath(configured);
  }

  // Even in the user's own settings, a relative path names a file that the workspace supplies.
  if (!vscode.workspace.isTrusted) {
    throw new Error(`orderlint.path, "${configured}", lies in a workspace that is not trusted.`);
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder ? [path.join(folder.uri.fsPath, configured)] : [];
}

/** The system's own search may try the working directory, which may be a stranger's. */
function onPath(name: string): string[] {
  const file = name.endsWith(SUFFIX) ? name : name + SUFFIX;
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.filter(path.isAbsolute).map((folder) => path.join(folder, file));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
