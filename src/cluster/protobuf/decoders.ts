// Pods and their owners are most of a cluster's bytes. In protobuf the server encodes them several times faster than in
// JSON, and what the model doesn't keep is skipped unread.
import { decoderOf, type Field, type Schema } from '../../kube/protobuf/message.ts';
import { DEPLOYMENT, POD, REPLICA_SET, UNTROUBLED_POD } from '../../model/kinds.ts';
import { isTroubled } from '../../model/pod-status.ts';
import { type Kind, kindId, type RawObject } from '../../model/resource.ts';
import { fields, type Shape } from '../../model/shape.ts';
import { DEPLOYMENT_SCHEMA, POD_SCHEMA, REPLICA_SET_SCHEMA } from './schemas.ts';

type Decode = (bytes: Buffer) => RawObject;

function narrow(schema: Schema, shape: Shape): Schema {
  if (shape === true) return schema;
  const kept: Record<string, Field> = {};
  for (const [name, [number, type, form]] of Object.entries(schema)) {
    const inner = form === 'inline' ? shape : shape[name];
    if (inner) kept[name] = [number, typeof type === 'string' ? type : narrow(type, inner), form];
  }
  return kept;
}

const decodeOnly = (schema: Schema, spec: Shape, status: Shape): Decode =>
  decoderOf(narrow(schema, { metadata: true, spec, status }));

const decodeWholePod: Decode = decoderOf(POD_SCHEMA);
const decodeUntroubledPod = decodeOnly(POD_SCHEMA, UNTROUBLED_POD.spec, {
  ...UNTROUBLED_POD.status,
  conditions: fields('type', 'status'),
});

function decodePod(bytes: Buffer): RawObject {
  const pod = decodeUntroubledPod(bytes);
  return isTroubled({ status: pod.status ?? {} }) ? decodeWholePod(bytes) : pod;
}

const DECODERS = new Map<string, Decode>([
  [kindId(POD), decodePod],
  [kindId(REPLICA_SET), decodeOnly(REPLICA_SET_SCHEMA, REPLICA_SET.spec, REPLICA_SET.status)],
  [kindId(DEPLOYMENT), decoderOf(DEPLOYMENT_SCHEMA)],
]);

/** What it decodes trims to the same as the object's JSON does. */
export const protobufDecoderFor = (kind: Kind): Decode | undefined => DECODERS.get(kindId(kind));
