import { shortRevision } from '../format.ts';
import type { Adapter } from '../gitops.ts';
import type { Health } from '../health/health.ts';
import { conditions } from '../kinds.ts';
import { conditionOf, type Resource } from '../resource.ts';
import { pick } from '../shape.ts';
import {
  APPLICATION,
  type Application,
  applicationDestination,
  applicationHealth,
  applicationMembers,
  applicationOrigins,
  isAutoSyncPaused,
} from './application.ts';
import { instanceMarks } from './tracking.ts';

const none = () => [];

const application: Adapter<Application> = {
  group: APPLICATION.group,
  kind: APPLICATION.kind,
  role: 'deployer',
  trim: (raw) => ({
    spec: pick(raw.spec, APPLICATION.spec) as object,
    status: pick(raw.status, APPLICATION.status) as object,
  }),
  health: applicationHealth,
  isSuspended: isAutoSyncPaused,
  revision(resource) {
    const [origin] = applicationOrigins(resource);
    if (!origin?.fetched) return undefined;
    const isNamed = origin.type === 'git' && origin.follows !== origin.fetched;
    return shortRevision(isNamed ? `${origin.follows}@${origin.fetched}` : origin.fetched);
  },
  sources: none,
  dependencies: none,
  members: applicationMembers,
  answersTo: instanceMarks,
  destination: applicationDestination,
  origins: applicationOrigins,
};

function applicationSetHealth(resource: Resource): Health {
  const error = conditionOf(resource, 'ErrorOccurred');
  if (error?.status === 'True')
    return { state: 'failing', summary: error.reason ?? error.type, message: error.message };
  if (conditionOf(resource, 'RolloutProgressing')?.status === 'True')
    return { state: 'progressing', summary: 'rolling out' };
  return resource.status.conditions?.length
    ? { state: 'healthy', summary: '' }
    : { state: 'progressing', summary: 'no status yet' };
}

// Its Applications name it as their owner, so it needs no list of members.
const applicationSet: Adapter = {
  group: APPLICATION.group,
  kind: 'ApplicationSet',
  role: 'deployer',
  trim: (raw) => ({ status: pick(raw.status, { conditions }) as object }),
  health: applicationSetHealth,
  isSuspended: () => false,
  revision: () => undefined,
  sources: none,
  dependencies: none,
  members: none,
  answersTo: none,
  destination: () => undefined,
  origins: none,
};

export const ARGO_ADAPTERS: Adapter[] = [application, applicationSet];
