// Tells what could be a credential from what recurs in messages by chance.

/** What Kubernetes, Flux and Argo CD say in their messages, and what settings are commonly set to. */
const VOCABULARY = new Set(
  `a an and are as at be been by can cannot could did does for from has have in is it no not of on or the to was with
  access account address affinity all allowed always annotation annotations api application applied apply argocd artifact
  attempt authentication authorization automatic available back backend backoff bad build cache canary certificate chart
  check checkout claim client cluster clusterip command complete completed condition config configmap configuration
  connect connection console container containers context controller crash crashed create created credentials critical
  cronjob current daemonset data database deadline debug default degraded delete deleted denied dependency deployment
  development directory disable disabled enable enabled endpoint environment error errors evicted exceeded exist exists
  exit exited expired external fail failed failing failure false fatal fetch field file flux forbidden found frontend
  gateway health healthy helm helmrelease host hostname http https ifnotpresent image immutable info information ingress
  install instance insufficient integration internal invalid job json key kubelet kubernetes kustomization kustomize
  label latest limit limits liveness loadbalancer local localhost log logging main manifest master maximum memory message
  metadata metrics minimum missing monitoring mount name namespace network never node nodeport nodes none null object off
  operation optional parallel password path pending permission platform pod pods policy port primary private probe
  process production progress progressing protocol public pull quota readiness readonly ready reconcile reconciliation
  recreate refused registry release replica replicas replicaset repository request requests required resource resources
  response restart restarted restarting retries retry revision rollback rollingupdate rollout running runtime scheduled
  scheduler secondary secret selector server service source staging standalone standard start started starting startup
  statefulset status stopped storage succeeded success suspended sync system taint template terminated terminating test
  testing timeout token true unable unauthorized unavailable unhealthy unknown unreachable update upgrade user username
  validation value values version volume waiting warn warning webhook
  containercreating crashloopbackoff createcontainerconfigerror createcontainererror errimagepull imagepullbackoff
  invalidimagename noexecute noschedule oomkilled podinitializing prefernoschedule readwritemany readwriteonce unschedulable`.split(
    /\s+/,
  ),
);

const SECRET_WORD =
  /passw|passphrase|secret|token|credential|(api|access|private|license|signing|encryption|master|account)[_.-]?key|authorization|cookie|(^|[_.-])(pass|pwd|pw|auth|salt|pin|dsn)$|[_-]key$/i;
/** `secretName` and `TOKEN_FILE` say where a secret is, not what. */
const POINTER = /(names?|namespace|refs?|file|path|dir|ttl|seconds|type|enabled|pullsecrets?)$|^existing/i;

/** Whether a variable, flag or field of this name holds a credential. */
export const soundsSecret = (name: string): boolean => SECRET_WORD.test(name) && !POINTER.test(name);

/** Letters and digits mixed as no word, version or quantity mixes them. */
export const looksRandom = (word: string): boolean =>
  word.length >= 12 && /^[\w+/=-]+$/.test(word) && /\d[a-z]+\d|[a-z]\d+[a-z]/i.test(word);

const SHORT_WORD = /^([A-Z]?[a-z]{1,7}|[A-Z]{1,7})$/;
const MEASURE = /^(\d{1,5}(\.\d+)?([a-z]{1,2}|%)?|(\d{1,4}[hms])+|v?\d+(\.\d+){1,3}(-[a-z]+[.\d]*)?)$/i;
const FILE_PATH = /^\.{0,2}(\/[a-z_.-]+\d{0,2})+\/?$/;

/** Whether to leave a value where it recurs. Under a name that sounds secret, only the vocabulary is left. */
export function isOrdinary(value: string, name: string): boolean {
  if (value.length <= 80 && value.split(/[ -]/).every((word) => VOCABULARY.has(word.toLowerCase()))) {
    if (!/[ -]/.test(value) || !soundsSecret(name)) return true;
  }
  return (SHORT_WORD.test(value) || MEASURE.test(value) || FILE_PATH.test(value)) && !soundsSecret(name);
}
