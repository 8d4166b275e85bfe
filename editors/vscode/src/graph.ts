// The panel that shows the open template's graph, and follows edits.

import * as vscode from "vscode";
import { type Drawing, isTemplateFile, reasonOf, type Server } from "./server";

/** Typing must pause for this many milliseconds before the graph is drawn again. */
const PAUSE = 250;

export class GraphPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private document: vscode.TextDocument | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor && isTemplateFile(editor.document)) {
          this.document = editor.document;
          this.redrawSoon();
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isTemplateFile(document)) {
          this.redrawSoon();
        }
      }),
      // This is how a change on disk, or in the cache of modules, shows itself.
      vscode.languages.onDidChangeDiagnostics(() => this.redrawSoon()),
    ];
  }

  show(document: vscode.TextDocument): void {
    this.document = document;
    this.panel ??= this.createPanel();
    this.panel.reveal(undefined, true);
    this.redrawSoon();
  }

  redrawSoon(): void {
    clearTimeout(this.timer);
    if (this.panel?.visible) {
      this.timer = setTimeout(() => this.redraw(), PAUSE);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.panel?.dispose();
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const media = vscode.Uri.joinPath(this.extensionUri, "media");
    const panel = vscode.window.createWebviewPanel(
      "orderlint.graph",
      "Script Order",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [media] },
    );

    // The page says when it is ready, which it does again each time that it has been hidden.
    panel.webview.onDidReceiveMessage(() => this.redrawSoon());
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    panel.webview.html = page(panel.webview, media);
    return panel;
  }

  private async redraw(): Promise<void> {
    // The server knows only open files, so the picture of one that was closed stays as it is.
    if (!this.document || this.document.isClosed) {
      return;
    }

    let drawing: Drawing;
    try {
      drawing = await this.server.draw(this.document);
    } catch (error) {
      drawing = { template: "", svg: "", caveats: [`There is no graph: ${reasonOf(error)}.`] };
    }

    if (this.panel) {
      const isNamed = drawing.template !== "" && drawing.template !== ".";
      this.panel.title = isNamed ? `Script Order: ${drawing.template}` : "Script Order";
      await this.panel.webview.postMessage(drawing);
    }
  }
}

/** The page holds nothing of the template. The picture is an image, in which no script can run. */
function page(webview: vscode.Webview, media: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const own = webview.cspSource;
  const policy = `default-src 'none'; img-src data:; style-src ${own}; script-src ${own}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${file("graph.css")}">
  </head>
  <body>
    <ul id="caveats" aria-live="polite"></ul>
    <img id="graph" alt="What waits for what" title="Click to fit or enlarge" hidden>
    <script src="${file("graph.js")}"></script>
  </body>
</html>`;
}
