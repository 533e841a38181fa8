const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration('helm-tweak');
  client = new LanguageClient(
    'helm-tweak',
    { command: settings.get('path'), args: ['lsp', ...settings.get('args')] },
    // By name, since other extensions give these files languages of their own.
    { documentSelector: [{ scheme: 'file', pattern: '**/*.{yaml,yml,json,gotmpl,tf,tftpl,tofu,tfvars}' }] },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
