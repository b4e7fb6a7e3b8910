import { joinImage, splitImage } from '../image.ts';
import { get, mapChildren, placesOf, put, textOf, type Traced } from '../yaml/traced.ts';
import { matcherOf } from './select.ts';

const TAG_AND_DIGEST = String.raw`(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?`;

function applyEntry(image: Traced, entry: Traced): Traced {
  const old = splitImage(textOf(image) ?? '');
  const field = (name: string) => (textOf(entry, name) ? get(entry, name) : undefined);
  const [newName, newTag, digest, suffix] = ['newName', 'newTag', 'digest', 'tagSuffix'].map(field);
  const name = textOf(newName) ?? old.name;
  const nameAt = newName ? newName.at : (image.nameAt ?? image.at);
  // A digest decides what is pulled, whatever the tag says.
  const version = digest ?? newTag ?? suffix;
  if (version) {
    const tag = version === suffix ? `${old.tag ?? ''}${textOf(suffix)}` : textOf(newTag);
    return { value: joinImage({ name, tag, digest: textOf(digest) }), at: version.at, nameAt };
  }
  if (!newName) return image;
  const value = joinImage({ ...old, name });
  return old.tag || old.digest ? { value, at: image.at, alsoAt: placesOf(newName), nameAt } : { value, at: nameAt };
}

/** The change that a kustomization's `images` make to an object: to containers at any depth, in any kind. */
export function imageSetter(entries: Traced[]): (tree: Traced) => Traced {
  const rules = entries
    .filter((entry) => textOf(entry, 'name'))
    .map((entry) => ({ entry, matches: matcherOf(textOf(entry, 'name'), TAG_AND_DIGEST) }));

  function setImage(container: Traced) {
    const original = get(container, 'image');
    if (!original || !textOf(original)) return container;
    const image = rules.reduce((current, { entry, matches }) => {
      return matches(textOf(current) ?? '') ? applyEntry(current, entry) : current;
    }, original);
    return put(container, ['image'], image);
  }

  const visit = (node: Traced, key?: string | number): Traced =>
    mapChildren(node, key === 'containers' || key === 'initContainers' ? setImage : visit);
  return visit;
}
