// The panel that shows the open template's graph, and follows edits.

import * as vscode from "vscode";
import { type Drawing, isOutdated, isTemplateFile, reasonOf, type Server } from "./server";

/** Typing must pause for this many milliseconds before the graph is drawn again. */
const PAUSE = 250;
const VIEW_TYPE = "orderlint.graph";

/** What the page sends: that it is ready for a drawing, or which box the user chose. */
type PageMessage = { kind: "ready" } | { kind: "open"; box: number };

export class GraphPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  /** A file of the template. It need not be open. */
  private file: vscode.Uri | undefined;
  private sources: Drawing["sources"] = [];
  private timer: NodeJS.Timeout | undefined;
  /** Counts requests, so that a late answer does not replace a newer one. */
  private requests = 0;
  private readonly media: vscode.Uri;
  private readonly listeners: vscode.Disposable[];

  constructor(
    extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {
    this.media = vscode.Uri.joinPath(extensionUri, "media");
    const redrawFor = (document: vscode.TextDocument) => {
      if (document.uri.scheme === "file") {
        this.redrawSoon();
      }
    };
    const disk = vscode.workspace.createFileSystemWatcher("**/*.{tf,tf.json,tfvars,toml}");

    this.listeners = [
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel, state: { file?: string } | undefined) => {
          this.file ??= state?.file ? vscode.Uri.parse(state.file) : undefined;
          this.adopt(panel);
        },
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor && isTemplateFile(editor.document)) {
          this.follow(editor.document.uri);
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => redrawFor(document)),
      // Closing a file discards what was not saved.
      vscode.workspace.onDidCloseTextDocument(redrawFor),
      // This is how a change in a script file, or in the cache of modules, shows itself.
      vscode.languages.onDidChangeDiagnostics(() => this.redrawSoon()),
      disk.onDidChange(() => this.redrawSoon()),
      disk.onDidCreate(() => this.redrawSoon()),
      disk.onDidDelete(() => this.redrawSoon()),
      disk,
    ];
  }

  show(document: vscode.TextDocument): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Script Order", beside));
    }
    this.follow(document.uri);
  }

  redrawSoon(): void {
    clearTimeout(this.timer);
    if (this.panel?.visible) {
      this.timer = setTimeout(() => this.redraw(), PAUSE);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private follow(file: vscode.Uri): void {
    // A click on a box may open a module of many callers, and must not change the template.
    if (!this.sources.some((source) => source.uri.toString() === file.toString())) {
      this.file = file;
    }
    this.redrawSoon();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // VS Code restores a hidden panel only when it is shown, and there may be a newer one by then.
    const other = this.panel;
    this.panel = panel;
    other?.dispose();

    panel.onDidDispose(() => {
      if (this.panel === panel) {
        this.panel = undefined;
        this.sources = [];
      }
    });
    // The page is loaded again each time that it has been hidden.
    panel.webview.onDidReceiveMessage((message: PageMessage) =>
      message.kind === "open" ? this.openSource(message.box) : this.redrawSoon(),
    );
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.media] };
    panel.webview.html = page(panel.webview, this.media);
  }

  private async openSource(box: number): Promise<void> {
    const source = this.sources[box];
    if (!source) {
      return;
    }

    // The file must not cover the graph.
    const graphColumn = this.panel?.viewColumn;
    const editors = vscode.window.visibleTextEditors;
    const editor = editors.find(({ viewColumn }) => viewColumn && viewColumn !== graphColumn);
    const { One, Beside } = vscode.ViewColumn;
    const viewColumn = editor?.viewColumn ?? (graphColumn === One ? Beside : One);
    await vscode.window.showTextDocument(source.uri, { viewColumn, selection: source.range });
  }

  private async redraw(): Promise<void> {
    const request = ++this.requests;
    const file = this.file;

    let drawing: Drawing;
    try {
      if (!file) {
        throw new Error("open a .tf file of a Coder template");
      }
      drawing = await this.server.draw(file);
    } catch (error) {
      if (isOutdated(error)) {
        return this.redrawSoon();
      }
      const caveats = [`There is no graph: ${reasonOf(error)}.`];
      drawing = { template: "", svg: "", caveats, values: {}, sources: [] };
    }

    if (this.panel && request === this.requests) {
      const { template, svg, caveats, values, sources } = drawing;
      const isNamed = template !== "" && template !== ".";
      this.panel.title = isNamed ? `Script Order: ${template}` : "Script Order";
      this.sources = sources;
      await this.panel.webview.postMessage({ file: file?.toString(), svg, caveats, values });
    }
  }
}

/** The page holds nothing of the template, and runs no script but our own. */
function page(webview: vscode.Webview, media: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const own = webview.cspSource;
  const policy = `default-src 'none'; style-src ${own} 'unsafe-inline'; script-src ${own}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${file("graph.css")}">
  </head>
  <body>
    <header>
      <p id="values"></p>
      <button id="out" aria-label="Zoom out" title="Zoom out (-)">−</button>
      <button id="in" aria-label="Zoom in" title="Zoom in (+)">+</button>
      <button id="fit" title="Fit the width (0)">Fit</button>
    </header>
    <ul id="caveats" aria-live="polite"><li>Reading the template…</li></ul>
    <main id="graph" aria-label="What waits for what"></main>
    <script src="${file("graph.js")}"></script>
  </body>
</html>`;
}
