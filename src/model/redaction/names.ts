import type { Resource } from '../resource.ts';

/** Fields whose value is the name of something, which a diagnosis can't do without. */
export const NAMING_FIELD =
  /^(name|namespace|image|imageID|path|chart|version|branch|tag|(node|claim|secret|serviceAccount|storageClass|release|volume|new)Name|targetNamespace|newTag|targetRevision)$/;

/** The names that an object has and uses: its own, its containers', images, labels and references. */
export function namesOf({ name, namespace, owner, labels, spec }: Resource): (string | undefined)[] {
  const names = [name, namespace, owner?.name, ...Object.values(labels)];
  const collect = (holder: object) => {
    for (const [field, value] of Object.entries(holder) as [string, unknown][]) {
      if (typeof value === 'string' && NAMING_FIELD.test(field)) names.push(value);
      else if (typeof value === 'object' && value !== null && field !== 'postBuild') collect(value);
    }
  };
  collect(spec);
  return names;
}
