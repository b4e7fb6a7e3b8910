import * as vscode from 'vscode';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Ending } from '../../kube/streams/exec.ts';
import { NODE } from '../../model/kinds.ts';
import { react } from '../../model/reactive.ts';
import { conditionOf } from '../../model/resource.ts';
import { Pacer } from '../../operations/shells/pacer.ts';
import type { Shell } from '../../operations/shells/shell.ts';
import { notify } from '../notify.ts';
import { oneLine } from '../text.ts';

/** Undoes what a program that was cut off may have left on: colours, a hidden cursor, margins, mouse reports. */
const SOFT_RESET = '\x1b[!p\x1b[?1000l';
const [DIM, REVERSE] = [2, 7];
const KILLED = 137;

export interface Place {
  cluster: LiveCluster;
  nodeName: string | undefined;
  /** The context is added. */
  title: string;
  icon: string;
  /** Shown above the first prompt. */
  notes: string[];
}

export function showTerminal(shell: Shell, place: Place): void {
  const pty = new ShellTerminal(shell, place);
  const name = oneLine(`${place.title} (${place.cluster.name})`);
  const iconPath = new vscode.ThemeIcon(place.icon);
  const terminal = vscode.window.createTerminal({ name, pty, iconPath, isTransient: true });
  // The editor does not close a pseudoterminal that it has not opened yet.
  const closing = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    closing.dispose();
    pty.close();
  });
  terminal.show();
  shell.cleanedUp?.catch((error) =>
    notify('warning', `${messageOf(error)} Its process ends by itself, and the next connection tries again.`),
  );
}

class ShellTerminal implements vscode.Pseudoterminal {
  private readonly output = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<void>();
  readonly onDidWrite = this.output.event;
  readonly onDidClose = this.closed.event;
  private readonly pacer: Pacer;
  private hasEnded = false;

  constructor(
    private readonly shell: Shell,
    private readonly place: Place,
  ) {
    this.pacer = new Pacer(shell.exec, (text) => this.output.fire(text));
  }

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    if (dimensions) this.setDimensions(dimensions);
    for (const note of this.place.notes) this.output.fire(styled(DIM, note));
    this.shell.listen((text) => this.pacer.output(text));
    const nodeWatch = this.watchNode();
    void this.shell.exec.ending.then((ending) => {
      nodeWatch.dispose();
      this.end(ending);
    });
  }

  close(): void {
    this.shell.exec.close();
  }

  handleInput(text: string): void {
    if (!this.pacer.input(text)) return;
    if (!this.hasEnded) this.shell.exec.write(text);
    else if (text === '\r') this.closed.fire();
  }

  setDimensions({ columns, rows }: vscode.TerminalDimensions): void {
    this.shell.exec.resize(columns, rows);
  }

  /** The API server keeps a stream to a dead node open, so the shell would just seem to hang. */
  private watchNode() {
    const { cluster, nodeName: name } = this.place;
    let wasSilent = false;
    return react(() => {
      const node = name ? cluster.model.get({ context: cluster.name, group: '', kind: NODE.kind, name }) : undefined;
      const isSilent = !!node && conditionOf(node, 'Ready')?.status === 'Unknown';
      if (isSilent && !wasSilent) this.warn(`Node ${name} has stopped reporting, so this shell may not answer.`);
      wasSilent = isSilent;
    });
  }

  /** After anything but a clean exit the terminal stays, since its last lines may be what the user came for. */
  private end(ending: Ending): void {
    this.hasEnded = true;
    if (ending.type === 'exited' && ending.code === 0) return this.closed.fire();
    this.pacer.flush();
    this.output.fire(SOFT_RESET);
    this.warn(`${endingWords(ending, this.place.cluster.name)} Press Enter to close.`);
  }

  private warn(text: string): void {
    this.output.fire(`\r\n${styled(REVERSE, text)}`);
  }
}

const styled = (style: number, text: string): string => `\x1b[${style}m${oneLine(text)}\x1b[0m\r\n`;

function endingWords(ending: Ending, context: string): string {
  if (ending.type === 'lost') return `The connection to ${context} was lost.`;
  if (ending.type === 'closed') return `${context} was disconnected.`;
  if (ending.type === 'failed') return `The shell was cut off: ${ending.message}.`;
  return `The shell ended with exit code ${ending.code}${ending.code === KILLED ? ', as when its container is stopped' : ''}.`;
}
