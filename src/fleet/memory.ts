import type { ContextConfig } from '../kube/kubeconfig.ts';

/** The editor's Memento. */
export interface Storage {
  get<T>(key: string, fallback: T): T;
  update(key: string, value: unknown): unknown;
}

export interface RememberedContext {
  name: string;
  /** A digest of the server and its CA. */
  identity: string;
}

/** What is kept of connections between windows. It holds no credentials. */
export class Memory {
  constructor(
    private readonly workspace: Storage,
    private readonly user: Storage,
  ) {}

  contexts(): RememberedContext[] {
    return this.workspace.get<RememberedContext[]>('contexts', []);
  }

  remember({ name, identity }: RememberedContext): void {
    this.workspace.update('contexts', [...this.contextsBut(name), { name, identity }]);
  }

  forget(name: string): void {
    this.workspace.update('contexts', this.contextsBut(name));
  }

  /** Undefined until the user has been asked about this very program for this context. */
  signInChoice({ name, signInCommand }: ContextConfig): boolean | undefined {
    const choice = this.signInChoices().find(({ context }) => context === name);
    return choice?.command === signInCommand ? choice?.allowed : undefined;
  }

  maySignInUnasked(config: ContextConfig): boolean {
    return !config.signInCommand || this.signInChoice(config) === true;
  }

  chooseSignIn({ name, signInCommand }: ContextConfig, allowed: boolean): void {
    const others = this.signInChoices().filter(({ context }) => context !== name);
    this.user.update('signInAtStartUp', [...others, { context: name, command: signInCommand, allowed }]);
  }

  /** From a destination in another cluster to the context that the user chose for it. */
  links(): [place: string, context: RememberedContext][] {
    return this.workspace.get('links', []);
  }

  link(place: string, context: RememberedContext | undefined): void {
    const others = this.links().filter(([known]) => known !== place);
    this.workspace.update(
      'links',
      context ? [...others, [place, { name: context.name, identity: context.identity }]] : others,
    );
  }

  private contextsBut(name: string): RememberedContext[] {
    return this.contexts().filter((context) => context.name !== name);
  }

  private signInChoices() {
    return this.user.get<{ context: string; command?: string; allowed: boolean }[]>('signInAtStartUp', []);
  }
}
