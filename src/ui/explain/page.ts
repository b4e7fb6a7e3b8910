import type { Evidence, Finding } from '../../diagnosis/finding.ts';
import { shownStateOf, statusWords } from '../../fleet/shown-state.ts';
import { clockTime, counted } from '../../model/format.ts';
import { NODE, POD } from '../../model/kinds.ts';
import { deployerOf, podsOf } from '../../model/ownership.ts';
import { rankPods } from '../../model/pod-choice.ts';
import { describe, isKind, keyOf, qualifiedName, type Ref } from '../../model/resource.ts';
import { isDeployer } from '../../model/gitops.ts';
import { type About, runCommand } from '../commands/subject.ts';
import type { Services } from '../services.ts';
import type { Changes, Commit } from '../source/index.ts';
import { type Html, html } from './html.ts';

const MAX_AFFECTED = 50;

/** The content of the Explain page, and what its links do. The page only ever sends back the name of one of these. */
export class Page {
  html = '';
  private readonly actions = new Map<string, () => unknown>();

  constructor(
    private readonly services: Services,
    private readonly copy: (finding: Finding, includeLogs: boolean) => unknown,
  ) {}

  run(action: string): unknown {
    return this.actions.get(action)?.();
  }

  write(ref: Ref, findings: Finding[], currentCount: number, changesOf: (finding: Finding) => Changes): void {
    const more = currentCount - findings.length;
    const contexts = new Set([ref, ...findings.map(({ cause }) => cause)].map(({ context }) => context));
    const doubts = [...contexts].flatMap((context) => this.doubtAbout(context, currentCount === 0) ?? []);
    const frozenAtMs = this.services.fleet.find(ref.context)?.frozenAtMs;
    const banner = (text: string, style: string) => html`<p class="banner ${style}" role="status">${text}</p>`;
    const isOver = findings.length > 0 && currentCount === 0 && doubts.length === 0;
    this.html = html`
      ${doubts.map((doubt) => banner(doubt, 'stale'))}
      ${frozenAtMs !== undefined && banner(`A snapshot, as of ${clockTime(frozenAtMs)}.`, 'plain')}
      ${isOver && banner('This failure is over. Below is how it last looked.', 'over')}
      ${findings.length === 0 && doubts.length === 0 && this.noFailure(ref)}
      ${findings.map((finding) => this.finding(finding, changesOf(finding)))}
      ${more > 0 && html`<p>${counted(more, 'more failure')} of it are in the Failures view.</p>`}
    `.text;
  }

  /** Why what is on the page, or its lack of failures, can't be relied on. */
  private doubtAbout(context: string, isClear: boolean): string | undefined {
    const cluster = this.services.fleet.find(context);
    if (!cluster) return `Not live: ${context} is disconnected.`;
    const status = cluster.status();
    if (status.error) return `Not live: ${context} is ${statusWords(status)}. ${status.error}`;
    return !cluster.isLoaded() || (isClear && cluster.isFetching()) ? `Loading ${context}…` : undefined;
  }

  private noFailure(ref: Ref): Html {
    const { state, summary, message } = shownStateOf(this.services, ref);
    return html`<article>
      <h1>No failure found</h1>
      <p class="where">
        ${describe(ref)} in ${ref.context}: ${[...new Set([state, summary])].filter(Boolean).join(', ')}
      </p>
      ${message && html`<pre>${message}</pre>`}
      <nav>${this.command('Events', 'openEvents', { ref })} ${this.command('YAML', 'openYaml', { ref })}</nav>
    </article>`;
  }

  private finding(finding: Finding, { commits, note }: Changes): Html {
    const { id, title, severity, cause, chain, evidence, nextSteps } = finding;
    const chained = new Set(chain.map(keyOf));
    const affects = finding.affects.filter((ref) => !chained.has(keyOf(ref)));
    const link = (ref: Ref) => this.objectLink(ref);
    return html`<article>
      <h1 class="${severity}">${title}</h1>
      <p class="where">${severity === 'error' ? 'Error' : 'Warning'} in ${describe(cause)} · ${cause.context}</p>
      <nav>${this.toolbar(finding)}</nav>
      ${
        chain.length > 1 &&
        html`<ol class="chain" aria-label="From the GitOps object to the cause">
          ${chain.map((ref) => html`<li>${link(ref)}</li>`)}
        </ol>`
      }
      ${evidence.length > 0 && html`<h2>Evidence</h2>`}
      ${evidence.map((piece, index) => this.evidence(piece, `${id}/${index}`))}
      ${
        nextSteps.length > 0 &&
        html`<h2>Next steps</h2>
          <ol>
            ${nextSteps.map((step) => html`<li>${step}</li>`)}
          </ol>`
      }
      ${
        (commits.length > 0 || note) &&
        html`<h2>What changed</h2>
          ${note && html`<p>${note}</p>`}
          <ul>
            ${commits.map((commit) => this.commit(commit))}
          </ul>`
      }
      ${
        affects.length > 0 &&
        html`<h2>Also affects</h2>
          <ul>
            ${affects.slice(0, MAX_AFFECTED).map((ref) => html`<li>${link(ref)}</li>`)}
            ${affects.length > MAX_AFFECTED && html`<li>and ${affects.length - MAX_AFFECTED} more</li>`}
          </ul>`
      }
    </article>`;
  }

  private toolbar(finding: Finding): (Html | false | undefined)[] {
    const { model, fleet } = this.services;
    const { id: findingId, cause, affects, remedies, evidence } = finding;
    const isLive = fleet.find(cause.context)?.frozenAtMs === undefined;
    const isNode = isKind(cause, NODE);
    const suffering = isNode
      ? []
      : [cause, ...affects]
          .filter((ref) => isKind(ref, POD))
          .slice(0, MAX_AFFECTED)
          .flatMap((ref) => podsOf(model, ref));
    const pod = rankPods(model, suffering, 'investigate')[0]?.pod;
    const enterable = rankPods(model, suffering, 'enter').find(({ eligible }) => eligible)?.pod;
    const copy = (label: string, includeLogs: boolean) =>
      this.button(label, `${label}/${findingId}`, () => this.copy(finding, includeLogs));
    return [
      ...(isLive ? remedies : []).map(({ title, command, target, options }) =>
        this.command(title, command, { ref: target, options }, 'primary'),
      ),
      (isDeployer(cause) || !!deployerOf(model, cause)) &&
        this.command('Go to Source', 'goToSource', { ref: cause, findingId }, 'primary'),
      pod && this.command('Logs', 'openLogs', { ref: pod }),
      this.command('Events', 'openEvents', { ref: cause }),
      this.command('YAML', 'openYaml', { ref: cause }),
      isLive && isNode && this.command('Node Shell', 'openNodeShell', { ref: cause }),
      isLive && pod && this.command('Shell', 'openShell', { ref: enterable ?? cause }),
      copy('Copy as Markdown', false),
      evidence.some(({ isLog }) => isLog) && copy('Copy with Log', true),
    ];
  }

  private evidence({ from, text, whole, isLog, isKept }: Evidence, id: string): Html {
    return html`<figure>
      <figcaption>${isLog && 'Log of '}${this.objectLink(from, false)}${isKept && ', as it last was'}</figcaption>
      <pre>${text}</pre>
      ${
        whole &&
        html`<details id="${id}">
          <summary>The whole message</summary>
          <pre>${whole}</pre>
        </details>`
      }
    </figure>`;
  }

  private commit(commit: Commit): Html {
    const when = commit.date && `, ${clockTime(commit.date.getTime())}`;
    const link = this.button(commit.hash.slice(0, 7), commit.hash, () => commit.openDiff(), 'link');
    return html`<li>${link} ${commit.subject} <span class="faint">${commit.author}${when}</span></li>`;
  }

  private objectLink(ref: Ref, showsState = true): Html {
    const summary = showsState && shownStateOf(this.services, ref).summary;
    const link = this.command(qualifiedName(ref), 'openYaml', { ref, options: { clicked: true } }, 'link');
    return html`${ref.kind} ${link} ${summary && html`<span class="faint">${summary}</span>`}`;
  }

  private command(label: string, command: string, about: About & { ref: Ref }, style?: string): Html {
    return this.button(
      label,
      `${label}/${keyOf(about.ref)}/${about.findingId ?? ''}`,
      () => runCommand(command, about),
      style,
    );
  }

  /** Named by what it does and not by position, so that a click which crosses an update can't do something else. */
  private button(label: string, action: string, run: () => unknown, style = ''): Html {
    this.actions.set(action, run);
    return html`<button class="${style}" data-action="${action}">${label}</button>`;
  }
}
