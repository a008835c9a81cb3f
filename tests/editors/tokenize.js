// Checks the highlighting grammar with VS Code's own tokenizer. Run it in build/vscode, after packaging.
const assert = require("assert");
const fs = require("fs");
const load = require("module").createRequire(process.cwd() + "/");
const oniguruma = load("vscode-oniguruma");
const { Registry } = load("vscode-textmate");

const expected = [
  [".field x * CHAR(9);", ".field", "keyword.control"],
  [".IF a THEN; .LOGOFF 9;", ".LOGOFF", "keyword.control"],
  [".FIELD x * char(9);", "char", "storage.type"],
  ["INSERT INTO db.claims VALUES (:id);", ":id", "variable.parameter"],
  ["INSERT INTO db.claims VALUES (:id);", "claims", "source"],
  [".DISPLAY 'it''s &day';", "&day", "variable.other"],
  [".DISPLAY 'a /* b' TO FILE f;", "TO", "keyword.other"],
  ["/* a /* nested */ DELETE */", "DELETE", "comment.block"],
  ["DROP TABLE t; -- isn't there", "there", "comment.line"],
];

(async () => {
  await oniguruma.loadWASM(fs.readFileSync(load.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => load("./mload.tmLanguage.json") });
  const grammar = await registry.loadGrammar("source.mload");
  for (const [line, word, scope] of expected) {
    const token = grammar.tokenizeLine(line).tokens.find(({ endIndex }) => endIndex > line.indexOf(word));
    assert.ok(token.scopes.at(-1).startsWith(scope), `${word} in ${line} is ${token.scopes}`);
  }
  console.log(`${expected.length} tokens are highlighted as expected`);
})();
