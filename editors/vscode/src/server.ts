// The language server's life, and what the extension asks of it.

import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  type Location,
  LSPErrorCodes,
  ResponseError,
} from "vscode-languageclient/node";
import { findProgram } from "./program";

// By name and not by language, so that it does not matter which extension colours these files.
const FILES = [
  { scheme: "file", pattern: "**/*.{tf,tf.json,tfvars,tfvars.json}" },
  { scheme: "file", pattern: "**/.orderlint.toml" },
];

// A template may read a file of any name. The server gets the unsaved text of the usual ones.
const READ_FILES = [{ scheme: "file", pattern: "**/*.{sh,bash,tftpl,tpl,tmpl}" }];

const FETCH = "orderlint.fetch";

/** The answer to `orderlint/graph`. */
export interface Drawing {
  template: string;
  svg: string;
  caveats: string[];
  /** The parameters that the order depends on. A value that is unknown or secret is null. */
  values: Record<string, string | null>;
  /** By the `data-box` of each box. */
  sources: vscode.Location[];
}

export function isTemplateFile(document: vscode.TextDocument): boolean {
  return vscode.languages.match(FILES, document) > 0;
}

export class Server {
  /** It holds no client if the start failed. */
  private started: Promise<LanguageClient | undefined> | undefined;
  private log: vscode.LogOutputChannel | undefined;

  constructor(private readonly extensionPath: string) {}

  /** Starts it once. A failure is shown once too, and stands until a restart. */
  start(): Promise<LanguageClient | undefined> {
    this.started ??= this.launch();
    return this.started;
  }

  async restart(): Promise<void> {
    this.started = this.stop().then(() => this.launch());
    await this.started;
  }

  async restartIfStarted(): Promise<void> {
    if (this.started) {
      await this.restart();
    }
  }

  async stop(): Promise<void> {
    const client = await this.started;
    // A server that has crashed, or does not answer, is as good as stopped.
    await client?.dispose().catch(() => {});
  }

  async sendPreferences(): Promise<void> {
    const client = await this.started;
    await client?.sendNotification("workspace/didChangeConfiguration", { settings: preferences() });
  }

  async draw(file: vscode.Uri): Promise<Drawing> {
    const client = await this.start();
    if (!client) {
      throw new Error("orderlint is not running");
    }
    const textDocument = { uri: client.code2ProtocolConverter.asUri(file) };
    type Answer = Omit<Drawing, "sources"> & { sources: Location[] };
    const answer = await client.sendRequest<Answer>("orderlint/graph", { textDocument });
    return { ...answer, sources: await client.protocol2CodeConverter.asReferences(answer.sources) };
  }

  async fetchModules(document: vscode.TextDocument): Promise<void> {
    const client = await this.start();
    if (client && mayFetch()) {
      const uri = client.code2ProtocolConverter.asUri(document.uri);
      const command = { command: FETCH, arguments: [uri] };
      await client.sendRequest(ExecuteCommandRequest.type, command);
    }
  }

  private async launch(): Promise<LanguageClient | undefined> {
    try {
      const client = this.newClient(findProgram(this.extensionPath));
      await client.start();
      return client;
    } catch (error) {
      void offerSettings(`orderlint cannot start. ${reasonOf(error)}`);
      return undefined;
    }
  }

  private newClient(command: string): LanguageClient {
    this.log ??= vscode.window.createOutputChannel("orderlint", { log: true });
    return new LanguageClient(
      "orderlint",
      { command, args: ["lsp"], options: { cwd: this.extensionPath } },
      {
        documentSelector: [...FILES, ...READ_FILES],
        initializationOptions: preferences,
        outputChannel: this.log,
        middleware: {
          provideCodeActions: async (document, range, context, token, next) => {
            const actions = await next(document, range, context, token);
            return actions?.map((action) => {
              const unsaved = "edit" in action && unseenFileIn(action.edit);
              return unsaved ? askToSave(unsaved) : action;
            });
          },
          provideRenameEdits: async (document, position, name, token, next) => {
            const edit = await next(document, position, name, token);
            const unsaved = unseenFileIn(edit);
            if (unsaved) {
              throw new Error(`Save ${vscode.workspace.asRelativePath(unsaved)} first.`);
            }
            return edit;
          },
          executeCommand: (name, args, next) =>
            name !== FETCH || mayFetch() ? next(name, args) : undefined,
        },
      },
    );
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The server drops a request that an edit has overtaken. */
export function isOutdated(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
}

/** An edit that was made from a file on disk does not fit that file's unsaved text. */
function unseenFileIn(edit: vscode.WorkspaceEdit | null | undefined): vscode.Uri | undefined {
  return vscode.workspace.textDocuments.find(
    (document) =>
      document.isDirty &&
      edit?.has(document.uri) &&
      vscode.languages.match([...FILES, ...READ_FILES], document) === 0,
  )?.uri;
}

function askToSave(file: vscode.Uri): vscode.CodeAction {
  const title = `Open ${vscode.workspace.asRelativePath(file)}, which must be saved before a fix`;
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.command = { title, command: "vscode.open", arguments: [file] };
  return action;
}

function preferences(): object {
  const settings = vscode.workspace.getConfiguration("orderlint");
  return { advice: settings.get("advice"), parameters: settings.get("parameters") };
}

function mayFetch(): boolean {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showWarningMessage(
      "Fetching contacts the hosts that the template names. Trust this workspace first.",
    );
  }
  return vscode.workspace.isTrusted;
}

async function offerSettings(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "orderlint.path");
  }
}
