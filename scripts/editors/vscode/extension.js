const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

// OCaml keeps .ml, unless the file has a MultiLoad command.
function claim(document) {
  const holdsMultiLoad = document.fileName.endsWith(".ml") && /^\s*\.(logtable|layout|dml)\b/im.test(document.getText());
  if (holdsMultiLoad && document.languageId !== "mload") vscode.languages.setTextDocumentLanguage(document, "mload");
  if (client || document.languageId !== "mload") return;
  const command = vscode.workspace.getConfiguration("mload").get("path");
  client = new LanguageClient("mload", { command, args: ["lsp"] }, { documentSelector: [{ language: "mload" }] });
  client.start();
}

exports.activate = (context) => {
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(claim));
  vscode.workspace.textDocuments.forEach(claim);
};

exports.deactivate = () => client?.stop();
