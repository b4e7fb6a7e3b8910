import * as vscode from 'vscode';
import { statusWords } from '../../fleet/shown-state.ts';
import { clockTime } from '../../model/format.ts';
import { react, type Reaction } from '../../model/reactive.ts';
import type { Services } from '../services.ts';
import { oneLine } from '../text.ts';
import { addressIn, SCHEME } from './address.ts';
import { eventsText } from './events-text.ts';
import { YamlText } from './yaml-text.ts';

const UPDATE_INTERVAL_MS = 250;
/** After this a document opens with a note that it is loading. */
const FIRST_TEXT_PATIENCE_MS = 3000;

interface LiveDocument {
  text: string;
  loaded: Promise<void>;
  dispose(): void;
}

/** Read-only documents that follow the cluster for as long as the editor keeps them. */
export class LiveDocuments {
  private readonly documents = new Map<string, LiveDocument>();

  constructor(
    private readonly services: Services,
    private readonly changes: vscode.EventEmitter<vscode.Uri>,
  ) {
    services.keep(
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.scheme !== SCHEME) return;
        // A change of language closes and reopens a document within one turn.
        setImmediate(() => {
          if (vscode.workspace.textDocuments.some((open) => open.uri.toString() === uri.toString())) return;
          this.documents.get(uri.toString())?.dispose();
          this.documents.delete(uri.toString());
        });
      }),
    );
  }

  async textOf(uri: vscode.Uri): Promise<string> {
    const document = this.documents.get(uri.toString()) ?? this.open(uri);
    this.documents.set(uri.toString(), document);
    await document.loaded;
    return document.text;
  }

  private open(uri: vscode.Uri): LiveDocument {
    const address = addressIn(uri);
    const yaml = address.type === 'yaml' ? new YamlText(this.services, address) : undefined;
    const { promise: loaded, resolve } = Promise.withResolvers<void>();
    const patience = setTimeout(resolve, FIRST_TEXT_PATIENCE_MS);
    let update: NodeJS.Timeout | undefined;
    const document = {
      text: '',
      loaded,
      dispose() {
        reaction.dispose();
        yaml?.dispose();
        clearTimeout(patience);
        clearTimeout(update);
      },
    };
    const reaction: Reaction = react(() => {
      const body = yaml ? yaml.text() : eventsText(this.services, address.ref);
      const text = `# ${this.freshnessOf(address.ref.context)}\n${body ?? '# Loading…\n'}`;
      if (body !== undefined) resolve();
      if (text === document.text) return;
      document.text = text;
      update ??= setTimeout(() => {
        update = undefined;
        this.changes.fire(uri);
      }, UPDATE_INTERVAL_MS);
    });
    return document;
  }

  private freshnessOf(context: string): string {
    const cluster = this.services.fleet.find(context);
    if (!cluster) return oneLine(`Context ${context}: NOT LIVE, disconnected`);
    if (cluster.frozenAtMs !== undefined) return oneLine(`Snapshot ${context}, as of ${clockTime(cluster.frozenAtMs)}`);
    const status = cluster.status();
    return oneLine(
      `Context ${context}: ${status.error ? `NOT LIVE, ${statusWords(status)}. ${status.error}` : statusWords(status)}`,
    );
  }
}
