// A real code-server on loopback, and a real browser that drives it.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "playwright-core";

/** Long enough for a busy machine. Nothing waits this long unless it is about to fail. */
const PATIENCE = 180_000;

const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Light Modern",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.occurrencesHighlight": "off",
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "editor.autoClosingQuotes": "never",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
};

export class CodeServer {
  private readonly home: string;
  private child: ChildProcess | undefined;
  private browser: Browser | undefined;

  /** `home` is an empty folder for all that it keeps. */
  constructor(home: string) {
    this.home = home;
    this.write("User", SETTINGS);
    this.configure({});
  }

  install(vsix: string): void {
    const args = [...this.folders(), "--install-extension", vsix];
    execFileSync("code-server", args, { env: this.environment(), stdio: "inherit" });
  }

  /** Sets the user's settings for this machine, which code-server watches for changes. */
  configure(settings: object): void {
    this.write("Machine", settings);
  }

  /** Starts both programs, and opens a file of a folder. */
  async open(folder: string, file: string): Promise<Page> {
    const origin = await this.listen();
    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      timeout: PATIENCE,
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });

    const page = await this.browser.newPage({ viewport: { width: 1300, height: 520 } });
    page.setDefaultTimeout(PATIENCE);
    const uri = `vscode-remote://${new URL(origin).host}${path.join(folder, file)}`;
    const query = new URLSearchParams({ folder, payload: JSON.stringify([["openFile", uri]]) });
    await page.goto(`${origin}?${query}`);
    await page.locator(".monaco-editor .view-line").first().waitFor();
    return page;
  }

  async close(): Promise<void> {
    await this.browser?.close();
    if (this.child?.pid && this.child.exitCode === null) {
      // It leads a process group, which has its extension host and the language server too.
      process.kill(-this.child.pid, "SIGKILL");
      await once(this.child, "exit");
    }
  }

  private write(scope: string, settings: object): void {
    const folder = path.join(this.home, "data", scope);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
  }

  private async listen(): Promise<string> {
    const args = [
      ...this.folders(),
      ...["--bind-addr", "127.0.0.1:0", "--auth", "none"],
      ...["--disable-telemetry", "--disable-update-check", "--disable-proxy"],
    ];
    this.child = spawn("code-server", args, { env: this.environment(), detached: true });

    let log = "";
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on("data", (chunk) => {
        log += chunk;
      });
    }
    return until("code-server listens", async () => {
      if (this.child?.exitCode !== null) {
        throw new Error(`code-server ended:\n${log}`);
      }
      return log.match(/listening on (http:\/\/127\.0\.0\.1:\d+\/)/)?.[1];
    });
  }

  private folders(): string[] {
    return [
      ...["--user-data-dir", path.join(this.home, "data")],
      ...["--extensions-dir", path.join(this.home, "extensions")],
      ...["--config", path.join(this.home, "config.yaml")],
    ];
  }

  /** A gallery without an address is turned off. */
  private environment(): NodeJS.ProcessEnv {
    return { PATH: process.env.PATH, HOME: this.home, EXTENSIONS_GALLERY: "{}" };
  }
}

/** Tries again and again, until `attempt` gives something. */
export async function until<T>(what: string, attempt: () => Promise<T | undefined | false>) {
  const deadline = Date.now() + PATIENCE;
  while (Date.now() < deadline) {
    const result = await attempt();
    if (result) {
      return result;
    }
    await sleep(250);
  }
  throw new Error(`gave up waiting until ${what}`);
}
