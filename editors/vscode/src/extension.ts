// A thin client of `orderlint lsp`.

import * as vscode from "vscode";
import { GraphPanel } from "./graph";
import { isTemplateFile, Server } from "./server";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const running = new Server(context.extensionPath);
  const graph = new GraphPanel(context.extensionUri, running);
  server = running;

  const startFor = (document: vscode.TextDocument) => {
    if (isTemplateFile(document)) {
      void running.start();
    }
  };

  context.subscriptions.push(
    graph,
    vscode.commands.registerCommand("orderlint.restart", () => running.restart()),
    vscode.commands.registerCommand("orderlint.showGraph", () =>
      withOpenTemplate((document) => graph.show(document)),
    ),
    vscode.commands.registerCommand("orderlint.fetchModules", () =>
      withOpenTemplate((document) => running.fetchModules(document)),
    ),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => running.restartIfStarted()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("orderlint.path")) {
        await running.restartIfStarted();
      } else if (change.affectsConfiguration("orderlint")) {
        await running.sendPreferences();
        graph.redrawSoon();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

/** The graph may have the focus, so any visible editor will do if the active one does not. */
async function withOpenTemplate(act: (document: vscode.TextDocument) => unknown): Promise<void> {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((candidate) => candidate && isTemplateFile(candidate.document));
  if (editor) {
    await act(editor.document);
  } else {
    void vscode.window.showInformationMessage("Open a .tf file of a Coder template first.");
  }
}
