import assert from 'node:assert/strict';
import { STANDARD_TYPES } from '../../../src/cluster/catalog.ts';
import { protobufDecoderFor } from '../../../src/cluster/protobuf/decoders.ts';
import { DEPLOYMENT_SCHEMA, POD_SCHEMA, REPLICA_SET_SCHEMA } from '../../../src/cluster/protobuf/schemas.ts';
import { createClient } from '../../../src/kube/client.ts';
import { loadKubeconfig } from '../../../src/kube/kubeconfig.ts';
import { decoderOf } from '../../../src/kube/protobuf/message.ts';
import { trim } from '../../../src/model/trim.ts';
import { startCluster } from '../../rig/index.js';
import { createEveryField } from './every-field.js';

const SCHEMAS = { Pod: POD_SCHEMA, ReplicaSet: REPLICA_SET_SCHEMA, Deployment: DEPLOYMENT_SCHEMA };
const NAMESPACE = 'default';
const HOST = { log: { debug() {}, info() {}, warn() {}, error() {} }, proxy: () => ({}) };

const typeOf = (kind) => STANDARD_TYPES.find((type) => type.kind === kind);
const groupPathOf = (kind) => (kind === 'Pod' ? 'api/v1' : 'apis/apps/v1');

/** The part of a JSON object that a schema has. The fields that it found are added to `seen`. */
function restrict(object, schema, seen = new Set()) {
  const kept = {};
  for (const [name, field] of Object.entries(schema)) {
    const [, type, form] = field;
    const value = form === 'inline' ? object : object[name];
    if (value == null) continue;
    seen.add(field);
    const inner = (part) => (typeof type === 'string' ? part : restrict(part, type, seen));
    if (form === 'inline') Object.assign(kept, inner(value));
    else kept[name] = form === 'list' ? value.map(inner) : inner(value);
  }
  return kept;
}

const fieldsIn = (schema) =>
  Object.entries(schema).flatMap(([name, field]) => [
    { name, field },
    ...(typeof field[1] === 'string' ? [] : fieldsIn(field[1])),
  ]);

/** An object with every field that the server's OpenAPI document knows, each text a different one. */
function fullObject({ components }, kind) {
  let count = 0;
  const fill = (schema) => {
    const ref = schema.$ref ?? schema.allOf?.[0].$ref;
    if (ref) return fill(components.schemas[ref.split('/').at(-1)]);
    if (schema.properties)
      return Object.fromEntries(Object.entries(schema.properties).map(([name, inner]) => [name, fill(inner)]));
    if (schema.additionalProperties) return { entry: fill(schema.additionalProperties) };
    if (schema.items) return [fill(schema.items)];
    return { boolean: true, integer: 7, object: {} }[schema.type] ?? `Text_${++count}_x9y8z7`;
  };
  const [, schema] = Object.entries(components.schemas).find(([name]) => name.endsWith(`.v1.${kind}`));
  return fill(schema);
}

describe('lists in protobuf', () => {
  let cluster, client;
  before(async () => {
    cluster = await startCluster({ controllers: false, crds: false });
    await createEveryField(cluster, NAMESPACE);
    client = await clientOf('test');
  });
  after(async () => {
    client?.close();
    await cluster?.stop();
  });

  const clientOf = async (context) =>
    createClient((await loadKubeconfig([cluster.kubeconfig])).contexts.get(context), HOST);

  function list(kind, decodeProtobuf, asker = client) {
    const [objects, stop] = [[], new AbortController()];
    return new Promise((resolve, reject) =>
      asker.watch({
        type: typeOf(kind),
        decodeProtobuf,
        signal: stop.signal,
        onListStart() {},
        onObjects: (batch) => objects.push(...batch),
        onListEnd: () => resolve(objects),
        onTrouble: reject,
      }),
    ).finally(() => stop.abort());
  }

  it('decode to what the JSON says, in every field of the schemas', async () => {
    const seen = new Set();
    for (const [kind, schema] of Object.entries(SCHEMAS)) {
      const expected = (await list(kind)).map((object) => ({
        apiVersion: object.apiVersion,
        kind,
        ...restrict(object, schema, seen),
      }));
      assert.deepEqual(await list(kind, decoderOf(schema)), expected);
    }
    const untested = Object.values(SCHEMAS)
      .flatMap(fieldsIn)
      .filter(({ field }) => !seen.has(field));
    assert.deepEqual(untested, []);
  });

  for (const [kind, schema] of Object.entries(SCHEMAS)) {
    it(`give the model the same ${kind}s as JSON does`, async () => {
      const trimmed = async (decode) => (await list(kind, decode)).map((object) => trim(object, 'test'));
      assert.deepEqual(await trimmed(protobufDecoderFor(typeOf(kind))), await trimmed());
    });

    it(`leave out no field of a ${kind} that the model keeps or takes a literal from`, async () => {
      const apiVersion = groupPathOf(kind).replace(/^apis?\//, '');
      const full = fullObject(await cluster.request('GET', `/openapi/v3/${groupPathOf(kind)}`), kind);
      const trimmed = (object) => {
        const resource = trim({ ...object, apiVersion, kind }, 'test');
        return { ...resource, literals: new Set(resource.literals) };
      };
      assert.deepEqual(trimmed(restrict(full, schema)), trimmed(full));
    });
  }

  it("are refused in the server's own words", async () => {
    const nobody = await clientOf('test-nobody');
    const refusals = [protobufDecoderFor(typeOf('Pod')), undefined].map((decode) =>
      list('Pod', decode, nobody).then(assert.fail, ({ code, message, status }) => [code, message, status.reason]),
    );
    const [inProtobuf, inJson] = await Promise.all(refusals).finally(() => nobody.close());
    assert.deepEqual(inProtobuf, inJson);
    assert.match(inProtobuf[1], /cannot list resource "pods"/);
  });
});
